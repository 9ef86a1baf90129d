// In what way an op changed.
#pragma once

#include "diff/diff.h"

typedef enum {
  CHANGE_LAYOUT = 1 << 0,
  CHANGE_TYPE = 1 << 1,
  CHANGE_ATTRIBUTES = 1 << 2,
  CHANGE_OPERANDS = 1 << 3, // it uses other values
  CHANGE_POSITION = 1 << 4,
  CHANGE_LAST = CHANGE_POSITION,
  // Those that change the op itself, and not only its surroundings.
  CHANGES_OF_SUBSTANCE = CHANGE_LAYOUT | CHANGE_TYPE | CHANGE_ATTRIBUTES,
} OpChanges;

// "layout", "type", "attributes", "operands" or "position", for a single change.
const char *op_change_name(OpChanges change);

// For each line of the first text on which a surviving op begins, how that op changed; else 0.
// It is 0 too unless the op's name holds `only`.
OpChanges *op_changes(Arena *arena, const Diff *diff, Str only);
