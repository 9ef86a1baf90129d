#include "analysis/explain/amd/buffer_ops.h"

#include "analysis/explain/amd/buffer_check.h"

typedef struct {
  const Subject *subject;
  BufferChecker *written; // for the stage that the accesses are listed from
  BufferChecker *lowered; // for the TTGIR; made when first needed
} Judge;

// What the access became, or NULL if the inputs do not say. The pipeliner copies a load, and often
// only the copy before the loop becomes a buffer op: where one is expected to fail, that counts.
static const Access *outcome(const Judge *j, const ExplainedAccess *explained, bool passes) {
  if (!j->subject->ttir.module)
    return j->written->is_lit_test ? NULL : explained->access;
  return !passes && explained->global ? explained->global : explained->lowered;
}

static CauseVec disabled_causes(const Subject *subject) {
  Arena *arena = subject->arena;
  if (view_is_gluon(subject->view))
    return sole_cause(arena, "disabled", S("Gluon turns no access into a buffer op by itself"),
                      (Fix){FIX_CALL_BUFFER_OPS});
  if (!subject->target->rules->has_buffer_ops)
    return sole_cause(arena, "disabled", S("this Triton release has no buffer ops"),
                      (Fix){FIX_UPGRADE, S("3.6")});
  if (!subject->target->rules->buffer_ops_by_default)
    return sole_cause(arena, "disabled", S("buffer ops are off by default before Triton 3.6"),
                      (Fix){FIX_SET_VARIABLE, S("AMDGCN_USE_BUFFER_OPS")});
  return sole_cause(arena, "disabled", S("buffer ops were switched off"),
                    (Fix){FIX_UNSET_VARIABLE, S("AMDGCN_USE_BUFFER_OPS")});
}

// For an access that passes every check as it was written, and still is no buffer op.
static CauseVec later_causes(Judge *j, const Access *lowered) {
  const Subject *subject = j->subject;
  if (subject->ttir.module) {
    if (!j->lowered)
      j->lowered = buffer_checker_new(subject, &subject->ttgir);
    BufferCheck check = buffer_check(j->lowered, lowered);
    if (!buffer_check_passes(&check))
      return buffer_causes(&check);
  }
  return sole_cause(subject->arena, "unknown",
                    S("it passes every check: either buffer ops were off, or this TTGIR is from "
                      "before the pass"),
                    (Fix){0});
}

static void judge(Judge *j, ExplainedAccess *explained) {
  const Access *access = explained->access;
  bool is_enabled = j->written->is_enabled;
  if (access->form == ADDRESS_BUFFER) {
    debug_op(j->subject->trace, CHANNEL_BUFFER_OPS,
             "Already converted: ", j->written->stage->module, access->op);
    explained->buffer_op = figure_of(true);
    return;
  }
  BufferCheck check = buffer_check(j->written, access);
  bool passes = buffer_check_passes(&check);
  const Access *became = outcome(j, explained, passes);
  explained->buffer_op = figure_of(became ? became->form == ADDRESS_BUFFER : passes && is_enabled);
  if (explained->buffer_op.value)
    return;
  if (!is_enabled && check.address != ADDRESS_IS_SCALAR)
    explained->buffer_causes = disabled_causes(j->subject);
  else if (passes && became)
    explained->buffer_causes = later_causes(j, became);
  else
    explained->buffer_causes = buffer_causes(&check);
}

void buffer_ops_explain(Explanation *explanation) {
  const Subject *subject = &explanation->subject;
  if (subject->target->gpu.vendor != VENDOR_AMD || !explanation->accesses.count)
    return;
  Judge j = {subject, buffer_checker_new(subject, subject_written(subject))};
  VEC_EACH (ExplainedAccess, explained, &explanation->accesses) {
    if (explained->access->form > ADDRESS_BUFFER)
      continue;
    judge(&j, explained);
    if (explained->buffer_op.value)
      DEBUG_LOG(subject->trace, CHANNEL_BUFFER_OPS, "Verdict: buffer op");
    VEC_EACH (const Cause, cause, &explained->buffer_causes)
      DEBUG_LOG(subject->trace, CHANNEL_BUFFER_OPS, "Verdict: no buffer op (%s): %.*s", cause->name,
                STR_ARG(cause->why));
  }
}
