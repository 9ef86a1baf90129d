// How a kernel came to be compiled, from its compilation event.
#pragma once

#include "model/view.h"

typedef struct {
  bool is_direct;    // by a call of triton.compile, as torch.compile makes, and not by a launch
  Figure first_line; // of its function, with the decorators
} Origin;

Origin origin_of(KernelView *view);
