// The layouts that a kernel uses, and where.
#pragma once

#include "analysis/layouts/types.h"

// One layout on one shape. Element types and a memdesc's views do not tell uses apart.
typedef struct {
  const LaidType *laid; // the first such type
  StrVec elements;      // distinct
  U32Vec ops;           // for each such result or argument, its op; in text order
} LayoutUse;

typedef struct {
  VEC(LayoutUse) list;         // in order of first use
  VEC(const LaidType *) types; // likewise
  U32Vec of_type;              // LaidType.index -> its index in `list`
} LayoutUses;

// Also makes a LaidType of every value's type.
LayoutUses layout_uses(KernelLayouts *layouts);
// Warns of each layout in a kernel that cannot be read.
void layout_uses_warn(const KernelLayouts *layouts, const LayoutUses *uses);
// NO_INDEX for NULL, and for a type that no value has.
uint32_t layout_use_of(const LayoutUses *uses, const LaidType *laid);

typedef struct {
  StrVec op_names;  // distinct, in text order
  U32Vec op_counts; // in step with them
  VEC(Frame) lines; // the user's Python lines, distinct and sorted
} UseSummary;

UseSummary layout_use_summary(const KernelLayouts *layouts, const LayoutUse *use);
