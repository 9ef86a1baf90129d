// The buffers behind a kernel's memdescs. Views, loops and branches give one buffer many names.
#pragma once

#include "model/view.h"

typedef struct {
  ValueId first; // of the values that may name it
  OpId last_use; // it is live until here, in text order
  // The first op that takes only some layouts, such as a dot, a TMA copy or a view of a part; else
  // NO_INDEX.
  OpId dictator;
  bool is_copied_into; // by NVIDIA's cp.async, which takes any swizzle with long enough runs
} Buffer;

// `value` is of the TTGIR. It may be NO_INDEX, as in an excerpt, and then has no users.
Buffer buffer_behind(KernelView *view, ValueId value);
