// Runs one function on many kernels, on several threads.
#pragma once

#include "base/pool.h"
#include "model/view.h"

typedef struct {
  const Model *model;
  U32Vec kernels;
  unsigned jobs;
  Arena *arena; // owns what `visit` puts in `task->results`
  Warnings *warnings;
} KernelSet;

// `task->index` is the kernel's place in `kernels`. The view ends when `visit` returns.
void kernels_each(KernelSet set, void (*visit)(void *context, KernelView *view, const Task *task),
                  void *context);
