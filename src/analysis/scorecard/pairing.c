#include "analysis/scorecard/pairing.h"

#include "base/keys.h"
#include "base/order.h"

#include <stdlib.h>

// What two variants have in common, from the most to the least.
typedef enum {
  SAME_HASH,
  SAME_PROGRAM,   // its TTIR means the same
  SAME_SIGNATURE, // the configuration, and the types, alignment and range of its arguments
  SAME_ALIGNMENT, // the same without the range
  SAME_CONFIG,    // warps, stages, tile and constants
  SAME_NAME,      // and target, which all the others include
  KINSHIP_COUNT,
} Kinship;

// Beyond this many comparisons, the equals of one kinship pair up in order.
enum { MAX_COMPARISONS = 1 << 20 };

typedef struct {
  const Scorecard *card;
  uint64_t keys[KINSHIP_COUNT]; // 0 where unknown
  VEC(int64_t) launches;        // their keys, sorted
  uint64_t tensor_types;
  uint32_t tensor_count;
  uint32_t partner, heir; // places on the other side
  bool is_sole;           // of its name and target
} Variant;

typedef struct {
  Variant *variants[SIDE_COUNT];
  uint32_t count[SIDE_COUNT];
} Pairing;

static Variant variant_of(Arena *arena, const Scorecard *card, bool by_constants) {
  const Kernel *kernel = card->kernel;
  Variant variant = {card, .partner = NO_INDEX, .heir = NO_INDEX};
  uint64_t *keys = variant.keys;
  keys[SAME_NAME] = key_mix(str_hash(kernel->name), str_hash(kernel->target.arch));
  keys[SAME_HASH] = kernel->hash.len ? str_hash(kernel->hash) : 0;
  uint64_t config = key_mix(keys[SAME_NAME], str_hash(card->tile));
  const Figure options[] = {kernel->num_warps, kernel->num_stages, kernel->num_ctas};
  for (size_t i = 0; i < COUNT_OF(options); i++)
    config = key_mix(config, (uint64_t)options[i].value);
  keys[SAME_PROGRAM] = card->program ? key_mix(config, card->program) : 0;
  for (Str rest = card->constants, word; by_constants && str_next(&rest, ' ', &word);)
    config = key_mix(config, str_hash(str_after(word, S("="))));
  keys[SAME_CONFIG] = config;
  keys[SAME_SIGNATURE] = keys[SAME_ALIGNMENT] = card->signature.len ? config : 0;
  for (Str rest = card->signature, word; str_next(&rest, ' ', &word);) {
    Str unranged = str_ends(word, S(":s")) ? str_head(word, word.len - 2) : word;
    keys[SAME_SIGNATURE] = key_mix(keys[SAME_SIGNATURE], str_hash(word));
    keys[SAME_ALIGNMENT] = key_mix(keys[SAME_ALIGNMENT], str_hash(unranged));
    if (str_starts(word, S("*"))) {
      variant.tensor_types = key_mix(variant.tensor_types, str_hash(str_before(word, ':')));
      variant.tensor_count++;
    }
  }
  VEC_EACH (const ScoredLaunch, launch, &card->launches)
    VEC_PUSH(arena, &variant.launches,
             (int64_t)key_mix(str_hash(launch->sizes), str_hash(launch->integers)));
  VEC_SORT(&variant.launches, order_i64s);
  return variant;
}

static bool serves(const Variant *variant, int64_t launch) {
  return variant->launches.count && bsearch(&launch, variant->launches.items,
                                            variant->launches.count, sizeof launch, order_i64s);
}

static bool share_a_launch(const Variant *a, const Variant *b) {
  VEC_EACH (const int64_t, launch, &a->launches)
    if (serves(b, *launch))
      return true;
  return false;
}

static uint64_t words_apart(Str a, Str b) {
  uint64_t count = 0;
  while (a.len || b.len) {
    Str first = {0}, second = {0};
    str_next(&a, ' ', &first);
    str_next(&b, ' ', &second);
    count += !str_eq(first, second);
  }
  return count;
}

// What it is outweighs what it costs, which decides only between variants that look the same.
static uint64_t distance(const Variant *first, const Variant *second) {
  const Scorecard *a = first->card, *b = second->card;
  uint64_t identity = words_apart(a->signature, b->signature) +
                      words_apart(a->constants, b->constants) + !str_eq(a->tile, b->tile) +
                      (a->kernel->num_warps.value != b->kernel->num_warps.value) +
                      (a->kernel->num_stages.value != b->kernel->num_stages.value);
  uint64_t costs = (uint64_t)llabs((int64_t)a->accesses.count - b->accesses.count) +
                   (a->dots.count != b->dots.count);
  for (uint32_t i = 0; i < MIN(a->accesses.count, b->accesses.count); i++)
    costs += a->accesses.items[i].bits.value != b->accesses.items[i].bits.value;
  for (Score score = 0; score < SCORE_COUNT; score++)
    costs += a->scores[score].value != b->scores[score].value;
  return (uint64_t)(first->tensor_types != second->tensor_types) << 49 |
         (uint64_t)!share_a_launch(first, second) << 48 | identity << 32 | costs;
}

typedef struct {
  uint64_t distance;
  uint32_t of[SIDE_COUNT];
} Match;

static int closest_first(const void *left, const void *right) {
  const Match *a = left, *b = right;
  int order = ORDER(a->distance, b->distance);
  order = order ? order : ORDER(a->of[BEFORE], b->of[BEFORE]);
  return order ? order : ORDER(a->of[AFTER], b->of[AFTER]);
}

typedef struct {
  U32Vec of[SIDE_COUNT];
} Group;

// Where tests gain or lose a type, its variant is no new build of another's.
static bool may_pair(const Variant *a, const Variant *b, bool by_launches) {
  bool has_other_types = a->tensor_count == b->tensor_count && a->tensor_types != b->tensor_types;
  if (by_launches)
    return !has_other_types && share_a_launch(a, b);
  return !has_other_types || a->is_sole || !a->launches.count || !b->launches.count ||
         share_a_launch(a, b);
}

static void pair_group(Pairing *p, const Group *group, bool by_launches) {
  uint32_t rows = group->of[BEFORE].count, columns = group->of[AFTER].count;
  bool is_small = (uint64_t)rows * columns <= MAX_COMPARISONS;
  Arena scratch = {0};
  VEC(Match) matches = {0};
  for (uint32_t i = 0; i < rows; i++)
    for (uint32_t j = is_small ? 0 : i; j < (is_small ? columns : MIN(i + 1, columns)); j++) {
      uint32_t a = group->of[BEFORE].items[i], b = group->of[AFTER].items[j];
      const Variant *was = &p->variants[BEFORE][a], *now = &p->variants[AFTER][b];
      if (may_pair(was, now, by_launches))
        VEC_PUSH(&scratch, &matches, (Match){distance(was, now), {a, b}});
    }
  VEC_SORT(&matches, closest_first);
  VEC_EACH (const Match, match, &matches) {
    Variant *a = &p->variants[BEFORE][match->of[BEFORE]],
            *b = &p->variants[AFTER][match->of[AFTER]];
    if (a->partner == NO_INDEX && b->partner == NO_INDEX) {
      a->partner = match->of[AFTER];
      b->partner = match->of[BEFORE];
    }
  }
  arena_free(&scratch);
}

typedef VEC(Group) Groups;

// A config that the autotuner passed over does not stand for another.
static bool is_free(const Variant *variant, Kinship kinship) {
  bool is_passed_over = variant->card->is_only_tried && !variant->is_sole;
  return variant->partner == NO_INDEX && !(kinship == SAME_NAME && is_passed_over);
}

static Groups group_by(Arena *arena, const Pairing *p, Kinship kinship, bool only_free) {
  KeyTable table = key_table(arena, p->count[BEFORE] + p->count[AFTER]);
  Groups groups = {0};
  for (Side side = BEFORE; side < SIDE_COUNT; side++)
    for (uint32_t i = 0; i < p->count[side]; i++) {
      const Variant *variant = &p->variants[side][i];
      if (!variant->keys[kinship] || (only_free && !is_free(variant, kinship)))
        continue;
      uint32_t id = key_add(&table, variant->keys[kinship]);
      if (id >= groups.count)
        VEC_PUSH(arena, &groups, (Group){0});
      VEC_PUSH(arena, &groups.items[id].of[side], i);
    }
  return groups;
}

static void pair_alike(Pairing *p, bool by_launches) {
  for (Kinship kinship = 0; kinship < KINSHIP_COUNT; kinship++) {
    Arena scratch = {0};
    Groups groups = group_by(&scratch, p, kinship, true);
    VEC_EACH (const Group, group, &groups)
      pair_group(p, group, by_launches);
    arena_free(&scratch);
  }
}

// Whether `now` does some of the work that `was` did, though they are not partners. Launches that
// differ only in strides, alignment or constants look the same, so one that `now` serves proves
// that only if it has left the partner of `was`.
static bool takes_over(const Pairing *p, const Variant *was, const Variant *now, bool guesses) {
  const Variant *successor = was->partner == NO_INDEX ? NULL : &p->variants[AFTER][was->partner],
                *forebear = now->partner == NO_INDEX ? NULL : &p->variants[BEFORE][now->partner];
  bool is_alike = was->keys[SAME_CONFIG] == now->keys[SAME_CONFIG];
  if (was->tensor_types != now->tensor_types ||
      (!is_alike && (was->card->is_only_tried || now->card->is_only_tried)))
    return false;
  if (!was->launches.count || !now->launches.count)
    return is_alike && guesses && !successor;
  // Two variants became one, or the autotuner's choice went and it fell back on another config.
  if (!successor && (is_alike || (forebear && forebear->card->is_only_tried)))
    return share_a_launch(was, now);
  if ((successor && successor->card->omits_launches) ||
      (forebear && forebear->card->omits_launches && !is_alike))
    return false;
  VEC_EACH (const int64_t, launch, &was->launches)
    if (serves(now, *launch) && !(successor && serves(successor, *launch)) &&
        !(forebear && serves(forebear, *launch)))
      return true;
  return false;
}

static void find_heirs(Pairing *p, const Group *group, Side side, bool guesses) {
  if ((uint64_t)group->of[BEFORE].count * group->of[AFTER].count > MAX_COMPARISONS)
    return;
  VEC_EACH (const uint32_t, index, &group->of[side]) {
    Variant *own = &p->variants[side][*index];
    uint64_t least = UINT64_MAX;
    if (side == AFTER && own->partner != NO_INDEX)
      continue;
    VEC_EACH (const uint32_t, candidate, &group->of[!side]) {
      const Variant *other = &p->variants[!side][*candidate];
      if (other->partner != NO_INDEX && other->partner != *index &&
          takes_over(p, side == BEFORE ? own : other, side == BEFORE ? other : own, guesses) &&
          distance(own, other) < least) {
        least = distance(own, other);
        own->heir = *candidate;
      }
    }
  }
}

static bool has_constants(Scorecards cards) {
  for (uint32_t i = 0; i < cards.count; i++)
    if (cards.items[i].constants.len)
      return true;
  return false;
}

KernelPairs scorecards_pair(Arena *arena, const Scorecards cards[SIDE_COUNT], bool guesses_heirs) {
  Pairing p = {0};
  bool by_constants = has_constants(cards[BEFORE]) && has_constants(cards[AFTER]);
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    p.count[side] = cards[side].count;
    p.variants[side] = ARENA_NEW(arena, Variant, p.count[side]);
    for (uint32_t i = 0; i < p.count[side]; i++)
      p.variants[side][i] = variant_of(arena, &cards[side].items[i], by_constants);
  }
  Groups groups = group_by(arena, &p, SAME_NAME, false);
  VEC_EACH (const Group, group, &groups)
    for (Side side = BEFORE; side < SIDE_COUNT; side++)
      if (group->of[BEFORE].count == 1 && group->of[AFTER].count == 1)
        p.variants[side][group->of[side].items[0]].is_sole = true;
  pair_alike(&p, true);
  pair_alike(&p, false);
  VEC_EACH (const Group, group, &groups)
    for (Side side = BEFORE; side < SIDE_COUNT; side++)
      find_heirs(&p, group, side, guesses_heirs);

  KernelPairs pairs = {0};
  for (uint32_t i = 0; i < p.count[BEFORE]; i++) {
    const Variant *variant = &p.variants[BEFORE][i];
    if (variant->partner != NO_INDEX || variant->heir == NO_INDEX)
      VEC_PUSH(arena, &pairs, (KernelPair){{i, variant->partner}});
    if (variant->heir != NO_INDEX)
      VEC_PUSH(arena, &pairs, (KernelPair){{i, variant->heir}});
  }
  for (uint32_t i = 0; i < p.count[AFTER]; i++)
    if (p.variants[AFTER][i].partner == NO_INDEX)
      VEC_PUSH(arena, &pairs, (KernelPair){{p.variants[AFTER][i].heir, i}});
  return pairs;
}
