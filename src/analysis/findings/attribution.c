#include "analysis/findings/collector.h"
#include "analysis/passes/history.h"

// The run that created the conversion or the buffer that a finding is about, or NO_INDEX.
static uint32_t creating_run(const StageHistory *stage, KernelView *view, const Finding *finding) {
  OpId (*blame)(KernelView *, OpId) = finding_rule(finding->kind)->op_to_blame;
  OpId op = blame ? blame(view, finding->places.items[0].op) : NO_INDEX;
  if (op == NO_INDEX || stage->ops[op] == NO_INDEX)
    return NO_INDEX;
  const Pipeline *pipeline = stage->history->pipeline;
  uint32_t run = stage->history->ops.items[stage->ops[op]].created_by;
  return run < pipeline->passes.count && !pass_is_cleanup(&pipeline->passes.items[run]) ? run
                                                                                        : NO_INDEX;
}

static uint32_t run_named(const Pipeline *pipeline, Str label) {
  for (uint32_t run = 0; run < pipeline->passes.count; run++)
    if (str_eq(pass_label(&pipeline->passes.items[run]), label))
      return run;
  return NO_INDEX;
}

void findings_attribute(Findings *findings, KernelView *view, const PassLog *log,
                        Warnings *warnings) {
  if (!log || !findings->count)
    return;
  StageHistory stage = history_of_stage(log, view, STAGE_TTGIR, warnings);
  if (!stage.history)
    return;
  const Pipeline *pipeline = stage.history->pipeline;
  VEC_EACH (Finding, finding, findings) {
    if (!finding->pass.len)
      continue;
    uint32_t run = creating_run(&stage, view, finding);
    run = run == NO_INDEX ? run_named(pipeline, finding->pass) : run;
    if (run == NO_INDEX)
      continue;
    finding->pass = pass_label(&pipeline->passes.items[run]);
    finding->pipeline = figure_of(pipeline - log->pipelines.items);
    finding->pass_run = figure_of(run);
  }
}
