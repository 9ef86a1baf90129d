// Where each pointer comes from, and what the AMD backend's pointer canonicalisation makes of it.
// That pass rewrites a pointer that derives from a parameter as one base plus one tensor of
// offsets. From Triton 3.6 it does so only for parameters with `tt.pointer_range = 32`, which a
// launch sets for tensors under 2 GiB.
#pragma once

#include "analysis/compiler/amd/offsets.h"

typedef struct {
  ValueId parameter;   // that it derives from; NO_INDEX if none does
  bool is_merged;      // from several parameters, of which `parameter` is one
  bool is_traceable;   // only ops that the pass rewrites lie between
  bool is_small;       // each of its parameters has tt.pointer_range = 32
  bool has_offset;     // something has been added to it
  bool has_varying;    // something that differs between elements has
  bool is_plain;       // a parameter, or one that is splatted and moved by scalars
  bool has_wide;       // up to 3.5, its offsets stay 64 bits wide
  ValueId last_offset; // the last one added, or NO_INDEX
  ValueId negative;    // an offset whose varying part may be negative, or NO_INDEX
  Interval sum;        // of all offsets, as 32 bits
} PointerOrigin;

// One for each value. Without `parts`, only the fields up to `has_offset` are right.
const PointerOrigin *pointers_trace(Arena *arena, const Flow *flow, const OffsetParts *parts,
                                    const Rules *rules);

// Whether the value is a parameter with tt.pointer_range = 32.
bool pointer_is_small_parameter(const MlirModule *module, ValueId value);
