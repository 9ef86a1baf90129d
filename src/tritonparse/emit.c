#include "tritonparse/emit.h"

#include "model/load/trace.h"
#include "python/lexer.h"

#include <inttypes.h>

void emit_begin(Emitter *out, const char *event_type) {
  out->json = (JsonWriter){.out = &out->deflater.text};
  json_begin_object(&out->json, NULL);
  json_cstring(&out->json, "event_type", event_type);
}

void emit_end(Emitter *out, uint32_t occurrence) {
  if (occurrence != NO_INDEX)
    json_int(&out->json, "occurrence_id", occurrence);
  json_end_object(&out->json);
  buf_add_char(out->json.out, '\n');
  deflater_drain(&out->deflater);
}

void emit_member(JsonWriter *json, const Json *member) {
  if (member->key.len)
    json_raw(json, NULL, str_between(member->key.ptr, str_end(member->raw)));
}

void emit_members(JsonWriter *json, const Json *object, const char *except) {
  JSON_EACH (member, object)
    if (!py_is_among(str_before(str_drop(member->key, 1), '"'), except))
      emit_member(json, member);
}

Str hash_text(Arena *arena, uint64_t hash) {
  return arena_printf(arena, "%016" PRIx64, hash);
}

static size_t character_count(Str text) {
  size_t count = 0;
  for (size_t i = 0; i < text.len; i++)
    count += (text.ptr[i] & 0xc0) != 0x80;
  return count;
}

// Puts a note in place of each long string. False if there is none. The parser bounds the depth.
static bool shorten(Arena *arena, Json *value, size_t limit) {
  if (!value || !limit || value->raw.len <= limit + 2)
    return false;
  size_t length = character_count(json_text(arena, value));
  bool is_long = length > limit;
  if (is_long)
    value->raw = arena_printf(arena, "\"<%zu chars omitted>\"", length);
  for (Json *child = value->first; child; child = child->next)
    is_long |= shorten(arena, child, limit);
  return is_long;
}

// Python's own encoder puts a space after each colon, and `jq` adds line breaks too.
static bool is_spaced(const Json *record) {
  return record->first && record->first->raw.ptr != str_end(record->first->key) + 1;
}

static const Json *read_compact(Arena *arena, const TraceRecord *record, size_t string_limit,
                                Warnings *warnings) {
  static const char *const skipped[] = {"\"stack\"", "\"source_mappings\"", NULL};
  JsonResult read = record_read(arena, record, skipped, warnings);
  if (!read.root ||
      !(read.non_finite || is_spaced(read.root) || shorten(arena, (Json *)read.root, string_limit)))
    return read.root;
  Json *whole = (Json *)json_parse_padded(arena, read.root->raw, skipped + 1).root;
  shorten(arena, whole, string_limit);
  Buf text = {0};
  json_copy(&(JsonWriter){.out = &text}, NULL, whole);
  size_t length = text.len;
  buf_repeat(&text, ' ', JSON_PADDING);
  return json_parse_padded(arena, str_head(buf_finish(&text, arena), length), skipped).root;
}

// What follows the string that `text` is inside, from its closing quote.
static Str rest_of_string(Str text) {
  size_t end = 0;
  while (end < text.len && text.ptr[end] != '"')
    end += text.ptr[end] == '\\' ? 2 : 1;
  return str_drop(text, MIN(end, text.len));
}

// Most of a launch is its stack, so this scans it and builds no tree.
static void drop_callers_text(Arena *arena, Json *stack) {
  const Str key = S("\"loc\"");
  Str rest = str_between(stack->key.ptr, str_end(stack->raw));
  size_t value_at = (size_t)(stack->raw.ptr - rest.ptr), length = 0;
  char *copy = ARENA_NEW(arena, char, rest.len + JSON_PADDING);
  while (rest.len) {
    size_t at = str_find(rest, key);
    Str value = str_trim_left(str_drop(rest, at == STR_NONE ? rest.len : at + key.len));
    bool is_key = str_eat(&value, S(":"));
    value = str_trim_left(value);
    bool is_text = is_key && str_eat(&value, S("\""));
    size_t kept = rest.len - value.len;
    memcpy(copy + length, rest.ptr, kept);
    length += kept;
    rest = is_text ? rest_of_string(value) : value;
  }
  stack->key.ptr = copy;
  stack->raw = (Str){copy + value_at, length - value_at};
}

static bool is_added_by_parse(const Json *member) {
  return json_key_is(member, "occurrence_id") || json_key_is(member, "launch_group_hash") ||
         json_key_is(member, "autotune_launch_type") || json_key_is(member, TRACE_LOSSES_KEY);
}

const Json *tidy_record(Arena *arena, const Emitter *out, const TraceRecord *record,
                        size_t string_limit) {
  Json *root = (Json *)read_compact(arena, record, string_limit, out->warnings);
  for (Json **link = root ? &root->first : NULL; link && *link;) {
    if (json_key_is(*link, "stack") && !python_shows_callers(&out->model->python))
      drop_callers_text(arena, *link);
    if (is_added_by_parse(*link))
      *link = (*link)->next;
    else
      link = &(*link)->next;
  }
  return root;
}
