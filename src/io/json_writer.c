#include "io/json_writer.h"

#include "base/chars.h"

#include <math.h>

// DEL and the C1 controls are escaped too, so that JSON shown on a terminal cannot steer it.
static void add_escaped(Buf *out, Str *rest) {
  unsigned char c = (unsigned char)rest->ptr[0];
  size_t length = str_utf8_length(*rest);
  if (c == '"' || c == '\\')
    buf_add(out, c == '"' ? S("\\\"") : S("\\\\"));
  else if (c == '\n' || c == '\t')
    buf_add(out, c == '\n' ? S("\\n") : S("\\t"));
  else if (length == 0)
    buf_add(out, S("\\ufffd"));
  else if (length == 1 || (c == 0xc2 && (unsigned char)rest->ptr[1] < 0xa0))
    buf_printf(out, "\\u%04x", (unsigned char)rest->ptr[length - 1]);
  else
    buf_add(out, str_head(*rest, length));
  *rest = str_drop(*rest, MAX(length, 1));
}

static bool is_plain(char c) {
  return c >= ' ' && c < 0x7f && c != '"' && c != '\\';
}

static void add_quoted(Buf *out, Str text) {
  buf_add_char(out, '"');
  while (text.len) {
    size_t length = str_plain_length(text, '"', '\\');
    buf_add(out, str_head(text, length));
    text = str_drop(text, length);
    if (text.len)
      add_escaped(out, &text);
  }
  buf_add_char(out, '"');
}

static void separate(JsonWriter *json) {
  if (json->after_value)
    buf_add_char(json->out, ',');
  json->after_value = false;
}

void json_key(JsonWriter *json, Str key) {
  separate(json);
  add_quoted(json->out, key);
  buf_add_char(json->out, ':');
}

// Half of a document's strings are keys, which are short and seldom have anything to escape.
static void add_key(JsonWriter *json, const char *key) {
  size_t length = 0;
  while (is_plain(key[length]))
    length++;
  if (key[length]) {
    json_key(json, str_of(key));
    return;
  }
  separate(json);
  char *at = buf_reserve(json->out, length + sizeof "\"\":");
  *at = '"';
  at = mempcpy(mempcpy(at + 1, key, length), "\":", 2);
  json->out->len = (size_t)(at - json->out->ptr);
}

static Buf *begin_value(JsonWriter *json, const char *key) {
  if (key)
    add_key(json, key);
  separate(json);
  json->after_value = true;
  return json->out;
}

static void begin_container(JsonWriter *json, const char *key, char bracket) {
  buf_add_char(begin_value(json, key), bracket);
  json->after_value = false;
}

static void end_container(JsonWriter *json, char bracket) {
  buf_add_char(json->out, bracket);
  json->after_value = true;
}

static void drain(JsonWriter *json) {
  json->is_cut = json->drain && !json->drain(json->reader);
}

void json_begin_object(JsonWriter *json, const char *key) {
  begin_container(json, key, '{');
}

void json_end_object(JsonWriter *json) {
  end_container(json, '}');
  drain(json);
}

JsonWriter *json_open(Arena *arena) {
  JsonWriter *json = ARENA_NEW(arena, JsonWriter, 1);
  json->out = ARENA_NEW(arena, Buf, 1);
  json_begin_object(json, NULL);
  return json;
}

Str json_close(JsonWriter *json, Arena *arena) {
  json_end_object(json);
  return buf_finish(json->out, arena);
}

void json_begin_array(JsonWriter *json, const char *key) {
  begin_container(json, key, '[');
}

void json_end_array(JsonWriter *json) {
  end_container(json, ']');
}

void json_string(JsonWriter *json, const char *key, Str value) {
  add_quoted(begin_value(json, key), value);
}

void json_string_or_null(JsonWriter *json, const char *key, Str value) {
  if (!json_null_if(json, key, !value.len))
    json_string(json, key, value);
}

void json_strings(JsonWriter *json, const char *key, StrVec values) {
  json_begin_array(json, key);
  VEC_EACH (const Str, value, &values)
    json_string(json, NULL, *value);
  json_end_array(json);
}

void json_cstring(JsonWriter *json, const char *key, const char *value) {
  if (!json_null_if(json, key, !value))
    json_string(json, key, str_of(value));
}

void json_int(JsonWriter *json, const char *key, int64_t value) {
  buf_add_int(begin_value(json, key), value);
}

void json_figure(JsonWriter *json, const char *key, Figure figure) {
  if (!json_null_if(json, key, !figure.known))
    json_int(json, key, figure.value);
}

void json_index(JsonWriter *json, const char *key, uint32_t index) {
  json_figure(json, key, (Figure){index, index != NO_INDEX});
}

void json_indices(JsonWriter *json, const char *key, const U32Vec *ids) {
  json_begin_array(json, key);
  VEC_EACH (const uint32_t, id, ids)
    json_int(json, NULL, *id);
  json_end_array(json);
}

void json_real(JsonWriter *json, const char *key, double value) {
  if (!json_null_if(json, key, !isfinite(value)))
    buf_printf(begin_value(json, key), "%.15g", value);
}

void json_bool(JsonWriter *json, const char *key, bool value) {
  json_raw(json, key, value ? S("true") : S("false"));
}

void json_truth(JsonWriter *json, const char *key, Figure truth) {
  if (!json_null_if(json, key, !truth.known))
    json_bool(json, key, truth.value);
}

void json_null(JsonWriter *json, const char *key) {
  json_raw(json, key, S("null"));
}

void json_raw(JsonWriter *json, const char *key, Str text) {
  buf_add(begin_value(json, key), text);
}

void json_item(void *json, Str text) {
  json_raw(json, NULL, text);
  drain(json);
}

// number ::= `-`? (`0` | [1-9] digit*) (`.` digit+)? ([eE] [+-]? digit+)?
static bool is_number(Str s) {
  str_eat(&s, S("-"));
  if (!str_eat(&s, S("0")) && !str_take_while(&s, char_is_digit).len)
    return false;
  if (str_eat(&s, S(".")) && !str_take_while(&s, char_is_digit).len)
    return false;
  if (!str_eat(&s, S("e")) && !str_eat(&s, S("E")))
    return !s.len;
  if (!str_eat(&s, S("+")))
    str_eat(&s, S("-"));
  return str_take_while(&s, char_is_digit).len && !s.len;
}

static void copy_value(JsonWriter *json, const char *key, const Json *value, Arena *scratch) {
  JsonKind kind = value ? value->kind : JSON_NULL;
  if (kind == JSON_OBJECT || kind == JSON_ARRAY) {
    begin_container(json, key, kind == JSON_OBJECT ? '{' : '[');
    JSON_EACH (child, value) {
      if (kind == JSON_OBJECT)
        json_key(json, json_key_text(scratch, child));
      copy_value(json, NULL, child, scratch);
    }
    end_container(json, kind == JSON_OBJECT ? '}' : ']');
  } else if (kind == JSON_STRING) {
    json_string(json, key, json_text(scratch, value));
  } else if (kind == JSON_BOOL || (kind == JSON_NUMBER && is_number(value->raw))) {
    json_raw(json, key, value->raw);
  } else {
    json_null(json, key);
  }
}

void json_copy(JsonWriter *json, const char *key, const Json *value) {
  Arena scratch = {0};
  copy_value(json, key, value, &scratch);
  arena_free(&scratch);
}
