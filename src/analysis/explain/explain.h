// Each access of a kernel: its width, what limits that, and what would widen it.
#pragma once

#include "analysis/explain/cause/explanation.h"

// Kept on the view. A kernel without TTIR or TTGIR has no accesses.
const Explanation *explain_kernel(KernelView *view);
// The same afresh, with each step recorded in `trace`.
Explanation *explain_traced(KernelView *view, DebugTrace *trace);

// The stage that `access` of each ExplainedAccess is in.
Stage explanation_stage(const Explanation *explanation);
const MlirOp *explanation_op(const Explanation *explanation, const Access *access);
// Whether each thread has addresses of its own, so that the access has a width worth judging.
bool access_is_per_thread(const ExplainedAccess *explained);
// Whether it moves several elements, in smaller pieces than it could.
bool access_is_narrow(const ExplainedAccess *access);
// Whether threads load or store a tensor, in pieces of a size that is not known.
bool access_width_is_unknown(const ExplainedAccess *access);
// Why accesses may be missing or misread: its `flaw`, or errors in parsing. Empty if the IR is
// whole.
Str explanation_damage(const Explanation *explanation);
