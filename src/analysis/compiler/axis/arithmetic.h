// The rules for ops on two values, one dimension at a time.
#pragma once

#include "analysis/compiler/axis/graph.h"

// 0 is its neutral element.
int64_t axis_gcd(int64_t a, int64_t b);
// The largest power of two that divides `number`.
int64_t axis_power_in(int64_t number);
// The product of two facts, which stops at AXIS_UNBOUNDED.
int64_t axis_times(int64_t a, int64_t b);

// What divides every element, and not just the first of each run.
static inline int64_t divisor_of_each(AxisDim dim) {
  return dim.of[CONTIGUITY] > 1 ? 1 : dim.of[DIVISIBILITY];
}

// Of a tensor that is wholly `a` or wholly `b`.
AxisDim dim_of_either(const Rules *rules, AxisDim a, AxisDim b);
// Of one that takes each element from `a` or `b` as a tensor `test` says.
AxisDim dim_of_select(const Rules *rules, AxisDim test, AxisDim a, AxisDim b);

// Of a node with two inputs.
void axis_binary(const AxisFacts *facts, const AxisNode *node, AxisInfo *out);
