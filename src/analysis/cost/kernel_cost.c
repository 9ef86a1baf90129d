#include "analysis/cost/kernel_cost.h"

#include "analysis/cost/occupancy_text.h"
#include "analysis/launch/program.h"
#include "model/provenance.h"
#include "model/timings.h"

#include <math.h>

// The kernel ran on a card that the table lacks, or on a slice of one, as under MIG. `named` is
// the table's card of the recorded name, or NULL.
static void scale_card(KernelView *view, const Card *named, KernelCost *cost) {
  enum { MOST_MULTIPROCESSORS = 1 << 12 };
  const KernelProvenance *ran = view_provenance(view);
  int64_t count = ran->gpu_multiprocessors.value;
  if (!ran->gpu_name.len || count < 1 || count > MOST_MULTIPROCESSORS ||
      (named && (named != cost->card || count == named->multiprocessors)))
    return;
  Arena *arena = view_arena(view);
  Card *scaled = ARENA_NEW(arena, Card, 1);
  Str name = arena_printf(arena, "%.*s with %lld %ss", STR_ARG(ran->gpu_name), (long long)count,
                          multiprocessor_name(card_architecture(cost->card)));
  *scaled = card_scaled(cost->card, name.ptr, count);
  cost->card = scaled;
  cost->card_from = CARD_SCALED;
}

static void choose_card(KernelView *view, KernelCost *cost) {
  const Target *target = view_target(view);
  const Model *model = view_model(view);
  const Card *named = card_named(view_provenance(view)->gpu_name), *recorded = named;
  VEC_EACH (const Timings *const, profile, &model->profiles) {
    const Card *profiled = card_named((*profile)->device.card);
    if (!recorded && profiled && card_architecture(profiled) == target->arch)
      recorded = profiled;
  }
  if (model->asked_card && card_gpu(model->asked_card).vendor == target->gpu.vendor) {
    cost->card = model->asked_card;
    cost->card_from = CARD_ASKED;
  } else if (recorded && card_architecture(recorded) == target->arch) {
    cost->card = recorded;
    cost->card_from = CARD_RECORDED;
  } else if (target->gpu_from != FROM_DEFAULT && architecture_is_known(target->gpu)) {
    cost->card = card_of(target->gpu);
  }
  if (cost->card && cost->card_from != CARD_ASKED)
    scale_card(view, named, cost);
}

static bool can_follow(KernelView *view) {
  const Explanation *explanation = explain_kernel(view);
  const MlirModule *written = subject_written(&explanation->subject)->module;
  return launched_function(written) != NO_INDEX && !explanation_damage(explanation).len &&
         !explanation->subject.is_hypothetical;
}

static Str why_no_time(KernelView *view, const KernelCost *cost) {
  Arena *arena = view_arena(view);
  const MlirModule *lowered = view_module(view, STAGE_TTGIR);
  if (cost->card) {
    Occupancy occupancy = occupancy_for(card_architecture(cost->card), demand_of(view));
    if (occupancy_cannot_launch(&occupancy))
      return arena_printf(arena, "it %s",
                          occupancy_text(arena, card_architecture(cost->card), &occupancy).ptr);
  }
  if (!distinct_launches(view)->kept.count)
    return view_kernel(view)->launches_traced
               ? S("it was never launched")
               : S("the input records no launch; `irlens run` captures them");
  if (view_other_target(view))
    return S("it was compiled with other options than those given");
  if (launched_function(lowered) == NO_INDEX || lowered->errors.count || !can_follow(view))
    return S("its TTGIR is missing or damaged");
  if (!cost->card || !card_has_rates(cost->card))
    return S("irlens has no figures for a card of its GPU; name one with --gpu");
  if (explain_kernel(view)->unknown_ops.count)
    return S("it reaches memory through an op that irlens does not know");
  return (Str){0};
}

static bool has_unknown_access(const Traffic *traffic) {
  VEC_EACH (const AccessTraffic, access, &traffic->accesses)
    if (access->is_unknown)
      return true;
  return false;
}

// `cuts` counts the launches that were too large, each of which took long to find so.
static LaunchCost cost_launch(KernelView *view, KernelCost *cost, const DistinctLaunch *distinct,
                              bool can_time, unsigned *cuts) {
  enum { MAX_CUTS = 3 };
  Arena *arena = view_arena(view);
  const Launch *launch = &distinct->launch;
  LaunchCost each = {distinct};
  if (launch->programs.known && can_follow(view) && *cuts < MAX_CUTS) {
    Traffic *traffic = ARENA_NEW(arena, Traffic, 1);
    *traffic = traffic_of(arena, view, distinct);
    each.traffic = traffic->is_cut ? NULL : traffic;
    *cuts += traffic->is_cut;
  }
  // Triton returns from a launch without programs before it calls the driver.
  if (launch->programs.known && !launch->programs.value)
    return each;
  if (can_time && each.traffic && !has_unknown_access(each.traffic))
    each.work = work_of(arena, view, launch, each.traffic, cost->card);
  if (each.work)
    each.estimate = estimate_of(each.work);
  else if (can_time)
    cost->why_unknown = !launch->programs.known ? S("a launch's grid was not recorded")
                        : each.traffic && has_unknown_access(each.traffic)
                            ? S("its addresses cannot be worked out from the recorded arguments")
                            : S("it is too large to follow");
  return each;
}

static void add_up(KernelCost *cost) {
  double most = -1;
  VEC_EACH (const LaunchCost, each, &cost->launches) {
    if (!each->work)
      continue;
    cost->total_us += each->launch->load * each->estimate.us;
    cost->is_lower_bound |= each->work->is_lower_bound && launch_weight(cost, each) > 0;
    if (launch_weight(cost, each) * each->estimate.us > most) {
      most = launch_weight(cost, each) * each->estimate.us;
      cost->heaviest = each;
    }
  }
  cost->is_lower_bound |= cost->heaviest && cost->why_unknown.len;
  cost->total_us = cost->heaviest ? cost->total_us : NAN;
  if (!cost->heaviest && !cost->why_unknown.len)
    cost->why_unknown = S("its grid is empty");
}

// A config that does not fit the GPU is compiled, and never launched.
static bool is_only_tried(const Kernel *kernel, double calls) {
  const KernelEvents *events = kernel_events(kernel);
  bool is_tried = events->launches.count;
  VEC_EACH (const TraceRecord, record, &events->compiles)
    is_tried |= record->is_benchmark;
  return is_tried && kernel->launches_traced && !(calls > 0);
}

static const void *find_cost(KernelView *view, Stage stage) {
  (void)stage;
  KernelCost *cost = ARENA_NEW(view_arena(view), KernelCost, 1);
  const DistinctLaunches *distinct = distinct_launches(view);
  choose_card(view, cost);
  cost->why_unknown = why_no_time(view, cost);
  bool can_time = !cost->why_unknown.len;
  unsigned cuts = 0;
  cost->calls = distinct->calls;
  cost->is_only_tried = is_only_tried(view_kernel(view), cost->calls);
  VEC_EACH (const DistinctLaunch, launch, &distinct->kept) {
    LaunchCost each = cost_launch(view, cost, launch, can_time, &cuts);
    VEC_PUSH(view_arena(view), &cost->launches, each);
  }
  add_up(cost);
  return cost;
}

const KernelCost *cost_of(KernelView *view) {
  return view_fact(view, find_cost, STAGE_COUNT);
}
