// Times are compared only for launches that do the same job, going by their sizes and integers.
#include "analysis/launch/units.h"
#include "analysis/scorecard/judge.h"

#include <math.h>

// The time on a full GPU is of a launch that nobody made, so it must rise this many times as much,
// and counts only where the real launch has not gained.
static const double FILLED_LEEWAY = 4, NO_GAIN = 0.99;
// A load that changed less explains nothing.
static const double NOTABLE = 1.05;
// An access costs a little on other lines too, such as those of its addresses and masks.
static const double SPILLOVER = 1.25;

typedef struct {
  const ScoredLaunch *of[SIDE_COUNT];
} LaunchPair;

// "64x4096 4096" gives 262144, and then 4096.
static bool next_size(Str *sizes, double *elements) {
  Str shape;
  if (!str_next(sizes, ' ', &shape))
    return false;
  uint32_t extent;
  for (*elements = 1; str_take_u32(&shape, &extent); str_eat(&shape, S("x")))
    *elements *= extent;
  return true;
}

// Tensors may have been reshaped, and smaller ones added, which may push the last out of the list.
static bool covers_sizes(Str was, Str now) {
  double wanted, found;
  if (!next_size(&was, &wanted) || !next_size(&now, &found) || wanted != found)
    return false;
  for (unsigned count = 2; next_size(&was, &wanted); count++) {
    while (found > wanted && now.len)
      next_size(&now, &found);
    if (found != wanted)
      return found > wanted && count == SCORED_SHAPES;
  }
  return true;
}

// How two launches may be the same job, the surest first.
typedef enum { BY_ALL, BY_SIZES, BY_INTEGERS, LIKENESS_COUNT } Likeness;

static bool are_alike(const ScoredLaunch *was, const ScoredLaunch *now, Likeness likeness) {
  if (likeness == BY_SIZES)
    return now->sizes.len && str_eq(was->sizes, now->sizes);
  return str_eq(was->integers, now->integers) &&
         (likeness == BY_ALL ? str_eq(was->sizes, now->sizes)
                             : covers_sizes(was->sizes, now->sizes));
}

// The same kernel, told by other integers to move other data: another part of the same tensors.
static bool is_other_job(const Judge *j, const ScoredLaunch *was, const ScoredLaunch *now) {
  for (Score score = 0; score < SCORE_COUNT; score++)
    if (j->before->scores[score].value != j->after->scores[score].value)
      return false;
  double change = now->loads[LOAD_DRAM] / was->loads[LOAD_DRAM];
  return !str_eq(was->integers, now->integers) && fmax(change, 1 / change) > NOTABLE &&
         str_eq(j->before->signature, j->after->signature) &&
         str_eq(j->before->constants, j->after->constants);
}

// Launches that differ, as in a new parameter or tensor, must be each other's only match.
static const ScoredLaunch *partner_of(const Judge *j, const ScoredLaunch *now) {
  for (Likeness likeness = BY_ALL; likeness < LIKENESS_COUNT; likeness++) {
    const ScoredLaunch *found = NULL;
    uint32_t matches = 0;
    VEC_EACH (const ScoredLaunch, was, &j->before->launches)
      if (are_alike(was, now, likeness) && !matches++)
        found = was;
    if (!found)
      continue;
    VEC_EACH (const ScoredLaunch, rival, &j->after->launches)
      matches += rival != now && are_alike(found, rival, likeness);
    return likeness == BY_ALL || (matches == 1 && !is_other_job(j, found, now)) ? found : NULL;
  }
  return NULL;
}

static double ratio_of(LaunchPair pair) {
  return pair.of[AFTER]->us / pair.of[BEFORE]->us;
}

static double filled_ratio_of(LaunchPair pair) {
  return ratio_of(pair) >= NO_GAIN && pair.of[BEFORE]->filled_us > 0
             ? pair.of[AFTER]->filled_us / pair.of[BEFORE]->filled_us
             : 0;
}

static Str load_text(Arena *arena, Load load, double amount) {
  Figure figure = figure_of(llround(fmin(amount, 0x1p62)));
  return load == LOAD_DRAM || load == LOAD_L2 ? bytes_text(arena, figure)
                                              : count_text(arena, figure);
}

// The load that moved most with the time, and enough to be a reason. The number of programs may do
// so either way.
static Str time_cause(Arena *arena, LaunchPair pair, bool rose) {
  static const char *const names[LOAD_COUNT] = {"programs", "instructions", "DRAM traffic",
                                                "L2 traffic"};
  const double *from = pair.of[BEFORE]->loads, *to = pair.of[AFTER]->loads;
  Load chosen = from[LOAD_PROGRAMS] != to[LOAD_PROGRAMS] ? LOAD_PROGRAMS : LOAD_COUNT;
  double most = fmax(NOTABLE, sqrt(rose ? ratio_of(pair) : 1 / ratio_of(pair)));
  for (Load load = LOAD_INSTRUCTIONS; load < LOAD_COUNT; load++) {
    double change = rose ? to[load] / from[load] : from[load] / to[load];
    // What comes from DRAM passes the L2 too.
    if (change > most * (load == LOAD_L2 && chosen == LOAD_DRAM ? NOTABLE : 1)) {
      most = change;
      chosen = load;
    }
  }
  Buf text = {0};
  if (chosen != LOAD_COUNT)
    buf_printf(&text, "its %s %s from %s to %s", names[chosen],
               to[chosen] > from[chosen] ? "rose" : "fell",
               load_text(arena, chosen, from[chosen]).ptr,
               load_text(arena, chosen, to[chosen]).ptr);
  if (!str_eq(pair.of[BEFORE]->bound, pair.of[AFTER]->bound) && (rose || !text.len))
    buf_item(&text, ", and ", "it is now bound by %.*s", STR_ARG(pair.of[AFTER]->bound));
  return buf_finish(&text, arena);
}

static void add_time(Judge *j, LaunchPair pair, Effect effect, bool is_filled) {
  const ScoredLaunch *was = pair.of[BEFORE], *now = pair.of[AFTER];
  Delta delta = {"slower", DELTA_CONSEQUENCE, effect};
  Str why = time_cause(j->arena, pair, effect == EFFECT_WORSE);
  if (why.len)
    delta.grounds.causes = sole_cause(j->arena, "slower", why, (Fix){0});
  bool names_sizes = j->after->launches.count > 1 && now->sizes.len;
  Str sizes = names_sizes ? arena_printf(j->arena, " on %.*s", STR_ARG(str_before(now->sizes, ' ')))
                          : S("");
  if (effect == EFFECT_WORSE)
    j->slowdown = is_filled ? filled_ratio_of(pair) : ratio_of(pair);
  if (is_filled) {
    judge_add(j, delta, "on enough data to fill the GPU, the estimated time rose %.0f%%",
              100 * (filled_ratio_of(pair) - 1));
    return;
  }
  delta.from = figure_of(llround(fmin(was->us * 1e3, 0x1p62)));
  delta.to = figure_of(llround(fmin(now->us * 1e3, 0x1p62)));
  judge_add(j, delta, "the estimated time%s %s from %s to %s", sizes.ptr,
            effect == EFFECT_WORSE ? "rose" : "fell", time_text(j->arena, was->us).ptr,
            time_text(j->arena, now->us).ptr);
}

static const char *why_untimed(const Judge *j) {
  if (!j->after->card.len)
    return j->after->launches.count ? "it has no estimate now" : "no launch of it was recorded";
  if (!str_eq(j->before->card, j->after->card))
    return "the estimates are for different cards; name one with --gpu";
  if (!str_eq(j->before->estimator, j->after->estimator))
    return "another release of irlens made the baseline's estimates; write it anew";
  return NULL;
}

void judge_time(Judge *j) {
  Verdict *verdict = &j->verdict;
  if (!j->before->card.len || (verdict->untimed = why_untimed(j)))
    return;
  LaunchPair first = {0}, worst = {0}, best = {0}, worst_filled = {0};
  VEC_EACH (const ScoredLaunch, now, &j->after->launches) {
    const ScoredLaunch *was = partner_of(j, now);
    if (!was || !(was->us > 0 && now->us > 0) || was->is_lower_bound != now->is_lower_bound)
      continue;
    LaunchPair pair = {{was, now}};
    if (!first.of[AFTER])
      first = worst = best = worst_filled = pair;
    worst = ratio_of(pair) > ratio_of(worst) ? pair : worst;
    best = ratio_of(pair) < ratio_of(best) ? pair : best;
    worst_filled = filled_ratio_of(pair) > filled_ratio_of(worst_filled) ? pair : worst_filled;
    verdict->added_us += now->calls * (now->us - was->us);
  }
  if (!first.of[AFTER]) {
    verdict->untimed = "it is launched with other sizes";
    return;
  }
  double leeway =
      (double)figure_or(j->leeway.max_slowdown, figure_of(USUAL_SLOWDOWN_PERCENT)).value / 100;
  LaunchPair shown = first;
  if (ratio_of(worst) > 1 + leeway)
    add_time(j, shown = worst, EFFECT_WORSE, false);
  else if (filled_ratio_of(worst_filled) > 1 + FILLED_LEEWAY * leeway)
    add_time(j, shown = worst_filled, EFFECT_WORSE, true);
  else if (ratio_of(best) * (1 + USUAL_SLOWDOWN_PERCENT / 100.0) < 1)
    add_time(j, shown = best, EFFECT_BETTER, false);
  for (Side side = BEFORE; side < SIDE_COUNT; side++)
    verdict->us[side] = shown.of[side]->us;
  j->gains =
      judge_has(j, "slower", EFFECT_BETTER) ||
      (j->slowdown == 0 && first.of[AFTER]->filled_us * NOTABLE < first.of[BEFORE]->filled_us);
}

static bool is_blamed(const Judge *j, const LineShare *line) {
  const Frame *own = source_user_frame(line->source);
  VEC_EACH (const Delta, delta, &j->verdict.deltas) {
    const Frame *frame = source_user_frame(delta->grounds.source);
    if (delta->effect == EFFECT_WORSE && delta->is_local && frame && frame->line == own->line &&
        str_eq(frame->file, own->file))
      return true;
  }
  return false;
}

// Where the lines that no cause names take longer than all did before, the causes are not why.
void judge_time_explained(Judge *j) {
  Delta *slower = NULL;
  VEC_EACH (Delta, delta, &j->verdict.deltas)
    if (delta->role == DELTA_CONSEQUENCE)
      slower = delta;
    else if (delta->effect == EFFECT_WORSE && delta->role != DELTA_DEFECT && !delta->is_local)
      return;
  double all = 0, others = 0;
  VEC_EACH (const LineShare, line, &j->after->lines) {
    all += line->share;
    others += is_blamed(j, line) ? 0 : line->share;
  }
  if (slower && j->slowdown * others > SPILLOVER * all)
    slower->role = DELTA_UNEXPLAINED;
}
