// Which Python variable holds each value of the IR, from its location or else from the source line.
// Only naming.c includes this.
#pragma once

#include "analysis/access/names/naming.h"

struct Namer {
  KernelView *view;
  Stage stage;
  Arena *arena;
  const MlirModule *module;
  // Nothing is read until the first question.
  struct Label *labels; // by value
  Str **parameters;     // by function
};

// Empty for a value that is only part of an expression.
Str variable_of(Namer *namer, ValueId id);
// The same for the value or any that it wraps, innermost first. Empty for NO_INDEX.
Str variable_holding(Namer *namer, ValueId id);

// naming.c: whether Python writes the op as an operator or a function.
bool op_has_spelling(OpKind kind);
