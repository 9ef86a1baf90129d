// A launch's arguments as Python expressions. Text from the trace enters them only as a quoted
// string, a checked number or a checked name.
#pragma once

#include "base/buf.h"
#include "reproduce/definitions.h"

typedef struct {
  Arena *arena;
  Definitions *definitions; // gains the imports and functions that the expressions need
  Buf *out;
  bool needs_large_storage; // the next tensor must lie in more than 2 GiB
  uint64_t constant_items;  // of the next tuple, one bit for each
  bool is_value;            // it stands among the definitions, so it may hold no function or tensor
} ArgumentWriter;

// `info` is what the launch recorded, and `constant` what the compiler did; either may be NULL.
// False, with nothing written, if the value cannot be rebuilt.
bool write_argument(ArgumentWriter *writer, const Json *info, const Json *constant);
// A number, a string, a truth value, None, or a tuple of those.
bool write_literal(ArgumentWriter *writer, const Json *value);
// In ASCII, on one line.
void write_python_string(Buf *out, Str text);
