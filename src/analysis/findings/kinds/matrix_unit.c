// A dot that does not use the GPU's best instruction, or cannot feed it.
#include "analysis/cost/dot_text.h"
#include "analysis/dataflow/values.h"
#include "analysis/findings/collector.h"
#include "analysis/layouts/buffers.h"

#include <math.h>

// As impacts: a dot on the ordinary ALUs, a transposed operand, and a lesser matrix instruction.
static const double WITHOUT_UNIT = 1, TRANSPOSED = 0.3, LESSER = 0.05;
// Larger tiles take more registers than they are sure to be worth.
enum { AMPLE_TILE = 128 };

static bool transposes(const CostedDot *dot) {
  return dot_has_reason(dot, DOT_TRANSPOSES_A) || dot_has_reason(dot, DOT_TRANSPOSES_B);
}

// Whether a load of the TTGIR ends up in the buffer that a dot reads as this operand.
static bool fills(KernelView *view, OpId load, ValueId operand) {
  const Flow *flow = view_flow(view, STAGE_TTGIR);
  ValueId buffer = buffer_behind(view, operand).first, loaded = op_result(flow->module, load);
  if (buffer == NO_INDEX)
    return false;
  if (mlir_role(flow->module, load) == ROLE_ASYNC_COPY)
    return buffer_behind(view, mlir_operand(flow->module, load, 1)).first == buffer;
  for (uint32_t i = 0; loaded != NO_INDEX && i < flow->users[loaded].count; i++)
    if (buffer_behind(view, op_result(flow->module, flow->users[loaded].items[i])).first == buffer)
      return true;
  return false;
}

// The parameter that an operand in shared memory was loaded from, or NO_INDEX.
static ValueId tensor_of(const Collector *c, const CostedDot *dot, uint32_t operand) {
  const SubjectStage *stage = &c->dossier->explanation->subject.ttgir;
  VEC_EACH (const Access, access, &stage->accesses)
    if (fills(c->dossier->view, access->op, mlir_operand(stage->module, dot->op, operand))) {
      ValueId base = flow_base_pointer(stage->flow, access->pointer);
      return value_is_parameter(stage->module, base) ? base : NO_INDEX;
    }
  return NO_INDEX;
}

// Names the tensor that is transposed on its way into shared memory, unless it holds both operands.
static Fix transposing_fix(const Collector *c, const CostedDot *dot, bool is_second) {
  ValueId tensor = tensor_of(c, dot, is_second);
  if (tensor == NO_INDEX || tensor == tensor_of(c, dot, !is_second))
    return (Fix){FIX_OPERAND_ALONG_K, .other = is_second ? S("second") : S("first")};
  return (Fix){FIX_CONTIGUOUS_ALONG_K,
               name_value(c->dossier->explanation->subject.ttgir.namer, tensor)};
}

static Fix fix_for(const Collector *c, const CostedDot *dot, DotReason reason) {
  switch (reason) {
  case DOT_IEEE:
    return (Fix){FIX_ALLOW_TF32, c->target->gpu.vendor == VENDOR_AMD ? S("bf16x3") : S("tf32x3")};
  case DOT_FP8_FORMAT:
    return (Fix){FIX_OTHER_FP8, dot->best.inputs.a};
  case DOT_SMALL_M:
    return (Fix){FIX_GROW_DOT, S("M"), dot->least_m, dot->m};
  case DOT_SMALL_N:
    return (Fix){FIX_GROW_DOT, S("N"), dot->least_n, dot->n};
  case DOT_SMALL_K:
    return (Fix){FIX_GROW_DOT, S("K"), dot->least_k, dot->k};
  case DOT_WARPS:
    return (Fix){FIX_NUM_WARPS, S("num_warps"), c->target->num_warps < 4 ? 4 : 8,
                 c->target->num_warps};
  case DOT_PRECISE_SUMS:
    return (Fix){FIX_IMPRECISE_SUMS};
  case DOT_TRANSPOSES_A:
  case DOT_TRANSPOSES_B:
    return transposing_fix(c, dot, reason == DOT_TRANSPOSES_B);
  default:
    return (Fix){0};
  }
}

// A reason that its author cannot remove would keep the dot as it is.
static Cause cause_of(const Collector *c, const CostedDot *dot) {
  Cause cause = {.why = dot_why(c->arena, dot)};
  for (DotReason reason = 0; reason < DOT_REASON_COUNT; reason++) {
    Fix fix = dot_has_reason(dot, reason) ? fix_for(c, dot, reason) : (Fix){0};
    if (dot_has_reason(dot, reason) && !fix.kind && reason < DOT_CONVERTED)
      return (Cause){0};
    fix.joint = JOINT_AND;
    cause.value = fix.kind == FIX_CONTIGUOUS_ALONG_K ? fix.value : cause.value;
    cause.name = cause.name || !fix.kind ? cause.name : dot_reason_key(reason);
    cause_offer(c->arena, &cause, fix);
  }
  return cause;
}

// What a program loads for each product, as a share of what it does now.
static double loads_with(const CostedDot *dot, int64_t m, int64_t n) {
  return (1 / (double)MAX(m, dot->m) + 1 / (double)MAX(n, dot->n)) /
         (1 / (double)dot->m + 1 / (double)dot->n);
}

static int64_t doubled(int64_t extent) {
  return extent < AMPLE_TILE ? 2 * extent : extent;
}

static bool is_load_in_loop(const WorkItem *item) {
  const Access *access = item->kind == ITEM_ACCESS ? item->access->explained->access : NULL;
  return access && access->kind == ACCESS_LOAD && access->loop_depth;
}

// Then the loads are at fault, and have a finding of their own.
static bool wastes_sectors(const Work *work) {
  double sectors = 0, ideal = 0;
  VEC_EACH (const WorkItem, item, &work->items)
    if (is_load_in_loop(item)) {
      sectors += item->access->touch.sectors;
      ideal += item->access->touch.ideal_sectors;
    }
  return sectors > 2 * ideal;
}

// Whether a larger M would only be padding, as in decoding: half of the result's rows are masked
// off already, or no other program loads the larger operand, as one with further rows would.
static bool lacks_rows(const Work *work, const CostedDot *dot) {
  const WorkItem *largest = NULL;
  VEC_EACH (const WorkItem, item, &work->items) {
    if (is_load_in_loop(item) && (!largest || item->needs[NEED_L2] > largest->needs[NEED_L2]))
      largest = item;
    const Access *access = item->kind == ITEM_ACCESS ? item->access->explained->access : NULL;
    if (!access || access->kind == ACCESS_LOAD || access->tile.rank != 2 ||
        access->tile.shape[0] != dot->m)
      continue;
    double held = item->access->executions * (double)mlir_element_count(&access->tile).value *
                  access->element_bits / 8;
    if (item->access->touch.bytes <= held / 2 && held > 0)
      return true;
  }
  return largest && dot->n > dot->m && !largest->access->is_scattered &&
         largest->access->touch.bytes < 1.5 * work->streams.items[largest->access->stream].once;
}

// Only where the grid would still fill the GPU.
static bool starves(const Collector *c, const CostedDot *dot) {
  const LaunchCost *launch = c->cost->heaviest;
  if (!launch || dot->used.means == BY_FMA || dot->m <= 0 || dot->n <= 0 ||
      dots_of(c->dossier->view)->count > 1)
    return false;
  const Estimate *estimate = &launch->estimate;
  double growth =
      (double)doubled(dot->m) / (double)dot->m * (double)doubled(dot->n) / (double)dot->n;
  return growth > 1 && !wastes_sectors(launch->work) &&
         strcmp(bound_key(estimate->bound), "l2") == 0 &&
         estimate->limits[LIMIT_MATRIX] < estimate->us / 2 &&
         estimate->needs[NEED_L2] > 4 * estimate->needs[NEED_DRAM] &&
         launch->work->programs / growth >= (double)launch->work->card->multiprocessors;
}

static void collect_starved(Collector *c, const CostedDot *dot) {
  Str tile =
      arena_printf(c->arena, "%lld x %lld", (long long)doubled(dot->m), (long long)doubled(dot->n));
  collect(c,
          &(Trouble){
              "dot", S("waiting for its operands"), .stage = STAGE_TTGIR, .op = dot->op,
              .source = dot->source,
              .causes = sole_cause(
                  c->arena, "small_tile",
                  arena_printf(
                      c->arena,
                      "a tile of %lld x %lld loads more for each product than the caches deliver",
                      (long long)dot->m, (long long)dot->n),
                  (Fix){FIX_GROW_TILE, tile})});
}

static void collect_all(Collector *c) {
  const CostedDots *dots = dots_of(c->dossier->view);
  for (uint32_t i = 0; dots && i < dots->count; i++) {
    const CostedDot *dot = &dots->items[i];
    bool is_slower = dot->best.flops_per_clock > dot->used.flops_per_clock;
    Cause cause = is_slower || transposes(dot) ? cause_of(c, dot) : (Cause){0};
    if (!cause.name && starves(c, dot))
      collect_starved(c, dot);
    if (!cause.name)
      continue;
    double impact = dot->used.means == BY_FMA ? WITHOUT_UNIT
                    : transposes(dot)         ? TRANSPOSED
                                              : LESSER;
    Trouble trouble = {
        .noun = "dot",
        .predicate = is_slower ? arena_printf(c->arena, "using %.*s, where the GPU has %.*s",
                                              STR_ARG(dot->used.name), STR_ARG(dot->best.name))
                               : S("with an operand that must be transposed first"),
        .group = arena_printf(c->arena, "%.*s %u", STR_ARG(dot->used.name), dot->reasons),
        .cost = impact * c->ideal_cost / times_run(c, STAGE_TTGIR, dot->op),
        .stage = STAGE_TTGIR,
        .op = dot->op,
        .source = dot->source,
        .pass = pass_unless_gluon(c, c->target->gpu.vendor == VENDOR_AMD
                                         ? "tritonamdgpu-accelerate-matmul"
                                         : "tritongpu-accelerate-matmul"),
    };
    VEC_PUSH(c->arena, &trouble.causes, cause);
    collect(c, &trouble);
  }
}

// What moves the operands is in the dot's own block.
static void relieve_beside(const Remedy *r, const CostedDot *dot, WorkItem *item) {
  if (item->kind == ITEM_SHARED)
    item->needs[NEED_SHARED] = dot->used.means == BY_FMA ? item->least_shared / 8
                               : transposes(dot)         ? item->least_shared
                                                         : item->needs[NEED_SHARED];
  if (item->kind == ITEM_WAIT && transposes(dot))
    remedy_pipeline(item, (double)dossier_pipelined_stages(r->collector->dossier).value);
}

static void relieve(const Remedy *r) {
  const Card *card = r->work->card;
  const CostedDot **by_block =
      ARENA_NEW(r->collector->arena, const CostedDot *, r->module->blocks.count);
  double kept = 1;
  bool uses_fma = false;
  VEC_EACH (WorkItem, item, &r->work->items) {
    if (item->kind != ITEM_DOT || !remedy_has_op(r, item))
      continue;
    const CostedDot *dot = item->dot;
    if (dot_has_reason(dot, DOT_SMALL_M) && dot->used.means != BY_FMA && lacks_rows(r->before, dot))
      continue;
    double runs = work_runs(r->work, r->module, dot->op),
           rate = dot_flops_per_second(card, &dot->best);
    if (rate > 0)
      item->needs[NEED_MATRIX] =
          runs * dot->useful_flops * card->clock_hz * (double)card->multiprocessors / rate;
    bool is_starved = cause_is(r->finding->causes.items, "small_tile");
    double loads = dot->m <= 0 || dot->n <= 0 ? 1
                   : is_starved
                       ? loads_with(dot, doubled(dot->m), doubled(dot->n))
                       : loads_with(dot, dot_has_reason(dot, DOT_SMALL_M) ? dot->least_m : 0,
                                    dot_has_reason(dot, DOT_SMALL_N) ? dot->least_n : 0);
    // Each of several dots takes its part of that.
    kept *= pow(loads, 1.0 / r->finding->ops.count);
    by_block[r->module->ops.items[dot->op].block] = dot;
    uses_fma |= dot->used.means == BY_FMA;
  }
  VEC_EACH (WorkItem, item, &r->work->items) {
    if (item->kind != ITEM_ACCESS || item->access->explained->access->loop_depth)
      for (Need need = NEED_L2; need <= NEED_SHARED; need++)
        item->needs[need] *= kept;
    if (item->op != NO_INDEX && by_block[r->module->ops.items[item->op].block])
      relieve_beside(r, by_block[r->module->ops.items[item->op].block], item);
    if (item->kind == ITEM_INSTRUCTIONS && uses_fma && remedy_has_line(r, item))
      item_scale(item, 1.0 / 16);
  }
}

const FindingRule matrix_unit_rule = {collect_all, relieve, .reads_compiled = true};
