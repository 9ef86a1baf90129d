#include "ir/source.h"

#include "base/buf.h"
#include "io/file.h"

void source_add(SourceBuilder *builder, Frame frame) {
  if (!frame.line || !frame.file.len)
    return;
  // The outermost frame is the user's, so it replaces the last one kept.
  builder->count += builder->count < SOURCE_MAX_FRAMES;
  builder->frames[builder->count - 1] = frame;
}

Source source_copy(Arena *arena, Source source) {
  Frame *frames = ARENA_NEW(arena, Frame, source.count);
  for (uint32_t i = 0; i < source.count; i++) {
    frames[i] = source.frames[i];
    frames[i].file = arena_str(arena, frames[i].file);
  }
  return (Source){frames, source.count};
}

bool source_eq(Source a, Source b) {
  for (uint32_t i = 0; i < a.count && a.count == b.count; i++) {
    const Frame *x = &a.frames[i], *y = &b.frames[i];
    if (x->line != y->line || x->column != y->column || !str_eq(x->file, y->file))
      return false;
  }
  return a.count == b.count;
}

bool source_is_library(Str file) {
  static const Str folders[] = {
      S_INIT("/triton/language/"),
      S_INIT("/triton/experimental/gluon/"),
      S_INIT("/torch/_inductor/runtime/"),
  };
  return str_contains_any(file, folders, COUNT_OF(folders));
}

const Frame *source_user_frame(Source source) {
  for (uint32_t i = 0; i < source.count; i++)
    if (i + 1 == source.count || !source_is_library(source.frames[i].file))
      return &source.frames[i];
  return NULL;
}

// A report asks this of every op, which is too often for printf.
Str frame_place(Arena *arena, const Frame *frame) {
  if (!frame)
    return (Str){0};
  Buf place = {0};
  buf_add(&place, path_base(frame->file));
  buf_add_char(&place, ':');
  buf_add_int(&place, frame->line);
  return buf_finish(&place, arena);
}

// Takes `:N` off the end.
static bool take_last_number(Str *text, uint32_t *number) {
  size_t colon = str_find_last_char(*text, ':');
  Str digits = str_drop(*text, colon + 1);
  if (colon == STR_NONE || !str_take_u32(&digits, number) || digits.len)
    return false;
  text->len = colon;
  return true;
}

bool frame_parse(Str text, Frame *frame) {
  uint32_t last, line;
  if (!take_last_number(&text, &last))
    return false;
  bool has_column = take_last_number(&text, &line);
  *frame = (Frame){text, has_column ? line : last,
                   has_column ? (int32_t)MIN(last, INT32_MAX) : NO_COLUMN};
  return true;
}

bool line_query_parse(Str text, LineQuery *query) {
  Frame frame = {0};
  bool is_read = frame_parse(text, &frame) || (str_take_u32(&text, &frame.line) && !text.len);
  while (str_eat(&frame.file, S("./")))
    continue;
  *query = (LineQuery){frame.file, frame.line};
  return is_read && frame.line;
}

static bool ends_in_components(Str path, Str tail) {
  return str_ends(path, tail) &&
         (path.len == tail.len || tail.ptr[0] == '/' || path.ptr[path.len - tail.len - 1] == '/');
}

bool line_query_names_file(LineQuery query, Str file) {
  return !query.file.len || ends_in_components(file, query.file) ||
         (file.len && ends_in_components(query.file, file));
}

bool line_query_matches(LineQuery query, Source source) {
  for (uint32_t i = 0; i < source.count; i++)
    if (source.frames[i].line == query.line && line_query_names_file(query, source.frames[i].file))
      return true;
  return false;
}

SourceMap *source_map_new(Arena *arena, Str text) {
  SourceMap *map = ARENA_NEW(arena, SourceMap, 1);
  map->arena = arena;
  map->line_count = (uint32_t)str_count_char(text, '\n') + (text.len && !str_ends(text, S("\n")));
  map->lines = ARENA_NEW(arena, MappedLine, map->line_count);
  source_map_intern(map, (Source){0});
  return map;
}

uint32_t source_map_intern(SourceMap *map, Source source) {
  uint32_t key[SOURCE_MAX_FRAMES][3];
  uint32_t count = MIN(source.count, SOURCE_MAX_FRAMES);
  for (uint32_t i = 0; i < count; i++) {
    key[i][0] = intern(map->arena, &map->files, source.frames[i].file);
    key[i][1] = source.frames[i].line;
    key[i][2] = (uint32_t)source.frames[i].column;
  }
  Str bytes = count ? (Str){(const char *)key, count * sizeof key[0]} : S("");
  uint32_t index = intern(map->arena, &map->keys, bytes);
  if (index == map->sources.count) {
    Frame *frames = ARENA_NEW(map->arena, Frame, count);
    for (uint32_t i = 0; i < count; i++) {
      frames[i] = source.frames[i];
      frames[i].file = map->files.texts.items[key[i][0]];
    }
    VEC_PUSH(map->arena, &map->sources, (Source){frames, count});
  }
  return index;
}

void source_map_set(SourceMap *map, uint32_t line, MappedLine mapped) {
  if (line && line <= map->line_count)
    map->lines[line - 1] = mapped;
}

uint32_t source_map_index(const SourceMap *map, uint32_t line) {
  return line >= 1 && line <= map->line_count ? map->lines[line - 1].source : 0;
}

Source source_map_at(const SourceMap *map, uint32_t line) {
  return map->sources.items[source_map_index(map, line)];
}
