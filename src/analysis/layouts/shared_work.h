// What each op of the TTGIR asks of shared memory, when one block executes it once.
#pragma once

#include "model/view.h"

typedef struct {
  OpId op;
  Source source;
  // Of the shared-memory pipe, by the block's threads. Each serves one word of every bank.
  uint64_t passes;
  uint64_t waves;        // the passes that the same instructions would take without conflicts
  uint64_t thread_bytes; // what they move; with the widest instructions, every pass would be full
} SharedWork;

typedef VEC(SharedWork) SharedWorks;

// Kept on the view. In text order: loads and stores, conversions, async copies, and reductions and
// scans across warps. It leaves out shuffles, what TMA and the matrix units move themselves, and
// ops whose layouts cannot be read.
SharedWorks shared_work_of(KernelView *view);
