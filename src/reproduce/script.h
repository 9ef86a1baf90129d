// A standalone Python script that makes one recorded launch again.
#pragma once

#include "model/launch.h"
#include "model/view.h"

typedef struct {
  Str text;        // the zero Str if the kernel's own source is not at hand
  StrVec problems; // what the user must supply before it runs; the script lists them too
} Script;

// In the view's arena. `id` is only for the heading.
Script reproduce_launch(KernelView *view, const Launch *launch, uint32_t id);
