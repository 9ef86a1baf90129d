// The step from one element to the next along each dimension of a tensor of integers or pointers,
// in elements, where Intel's backend knows it to be a constant.
#pragma once

#include "analysis/compiler/axis/axis.h"

enum { STRIDE_UNKNOWN = -1 }; // also stands for a negative one

typedef struct Strides Strides;

const Strides *strides_analyze(Arena *arena, const Flow *flow, const AxisFacts *facts);
int64_t stride_of(const Strides *strides, ValueId value, uint32_t dim);
