// A function that is compiled again and again. It concerns all its variants, and so no single one.
#include "analysis/findings/collector.h"
#include "analysis/findings/ranking.h"

enum { VALUES_SHOWN = 3 };
// Compiling stalls the program for seconds, but makes no kernel slower.
static const double STORM_IMPACT = 0.5, OTHER_IMPACT = 0.05;

static Cause cause_of(Arena *arena, const RecompileCause *why) {
  ArgumentChange change = 0;
  while (change + 1 < DIFFERS_COUNT && !why->changes[change])
    change++;
  Cause cause = {change_key(change), why->name,
                 .why = arena_printf(arena, "`%.*s` made %u of them, by %s: %s", STR_ARG(why->name),
                                     why->cost.variants, changes_text(arena, why).ptr,
                                     seen_values_text(arena, why, VALUES_SHOWN).ptr)};
  if (why->intent == INTENT_UNBOUNDED && !why->is_option) {
    cause_offer(arena, &cause, (Fix){FIX_PASS_AT_RUN_TIME, why->name});
    cause_offer(arena, &cause, (Fix){FIX_BUCKET, why->name});
  } else if (why->intent == INTENT_INCIDENTAL) {
    cause_offer(arena, &cause,
                (Fix){why->changes[DIFFERS_IN_TYPE] ? FIX_ANNOTATE_WIDE : FIX_DO_NOT_SPECIALIZE,
                      why->name});
  }
  return cause;
}

RankedFinding finding_of_recompiles(KernelSet set, const Recompiles *recompiles) {
  Figure saved = recompiles->avoidable.microseconds;
  RankedFinding ranked = {
      {FINDING_RECOMPILES,
       arena_printf(set.arena, "compiled %u times, where %u would do", recompiles->kernels.count,
                    recompiles->kernels.count - recompiles->avoidable.variants),
       .impact = recompiles->is_storm ? STORM_IMPACT : OTHER_IMPACT, .gain = NAN,
       .scaled_gain = NAN, .saved_us = saved.known ? (double)saved.value : NAN},
      recompiles->kernels.items[0],
      .variants = recompiles->kernels.count,
      .name = recompiles->name,
      .merged = recompiles->kernels};
  VEC_PUSH(set.arena, &ranked.finding.places,
           (FindingPlace){.stage = STAGE_COUNT, .noun = "kernel", .op = NO_INDEX});
  finding_locate(set, &ranked, 0);
  VEC_EACH (const RecompileCause, why, &recompiles->causes)
    if (why->intent != INTENT_MEANT)
      VEC_PUSH(set.arena, &ranked.finding.causes, cause_of(set.arena, why));
  return ranked;
}

const FindingRule recompiles_rule = {.is_about_kernel = true};
