// Atomics that wait for each other: on the same addresses, for an order that nothing needs, or in a
// compare-and-swap loop.
#include "analysis/findings/collector.h"
#include "analysis/launch/units.h"

#include <math.h>

// A line that takes fewer atomics than this holds no launch up.
static const double CONTENDED_TURNS = 256;
// The estimate misses much of what a fence costs, so it is listed whatever it gains.
static const double IMPACT = 0.05;

static bool result_is_used(const SubjectStage *stage, const Access *access) {
  IdRange results = stage->module->ops.items[access->op].results;
  return results.count && stage->flow->users[results.first].count;
}

static void add_contention(const Collector *c, const AccessTraffic *traffic, CauseVec *causes) {
  const TensorStream *stream = &c->traffic->streams.items[traffic->stream];
  const Touch *touch = &traffic->touch;
  double bytes = traffic_compulsory(c->traffic, stream->tensor, ACCESS_ATOMIC);
  if (touch->turns < CONTENDED_TURNS * fmax(bytes / LINE_BYTES, 1))
    return;
  Str name = c->traffic->tensors.items[stream->tensor].name;
  bool lanes_collide = touch->turns > 2 * touch->sectors;
  Cause cause = {
      "same_address", name,
      .why = arena_printf(
          c->arena, "%s requests update the same %s of `%.*s`, one after the other",
          count_text(c->arena, figure_near(touch->requests)).ptr,
          bytes_text(c->arena, figure_near(fmin(bytes, (double)(touch->high - touch->low)))).ptr,
          STR_ARG(name))};
  cause_offer(
      c->arena, &cause,
      (Fix){lanes_collide && !traffic->is_scattered ? FIX_REDUCE_FIRST : FIX_ACCUMULATE_LOCALLY,
            name});
  cause_offer(c->arena, &cause, (Fix){FIX_SPREAD_COPIES, name});
  VEC_PUSH(c->arena, causes, cause);
}

static bool waits_outweigh_turns(const Collector *c) {
  enum { RATIO = 16 };
  const double *us = c->cost->heaviest ? c->cost->heaviest->estimate.limits : NULL;
  return us && us[LIMIT_LATENCY] > RATIO * us[LIMIT_CONTENTION];
}

static void collect_atomic(Collector *c, const ExplainedAccess *explained,
                           const AccessTraffic *traffic) {
  const Access *access = explained->access;
  Trouble trouble = trouble_at(c, explained);
  // A lock or a counter whose answer is read needs its order, and its turns.
  if (access->atomic >= ATOMIC_EXCHANGE ||
      result_is_used(subject_written(&c->dossier->explanation->subject), access))
    return;
  // A scalar may be a signal, which needs its order, but not a float that is summed up in a loop.
  // Another order was chosen: by the author, or by a descriptor's atomic, which takes no `sem`.
  bool is_fenced = access->has_default_order &&
                   (access->tile.rank || (access->atomic == ATOMIC_FADD && access->loop_depth));
  if (!is_fenced || !waits_outweigh_turns(c))
    add_contention(c, traffic, &trouble.causes);
  trouble.predicate = trouble.causes.count      ? S("on addresses that many threads share")
                      : explained->loops_on_cas ? S("in a compare-and-swap loop")
                                                : S("with a fence on each side");
  VEC_EACH (const Cause, cause, &explained->causes)
    if (explained->loops_on_cas && cause_is(cause, "atomic"))
      VEC_PUSH(c->arena, &trouble.causes, *cause);
  if (is_fenced) {
    VEC_PUSH(
        c->arena, &trouble.causes,
        (Cause){"ordering", .why = S("by default an atomic is `acq_rel`, so each waits for all "
                                     "earlier writes, and then for its answer")});
    cause_offer(c->arena, VEC_LAST(&trouble.causes), (Fix){FIX_RELAXED});
  }
  trouble.cost = IMPACT * c->ideal_cost / times_run(c, trouble.stage, trouble.op);
  if (trouble.causes.count)
    collect(c, &trouble);
}

static void collect_all(Collector *c) {
  for (uint32_t i = 0; c->traffic && i < c->traffic->accesses.count; i++) {
    const AccessTraffic *traffic = &c->traffic->accesses.items[i];
    if (traffic->explained->access->kind == ACCESS_ATOMIC)
      collect_atomic(c, traffic->explained, traffic);
  }
}

static void relieve(const Remedy *r) {
  // What is left of the atomics once each program sums this many updates by itself.
  static const double kept = 1.0 / 64;
  VEC_EACH (const Cause, cause, &r->finding->causes)
    VEC_EACH (WorkItem, item, &r->work->items) {
      if (!remedy_has_op(r, item))
        continue;
      double share = item->needs[NEED_DRAM];
      if (cause_is(cause, "same_address"))
        item_scale(item, kept);
      else if (cause_is(cause, "atomic") && item->kind == ITEM_ACCESS)
        item_scale(item, 1.0 / 3);
      if (cause_is(cause, "atomic") ? item->kind == ITEM_ACCESS
                                    : cause_is(cause, "ordering") && item->kind == ITEM_WAIT)
        item->needs[NEED_WAITS] = 0;
      item->needs[NEED_DRAM] = share;
    }
}

const FindingRule atomic_contention_rule = {collect_all, relieve, .reads_compiled = true};
