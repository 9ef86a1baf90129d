// What the inputs hold besides the kernels that are judged: failed compiles, the compiler's
// diagnostics, and what cannot be judged. `--kernel` leaves out what is known to be another's.
#pragma once

#include "analysis/findings/gaps.h"
#include "model/each.h"
#include "model/messages/messages.h"

typedef struct {
  Messages messages; // warnings come before remarks
  Gaps gaps;
} Intake;

// In the set's arena. The set's warnings must be those of loading the model and reading `log`,
// which may be NULL. `wanted` is what chose the set's kernels.
Intake intake_of(KernelSet set, const PassLog *log, Str wanted);
// A gap for each file that the losses from `first` on are about. A file of a cache entry is that
// kernel's, and has none if the kernel is outside the set.
Gaps loading_gaps(KernelSet set, const StrVec *losses, uint32_t first);
