// The interval of every integer, as the AMD backend's range analysis finds it. Program ids,
// constants and `tl.assume` comparisons with constants give bounds; masks and branches do not.
// A tensor has one interval for all its elements.
#pragma once

#include "analysis/compiler/amd/interval.h"
#include "analysis/dataflow/flow.h"
#include "ir/typed.h"
#include "target/release.h"

// What is read from a module once, for any number of solutions.
typedef struct RangeProblem RangeProblem;

const RangeProblem *ranges_prepare(Arena *arena, const Flow *flow, const Rules *rules);

// The backend folds each assumption that it has used to `true`, so its final TTGIR cannot show
// all that it knew.
bool ranges_lack_assumptions(const RangeProblem *problem);
// Whether a `tl.assume` could bound the value: a scalar that is no function of other integers.
bool ranges_is_input(const RangeProblem *problem, ValueId value);

// Advice names no more than this.
enum { MAX_SUPPOSED_INPUTS = 6 };

// Bounds that are supposed for every input, on each side where it has none. The zero Supposition
// adds none. It has no padding, so it can be a key.
typedef struct {
  uint32_t least; // of a parameter: 0 or 1. Other inputs start at 0
  int32_t limit;  // each is below this, unless it is listed
  uint32_t count;
  ValueId inputs[MAX_SUPPOSED_INPUTS];
  int32_t limits[MAX_SUPPOSED_INPUTS];
} Supposition;

// One interval for each value.
const Interval *ranges_solve(Arena *arena, const RangeProblem *problem, Supposition supposition);

// Whether an op's result holds only elements of its first operand.
bool op_only_moves_elements(OpKind kind);
