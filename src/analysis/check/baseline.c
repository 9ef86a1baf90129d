#include "analysis/check/baseline.h"

// From the closest match to the loosest.
typedef enum { BY_HASH, BY_CONFIG, BY_NAME, LIKENESS_COUNT } Likeness;

static Str key_of(Arena *arena, const Scorecard *card, Likeness likeness) {
  const Kernel *kernel = card->kernel;
  Str detail = likeness == BY_HASH     ? (kernel->hash.len ? kernel->hash : card->config)
               : likeness == BY_CONFIG ? card->config
                                       : (Str){0};
  return arena_printf(arena, "%d\n%.*s\n%.*s\n%.*s", likeness, STR_ARG(kernel->name),
                      STR_ARG(kernel->target.arch), STR_ARG(detail));
}

typedef VEC(U32Vec) Buckets;

static void file_under(Arena *arena, Map *map, Buckets *buckets, Str key, uint32_t index) {
  uint32_t *bucket = map_at(arena, map, key);
  if (*bucket >= buckets->count) {
    *bucket = buckets->count;
    VEC_PUSH(arena, buckets, (U32Vec){0});
  }
  VEC_PUSH(arena, &buckets->items[*bucket], index);
}

// Nothing says which of several like variants a kernel descends from, so it is held to the one
// against which it does best: only what is worse than all of them is a regression.
static uint32_t most_lenient(const Scorecard *now, Scorecards baseline, const U32Vec *candidates) {
  enum { MAX_CANDIDATES = 1024 };
  uint32_t best = candidates->items[0], fewest = UINT32_MAX;
  Arena scratch = {0};
  for (uint32_t i = 0; fewest && i < MIN(candidates->count, MAX_CANDIDATES); i++) {
    Violations violations = {0};
    baseline_compare(&scratch, now, &baseline.items[candidates->items[i]], 0, &violations);
    if (violations.count < fewest) {
      fewest = violations.count;
      best = candidates->items[i];
    }
    arena_reset(&scratch);
  }
  arena_free(&scratch);
  return best;
}

uint32_t *baseline_pair(Arena *arena, Scorecards current, Scorecards baseline) {
  Map map = {0};
  Buckets buckets = {0};
  for (uint32_t i = 0; i < baseline.count; i++)
    for (Likeness likeness = 0; likeness < LIKENESS_COUNT; likeness++)
      file_under(arena, &map, &buckets, key_of(arena, &baseline.items[i], likeness), i);
  uint32_t *pairs = ARENA_NEW(arena, uint32_t, current.count);
  for (uint32_t i = 0; i < current.count; i++) {
    uint32_t bucket = NO_INDEX;
    for (Likeness likeness = 0; bucket == NO_INDEX && likeness < LIKENESS_COUNT; likeness++)
      bucket = map_get(&map, key_of(arena, &current.items[i], likeness));
    pairs[i] = bucket < buckets.count
                   ? most_lenient(&current.items[i], baseline, &buckets.items[bucket])
                   : NO_INDEX;
  }
  return pairs;
}

U32Vec baseline_missing(Arena *arena, Scorecards current, Scorecards baseline) {
  Map seen = {0};
  for (uint32_t i = 0; i < current.count; i++)
    *map_at(arena, &seen, key_of(arena, &current.items[i], BY_NAME)) = i;
  U32Vec missing = {0};
  for (uint32_t i = 0; i < baseline.count; i++) {
    uint32_t *slot = map_at(arena, &seen, key_of(arena, &baseline.items[i], BY_NAME));
    if (*slot == NO_INDEX)
      VEC_PUSH(arena, &missing, i);
    *slot = i;
  }
  return missing;
}

static bool has_group(const Scorecard *card, const char *group) {
  VEC_EACH (const char *, each, &card->groups)
    if (strcmp(*each, group) == 0)
      return true;
  return false;
}

static bool is_worse(const Measure *now, const Measure *before, int64_t tolerance) {
  if (now->more_is_better)
    return now->value < before->value;
  double allowed = now->is_resource ? 1 + (double)tolerance / 100 : 1;
  return (double)now->value > (double)before->value * allowed;
}

static Str describe(Arena *arena, const Measure *now, const Measure *before) {
  if (now->is_unknown)
    return arena_printf(arena, "the %.*s is now unknown", STR_ARG(now->key));
  if (!now->unit)
    return arena_printf(arena, "no more %.*s, as the baseline had", STR_ARG(now->key));
  return arena_printf(arena, "%.*s %s from %lld to %lld%s", STR_ARG(now->key),
                      now->more_is_better ? "fell" : "rose", (long long)before->value,
                      (long long)now->value, now->unit);
}

void baseline_compare(Arena *arena, const Scorecard *now, const Scorecard *before,
                      int64_t tolerance, Violations *violations) {
  Map earlier = {0};
  for (uint32_t i = 0; i < before->measures.count; i++)
    *map_at(arena, &earlier, before->measures.items[i].key) = i;
  VEC_EACH (const char *, group, &before->groups) {
    if (!has_group(now, *group))
      VEC_PUSH(
          arena, violations,
          (Violation){"baseline", true,
                      arena_printf(arena, "cannot compare %s, which only the baseline's files show",
                                   *group),
                      now->source, STAGE_COUNT});
  }
  if (!before->groups.count)
    VEC_PUSH(arena, violations,
             (Violation){"baseline", true, S("the baseline's files show nothing to compare"),
                         now->source, STAGE_COUNT});
  VEC_EACH (const Measure, measure, &now->measures) {
    uint32_t index = map_get(&earlier, measure->key);
    const Measure *old = index == NO_INDEX ? NULL : &before->measures.items[index];
    if (old && is_worse(measure, old, tolerance))
      VEC_PUSH(arena, violations,
               (Violation){"baseline", measure->is_unknown, describe(arena, measure, old),
                           measure->source, STAGE_COUNT, 0,
                           (Figure){measure->value, !measure->is_unknown}, figure_of(old->value)});
  }
}
