// Matching goes in steps, from the surest evidence to the weakest. Each step pairs only lines that
// are still free, and what it pairs is evidence for the next.
#include "diff/match.h"

#include "base/keys.h"
#include "diff/backbone.h"
#include "diff/sequence.h"

// Where one side has this many times the lines of the other, it pays to sift them first.
enum { LOPSIDED = 2 };

// What two lines must have in common.
typedef enum {
  BY_FLOW = 1 << 0,
  BY_SHAPE = 1 << 1,
  BY_FAMILY = 1 << 2,
  BY_PLACE = 1 << 3,
  BY_ORIGIN = 1 << 4,
  BY_RESULT = 1 << 5, // each is an op with one result
} Evidence;

typedef struct {
  Diff *diff;
  Arena scratch;           // emptied after each step
  U32Vec free[SIDE_COUNT]; // as of the step's start
  U32Vec unfollowed;       // lines of the first text whose operands are yet to be paired
  Arena arena;
  bool *is_settled;  // of a line of the first text: no operand is free on both sides of its pair
  uint64_t pairings; // so far
  U32Vec backbone;   // as of `backbone_at` pairings, plus one
  uint64_t backbone_at;
} Matcher;

static bool has_one_result(const DiffText *text, uint32_t line) {
  NameCursor names = diff_names(text, line);
  return text->lines.items[line].op_name.len && diff_next_name(&names, SPAN_DEFINITION) &&
         !diff_next_name(&names, SPAN_DEFINITION);
}

// 0 for a line that lacks this evidence.
static inline uint64_t key_of(const Matcher *m, Side side, uint32_t index, Evidence by) {
  const DiffText *text = m->diff->text[side];
  const DiffLine *line = &text->lines.items[index];
  if ((by & (BY_PLACE | BY_ORIGIN) && !line->place) ||
      (by & BY_RESULT && !has_one_result(text, index)))
    return 0;
  uint64_t key = by & BY_FLOW     ? line->flow
                 : by & BY_SHAPE  ? line->shape
                 : by & BY_FAMILY ? line->family
                                  : 1;
  return by & BY_PLACE    ? key_mix(key, line->place)
         : by & BY_ORIGIN ? key_mix(key, line->origin)
                          : key;
}

static bool is_free(const Matcher *m, Side side, uint32_t line) {
  return line != NO_INDEX && m->diff->line_partner[side][line] == NO_INDEX;
}

static void pair(Matcher *m, uint32_t before, uint32_t after) {
  m->diff->line_partner[BEFORE][before] = after;
  m->diff->line_partner[AFTER][after] = before;
  m->pairings++;
}

// Pairs ops whose key no other free op has.
static void pair_unique(Matcher *m, Evidence by) {
  enum { SEVERAL = NO_INDEX - 1 };
  Side fewer = m->free[BEFORE].count <= m->free[AFTER].count ? BEFORE : AFTER;
  KeyTable table = key_table(&m->scratch, m->free[fewer].count);
  uint32_t *holders[SIDE_COUNT];
  for (unsigned turn = 0; turn < SIDE_COUNT; turn++) {
    Side side = turn ? !fewer : fewer;
    holders[side] = no_indices(&m->scratch, m->free[fewer].count);
    VEC_EACH (const uint32_t, line, &m->free[side]) {
      uint64_t key = key_of(m, side, *line, by);
      if (!key || m->diff->text[side]->lines.items[*line].owner != *line)
        continue;
      uint32_t id = side == fewer ? key_add(&table, key) : key_find(&table, key);
      if (id != NO_INDEX)
        holders[side][id] = holders[side][id] == NO_INDEX ? *line : SEVERAL;
    }
  }
  for (uint32_t id = 0; id < table.count; id++)
    if (holders[BEFORE][id] < SEVERAL && holders[AFTER][id] < SEVERAL)
      pair(m, holders[BEFORE][id], holders[AFTER][id]);
}

// Pairs the free lines that define the operands of one pair.
static void follow_operands(Matcher *m, uint32_t line, Evidence by) {
  const DiffText *before = m->diff->text[BEFORE], *after = m->diff->text[AFTER];
  NameCursor uses = diff_names(before, line);
  NameCursor other_uses = diff_names(after, m->diff->line_partner[BEFORE][line]);
  m->is_settled[line] = true;
  for (const DiffSpan *use, *other; (use = diff_next_name(&uses, SPAN_USE)) &&
                                    (other = diff_next_name(&other_uses, SPAN_USE));) {
    uint32_t a = before->names.items[use->id].line, b = after->names.items[other->id].line;
    if (!is_free(m, BEFORE, a) || !is_free(m, AFTER, b))
      continue;
    m->is_settled[line] = false;
    uint64_t key = key_of(m, BEFORE, a, by);
    if (key && key == key_of(m, AFTER, b, by)) {
      pair(m, a, b);
      VEC_PUSH(&m->arena, &m->unfollowed, a);
    }
  }
}

// From users to what they use. This tells equal ops apart, such as two constants.
static void pair_operands(Matcher *m, Evidence by) {
  const DiffText *before = m->diff->text[BEFORE], *after = m->diff->text[AFTER];
  for (uint32_t line = 0; line < before->code_count; line++) {
    uint32_t partner = m->diff->line_partner[BEFORE][line];
    if (partner == NO_INDEX || m->is_settled[line] ||
        before->lines.items[line].family != after->lines.items[partner].family)
      continue;
    follow_operands(m, line, by);
    while (m->unfollowed.count)
      follow_operands(m, m->unfollowed.items[--m->unfollowed.count], by);
  }
}

// The key, with the earlier lines that this one uses or continues, numbered as in the first text.
// 0 if it has none, or one of them has no partner.
static uint64_t key_with_inputs(const Matcher *m, Side side, uint32_t line, Evidence by) {
  const DiffText *text = m->diff->text[side];
  uint64_t key = key_of(m, side, line, by);
  bool has_inputs = false;
  NameCursor uses = diff_names(text, line);
  for (DiffName input = {text->lines.items[line].owner, 0};;) {
    if (input.line < line) {
      if (is_free(m, side, input.line) && side == AFTER)
        return 0;
      uint64_t number = side == AFTER ? m->diff->line_partner[AFTER][input.line] : input.line;
      key = key_mix(key, number << 32 | input.index);
      has_inputs = true;
    }
    const DiffSpan *use = diff_next_name(&uses, SPAN_USE);
    if (!use)
      return has_inputs ? key : 0;
    input = text->names.items[use->id];
  }
}

// After a cleanup most free lines are of the first text, and have nothing like them in the second.
static U32Vec free_with_a_like(Matcher *m, Evidence by) {
  const U32Vec *others = &m->free[AFTER];
  if (others->count > m->free[BEFORE].count / LOPSIDED)
    return m->free[BEFORE];
  KeyTable keys = key_table(&m->scratch, others->count);
  VEC_EACH (const uint32_t, line, others)
    key_add(&keys, key_of(m, AFTER, *line, by));
  U32Vec kept = {0};
  VEC_RESERVE(&m->scratch, &kept, m->free[BEFORE].count);
  VEC_EACH (const uint32_t, line, &m->free[BEFORE])
    if (key_find(&keys, key_of(m, BEFORE, *line, by)) != NO_INDEX)
      kept.items[kept.count++] = *line;
  return kept;
}

// From operands to their users, as value numbering does. This carries on past an op that changed.
static void pair_users(Matcher *m, Evidence by) {
  const U32Vec candidates = free_with_a_like(m, by), *lines = &candidates;
  KeyTable table = key_table(&m->scratch, lines->count);
  uint32_t *first = no_indices(&m->scratch, lines->count);
  uint32_t *next = no_indices(&m->scratch, lines->count);
  for (uint32_t i = lines->count; i--;) {
    uint64_t key = key_with_inputs(m, BEFORE, lines->items[i], by);
    if (key) {
      uint32_t id = key_add(&table, key);
      next[i] = first[id];
      first[id] = i;
    }
  }
  if (!table.count)
    return;
  VEC_EACH (const uint32_t, line, &m->free[AFTER]) {
    uint32_t id = key_find(&table, key_with_inputs(m, AFTER, *line, by));
    if (id != NO_INDEX && first[id] != NO_INDEX) {
      pair(m, lines->items[first[id]], *line);
      first[id] = next[first[id]];
    }
  }
}

// Takes the free lines before `end` from *rest.
static U32Vec take_lines(U32Vec *rest, uint32_t end) {
  U32Vec taken = {rest->items, 0};
  while (taken.count < rest->count && rest->items[taken.count] < end)
    taken.count++;
  rest->items += taken.count;
  rest->count -= taken.count;
  return taken;
}

static void align_gap(Matcher *m, Arena *arena, const U32Vec lines[SIDE_COUNT], Evidence by) {
  Sequence sequences[SIDE_COUNT];
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    uint64_t *keys = arena_bytes(arena, lines[side].count * sizeof *keys);
    for (uint32_t i = 0; i < lines[side].count; i++) {
      uint64_t key = key_of(m, side, lines[side].items[i], by);
      keys[i] = key ? key : side; // which equals nothing on the other side
    }
    sequences[side] = (Sequence){keys, lines[side].count};
  }
  const uint32_t *partner = sequence_align(arena, sequences[BEFORE], sequences[AFTER]);
  for (uint32_t i = 0; i < lines[BEFORE].count; i++)
    if (partner[i] != NO_INDEX)
      pair(m, lines[BEFORE].items[i], lines[AFTER].items[partner[i]]);
}

// Aligns the free lines between each two pairs of the backbone.
static void pair_in_order(Matcher *m, Evidence by) {
  if (m->backbone_at != m->pairings + 1) {
    U32Vec found = diff_backbone(&m->scratch, m->diff);
    m->backbone.count = found.count;
    if (found.count)
      memcpy(m->backbone.items, found.items, found.count * sizeof *found.items);
    m->backbone_at = m->pairings + 1;
  }
  U32Vec backbone = m->backbone;
  U32Vec rest[SIDE_COUNT] = {m->free[BEFORE], m->free[AFTER]};
  Arena arena = {0};
  for (uint32_t i = 0; i <= backbone.count; i++) {
    uint32_t end = i < backbone.count ? backbone.items[i] : NO_INDEX;
    U32Vec gap[SIDE_COUNT] = {
        take_lines(&rest[BEFORE], end),
        take_lines(&rest[AFTER], end == NO_INDEX ? end : m->diff->line_partner[BEFORE][end])};
    if (gap[BEFORE].count && gap[AFTER].count) {
      align_gap(m, &arena, gap, by);
      arena_reset(&arena);
    }
  }
  arena_free(&arena);
}

static void unpair(Matcher *m, Side side, uint32_t line) {
  uint32_t *partner = &m->diff->line_partner[side][line];
  if (*partner != NO_INDEX)
    m->diff->line_partner[!side][*partner] = NO_INDEX;
  *partner = NO_INDEX;
}

// Order alone cannot tell an op from its twin next to it. So the pairs that it gives are only a
// guess, until the pair of some user names them.
static void pair_in_order_then_by_use(Matcher *m, Evidence by) {
  const DiffText *before = m->diff->text[BEFORE], *after = m->diff->text[AFTER];
  bool *guessed[SIDE_COUNT];
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    guessed[side] = ARENA_NEW(&m->scratch, bool, m->diff->text[side]->code_count);
    VEC_EACH (const uint32_t, line, &m->free[side])
      guessed[side][*line] = true;
  }
  pair_in_order(m, by);
  memset(m->is_settled, 0, before->code_count); // since lines may become free again
  for (uint32_t i = m->free[BEFORE].count; i--;) {
    uint32_t line = m->free[BEFORE].items[i], partner = m->diff->line_partner[BEFORE][line];
    if (partner == NO_INDEX)
      continue;
    NameCursor uses = diff_names(before, line), other_uses = diff_names(after, partner);
    for (const DiffSpan *use, *other; (use = diff_next_name(&uses, SPAN_USE)) &&
                                      (other = diff_next_name(&other_uses, SPAN_USE));) {
      uint32_t a = before->names.items[use->id].line, b = after->names.items[other->id].line;
      if (a >= line || b >= partner || !guessed[BEFORE][a] || !guessed[AFTER][b] ||
          key_of(m, BEFORE, a, by) != key_of(m, AFTER, b, by))
        continue;
      unpair(m, BEFORE, a);
      unpair(m, AFTER, b);
      pair(m, a, b);
      guessed[BEFORE][a] = guessed[AFTER][b] = false;
    }
  }
}

typedef struct {
  void (*run)(Matcher *m, Evidence by);
  Evidence by;
} Step;

static const Step steps_within_family[] = {
    // Lines that compute the same from the same.
    {pair_unique, BY_FLOW | BY_PLACE},
    {pair_operands, BY_FLOW},
    {pair_unique, BY_FLOW},
    {pair_operands, BY_FLOW},
    {pair_in_order_then_by_use, BY_FLOW},
    {pair_in_order, BY_FLOW},
    // Lines that read the same, downstream of a change.
    {pair_unique, BY_SHAPE | BY_PLACE},
    {pair_operands, BY_SHAPE},
    {pair_users, BY_SHAPE},
    // Ops whose types or attributes changed.
    {pair_unique, BY_FAMILY | BY_PLACE},
    {pair_operands, BY_FAMILY | BY_PLACE},
    {pair_users, BY_SHAPE},
    {pair_in_order, BY_FAMILY | BY_PLACE},
    // Ops that were inlined.
    {pair_unique, BY_SHAPE | BY_ORIGIN},
    {pair_operands, BY_SHAPE | BY_ORIGIN},
    // Where locations are missing or have moved.
    {pair_in_order, BY_SHAPE},
    {pair_operands, BY_FAMILY},
    {pair_users, BY_FAMILY},
    {pair_in_order, BY_FAMILY},
};

// An op that took the place of another kind of op.
static const Step steps_across_families[] = {
    {pair_operands, BY_RESULT},
    {pair_unique, BY_PLACE},
    {pair_users, BY_RESULT},
};

static void drop_paired(Matcher *m, Side side) {
  const uint32_t *partner = m->diff->line_partner[side];
  uint32_t *lines = m->free[side].items, count = m->free[side].count, kept = 0;
  for (uint32_t i = 0; i < count; i++) {
    lines[kept] = lines[i];
    kept += partner[lines[i]] == NO_INDEX;
  }
  m->free[side].count = kept;
}

static void list_free(Matcher *m, Side side) {
  m->free[side].count = 0;
  for (uint32_t line = 0; line < m->diff->text[side]->code_count; line++)
    if (is_free(m, side, line))
      m->free[side].items[m->free[side].count++] = line;
}

// After a lowering, nearly every op of the longer text is of a family that the other lacks.
static void drop_strangers(Matcher *m) {
  Side longer = m->free[BEFORE].count > m->free[AFTER].count ? BEFORE : AFTER;
  const DiffText *text = m->diff->text[longer], *other = m->diff->text[!longer];
  if (other->code_count > text->code_count / LOPSIDED)
    return;
  KeyTable families = key_table(&m->scratch, other->code_count);
  for (uint32_t i = 0; i < other->code_count; i++)
    key_add(&families, other->lines.items[i].family);
  m->free[longer].count = 0;
  for (uint32_t i = 0; i < text->code_count; i++) {
    const DiffLine *line = &text->lines.items[i];
    if (!line->op_name.len || key_find(&families, line->family) != NO_INDEX)
      m->free[longer].items[m->free[longer].count++] = i;
  }
}

static void take_steps(Matcher *m, const Step *steps, size_t count) {
  for (size_t i = 0; i < count && m->free[BEFORE].count && m->free[AFTER].count; i++) {
    uint64_t earlier = m->pairings;
    steps[i].run(m, steps[i].by);
    for (Side side = BEFORE; side < SIDE_COUNT && m->pairings > earlier; side++)
      drop_paired(m, side);
    arena_reset(&m->scratch);
  }
}

void match_lines(Diff *diff) {
  Matcher m = {.diff = diff};
  m.is_settled = ARENA_NEW(&m.arena, bool, diff->text[BEFORE]->code_count);
  VEC_RESERVE(&m.arena, &m.backbone, diff->text[BEFORE]->code_count);
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    VEC_RESERVE(&m.arena, &m.free[side], diff->text[side]->code_count);
    list_free(&m, side);
  }
  drop_strangers(&m);
  take_steps(&m, steps_within_family, COUNT_OF(steps_within_family));
  list_free(&m, BEFORE);
  list_free(&m, AFTER);
  take_steps(&m, steps_across_families, COUNT_OF(steps_across_families));
  arena_free(&m.scratch);
  arena_free(&m.arena);
}
