// Reads JSON into a tree of views. Strings stay escaped until they are asked for, so a record
// full of IR costs little more than finding its quotes.
#pragma once

#include "base/arena.h"
#include "base/figure.h"

// The parser reads up to this far past the end of its text.
enum { JSON_PADDING = 64 };
// A value takes some 56 bytes, however short its text.
enum { JSON_MAX_DEPTH = 100, JSON_MAX_VALUES = 5000000 };

typedef enum {
  JSON_NULL, // also a bare NaN or Infinity
  JSON_BOOL,
  JSON_NUMBER,
  JSON_STRING,
  JSON_ARRAY,
  JSON_OBJECT,
} JsonKind;

typedef struct Json Json;
struct Json {
  JsonKind kind;
  Str key;     // with its quotes; empty in an array
  Str raw;     // its text; a string's includes the quotes
  Json *first; // child
  Json *next;  // sibling
};

#define JSON_EACH(child, parent)                                                                   \
  for (const Json *child = (parent) ? (parent)->first : NULL; child; child = child->next)

typedef struct {
  const Json *root;       // NULL on error
  const char *error;      // a phrase, such as "a string is not closed"
  const char *non_finite; // the first bare NaN or Infinity in the text, or NULL
  bool is_past_limit;     // that is the error
} JsonResult;

// Parses one object. JSON_PADDING readable bytes must follow `text`, which the tree points into.
// Members whose quoted key is in `skipped`, a list that ends in NULL, get no children.
JsonResult json_parse_padded(Arena *arena, Str text, const char *const *skipped);
// Decodes a quoted string that JSON_PADDING readable bytes follow. The result is followed by as
// many. Returns the zero Str for a bad escape.
Str json_unescape_padded(Arena *arena, Str quoted);

// The same as json_parse_padded, on a copy of any text.
JsonResult json_parse(Arena *arena, Str text);

bool json_key_is(const Json *member, const char *key);

// These take NULL, and give NULL, unknown or empty where the value is absent or of another kind.
const Json *json_get(const Json *object, const char *key);
// For a key that comes from the input, and so may be written with escapes.
const Json *json_member(Arena *arena, const Json *object, Str key);
Figure json_integer(const Json *value);
bool json_is_true(const Json *value);
// May point into the parsed text.
Str json_text(Arena *arena, const Json *value);
Str json_key_text(Arena *arena, const Json *member);
// A string's contents, or any other value as it is written.
Str json_display(Arena *arena, const Json *value);
