// The differences between two kernels that bear on their speed.
#pragma once

#include "analysis/compare/kernels.h"
#include "analysis/scorecard/verdict.h"

typedef struct {
  const char *what; // such as "load_bits" or "registers"
  Str text;         // "loads fell from 128 to 32 bits"
  Figure from, to;  // unknown where it is not a number
  Effect effect;
  Source source; // in the second kernel; empty where it concerns the whole
} Highlight;

typedef VEC(Highlight) Highlights;

// Accesses by Python line, then resources and op counts, then the options that may be the cause.
// In the second view's arena. A figure that either kernel lacks gives none, and nor do kernels
// that do not differ.
Highlights highlights_of(const KernelDiff *diff);
