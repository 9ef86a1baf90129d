// Estimates the bytes that a launch moves and the arithmetic that it does, from the TTIR and the
// launch's arguments. Masks are ignored, and only matrix products count as FLOPs.
#pragma once

#include "model/view.h"

// NaN stands for unknown, and carries through sums and products.
typedef struct {
  double loaded, stored; // bytes; an atomic counts as a store
  double flops;
} Amounts;

typedef struct {
  Amounts *blocks; // of the ops directly in each
  Amounts once;    // of one program, if every loop and each side of a branch runs once
  bool has_dot, has_loops, has_branches;
} Workload;

// Kept on the view. NULL without a function in the TTIR.
const Workload *workload_of(KernelView *view);

typedef struct {
  Figure programs;
  Figure requested_bytes; // by all loads and stores, some of which the caches will answer
  Figure tensor_bytes;    // the size of the tensor arguments
  Figure bytes;           // the smaller of the two
  Figure flops;           // unknown without a matrix product
  bool is_lower_bound;    // a loop whose trip count is not known was counted once
} Roofline;

typedef enum { LOOPS_ONCE, LOOPS_COUNTED } LoopCounting;

Roofline roofline_of(KernelView *view, const Launch *launch, LoopCounting loops);
// FLOPs for each byte; NaN where unknown.
double roofline_intensity(const Roofline *roofline);
