#include "analysis/launch/roofline.h"

#include "analysis/dataflow/runs.h"
#include "analysis/launch/program.h"
#include "analysis/launch/units.h"
#include "ir/typed.h"

#include <math.h>

static void add_op(Amounts *amounts, const TypedOp *op) {
  const Access *access = op->access;
  const Dot *dot = op->dot;
  if (dot)
    amounts->flops +=
        dot->k ? 2 * (double)dot->batch * (double)dot->m * (double)dot->n * (double)dot->k : NAN;
  if (!access)
    return;
  Figure count = mlir_element_count(&access->tile);
  *(access->kind == ACCESS_LOAD ? &amounts->loaded : &amounts->stored) +=
      count.known && access->element_bits ? (double)count.value * access->element_bits / 8 : NAN;
}

static void add_scaled(Amounts *sum, Amounts amounts, double factor) {
  sum->loaded += amounts.loaded * factor;
  sum->stored += amounts.stored * factor;
  sum->flops += amounts.flops * factor;
}

static const void *find_workload(KernelView *view, Stage stage) {
  const MlirModule *module = view_module(view, stage);
  if (launched_function(module) == NO_INDEX)
    return NULL;
  Workload *workload = ARENA_NEW(view_arena(view), Workload, 1);
  workload->blocks = ARENA_NEW(view_arena(view), Amounts, module->blocks.count);
  for (OpId id = 0; id < module->ops.count; id++) {
    const MlirOp *op = &module->ops.items[id];
    OpRole role = mlir_role(module, id);
    if (role != ROLE_NONE)
      add_op(&workload->blocks[op->block], typed_op(module, id));
    workload->has_dot |= role == ROLE_DOT;
    workload->has_loops |= role == ROLE_LOOP;
    workload->has_branches |= op->kind == OP_IF || op->kind == OP_COND_BR;
  }
  // With no steps, nothing is known.
  Evaluator *evaluator = view_evaluator(view, stage);
  evaluator_begin(evaluator, (Program){0}, 0);
  Runs runs = {0};
  runs_count(view_arena(view), evaluator, launched_function(module), &runs);
  workload->once = runs.is_cut ? (Amounts){NAN, NAN, NAN} : (Amounts){0};
  VEC_EACH (const BlockRuns, each, &runs.blocks)
    add_scaled(&workload->once, workload->blocks[each->block], each->times);
  return workload;
}

const Workload *workload_of(KernelView *view) {
  return view_fact(view, find_workload, STAGE_TTIR);
}

static Amounts launch_amounts(KernelView *view, const Launch *launch, bool *is_lower_bound) {
  Arena scratch = {0};
  AverageRuns runs = launch_average_runs(&scratch, &(LaunchBinding){view, STAGE_TTIR, launch});
  const Amounts *blocks = workload_of(view)->blocks;
  uint32_t count = view_module(view, STAGE_TTIR)->blocks.count;
  Amounts sum = runs.times ? (Amounts){0} : (Amounts){NAN, NAN, NAN};
  for (BlockId block = 0; runs.times && block < count; block++)
    if (runs.times[block] > 0)
      add_scaled(&sum, blocks[block], runs.times[block] * (double)launch->programs.value);
  *is_lower_bound = runs.is_lower_bound;
  arena_free(&scratch);
  return sum;
}

// TorchInductor names a tensor that is both read and written.
static Figure tensor_bytes(const Launch *launch) {
  double total = 0;
  bool has_tensor = false;
  VEC_EACH (const Argument, argument, &launch->arguments) {
    has_tensor |= argument->bytes.known;
    total += (double)argument->bytes.value * (str_starts(argument->name, S("in_out_ptr")) ? 2 : 1);
  }
  return has_tensor && total >= 0 ? figure_near(total) : (Figure){0};
}

Roofline roofline_of(KernelView *view, const Launch *launch, LoopCounting loops) {
  const Workload *workload = workload_of(view);
  Roofline roofline = {.programs = launch->programs, .tensor_bytes = tensor_bytes(launch)};
  if (workload && roofline.programs.known) {
    Amounts all = {0};
    if (loops == LOOPS_COUNTED && (workload->has_loops || workload->has_branches))
      all = launch_amounts(view, launch, &roofline.is_lower_bound);
    else
      add_scaled(&all, workload->once, (double)roofline.programs.value);
    roofline.requested_bytes = figure_near(all.loaded + all.stored);
    roofline.flops = workload->has_dot ? figure_near(all.flops) : (Figure){0};
  }
  Figure requested = roofline.requested_bytes, held = roofline.tensor_bytes;
  roofline.bytes = held.known && held.value < requested.value ? held : figure_or(requested, held);
  return roofline;
}

double roofline_intensity(const Roofline *roofline) {
  return roofline->flops.known && roofline->bytes.value
             ? (double)roofline->flops.value / (double)roofline->bytes.value
             : NAN;
}
