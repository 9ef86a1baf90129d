// What makes `irlens check` fail.
#pragma once

#include "analysis/findings/finding.h"
#include "analysis/findings/gaps.h"

typedef struct {
  const char *rule; // the option that it breaks, without dashes; a finding's kind; or "input"
  bool unevaluated; // the inputs do not say whether the rule holds
  Str message;      // a lower-case phrase, with the user's code in `backticks`
  Source source;
  Stage stage; // with `stage_line`, where there is no source; STAGE_COUNT for none
  uint32_t stage_line;
  Figure value, limit;
  const char *kind; // by which a waiver names it; may be NULL
  // Set by check_finish:
  const Kernel *kernel; // NULL if it has no IR, or if this concerns the input as a whole
  Str name;             // of the kernel; may be empty
  Frame position;
} Violation;

typedef VEC(Violation) Violations;

// Their texts are in `arena`, and their sources are not copied.
Violation violation_of_finding(Arena *arena, const Finding *finding);
Violation violation_of_gap(Arena *arena, const Gap *gap);
