// The analysis again, as if the kernel were written differently. A trial looks only at the values
// that some roots depend on, so its cost follows the size of an address and not of the kernel.
#pragma once

#include "analysis/compiler/axis/graph.h"

typedef enum {
  EDIT_CONSTANT,   // the value becomes `amount`, or a range starts there
  EDIT_BYPASS,     // it becomes its input number `amount`
  EDIT_HINT,       // `fact` is `amount` along `dim`, and 1 along the others
  EDIT_DROP_HINTS, // on its contiguity and divisibility
} EditKind;

// It has no padding, so edits compare by their bytes.
typedef struct {
  ValueId value;
  EditKind kind;
  int64_t amount;
  Fact fact;
  uint32_t dim;
} AxisEdit;

// The zero AxisChange changes nothing.
typedef struct {
  VEC(AxisEdit) edits;
  // As when a constexpr changes: each extent and constant that is `old_extent` becomes the other.
  int64_t old_extent, new_extent;
} AxisChange;

void axis_change_merge(Arena *arena, AxisChange *into, const AxisChange *other);

typedef struct AxisTrial AxisTrial;

AxisTrial *axis_trial_new(Arena *arena, const AxisFacts *facts);
// Chooses the roots of the runs that follow, ignoring NO_INDEX. Returns how many values they need.
uint32_t axis_trial_focus(AxisTrial *trial, const ValueId *roots, size_t count);
// Facts and nodes for those values only, good until the next run. The edits are not copied, and
// must stay as they are.
const AxisFacts *axis_trial_run(AxisTrial *trial, const AxisChange *change);
