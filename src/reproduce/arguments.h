// A launch's arguments as Python expressions. Text from the trace enters them only as a quoted
// string, a checked number or a checked name.
#pragma once

#include "reproduce/definitions.h"
#include "reproduce/saved.h"

// What an argument's expression depends on, besides its record.
typedef struct {
  Definitions *definitions; // gains the imports and functions that the expression needs
  SavedTensors *saved;      // NULL among the definitions, where there may be no function or tensor
  bool is_constant;         // it is part of the hash
  bool needs_large_storage; // its tensor must lie in more than 2 GiB
  uint64_t constant_items;  // of its tuple, one bit for each
} Rebuild;

// `info` is what the launch recorded, and `constant` what the compiler did; either may be NULL.
// NULL if the value cannot be rebuilt.
const char *argument_expression(Rebuild how, const Json *info, const Json *constant);
// Whether the record is of a tl.constexpr object, which its expression then is too.
bool argument_is_wrapped(const Json *info);

// A number, a string, a truth value, None, or a tuple of those. NULL for anything else.
const char *python_literal(Arena *arena, const Json *value);
// The same, with lists for tuples.
const char *python_list_literal(Arena *arena, const Json *value);
// In ASCII, on one line.
const char *python_string(Arena *arena, Str text);
