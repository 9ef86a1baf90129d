#include "cli/places.h"

#include "io/file.h"

static Str path_to_open(Arena *arena, const Model *model, Str compiled) {
  Str path = python_locate(arena, &model->python, compiled);
  if (!path_is_file(path.ptr))
    return path_base(compiled);
  Str here = str_starts(path, S("/")) ? path_resolved_folder(arena, ".") : S("./");
  if (here.len)
    str_eat(&path, here);
  return path;
}

Str place_to_open(Arena *arena, const Model *model, const Frame *frame) {
  if (!frame)
    return (Str){0};
  Str path = path_to_open(arena, model, frame->file);
  return arena_printf(arena, "%.*s:%u", STR_ARG(path), frame->line);
}

Str place_in_table(KernelView *view, Source source) {
  const Frame *frame = source_user_frame(source);
  Str place = frame ? place_to_open(view_arena(view), view_model(view), frame) : S("?");
  return str_starts(place, S("/")) ? frame_place(view_arena(view), frame) : place;
}

Str place_or_line(KernelView *view, Source source, Stage stage, uint32_t line) {
  return source.count
             ? place_in_table(view, source)
             : arena_printf(view_arena(view), "%s line %u", stage_info(stage)->title, line);
}

static Str path_resolved(Arena *arena, Str path) {
  Str folder = path_resolved_folder(arena, arena_str(arena, path_folder(path)).ptr);
  return arena_printf(arena, "%.*s%.*s", STR_ARG(folder), STR_ARG(path_base(path)));
}

// A moved file is found by the end of its path, so it goes by as little of that as no other has.
static Str shortest_tail(Arena *arena, const PythonFinder *finder, Str path) {
  Str tail = path_base(path);
  bool is_listed = false;
  for (uint32_t i = map_get(&finder->last_by_name, tail); i < finder->paths.count;
       i = finder->same_name.items[i]) {
    Str other = path_resolved(arena, finder->paths.items[i]);
    is_listed |= str_eq(other, path);
    while (!str_eq(other, path) && tail.len + 1 < path.len &&
           line_query_names_file((LineQuery){tail}, other))
      tail = str_drop(path, str_find_last_char(str_head(path, path.len - tail.len - 1), '/') + 1);
  }
  return is_listed ? tail : (Str){0};
}

Str place_as_compiled(Arena *arena, StrVec source_roots, Str path) {
  if (!str_contains(path, S("/")) || !path_is_file(arena_str(arena, path).ptr))
    return path;
  PythonFinder finder = {0};
  VEC_EACH (const Str, root, &source_roots)
    python_add_root(arena, &finder, *root);
  Str whole = path_resolved(arena, path), tail = shortest_tail(arena, &finder, whole);
  return tail.len ? tail : str_contains(path, S("../")) ? whole : path;
}
