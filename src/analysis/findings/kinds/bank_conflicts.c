// Loads and stores of shared memory whose lanes wait for each other.
#include "analysis/cost/dot_operands.h"
#include "analysis/dataflow/values.h"
#include "analysis/findings/collector.h"

static void propose_layout(Collector *c, const SharedAccess *access, Cause *cause) {
  const Dossier *dossier = c->dossier;
  if (!c->layout_searches || !dossier->layouts->rules->has_gluon)
    return;
  c->layout_searches--;
  LayoutAdvice advice = access_advice(dossier->layouts, access);
  const Proposal *best = &advice.items[0];
  // A proposal serves all the buffer's loads and stores, and may do nothing for this one.
  if (!advice.count || access_simulated_with(dossier->layouts, access, &best->layout).ways >=
                           access->simulation->ways)
    return;
  bool is_gluon = view_is_gluon(dossier->view);
  cause_offer(
      c->arena, cause,
      (Fix){is_gluon ? FIX_SHARED_LAYOUT : FIX_SHARED_LAYOUT_IN_GLUON, best->attr,
            .other = best->ways > 1 ? arena_printf(c->arena, "%u-way", best->ways) : S("no")});
}

// Intel's pipeliner prefetches into the cache, and makes no buffers.
static const char *allocating_pass(const Target *target, bool in_pipeline) {
  if (target->gpu.vendor == VENDOR_INTEL)
    return "tritonintelgpu-reduce-data-duplication";
  return in_pipeline ? target_pipeline_pass(target) : "tritongpu-reduce-data-duplication";
}

static void collect_conflict(Collector *c, const SharedAccess *access, bool is_pipelined) {
  const KernelLayouts *layouts = c->dossier->layouts;
  const BankSimulation *simulation = access->simulation;
  double wasted = (double)(simulation->passes - simulation->waves) * simulation->banks * BANK_BYTES;
  Str shape = laid_shape_text(c->arena, access->shared, true),
      name = laid_name(layouts, access->shared);
  Str why = arena_printf(c->arena,
                         "up to %u lanes want different words of one bank at once, in the "
                         "%s buffer with the layout `%.*s`",
                         simulation->ways, shape.ptr, STR_ARG(name));
  if (access->buffer.dictator != NO_INDEX)
    why = arena_printf(c->arena, "%s; `%.*s` uses it too, and takes only some layouts", why.ptr,
                       STR_ARG(layouts->module->ops.items[access->buffer.dictator].name));
  Trouble trouble = {
      .noun = access->is_store ? "shared store" : "shared load",
      .predicate = arena_printf(c->arena, "with %u-way bank conflicts", simulation->ways),
      .figure = simulation->ways,
      .group = arena_printf(c->arena, "%s %.*s", shape.ptr, STR_ARG(name)),
      .estimated = true,
      .cost = shared_cost(c, wasted),
      .stage = STAGE_TTGIR,
      .op = access->op,
      .source = access->source,
      .layout = laid_attr_text(layouts, access->shared),
      .pass = pass_unless_gluon(c, allocating_pass(c->target, access->in_loop && is_pipelined)),
      .causes = sole_cause(c->arena, "shared_layout", why, (Fix){0}),
  };
  // The search for a better layout is slow, so it waits until a finding is known to be listed.
  Finding *finding = collect(c, &trouble);
  if (finding && finding_is_noticeable(finding) && !finding->was_searched) {
    finding->was_searched = true;
    propose_layout(c, access, finding->causes.items);
  }
}

// No layout avoids those conflicts. The dot's own finding tells what does.
static bool transposes_for_dot(const Collector *c, const SharedAccess *access) {
  KernelView *view = c->dossier->view;
  if (!access->is_store || access->memdesc == NO_INDEX || view_is_gluon(view))
    return false;
  VEC_EACH (const CostedDot, dot, dots_of(view))
    if (dot_has_reason(dot, DOT_TRANSPOSES_A) || dot_has_reason(dot, DOT_TRANSPOSES_B))
      return buffer_is_filled_across(view, access->memdesc);
  return false;
}

static void collect_all(Collector *c) {
  bool is_pipelined = dossier_pipelined_stages(c->dossier).known;
  VEC_EACH (const SharedAccess, access, &c->dossier->moves.accesses)
    if (access_has_conflicts(access) && !transposes_for_dot(c, access))
      collect_conflict(c, access, is_pipelined);
}

static OpId allocation_behind(KernelView *view, OpId op) {
  const MlirModule *module = view_module(view, STAGE_TTGIR);
  uint32_t position = typed_op(module, op)->shared->buffer;
  if (position == NO_INDEX)
    return op;
  ValueId first = buffer_behind(view, mlir_operand(module, op, position)).first;
  return value_made_by(module, first) == OP_LOCAL_ALLOC ? mlir_defining_op(module, first)
                                                        : NO_INDEX;
}

static void relieve(const Remedy *r) {
  VEC_EACH (WorkItem, item, &r->work->items)
    if (item->kind == ITEM_SHARED && remedy_has_op(r, item))
      item->needs[NEED_SHARED] = item->least_shared;
}

const FindingRule bank_conflicts_rule = {collect_all, relieve, .reads_compiled = true,
                                         .summed = "with bank conflicts",
                                         .op_to_blame = allocation_behind};
