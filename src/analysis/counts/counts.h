// The memory ops of one stage, found by parsing it: each with its class, width and line.
// For an op's Python line, ask source_map_at(view_map(view, stage), op->line).
#pragma once

#include "analysis/counts/op_class.h"
#include "ir/gpu_binary.h"
#include "model/view.h"

typedef struct {
  const OpClass *op_class;
  Str name;
  uint32_t line; // in the stage
  uint32_t bits; // for each thread; 0 if unknown, as always in TTGIR
  // Its class's, except that AMDGCN loads into LDS are async copies, and spills are none.
  MemoryKind memory;
} CountedOp;

typedef struct {
  Stage stage;
  OpClasses classes;
  uint32_t totals[OP_CLASS_MAX]; // in step with `classes`
  uint32_t by_kind[MEMORY_KIND_COUNT];
  VEC(CountedOp) ops;               // in text order
  Figure resources[RESOURCE_COUNT]; // from AMDGCN's metadata
} StageCounts;

// Kept on the view. NULL if the stage is absent or is not counted.
const StageCounts *count_stage(KernelView *view, Stage stage);

typedef struct {
  uint32_t bits, count;
} Width;

typedef VEC(Width) Widths;

// Widest first. Ops of unknown width are left out.
Widths widths_of_class(Arena *arena, const StageCounts *counts, const OpClass *op_class);
Widths widths_of_kind(Arena *arena, const StageCounts *counts, MemoryKind kind);

typedef struct {
  Str name;
  uint32_t count;
} NameCount;

typedef VEC(NameCount) NameCounts;

// Sorted by name. A NULL `op_class` stands for all that are not extra.
NameCounts names_of_class(Arena *arena, const StageCounts *counts, const OpClass *op_class);
