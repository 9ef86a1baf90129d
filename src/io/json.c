#include "io/json.h"

JsonResult json_parse(Arena *arena, Str text) {
  char *copy = ARENA_NEW(arena, char, text.len + JSON_PADDING);
  if (text.len)
    memcpy(copy, text.ptr, text.len);
  return json_parse_padded(arena, (Str){copy, text.len}, NULL);
}

static Str inside_quotes(Str quoted) {
  return quoted.len >= 2 ? (Str){quoted.ptr + 1, quoted.len - 2} : (Str){0};
}

bool json_key_is(const Json *member, const char *key) {
  return str_eq(inside_quotes(member->key), str_of(key));
}

const Json *json_get(const Json *object, const char *key) {
  Str wanted = str_of(key);
  JSON_EACH (member, object)
    if (str_eq(inside_quotes(member->key), wanted))
      return member;
  return NULL;
}

Figure json_integer(const Json *value) {
  int64_t number;
  bool is_integer = value && value->kind == JSON_NUMBER && str_to_i64(value->raw, &number);
  return is_integer ? figure_of(number) : (Figure){0};
}

bool json_is_true(const Json *value) {
  return value && str_eq(value->raw, S("true"));
}

static Str decode(Arena *arena, Str quoted) {
  return str_find_char(quoted, '\\') == STR_NONE ? inside_quotes(quoted)
                                                 : json_unescape_padded(arena, quoted);
}

Str json_text(Arena *arena, const Json *value) {
  return value && value->kind == JSON_STRING ? decode(arena, value->raw) : (Str){0};
}

Str json_key_text(Arena *arena, const Json *member) {
  return decode(arena, member->key);
}

const Json *json_member(Arena *arena, const Json *object, Str key) {
  JSON_EACH (member, object)
    if (str_eq(json_key_text(arena, member), key))
      return member;
  return NULL;
}

Str json_display(Arena *arena, const Json *value) {
  return value && value->kind != JSON_STRING ? value->raw : json_text(arena, value);
}
