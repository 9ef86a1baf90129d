// A defect is known by its kind, its sort of op and its tensor, so an old one hides no new one.
#include "analysis/scorecard/judge.h"

// Those of `card` that `other` lacks. A value that is no tensor of both may have been renamed.
static ScoredDefects defects_only_in(Arena *arena, const Scorecard *card, const Scorecard *other) {
  const Interner tensors[] = {tensors_of(arena, card), tensors_of(arena, other)};
  const Scorecard *const cards[] = {other, card};
  Interner keys = {0};
  int64_t *surplus = ARENA_NEW(arena, int64_t, card->defects.count + other->defects.count);
  ScoredDefects only = {0};
  for (size_t is_own = 0; is_own < COUNT_OF(cards); is_own++)
    VEC_EACH (const ScoredDefect, defect, &cards[is_own]->defects) {
      bool is_lasting = map_get(&tensors[0].ids, defect->value) != NO_INDEX &&
                        map_get(&tensors[1].ids, defect->value) != NO_INDEX;
      Str key = arena_printf(arena, "%d %.*s %.*s", defect->kind, STR_ARG(defect->noun),
                             STR_ARG(is_lasting ? defect->value : S("")));
      int64_t *count = &surplus[intern(arena, &keys, key)];
      *count += is_own ? 1 : -1;
      if (*count > 0)
        VEC_PUSH(arena, &only, *defect);
    }
  return only;
}

void judge_defects(Judge *j) {
  const Scorecard *before = j->before ? j->before : &(Scorecard){0};
  ScoredDefects come = defects_only_in(j->arena, j->after, before);
  VEC_EACH (const ScoredDefect, defect, &come)
    judge_add(j,
              (Delta){finding_kind_name(defect->kind), DELTA_DEFECT, EFFECT_WORSE,
                      .grounds = defect->grounds},
              "%.*s", STR_ARG(defect->title));
  ScoredDefects gone = defects_only_in(j->arena, before, j->after);
  VEC_EACH (const ScoredDefect, defect, &gone) {
    const char *kind = finding_kind_name(defect->kind);
    // Most defects show only in a launch, so without an estimate none is known to be gone.
    if (j->after->card.len && !judge_has(j, kind, EFFECT_BETTER))
      judge_add(j, (Delta){kind, DELTA_DEFECT, EFFECT_BETTER}, "a defect is gone (%s)", kind);
  }
}
