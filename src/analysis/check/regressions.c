// The kernels against their baseline.
#include "analysis/check/check.h"
#include "analysis/scorecard/pairing.h"
#include "analysis/scorecard/verdict.h"

static void visit(void *cards, KernelView *view, const Task *task) {
  ((Scorecard *)cards)[task->index] = scorecard_of(task->results, view);
}

void scorecards_add(KernelSet set, Scorecards *cards) {
  uint32_t first = cards->count;
  while (cards->count < first + set.kernels.count)
    VEC_PUSH(set.arena, cards, (Scorecard){0});
  if (set.kernels.count)
    kernels_each(set, visit, cards->items + first);
}

// Two variants of the baseline may answer to one kernel, and say the same of it.
static void add_violation(Arena *arena, CheckOutcome *outcome, uint32_t earlier,
                          Violation violation) {
  for (uint32_t i = 0; i < earlier; i++)
    if (str_eq(outcome->violations.items[i].message, violation.message) &&
        source_eq(outcome->violations.items[i].source, violation.source))
      return;
  VEC_PUSH(arena, &outcome->violations, violation);
}

static void add_unknown(Arena *arena, CheckOutcome *outcome, Source source, Str message) {
  if (!exempts_source(&outcome->exemptions, "baseline", source))
    add_violation(arena, outcome, outcome->violations.count,
                  (Violation){"baseline", true, message, source, STAGE_COUNT});
}

static void add_missing(Arena *arena, CheckOutcome *outcome, const Verdict *verdict,
                        const Scorecard *before, Source source) {
  VEC_EACH (const Str, part, &verdict->missing)
    add_unknown(
        arena, outcome, source,
        arena_printf(arena, "cannot compare %s, which only the baseline's files show", part->ptr));
  for (Score score = 0; score < SCORE_COUNT; score++)
    if (before->scores[score].known)
      return;
  add_unknown(arena, outcome, source, S("the baseline's files show nothing to compare"));
}

// Whoever accepts a cause accepts the time and the occupancy that it costs.
static void add_harms(Arena *arena, CheckOutcome *outcome, const Verdict *verdict) {
  uint32_t earlier = outcome->violations.count;
  bool is_accepted = false;
  VEC_EACH (const Delta, delta, &verdict->deltas) {
    if (delta->effect != EFFECT_WORSE)
      continue;
    if (exempts(&outcome->exemptions, delta->kind, delta->grounds.source, &delta->grounds.causes)) {
      is_accepted |= delta->role == DELTA_CAUSE;
      continue;
    }
    if (delta->role == DELTA_CONSEQUENCE && is_accepted)
      continue;
    bool names_settings = verdict->settings.len &&
                          (delta->role == DELTA_CONSEQUENCE || delta->role == DELTA_UNEXPLAINED);
    Str message = arena_printf(arena, "%s%s%s (%s)", delta_sentence(arena, delta).ptr,
                               names_settings ? "; with " : "",
                               names_settings ? verdict->settings.ptr : "", delta->kind);
    add_violation(arena, outcome, earlier,
                  (Violation){"baseline", delta->is_unknown, message, delta->grounds.source,
                              STAGE_COUNT, 0, delta->to, delta->from, delta->kind});
  }
}

// What is to be said, and of which kernels.
typedef struct {
  Interner texts;
  VEC(Interner) names;
  uint32_t improved; // kernels that are better, and in no way worse
} Remarks;

static void remark(Arena *arena, Remarks *remarks, Str name, Str text) {
  uint32_t id = intern(arena, &remarks->texts, text);
  if (id >= remarks->names.count)
    VEC_PUSH(arena, &remarks->names, (Interner){0});
  if (name.len)
    intern(arena, &remarks->names.items[id], name);
}

static void compare(Check *check, const Scorecard *before, uint32_t index, Remarks *remarks) {
  Arena *arena = check->set.arena;
  const Scorecard *now = &check->cards.items[index];
  CheckOutcome *outcome = &check->outcomes.items[index];
  CheckLimits limits = settings_for(arena, &check->settings, outcome->name);
  Verdict verdict = verdict_of(arena, before, now,
                               (Leeway){limits.of[RULE_TOLERANCE], limits.of[RULE_MAX_SLOWDOWN]});
  check->unmatched += !before;
  remarks->improved += verdict.effect == EFFECT_BETTER;
  add_harms(arena, outcome, &verdict);
  if (!before)
    return;
  add_missing(arena, outcome, &verdict, before, now->source);
  if (verdict.untimed)
    remark(arena, remarks, outcome->name,
           arena_printf(arena, "time was not compared, as %s", verdict.untimed));
  Str tools = toolchain_change_text(arena, before->toolchain, now->toolchain);
  if (tools.len)
    remark(arena, remarks, (Str){0}, arena_printf(arena, "the toolchains differ: %s", tools.ptr));
}

static void add_notes(Check *check, const Remarks *remarks) {
  Arena *arena = check->set.arena;
  for (uint32_t i = 0; i < remarks->names.count; i++) {
    Str text = remarks->texts.texts.items[i];
    StrVec names = remarks->names.items[i].texts;
    VEC_PUSH(arena, &check->notes,
             names.count ? arena_printf(arena, "%s (%s)", text.ptr, names_listed(arena, names).ptr)
                         : text);
  }
  if (check->unmatched)
    VEC_PUSH(arena, &check->notes,
             arena_printf(arena, "%u of the kernels %s no counterpart in the baseline",
                          check->unmatched, check->unmatched == 1 ? "has" : "have"));
  if (remarks->improved)
    VEC_PUSH(arena, &check->notes,
             arena_printf(arena, "%u of the kernels %s better than in the baseline",
                          remarks->improved, remarks->improved == 1 ? "is" : "are"));
}

static Str name_key(Arena *arena, const Kernel *kernel) {
  return arena_printf(arena, "%.*s %.*s", STR_ARG(kernel->name), STR_ARG(kernel->target.arch));
}

static Interner checked_names(const Check *check) {
  Interner names = {0};
  VEC_EACH (const Scorecard, card, &check->cards)
    intern(check->set.arena, &names, name_key(check->set.arena, card->kernel));
  return names;
}

U32Vec check_with_namesakes(const Check *check, const Model *model, U32Vec kernels) {
  Arena *arena = check->set.arena;
  Interner names = checked_names(check);
  bool *is_listed = ARENA_NEW(arena, bool, model->kernels.count);
  U32Vec all = {0};
  VEC_EACH (const uint32_t, index, &kernels) {
    is_listed[*index] = true;
    VEC_PUSH(arena, &all, *index);
  }
  for (uint32_t i = 0; i < model->kernels.count; i++)
    if (!is_listed[i] && map_get(&names.ids, name_key(arena, &model->kernels.items[i])) != NO_INDEX)
      VEC_PUSH(arena, &all, i);
  return all;
}

// The checked kernels, and then the variants of them that were left out, which claim their own
// records.
static Scorecards cards_to_pair(const Check *check) {
  KernelSet rest = check->set;
  Scorecards cards = check->cards;
  U32Vec all = check_with_namesakes(check, rest.model, rest.kernels);
  rest.kernels = (U32Vec){all.items + cards.count, all.count - cards.count};
  scorecards_add(rest, &cards);
  return cards;
}

void check_baseline(Check *check, Scorecards baseline, const Gaps *gaps) {
  Arena *arena = check->set.arena;
  VEC_EACH (const Gap, gap, gaps)
    check_reject(check, NULL, (Str){0}, violation_of_gap(arena, gap));
  KernelPairs pairs = scorecards_pair(arena, (Scorecards[]){baseline, cards_to_pair(check)}, true);
  Remarks remarks = {0};
  VEC_EACH (const KernelPair, pair, &pairs)
    if (pair->kernel[AFTER] < check->cards.count)
      compare(check,
              pair->kernel[BEFORE] == NO_INDEX ? NULL : &baseline.items[pair->kernel[BEFORE]],
              pair->kernel[AFTER], &remarks);
  add_notes(check, &remarks);
  // A name and target vanish once, since a variant may go with the test that made it.
  Interner seen = checked_names(check);
  Violation absence = {"baseline", true, S("this kernel is in the baseline, and not in the input"),
                       .stage = STAGE_COUNT};
  VEC_EACH (const Scorecard, card, &baseline)
    if (intern_is_new(arena, &seen, name_key(arena, card->kernel)))
      check_reject(check, card->kernel, card->kernel->name, absence);
  absence.message = S("the baseline has no such kernel to compare with");
  if (!baseline.count)
    check_reject(check, NULL, (Str){0}, absence);
}
