// MLIR locations as sources: file, named, callsite and fused ones, through their aliases.
#pragma once

#include "ir/mlir.h"
#include "ir/source.h"

typedef struct {
  Source source;
  Str name; // the first name in it: Triton puts the Python variable here
} MlirLocation;

// `loc` is the inside of `loc(...)`. File names may point into the module's text.
MlirLocation mlir_location(Arena *arena, const MlirModule *module, Str loc);
Source mlir_op_source(Arena *arena, const MlirModule *module, OpId op);

// Gives each op's own lines its source. Alias definitions and block labels get none.
SourceMap *mlir_source_map(Arena *arena, const MlirModule *module);
