// One row of the table that `irlens diff` opens with: a pair's verdict, and what explains it.
#pragma once

#include "analysis/compare/origin.h"
#include "analysis/scorecard/pairing.h"
#include "analysis/scorecard/verdict.h"

// A Python line of the second kernel that has much more of something.
typedef struct {
  const char *what; // "registers" or "instructions"
  int64_t from, to;
  Str text; // "holds 57 of the 122 registers that are live at the peak, up from 12 of 68"
  Frame frame;
  Str python; // may be empty
} GrownLine;

typedef VEC(GrownLine) GrownLines;

typedef struct {
  KernelPair pair; // in their models
  const Kernel *kernels[SIDE_COUNT];
  Toolchain toolchains[SIDE_COUNT];
  bool same, differs; // as in KernelDiff; neither for a pair that is incomplete
  bool is_judged;     // they differ, are Triton's, are for one target, and were compared whole
  Verdict verdict;    // else neutral and empty
  Beginning beginning;
  GrownLines lines; // only where it got worse
} DiffTableRow;

typedef VEC(DiffTableRow) DiffTable;

// In the second view's arena. `pipelines` made these two kernels, or is NULL. Optional `cards` has
// each side's scorecard_of where the caller has it, and else NULL.
DiffTableRow table_row_of(const KernelDiff *diff, const Scorecard *const cards[SIDE_COUNT],
                          const PipelineDiff *pipelines);
// One that outlasts the views.
DiffTableRow table_row_copy(Arena *arena, const DiffTableRow *row);
// New defects, then the rest that got worse by the time that they lose, then the gains by the time
// that they save, then all others.
void diff_table_sort(DiffTable *table);
// A row for each distinct way in which the toolchains differ.
U32Vec diff_table_toolchains(Arena *arena, const DiffTable *table);
