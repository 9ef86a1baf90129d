// The comments of a Python function, and those above it.
#pragma once

#include "python/outline.h"

typedef struct {
  Str text;      // from its `#` to the end of its line
  uint32_t line; // from 1
  // The one that it stands in or after; for a comment on a line of its own, the next one.
  const PyLine *statement;
} PyComment;

typedef VEC(PyComment) PyComments;

PyComments python_comments(Arena *arena, const Outline *outline, const PyFunction *function);
