// What the parts of a verdict share.
#pragma once

#include "analysis/scorecard/verdict.h"

typedef struct {
  Arena *arena;
  const Scorecard *before, *after;
  Leeway leeway;
  Verdict verdict;
  // Set by judge_time:
  double slowdown; // the factor that its delta reports; 0 if it is not slower
  bool gains;      // it is faster, as launched or on a full GPU, and no launch is slower
} Judge;

// Without a source of its own, it gets the kernel's.
void judge_add(Judge *judge, Delta delta, const char *format, ...) PRINTF_LIKE(3, 4);
bool judge_has(const Judge *judge, const char *kind, Effect effect);

// renaming.c. The tensors' names in the order of their first load, else store, else atomic, which
// a baseline keeps.
Interner tensors_of(Arena *arena, const Scorecard *card);
// If both have the same names in another order, `before` with those of `after`; else NULL.
const Scorecard *with_names_swapped(Arena *arena, const Scorecard *before, const Scorecard *after);
// judge_defects.c
void judge_defects(Judge *judge);
// judge_ops.c: widths, buffer ops, block IO and atomics; and dots.
void judge_accesses(Judge *judge);
void judge_dots(Judge *judge);
// judge_time.c. The first comes before all other costs, and the second after all causes.
void judge_time(Judge *judge);
void judge_time_explained(Judge *judge);
