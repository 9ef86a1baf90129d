// Whether a Python file is the one that some IR was compiled from. A cache outlives edits to the
// file and keeps no copy, but its IR says a lot about it: where each op's expression begins, what
// it is assigned to, and what it does.
#pragma once

#include "ir/mlir.h"
#include "ir/source.h"
#include "python/outline.h"

typedef struct {
  Str kernel;
  const MlirModule *module;
  const SourceMap *map;
  // Every stage keeps lines, columns, names, and the kind of each access. Only Triton's first IR,
  // before any pass, keeps operators, operands and numbers.
  bool is_first_ir;
} CompiledFrom;

// The first line found that cannot have become the IR that names it, or 0.
uint32_t python_misfit(Arena *arena, const Outline *outline, const CompiledFrom *ir);
