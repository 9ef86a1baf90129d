// Regressions of kernels against an earlier build of them.
//
// Each kernel is reduced to a list of measures. Accesses are told apart by the parameter that they
// go through and not by their line, so that editing the Python does not upset the comparison.
#pragma once

#include "analysis/check/limits.h"

typedef struct {
  Str key; // what is measured, as the message names it: "registers", "width of loads from `x`"
  int64_t value;
  bool more_is_better;
  bool is_resource; // the tolerance applies
  const char *unit; // NULL for a yes or no
  Source source;    // of the worst op
  bool is_unknown;  // then `value` is the worst there is
} Measure;

typedef struct {
  const Kernel *kernel;
  Str config;    // what tells it from other variants of the kernel
  Source source; // of its `def`
  VEC(Measure) measures;
  VEC(const char *) groups; // what its files show, such as "registers" or "accesses"
} Scorecard;

// In `arena`.
Scorecard scorecard_of(Arena *arena, const Dossier *dossier, const CheckLimits *limits);

typedef struct {
  const Scorecard *items;
  uint32_t count;
} Scorecards;

// For each of `current`, the index of the one in `baseline` to compare it with: one of the same
// name and target, and if possible of the same hash or configuration. NO_INDEX for a new kernel.
uint32_t *baseline_pair(Arena *arena, Scorecards current, Scorecards baseline);
// Those of `baseline` whose name and target no current kernel has, one for each.
U32Vec baseline_missing(Arena *arena, Scorecards current, Scorecards baseline);
// Appends to `violations`. Registers and shared memory may grow by `tolerance` percent.
void baseline_compare(Arena *arena, const Scorecard *now, const Scorecard *before,
                      int64_t tolerance, Violations *violations);
