#include "analysis/cost/occupancy.h"
#include "analysis/scorecard/judge.h"

#include <math.h>

// A kernel that spills already spills a little more or less after any edit.
static const double SAME_SPILLS = 1.1;
// A conversion or a bank conflict counts where the time rose this much, or is unknown.
static const double SLIGHTLY_SLOWER = 1.02;

// How a change of each score is told.
static const struct {
  const char *kind;
  DeltaRole role;
  const char *name, *unit;
} tellings[SCORE_COUNT] = {
    [SCORE_REGISTERS] = {"registers", DELTA_CONSEQUENCE, "registers"},
    [SCORE_SPILLS] = {"spills", DELTA_CAUSE, "spills", " bytes"},
    [SCORE_SHARED] = {"shared_memory", DELTA_CONSEQUENCE, "shared memory", " bytes"},
    [SCORE_OCCUPANCY] = {"low_occupancy", DELTA_CONSEQUENCE, "occupancy", " warps"},
    [SCORE_PIPELINED_LOOPS] = {"not_pipelined", DELTA_CAUSE, "pipelined loops"},
    [SCORE_LOADS_AHEAD] = {"not_pipelined", DELTA_CAUSE, "pipelined loads"},
    [SCORE_FP64] = {"fp64", DELTA_CAUSE},
    [SCORE_CONVERSIONS] = {"shared_conversion", DELTA_MINOR, "conversions through shared memory"},
    [SCORE_CONFLICT_WAYS] = {"bank_conflicts", DELTA_MINOR, "the worst bank conflict", "-way"},
    [SCORE_NARROWEST_LOAD] = {"narrow_access", DELTA_CAUSE, "the narrowest load", " bits"},
    [SCORE_NARROWEST_STORE] = {"narrow_access", DELTA_CAUSE, "the narrowest store", " bits"},
};

const char *effect_name(Effect effect) {
  static const char *const names[] = {"worse", "better", "neutral"};
  return names[effect];
}

void judge_add(Judge *j, Delta delta, const char *format, ...) {
  va_list args;
  va_start(args, format);
  delta.text = arena_vprintf(j->arena, format, args);
  va_end(args);
  delta.is_of_kernel =
      !delta.grounds.source.count || source_eq(delta.grounds.source, j->after->source);
  if (delta.is_of_kernel)
    delta.grounds.source = j->after->source;
  VEC_PUSH(j->arena, &j->verdict.deltas, delta);
}

bool judge_has(const Judge *j, const char *kind, Effect effect) {
  VEC_EACH (const Delta, delta, &j->verdict.deltas)
    if (delta->effect == effect && strcmp(delta->kind, kind) == 0)
      return true;
  return false;
}

Str delta_sentence(Arena *arena, const Delta *delta) {
  const Cause *cause = delta->grounds.causes.items;
  return cause && cause->why.len
             ? arena_printf(arena, "%.*s: %.*s", STR_ARG(delta->text), STR_ARG(cause->why))
             : delta->text;
}

static bool both_know(const Judge *j, Score score) {
  return j->before->scores[score].known && j->after->scores[score].known;
}

// 0 unless both know it.
static int64_t rise_of(const Judge *j, Score score) {
  return both_know(j, score) ? j->after->scores[score].value - j->before->scores[score].value : 0;
}

// Whether it rose, or with `rose` false fell, by more than a factor.
static bool moved_by(const Judge *j, Score score, bool rose, double factor) {
  double from = (double)j->before->scores[score].value, to = (double)j->after->scores[score].value;
  return both_know(j, score) && (rose ? to > from * factor : from > to * factor);
}

// "registers rose from 72 to 157"
static const char *movement(const Judge *j, Score score) {
  bool counts_registers = score == SCORE_SPILLS && j->after->kernel->target.vendor == VENDOR_AMD;
  const char *unit = counts_registers ? " registers" : tellings[score].unit;
  return arena_printf(j->arena, "%s %s from %lld to %lld%s", tellings[score].name,
                      rise_of(j, score) > 0 ? "rose" : "fell",
                      (long long)j->before->scores[score].value,
                      (long long)j->after->scores[score].value, unit ? unit : "")
      .ptr;
}

static Delta delta_of(const Judge *j, Score score, bool is_worse) {
  Delta delta = {tellings[score].kind, tellings[score].role,
                 is_worse ? EFFECT_WORSE : EFFECT_BETTER};
  delta.from = j->before->scores[score];
  delta.to = j->after->scores[score];
  delta.grounds = is_worse ? j->after->grounds[score] : delta.grounds;
  return delta;
}

static void add_movement(Judge *j, Score score, bool is_worse) {
  judge_add(j, delta_of(j, score, is_worse), "%s", movement(j, score));
}

static void judge_spills(Judge *j) {
  bool rose = rise_of(j, SCORE_SPILLS) > 0;
  if (moved_by(j, SCORE_SPILLS, rose, SAME_SPILLS))
    add_movement(j, SCORE_SPILLS, rose);
}

// A loop or a load that was only added or removed leaves one of the two counts as it was.
static bool judge_exchange(Judge *j, Score good, Score bad) {
  bool is_exchange = rise_of(j, good) * rise_of(j, bad) < 0;
  if (is_exchange)
    add_movement(j, good, rise_of(j, good) < 0);
  return is_exchange;
}

static void judge_fp64(Judge *j) {
  bool had = j->before->scores[SCORE_FP64].value, has = j->after->scores[SCORE_FP64].value;
  if (both_know(j, SCORE_FP64) && had != has)
    judge_add(j, delta_of(j, SCORE_FP64, has), "it %s in fp64",
              has ? "now computes" : "no longer computes");
}

static void judge_minor(Judge *j, Score score) {
  double ratio = j->verdict.us[AFTER] / j->verdict.us[BEFORE];
  bool rose = rise_of(j, score) > 0;
  if (rise_of(j, score) && !((rose ? ratio : 1 / ratio) < SLIGHTLY_SLOWER))
    add_movement(j, score, rose);
}

static const struct {
  Score score;
  Limiter limiter;
} resources[] = {{SCORE_REGISTERS, LIMITER_REGISTERS}, {SCORE_SHARED, LIMITER_SHARED_MEMORY}};

static double tolerated_factor(const Judge *j) {
  return 1 + (double)j->leeway.tolerance.value / 100;
}

// Larger tiles and more stages buy time with occupancy, and the estimate has weighed that trade.
static void judge_occupancy(Judge *j) {
  bool fell = rise_of(j, SCORE_OCCUPANCY) < 0;
  if (!rise_of(j, SCORE_OCCUPANCY) || judge_has(j, "out_of_resources", EFFECT_WORSE) ||
      judge_has(j, "slower", fell ? EFFECT_BETTER : EFFECT_WORSE))
    return;
  Str limited_by = (fell ? j->after : j->before)->limited_by;
  const char *cause = NULL;
  if (str_eq(limited_by, str_of(limiter_key(LIMITER_TENSOR_MEMORY))))
    cause = fell ? "it takes more tensor memory" : "it takes less tensor memory";
  for (size_t i = 0; i < COUNT_OF(resources) && !cause; i++)
    if ((!limited_by.len || str_eq(limited_by, str_of(limiter_key(resources[i].limiter)))) &&
        moved_by(j, resources[i].score, fell, fell ? tolerated_factor(j) : 1))
      cause = movement(j, resources[i].score);
  if (cause)
    judge_add(j, delta_of(j, SCORE_OCCUPANCY, fell), "%s, as %s", movement(j, SCORE_OCCUPANCY),
              cause);
}

// Growth counts by itself where the user has set a tolerance, or where its cost cannot be told.
static void judge_resource(Judge *j, Score score) {
  bool is_asked = j->leeway.tolerance.known;
  if ((is_asked || !both_know(j, SCORE_OCCUPANCY)) && moved_by(j, score, true, tolerated_factor(j)))
    judge_add(j, delta_of(j, score, true), "%s%s", movement(j, score),
              is_asked ? "" : ", and its occupancy is unknown");
}

static void note_missing(Judge *j) {
  static const struct {
    Score score;
    const char *name;
  } parts[] = {{SCORE_REGISTERS, "registers"},
               {SCORE_SPILLS, "spills"},
               {SCORE_SHARED, "shared memory"},
               {SCORE_FP64, "accesses"},
               {SCORE_CONVERSIONS, "loops, dots and layouts"}};
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    if (j->before->scores[parts[i].score].known && !j->after->scores[parts[i].score].known)
      VEC_PUSH(j->arena, &j->verdict.missing, str_of(parts[i].name));
  const Figure *was = j->before->scores, *now = j->after->scores;
  if ((was[SCORE_NARROWEST_LOAD].known || was[SCORE_NARROWEST_STORE].known) &&
      !now[SCORE_NARROWEST_LOAD].known && !now[SCORE_NARROWEST_STORE].known)
    VEC_PUSH(j->arena, &j->verdict.missing, S("instruction widths"));
}

static void judge_costs(Judge *j) {
  judge_time(j);
  if (both_know(j, SCORE_CONVERSIONS))
    judge_dots(j);
  if (j->before->has_ir && j->after->has_ir)
    judge_accesses(j);
  else
    for (Score score = SCORE_NARROWEST_LOAD; score <= SCORE_NARROWEST_STORE; score++)
      if (rise_of(j, score))
        add_movement(j, score, rise_of(j, score) < 0);
  judge_fp64(j);
  if (!judge_exchange(j, SCORE_PIPELINED_LOOPS, SCORE_PLAIN_LOOPS))
    judge_exchange(j, SCORE_LOADS_AHEAD, SCORE_LOADS_WAITING);
  judge_spills(j);
  judge_minor(j, SCORE_CONVERSIONS);
  judge_minor(j, SCORE_CONFLICT_WAYS);
  judge_time_explained(j);
  judge_occupancy(j);
  for (size_t i = 0; i < COUNT_OF(resources); i++)
    judge_resource(j, resources[i].score);
  note_missing(j);
  j->verdict.settings = settings_change_text(j->arena, j->before, j->after);
}

static Verdict judge_pair(Arena *arena, const Scorecard *before, const Scorecard *after,
                          Leeway leeway) {
  Judge j = {arena, before, after, leeway, {EFFECT_NEUTRAL, .us = {NAN, NAN}}};
  judge_defects(&j);
  if (before)
    judge_costs(&j);
  Verdict verdict = j.verdict;
  verdict.deltas = (Deltas){0};
  for (Effect effect = EFFECT_WORSE; effect < EFFECT_NEUTRAL; effect++)
    for (DeltaRole role = DELTA_DEFECT; role <= DELTA_CONSEQUENCE; role++)
      VEC_EACH (const Delta, delta, &j.verdict.deltas)
        if (delta->effect == effect && delta->role == role)
          VEC_PUSH(arena, &verdict.deltas, *delta);
  verdict.effect = verdict.deltas.count ? verdict.deltas.items->effect : EFFECT_NEUTRAL;
  return verdict;
}

// Either the statements changed places or the names did. The reading with fewer changes is taken.
Verdict verdict_of(Arena *arena, const Scorecard *before, const Scorecard *after, Leeway leeway) {
  Verdict by_name = judge_pair(arena, before, after, leeway);
  const Scorecard *swapped =
      before && by_name.deltas.count ? with_names_swapped(arena, before, after) : NULL;
  Verdict by_place = swapped ? judge_pair(arena, swapped, after, leeway) : by_name;
  return by_place.deltas.count < by_name.deltas.count ? by_place : by_name;
}
