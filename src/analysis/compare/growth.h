// How much more or less code each Python line became in the second of two kernels.
#pragma once

#include "analysis/compare/kernels.h"

// What a line has more or less of: the ops or instructions of a Stage, or else the registers that
// it writes (see RegisterLine).
typedef unsigned Measure;
enum { MEASURE_REGISTERS = STAGE_COUNT, MEASURE_COUNT };

typedef struct {
  // At line 0 on a side where it became no code, and on both for the code that has no line.
  Frame frames[SIDE_COUNT];
  uint32_t counts[SIDE_COUNT][MEASURE_COUNT];
} LineGrowth;

typedef struct {
  VEC(Stage) stages;     // the compared ones that have lines on both sides
  VEC(LineGrowth) lines; // those that changed, by the size of the change in the last stage
  bool has_registers;    // both have SASS or AMDGCN
} Growth;

// In the second view's arena. Each op counts once, for the user's innermost line, so a stage's
// changes add up to its own. The lines of one statement are one, where the Python is at hand.
Growth growth_of(const KernelDiff *diff);

static inline int64_t growth_in(const LineGrowth *line, Measure measure) {
  return (int64_t)line->counts[AFTER][measure] - line->counts[BEFORE][measure];
}
