// Writes compact JSON into a Buf, placing the commas. Each value takes its key; pass NULL
// inside an array and for the outermost value.
//
//   JsonWriter json = {.out = &buf};
//   json_begin_object(&json, NULL);
//   json_int(&json, "schema", 1);
//   json_end_object(&json);
#pragma once

#include "base/buf.h"
#include "base/vec.h"
#include "io/json.h"

typedef struct JsonWriter {
  Buf *out;
  bool after_value;
  // Optional. Called after each object to empty `out` if it is full. False once a write has failed.
  bool (*drain)(void *reader);
  void *reader;
  bool is_cut; // `drain` has failed, so a long list may as well stop
} JsonWriter;

// A whole object as text: open it, write its fields, and close it.
JsonWriter *json_open(Arena *arena);
Str json_close(JsonWriter *json, Arena *arena);

void json_begin_object(JsonWriter *json, const char *key);
void json_end_object(JsonWriter *json);
void json_begin_array(JsonWriter *json, const char *key);
void json_end_array(JsonWriter *json);

// An array of objects: one for each item of a vector, or for each index below `count`. The body
// writes the fields, and must not `break` or return.
#define JSON_OBJECTS(json, key, Type, item, vec)                                                   \
  for (Type *item = (json_begin_array(json, key), (vec)->items);                                   \
       json_next_object(json, item == (vec)->items, item && item < (vec)->items + (vec)->count);   \
       item++)
#define JSON_OBJECTS_BY_INDEX(json, key, index, count)                                             \
  for (uint32_t index = (json_begin_array(json, key), 0);                                          \
       json_next_object(json, !index, index < (count)); index++)
static inline bool json_next_object(JsonWriter *json, bool is_first, bool exists) {
  if (!is_first)
    json_end_object(json);
  exists ? json_begin_object(json, NULL) : json_end_array(json);
  return exists;
}

// For a key that comes from the input. Pass NULL as the key of the value that follows.
void json_key(JsonWriter *json, Str key);

// Bytes that are not UTF-8 become U+FFFD.
void json_string(JsonWriter *json, const char *key, Str value);
// Null where `value` is empty.
void json_string_or_null(JsonWriter *json, const char *key, Str value);
void json_strings(JsonWriter *json, const char *key, StrVec values);
// Null where `value` is NULL.
void json_cstring(JsonWriter *json, const char *key, const char *value);
void json_int(JsonWriter *json, const char *key, int64_t value);
// Null where unknown.
void json_figure(JsonWriter *json, const char *key, Figure figure);
// Null for NO_INDEX.
void json_index(JsonWriter *json, const char *key, uint32_t index);
void json_indices(JsonWriter *json, const char *key, const U32Vec *ids);
// Null unless it is finite.
void json_real(JsonWriter *json, const char *key, double value);
void json_bool(JsonWriter *json, const char *key, bool value);
// Null where unknown; else whether it is not 0.
void json_truth(JsonWriter *json, const char *key, Figure truth);
void json_null(JsonWriter *json, const char *key);
// `text` must be valid JSON.
void json_raw(JsonWriter *json, const char *key, Str text);
// Adds to an array what another writer made. It takes the JsonWriter untyped, to serve as a Sink.
void json_item(void *json, Str text);
// A value that was read, as valid JSON whatever it was read from. Null where `value` is NULL.
void json_copy(JsonWriter *json, const char *key, const Json *value);

// Writes null if `is_absent`, and returns that.
static inline bool json_null_if(JsonWriter *json, const char *key, bool is_absent) {
  if (is_absent)
    json_null(json, key);
  return is_absent;
}
// Unless the object `exists`, it writes null and returns false.
static inline bool json_begin_object_if(JsonWriter *json, const char *key, bool exists) {
  (exists ? json_begin_object : json_null)(json, key);
  return exists;
}
