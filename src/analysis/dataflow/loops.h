// The software-pipelining schedule of each loop in the TTGIR.
//
// The pipeliner copies ops out of a loop and leaves no mark on them but their location. So the
// prologue and epilogue are the ops beside the loop that have the source of one in its body.
#pragma once

#include "model/view.h"

typedef struct {
  OpId op;
  const char *kind; // "load", "async copy", "dot", ...
  Source source;
  bool loads_tensor; // from global memory
  bool is_ahead;     // of a load in the body: it is for a later trip
} LoopStep;

typedef VEC(LoopStep) LoopSteps;

typedef struct {
  OpId op;
  Source source;
  uint32_t depth;          // 0 for an outermost loop
  bool pipelined;          // a load is issued ahead of its trip: a matrix if any, else a vector
  bool warp_specialized;   // it runs in only some of the warps
  bool is_remainder;       // it runs the trips that an unrolled loop leaves over
  uint32_t prefetched;     // iterations whose loads are issued before the loop starts
  Figure requested_stages; // the loop's own num_stages, else the kernel's
  bool has_own_stages;
  LoopSteps prologue, body, epilogue;
} Loop;

typedef VEC(Loop) Loops;

// Kept on the view. In text order; none without TTGIR.
Loops loops_of(KernelView *view);
