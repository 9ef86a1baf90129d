// The statements that compile and launch the kernel.
#pragma once

#include "reproduce/arguments.h"

typedef struct {
  Str text;        // indented, and it sets `_compiled`
  Str jit_options; // for the kernel's decorator
  bool is_direct;  // it uses `_compile`
} Call;

Call call_of(Definitions *all, SavedTensors *saved, const Launch *launch);
