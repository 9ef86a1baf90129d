#include "analysis/findings/finding.h"
#include "analysis/passes/history.h"

// Views and loops lie between an access to shared memory and its buffer.
enum { MAX_HOPS = 32 };

static OpId allocation_behind(const MlirModule *module, OpId op) {
  if (mlir_role(module, op) == ROLE_LOCAL_ALLOC)
    return op;
  ValueId id = mlir_operand(module, op, mlir_role(module, op) == ROLE_LOCAL_STORE);
  for (unsigned hops = 0; id != NO_INDEX && hops < MAX_HOPS; hops++) {
    const MlirValue *value = &module->values.items[id];
    if (mlir_role(module, value->op) == ROLE_LOCAL_ALLOC)
      return value->op;
    // An scf.for has three bounds before its initial values, and a counter before its arguments.
    bool is_carried = module->ops.items[value->op].kind == OP_FOR;
    id = mlir_operand(module, value->op,
                      is_carried ? value->index + 2 + (value->block == NO_INDEX) : 0);
  }
  return NO_INDEX;
}

// The run that created the conversion or the buffer that a finding is about, or NO_INDEX.
static uint32_t creating_run(const StageHistory *stage, const MlirModule *module,
                             const Finding *finding) {
  OpId op = finding->places.items[0].op;
  if (finding->kind == FINDING_BANK_CONFLICTS)
    op = allocation_behind(module, op);
  else if (finding->kind != FINDING_SHARED_CONVERSION)
    return NO_INDEX;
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
    uint32_t run = creating_run(&stage, view_module(view, STAGE_TTGIR), finding);
    run = run == NO_INDEX ? run_named(pipeline, finding->pass) : run;
    if (run == NO_INDEX)
      continue;
    finding->pass = pass_label(&pipeline->passes.items[run]);
    finding->pipeline = figure_of(pipeline - log->pipelines.items);
    finding->pass_run = figure_of(run);
  }
}
