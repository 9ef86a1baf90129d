// What was given and went unjudged. "No findings", "check passed" and "the same" are said only
// where there is no gap.
#pragma once

#include "analysis/findings/dossier.h"
#include "analysis/findings/exemptions.h"

typedef enum {
  GAP_INPUT,   // something is missing, damaged or was skipped
  GAP_WIDTH,   // of one access
  GAP_ONLY_ISA // a kernel has assembly or a binary, and no IR; some limits need no more
} GapKind;

typedef struct {
  GapKind kind;
  Str kernel;     // its name; empty if the gap is no kernel's
  Str why;        // a lower-case phrase, which may begin with a path
  Source source;  // may be empty
  uint32_t index; // of the kernel in the model, or NO_INDEX
} Gap;

typedef VEC(Gap) Gaps;

// Appends one gap for each file that the losses from `first` on are about.
void gaps_add_warnings(Arena *arena, const StrVec *losses, uint32_t first, Gaps *gaps);
// The file that a warning begins with.
Str warning_path(Str warning);

// Why one of the explanation's `unknown_ops` is a gap.
Str unknown_op_text(Arena *arena, const Explanation *explanation, const Access *op);
// In `arena`, with `index` left for the caller. `warnings` are those of the dossier's view and of
// no other. `exemptions` may be NULL.
Gaps gaps_of_kernel(Arena *arena, const Dossier *dossier, const Warnings *warnings,
                    const Exemptions *exemptions);
