// Two builds know a tensor by its name. Where names have changed places, so may their meanings.
#include "analysis/scorecard/judge.h"

Interner tensors_of(Arena *arena, const Scorecard *card) {
  Interner tensors = {0};
  for (AccessKind kind = ACCESS_LOAD; kind <= ACCESS_ATOMIC; kind++)
    VEC_EACH (const ScoredAccess, access, &card->accesses)
      if (access->kind == kind && access->tensor.len)
        intern(arena, &tensors, access->tensor);
  return tensors;
}

static Str new_name(const Interner *was, const Interner *now, Str name) {
  uint32_t place = map_get(&was->ids, name);
  return place == NO_INDEX ? name : now->texts.items[place];
}

const Scorecard *with_names_swapped(Arena *arena, const Scorecard *before, const Scorecard *after) {
  Interner was = tensors_of(arena, before), now = tensors_of(arena, after);
  bool has_same_names = was.texts.count == now.texts.count, has_same_order = true;
  for (uint32_t i = 0; i < was.texts.count; i++) {
    uint32_t place = map_get(&now.ids, was.texts.items[i]);
    has_same_names &= place != NO_INDEX;
    has_same_order &= place == i;
  }
  if (!has_same_names || has_same_order)
    return NULL;
  Scorecard *swapped = ARENA_NEW(arena, Scorecard, 1);
  *swapped = *before;
  swapped->accesses = (ScoredAccesses){0};
  swapped->defects = (ScoredDefects){0};
  VEC_APPEND(arena, &swapped->accesses, &before->accesses);
  VEC_APPEND(arena, &swapped->defects, &before->defects);
  VEC_EACH (ScoredAccess, access, &swapped->accesses)
    access->tensor = new_name(&was, &now, access->tensor);
  VEC_EACH (ScoredDefect, defect, &swapped->defects)
    defect->value = new_name(&was, &now, defect->value);
  return swapped;
}
