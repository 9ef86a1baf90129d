// Accesses are told apart by their tensor, and dots not at all, so that no edit of the Python
// upsets the comparison. Within such a group, what is the same on both sides cancels out.
#include "analysis/scorecard/judge.h"
#include "base/order.h"

// A matrix instruction is lost where the new one has less than this share of its rate.
static const double SAME_RATE = 0.8;

// One op, by something of which more is better.
typedef struct {
  int64_t level;
  uint32_t index;
} Rung;

typedef VEC(Rung) Rungs;

typedef struct {
  Rung of[SIDE_COUNT];
  bool is_new; // so the first is the lowest that there was
} Step;

typedef VEC(Step) Steps;

static int lowest_first(const void *left, const void *right) {
  const Rung *a = left, *b = right;
  return a->level != b->level ? ORDER(a->level, b->level) : ORDER(a->index, b->index);
}

static int in_second_order(const void *left, const void *right) {
  const Step *a = left, *b = right;
  return ORDER(a->of[AFTER].index, b->of[AFTER].index);
}

// The ops that changed their level. With `counts_new`, so has a new one that is lower than all that
// there were.
static Steps steps_between(Arena *arena, Rungs a, Rungs b, bool counts_new) {
  Rungs first = {0}, second = {0}, gone = {0}, come = {0};
  Rung lowest = {INT64_MAX};
  for (uint32_t i = 0; i < MAX(a.count, b.count); i++) {
    bool cancels = a.count == b.count && a.items[i].level == b.items[i].level;
    lowest = i < a.count && a.items[i].level < lowest.level ? a.items[i] : lowest;
    if (!cancels && i < a.count)
      VEC_PUSH(arena, &first, a.items[i]);
    if (!cancels && i < b.count)
      VEC_PUSH(arena, &second, b.items[i]);
  }
  VEC_SORT(&first, lowest_first);
  VEC_SORT(&second, lowest_first);
  for (uint32_t i = 0, j = 0; i < first.count || j < second.count;) {
    int64_t x = i < first.count ? first.items[i].level : INT64_MAX;
    int64_t y = j < second.count ? second.items[j].level : INT64_MAX;
    if (x < y)
      VEC_PUSH(arena, &gone, first.items[i]);
    else if (y < x)
      VEC_PUSH(arena, &come, second.items[j]);
    i += x <= y;
    j += y <= x;
  }
  Steps steps = {0};
  for (uint32_t i = 0; i < come.count; i++)
    if (i < gone.count || (counts_new && a.count && come.items[i].level < lowest.level))
      VEC_PUSH(arena, &steps,
               (Step){{i < gone.count ? gone.items[i] : lowest, come.items[i]}, i >= gone.count});
  VEC_SORT(&steps, in_second_order);
  return steps;
}

// The accesses of one kind to one tensor.
typedef struct {
  Rungs widths[SIDE_COUNT], specials[SIDE_COUNT];
  uint32_t count[SIDE_COUNT];
  bool is_pool; // of the tensors that only one side names, as after a renaming
} Family;

// "loads from `x`"
static const char *family_name(Arena *arena, const ScoredAccess *access) {
  static const char *const joints[] = {"from", "to", "on"};
  const char *kind = access_kind_name(access->kind);
  Str name = access->tensor.len ? arena_printf(arena, "%ss %s `%.*s`", kind, joints[access->kind],
                                               STR_ARG(access->tensor))
                                : arena_printf(arena, "other %ss", kind);
  return name.ptr;
}

// Smaller tiles and types leave a thread fewer bits to move, and the estimate has weighed that
// trade. Nor is a new access of a few elements, such as one for each row, a fall.
static bool is_only_small(const ScoredAccess *access) {
  const CauseVec *causes = &access->width.causes;
  return causes->count && causes_about_size(causes) == causes->count;
}

static void judge_widths(Judge *j, const Family *family) {
  Steps steps =
      steps_between(j->arena, family->widths[BEFORE], family->widths[AFTER], !family->is_pool);
  VEC_EACH (const Step, step, &steps) {
    const ScoredAccess *now = &j->after->accesses.items[step->of[AFTER].index];
    Figure from = j->before->accesses.items[step->of[BEFORE].index].bits;
    bool fell = now->bits.value < from.value;
    Delta delta = {"narrow_access",
                   DELTA_CAUSE,
                   fell ? EFFECT_WORSE : EFFECT_BETTER,
                   .from = from,
                   now->bits,
                   !now->bits.known,
                   fell ? now->width : (Grounds){now->width.source},
                   .is_local = true};
    if (fell && (j->gains || step->is_new) && is_only_small(now))
      continue;
    if (!now->bits.known)
      judge_add(j, delta, "the width of %s is now unknown", family_name(j->arena, now));
    else if (from.known)
      judge_add(j, delta, "%s %s from %lld to %lld bits", family_name(j->arena, now),
                fell ? "fell" : "rose", (long long)from.value, (long long)now->bits.value);
  }
}

static void judge_specials(Judge *j, const Family *family) {
  bool is_intel = j->after->kernel->target.vendor == VENDOR_INTEL;
  Steps steps =
      steps_between(j->arena, family->specials[BEFORE], family->specials[AFTER], !family->is_pool);
  VEC_EACH (const Step, step, &steps) {
    const ScoredAccess *now = &j->after->accesses.items[step->of[AFTER].index];
    bool is_lost = !now->is_special.value;
    judge_add(j,
              (Delta){is_intel ? "no_block_io" : "no_buffer_op", DELTA_CAUSE,
                      is_lost ? EFFECT_WORSE : EFFECT_BETTER, .from = figure_of(is_lost),
                      now->is_special, .grounds = now->special, .is_local = true},
              "%s are %s %s", family_name(j->arena, now), is_lost ? "no longer" : "now",
              is_intel ? "block IO" : "buffer ops");
  }
}

// `family_of` has an index for each access of the second kernel.
static void judge_atomics(Judge *j, Family *families, const uint32_t *family_of) {
  int64_t counts[SIDE_COUNT] = {0};
  for (Side side = BEFORE; side < SIDE_COUNT; side++)
    VEC_EACH (const ScoredAccess, access, &(side == BEFORE ? j->before : j->after)->accesses)
      counts[side] += access->kind == ACCESS_ATOMIC;
  Delta delta = {"atomics",
                 DELTA_CAUSE,
                 counts[AFTER] ? EFFECT_WORSE : EFFECT_BETTER,
                 .from = figure_of(counts[BEFORE]),
                 figure_of(counts[AFTER]),
                 .is_local = true};
  if (counts[BEFORE] && !counts[AFTER])
    judge_add(j, delta, "it has no more atomics");
  for (uint32_t i = 0; counts[AFTER] > counts[BEFORE] && i < j->after->accesses.count; i++) {
    const ScoredAccess *access = &j->after->accesses.items[i];
    uint32_t *earlier = &families[family_of[i]].count[BEFORE];
    if (access->kind != ACCESS_ATOMIC)
      continue;
    delta.grounds.source = access->width.source;
    if (*earlier)
      --*earlier;
    else if (access->tensor.len)
      judge_add(j, delta, "a new atomic on `%.*s`", STR_ARG(access->tensor));
    else
      judge_add(j, delta, "a new atomic");
  }
}

static Str family_key(Arena *arena, AccessKind kind, Str tensor) {
  return arena_printf(arena, "%d %.*s", kind, STR_ARG(tensor));
}

void judge_accesses(Judge *j) {
  const Scorecard *cards[] = {j->before, j->after};
  Arena *arena = j->arena;
  Map named[SIDE_COUNT] = {0};
  for (Side side = BEFORE; side < SIDE_COUNT; side++)
    VEC_EACH (const ScoredAccess, access, &cards[side]->accesses)
      *map_at(arena, &named[side], family_key(arena, access->kind, access->tensor)) = 0;
  Interner keys = {0};
  Family *families = ARENA_NEW(arena, Family, j->before->accesses.count + j->after->accesses.count);
  uint32_t *family_of = ARENA_NEW(arena, uint32_t, j->after->accesses.count);
  for (Side side = BEFORE; side < SIDE_COUNT; side++)
    for (uint32_t i = 0; i < cards[side]->accesses.count; i++) {
      const ScoredAccess *access = &cards[side]->accesses.items[i];
      Str key = family_key(arena, access->kind, access->tensor);
      bool is_pooled = !access->tensor.len || map_get(&named[!side], key) == NO_INDEX;
      uint32_t id = intern(arena, &keys, is_pooled ? family_key(arena, access->kind, S("")) : key);
      Family *family = &families[id];
      family->is_pool = is_pooled;
      family->count[side]++;
      if (side == AFTER)
        family_of[i] = id;
      if (access->has_width)
        VEC_PUSH(arena, &family->widths[side], (Rung){access->bits.value, i});
      if (access->is_special.known)
        VEC_PUSH(arena, &family->specials[side], (Rung){access->is_special.value, i});
    }
  for (uint32_t i = 0; i < keys.texts.count; i++)
    judge_widths(j, &families[i]);
  for (uint32_t i = 0; i < keys.texts.count; i++)
    judge_specials(j, &families[i]);
  judge_atomics(j, families, family_of);
}

static Rungs dot_rungs(Arena *arena, const Scorecard *card, uint32_t *on_matrix_unit) {
  Rungs rungs = {0};
  for (uint32_t i = 0; i < card->dots.count; i++) {
    const ScoredDot *dot = &card->dots.items[i];
    VEC_PUSH(arena, &rungs, (Rung){dot->is_matrix ? dot->rate + 1 : 0, i});
    *on_matrix_unit += dot->is_matrix;
  }
  return rungs;
}

void judge_dots(Judge *j) {
  const char *unit = j->after->kernel->target.vendor == VENDOR_NVIDIA ? "tensor" : "matrix";
  uint32_t counts[SIDE_COUNT] = {0};
  Rungs before = dot_rungs(j->arena, j->before, &counts[BEFORE]);
  Steps steps =
      steps_between(j->arena, before, dot_rungs(j->arena, j->after, &counts[AFTER]), true);
  Delta delta = {"matrix_unit", DELTA_CAUSE, EFFECT_WORSE};
  if (counts[BEFORE] && !j->after->dots.count)
    judge_add(j, delta, "it no longer uses the %s cores", unit);
  VEC_EACH (const Step, step, &steps) {
    const ScoredDot *was = &j->before->dots.items[step->of[BEFORE].index],
                    *now = &j->after->dots.items[step->of[AFTER].index];
    double from = (double)step->of[BEFORE].level, to = (double)step->of[AFTER].level;
    bool fell = to < from;
    if (str_eq(was->instruction, now->instruction) || (fell ? to / from : from / to) >= SAME_RATE ||
        (was->is_matrix && now->is_matrix && !(was->rate && now->rate)))
      continue;
    delta.effect = fell ? EFFECT_WORSE : EFFECT_BETTER;
    delta.grounds = fell ? now->grounds : (Grounds){now->grounds.source};
    if (was->is_matrix && now->is_matrix)
      judge_add(j, delta, "a dot %s from %.*s to %.*s", fell ? "fell" : "rose",
                STR_ARG(was->instruction), STR_ARG(now->instruction));
    else
      judge_add(j, delta, "a dot %s the %s cores (%.*s to %.*s)", fell ? "lost" : "gained", unit,
                STR_ARG(was->instruction), STR_ARG(now->instruction));
  }
}
