// From a model to its patches: search.h proves each alone, and this proves them together.
#pragma once

#include "analysis/patches/patch.h"
#include "fix/python.h"
#include "model/each.h"

// For the findings of the set's kernels; the proof takes in all the model's. `patches` begins as
// zero. It changes the environment, so call it before starting any thread that reads that.
Halt fix_kernels(KernelSet set, const char *python, bool allows_promises, Patches *patches);
