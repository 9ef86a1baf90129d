// All that `irlens check` holds against some kernels: high findings, or broken limits and
// regressions; and in any case failed compiles, and what could not be judged.
#pragma once

#include "analysis/check/limits.h"
#include "analysis/findings/intake.h"
#include "analysis/scorecard/scorecard.h"

// What is found of one kernel, or of something else that was given.
typedef struct {
  const Kernel *kernel; // may be NULL
  Str name, origin;     // of the kernel, and the input where there is no `kernel`; may be empty
  Exemptions exemptions;
  Violations violations;
  Vendor vendor;
  Str assumed; // see dossier_assumptions
} CheckOutcome;

typedef struct {
  const char *const *inputs; // as the user named them
  uint32_t input_count;
  Settings settings;
  bool has_baseline;
  bool only_records; // for a new baseline, so only what it would lack is a violation
  bool is_partial;   // some kernels were left out, so a waiver may be for one of them
  // The result, in the set's arena:
  KernelSet set;
  Scorecards cards;
  VEC(CheckOutcome) outcomes; // the kernels in order, then what concerns none of them
  uint32_t unmatched;         // kernels that the baseline lacks
  StrVec notes;               // on what fails nothing, such as times that could not be compared
  // Set by check_finish:
  Violations violations;
  Exemptions unused;
} Check;

// Call these in turn; the second only with a baseline. Its gaps are those of loading that.
void check_kernels(Check *check, KernelSet set);
void check_baseline(Check *check, Scorecards baseline, const Gaps *gaps);
void check_finish(Check *check, const Intake *intake);
// Adds a violation that was not found in a checked kernel, unless it is waived for that name.
void check_reject(Check *check, const Kernel *kernel, Str name, Violation violation);
// Appends those of the set's kernels, in its arena.
void scorecards_add(KernelSet set, Scorecards *cards);
// `kernels`, and then the others of the model that have the name and target of a checked one.
U32Vec check_with_namesakes(const Check *check, const Model *model, U32Vec kernels);

// Its last line: "check failed: 3 violations in 2 kernels".
Str check_headline(const Check *check);
// The Python line, else the line of the IR, else the input. `kernel` may be NULL.
Frame position_of(Arena *arena, const Kernel *kernel, FindingPlace place, Str input);
// CI systems link a path that is relative to the checkout.
Str checkout_path(Arena *arena, Str path);
// "`ignore[spills]` matches nothing"
Str unused_waiver_text(Arena *arena, const Exemption *exemption);
