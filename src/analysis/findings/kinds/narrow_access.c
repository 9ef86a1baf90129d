// An access that moves less than 128 bits at a time, for a reason that its author can remove.
#include "analysis/explain/pipelining.h"
#include "analysis/findings/collector.h"

#include <math.h>

// A tile that is small because the kernel needs little of that tensor, such as a bias, is no
// finding: the small tiles of its size must make up this much of the kernel's traffic.
static const double SMALL_TILE_SHARE = 0.2;
// Even then it is a trade: smaller blocks give more programs, and use fewer registers.
static const double SMALL_TILE_DISCOUNT = 0.125;

// As where a flat index is taken apart, and its parts scaled: no fix for the rest would widen it.
static bool is_dead_end(const Cause *cause) {
  return cause_is(cause, "div_mod") && !cause->fixes.count;
}

// How many neighbours share each address. All but one of them hit the cache.
static double repeats_of(const ExplainedAccess *explained) {
  const Access *access = explained->access;
  double repeats = 1;
  for (uint32_t dim = 0; dim < MIN(explained->address.rank, access->tile.rank); dim++)
    repeats *=
        (double)MAX(MIN(explained->address.dims[dim].of[CONSTANCY], access->tile.shape[dim]), 1);
  return repeats;
}

// The weight of the accesses that are too small for the full width, by the bit length of their
// tiles' number of elements.
typedef struct {
  double of[64];
} SmallTiles;

static double *weight_of_size(SmallTiles *small, const ExplainedAccess *explained) {
  unsigned size = 0;
  for (int64_t count = mlir_element_count(&explained->access->tile).value; count > 1; count /= 2)
    size++;
  return &small->of[size];
}

static void collect_narrow(Collector *c, const ExplainedAccess *explained, SmallTiles *small) {
  bool is_minor = *weight_of_size(small, explained) < SMALL_TILE_SHARE * c->ideal_cost;
  int64_t bits = explained->bits.value, reachable = explained->full_bits;
  CauseVec causes = {0};
  VEC_EACH (const Cause, cause, &explained->causes)
    if (cause_is_inherent(cause) || is_dead_end(cause) || (is_minor && cause_is_about_size(cause)))
      reachable = MIN(reachable, cause->limit_bits.known ? cause->limit_bits.value : bits);
    else
      VEC_PUSH(c->arena, &causes, *cause);
  if (!causes.count || bits <= 0 || reachable <= bits)
    return;
  Trouble trouble = trouble_at(c, explained);
  trouble.predicate = arena_printf(c->arena, "at %lld of %lld bits", (long long)bits,
                                   (long long)explained->full_bits);
  trouble.estimated = explained->origin != WIDTH_FROM_ISA;
  trouble.cost *= (double)explained->full_bits * (1 / (double)bits - 1 / (double)reachable);
  trouble.cost /= repeats_of(explained);
  trouble.cost *= causes_about_size(&causes) == causes.count ? SMALL_TILE_DISCOUNT : 1;
  trouble.fixed_bits =
      causes.count == explained->causes.count ? explained->fixed_bits : (Figure){0};
  // Coalescing chooses the layout from the address alone; a mask counts only when it is lowered.
  bool by_mask = strncmp(causes.items[0].name, "mask_", strlen("mask_")) == 0;
  trouble.figure = bits << 16 | explained->access->element_bits;
  trouble.pass = by_mask ? target_lowering_pass(c->target)
                         : pass_unless_gluon(c, cause_is(causes.items, "shared_layout")
                                                    ? target_pipeline_pass(c->target)
                                                    : "tritongpu-coalesce");
  // Fewer warps leave as many programs to hand out.
  VEC_EACH (Cause, cause, &causes)
    if (cause_is(cause, "small_block") && cause->fixes.count > 1 && c->cost->heaviest &&
        c->cost->heaviest->estimate.bound == LIMIT_DISPATCH)
      cause->fixes = (Fixes){VEC_LAST(&cause->fixes), 1, 1};
  advise_by_neighbours(c, explained, &causes);
  trouble.causes = causes;
  collect(c, &trouble);
}

static void collect_all(Collector *c) {
  const Explanation *explanation = c->dossier->explanation;
  SmallTiles small = {0};
  VEC_EACH (const ExplainedAccess, explained, &explanation->accesses)
    if (causes_about_size(&explained->causes))
      *weight_of_size(&small, explained) += access_weight(c, explained);
  VEC_EACH (const ExplainedAccess, explained, &explanation->accesses)
    if (access_is_per_thread(explained) && !explained->block_io &&
        !access_is_remainder(c, explained) && !access_is_hashed(c, explained))
      collect_narrow(c, explained, &small);
}

// Integers that are more than a sum of strides, as in a hash or in unpacking, differ in each
// element.
static bool works_on_integers(const MlirModule *module, const MixLine *line) {
  static const OpKind kinds[] = {OP_MULHIUI, OP_XORI,  OP_SHRSI, OP_SHRUI,
                                 OP_DIVSI,   OP_DIVUI, OP_REMSI, OP_REMUI};
  VEC_EACH (const OpId, op, &line->ops)
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
      if (module->ops.items[*op].kind == kinds[i] &&
          mlir_type_of(module, mlir_operand(module, *op, 0))->rank)
        return true;
  return false;
}

// Fewer threads do the same arithmetic on elements. They save on reductions, and on some of the
// rest: indices, masks and control.
static void grow_blocks(const Remedy *r, double growth) {
  static const Unit by_element[] = {UNIT_FP16, UNIT_FP32, UNIT_FP64, UNIT_SPECIAL, UNIT_CONVERT};
  VEC_EACH (WorkItem, item, &r->work->items) {
    if (item->kind == ITEM_WAIT || item->kind == ITEM_SAVING)
      item_scale(item, item->kind == ITEM_WAIT ? 1 / growth : 1 / sqrt(growth));
    if (item->kind != ITEM_INSTRUCTIONS || works_on_integers(r->module, item->line))
      continue;
    Instructions rest = item->line->executed;
    for (size_t i = 0; !(rest.count[UNIT_SHUFFLE] > 0) && i < COUNT_OF(by_element); i++)
      rest.count[by_element[i]] = rest.weighted[by_element[i]] = 0;
    item_add_instructions(item, r->work->card, &rest, r->work->programs * (1 / sqrt(growth) - 1));
  }
  r->work->programs = ceil(r->work->programs / growth);
}

// Where its loads are all that a loop waits for, and only their width holds the pipeliner back.
static void pipeline_loops(const Remedy *r) {
  LoopVerdicts verdicts = loop_verdicts(r->collector->dossier->view);
  VEC_EACH (const LoopVerdict, verdict, &verdicts) {
    bool is_freed = verdict->is_asked && verdict->waiting.count;
    VEC_EACH (const WaitingLoad, load, &verdict->waiting)
      is_freed &= r->is_its_op[load->op] && cause_is(&load->cause, "narrow_load");
    VEC_EACH (WorkItem, item, &r->work->items)
      if (is_freed && item->kind == ITEM_WAIT &&
          mlir_enclosing(r->module, item->op, ROLE_LOOP) == verdict->loop->op)
        remedy_pipeline(item, (double)verdict->loop->requested_stages.value);
  }
}

// Each access that goes takes an address or a mask with it. The block grows if it is too small.
static void relieve(const Remedy *r) {
  double growth = 1;
  VEC_EACH (WorkItem, item, &r->work->items) {
    if (item->kind != ITEM_ACCESS || !remedy_has_op(r, item) ||
        access_reaches_neighbours(r->collector, item->access->explained))
      continue;
    const ExplainedAccess *explained = item->access->explained;
    const Touch *touch = &item->access->touch;
    int64_t bits = explained->bits.value;
    int64_t reached = figure_or(explained->fixed_bits, figure_of(explained->full_bits)).value;
    bool coalesces = false;
    VEC_EACH (const Cause, cause, &explained->causes) {
      if (cause_is_inherent(cause) && cause->limit_bits.known)
        reached = MIN(reached, cause->limit_bits.value);
      coalesces |= cause_breaks_runs(cause) && cause->fixes.count;
      if (cause_is(cause, "small_block") && cause->fixes.count)
        growth =
            fmax(growth, (double)explained->full_bits / (double)MAX(cause->limit_bits.value, 1));
    }
    double requests = touch->requests * (double)bits / (double)MAX(reached, bits);
    remedy_save(r, UNIT_GLOBAL, touch->requests - requests);
    remedy_save(r, UNIT_LOGIC, touch->requests - requests);
    if (coalesces)
      remedy_coalesce(r, item, requests);
    else
      item->needs[NEED_L1] =
          fmin(item->needs[NEED_L1], work_l1_clocks(r->work->card, requests,
                                                    touch->touched[2] / LINE_BYTES, touch->bytes));
    // A sector that is written in pieces crosses to the L2 with each.
    if (explained->access->kind != ACCESS_LOAD)
      item->needs[NEED_L2] = fmin(item->needs[NEED_L2], touch->touched[0]);
  }
  pipeline_loops(r);
  // Not into a grid that would leave multiprocessors idle, nor where a dot sets the tiles' sizes.
  growth =
      fmin(growth, r->work->programs / (double)r->work->card->multiprocessors / r->work->blocks);
  if (growth > 1 && !(r->work->flops > 0))
    grow_blocks(r, growth);
}

const FindingRule narrow_access_rule = {collect_all, relieve, .summed = "under the full width"};
