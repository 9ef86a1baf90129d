#include "analysis/compare/lines.h"

#include "analysis/compare/alignment.h"
#include "analysis/counts/buffer_split.h"
#include "base/keys.h"
#include "base/order.h"
#include "io/file.h"
#include "model/view_python.h"

#include <stdlib.h>

typedef VEC(AccessLine) Lines;

static const Frame nowhere = {0};

static uint32_t narrower(uint32_t a, uint32_t b) {
  return a && b ? MIN(a, b) : MAX(a, b);
}

static int by_place(const void *left, const void *right) {
  const AccessLine *a = left, *b = right;
  if (a->kind != b->kind)
    return a->kind < b->kind ? -1 : 1;
  int order = str_compare(path_base(a->frame->file), path_base(b->frame->file));
  return order ? order : ORDER(a->frame->line, b->frame->line);
}

static Lines list_lines(Arena *arena, KernelView *view, const StageCounts *counts) {
  Lines all = {0}, lines = {0};
  VEC_EACH (const CountedOp, op, &counts->ops) {
    Source source = source_map_at(view_map(view, counts->stage), op->line);
    if (op->memory != MEMORY_NONE)
      VEC_PUSH(arena, &all,
               (AccessLine){source, source.count ? source_user_frame(source) : &nowhere,
                            written_kind(op), op->bits, 1, op->op_class->is_buffer,
                            op->memory == MEMORY_ASYNC_COPY});
  }
  VEC_SORT(&all, by_place);
  VEC_EACH (const AccessLine, line, &all) {
    if (!lines.count || by_place(VEC_LAST(&lines), line) != 0) {
      VEC_PUSH(arena, &lines, *line);
      continue;
    }
    AccessLine *last = VEC_LAST(&lines);
    last->bits = narrower(last->bits, line->bits);
    last->count++;
    last->buffer_ops += line->buffer_ops;
    last->async_copies += line->async_copies;
  }
  return lines;
}

// LLVM may give an instruction the line of its user, or none. So TTGIR says which lines have
// accesses, and the assembly what those became.
static Lines lines_of(Arena *arena, KernelView *view, const StageCounts *ttgir,
                      const StageCounts *isa) {
  Lines built = isa ? list_lines(arena, view, isa) : (Lines){0};
  if (!ttgir)
    return built;
  Lines lines = list_lines(arena, view, ttgir);
  for (uint32_t i = 0; built.count && i < lines.count; i++) {
    AccessLine *line = &lines.items[i];
    const AccessLine *own = bsearch(line, built.items, built.count, sizeof *line, by_place);
    *line = own ? *own : *line;
  }
  return lines;
}

static Str traits_of(Arena *arena, const AccessLine *line) {
  return arena_printf(arena, "%u %u %d %d", line->kind, line->bits, line->buffer_ops > 0,
                      line->async_copies > 0);
}

// Whether each line of the shorter run has its like in the other: they were then only moved, added
// or removed.
static bool is_rearranged(Arena *arena, Lines a, Lines b) {
  Map spare = {0}; // from NO_INDEX, which is none
  Lines few = a.count < b.count ? a : b, many = a.count < b.count ? b : a;
  for (uint32_t i = 0; i < many.count; i++)
    ++*map_at(arena, &spare, traits_of(arena, &many.items[i]));
  for (uint32_t i = 0; i < few.count; i++)
    if ((*map_at(arena, &spare, traits_of(arena, &few.items[i])))-- == NO_INDEX)
      return false;
  return true;
}

static bool have_same(Lines a, Lines b, bool places) {
  for (uint32_t i = 0; i < MIN(a.count, b.count); i++)
    if (places ? by_place(&a.items[i], &b.items[i]) != 0 : a.items[i].kind != b.items[i].kind)
      return false;
  return a.count == b.count;
}

// Pairs lines whose Python does not tell: the same kinds in the same order, else equal numbers.
static void pair_runs(Arena *arena, Lines a, Lines b, LinePairs *pairs) {
  if (!have_same(a, b, true) && is_rearranged(arena, a, b))
    return;
  bool in_step = have_same(a, b, false);
  for (uint32_t i = 0, j = 0; i < a.count && j < b.count;) {
    int order = in_step ? 0 : by_place(&a.items[i], &b.items[j]);
    if (!order)
      VEC_PUSH(arena, pairs, (LinePair){{&a.items[i], &b.items[j]}});
    i += order <= 0;
    j += order >= 0;
  }
}

// A line with no Python gets a key that no other has.
static Sequence statement_keys(Arena *arena, KernelView *view, Lines lines, Side side) {
  uint64_t *keys = ARENA_NEW(arena, uint64_t, lines.count);
  for (uint32_t i = 0; i < lines.count; i++) {
    const AccessLine *line = &lines.items[i];
    const PyLine *statement = line->source.count ? view_python_statement(view, line->frame) : NULL;
    keys[i] = statement ? key_mix(line->kind, statement_key(statement))
                        : key_mix(side + MEMORY_KIND_COUNT, i);
  }
  return (Sequence){keys, lines.count};
}

// Where a line's instructions cannot be told, the narrowest of its kind in the whole kernel can.
static void pair_narrowest(Arena *arena, const Profile *const profiles[SIDE_COUNT], MemoryKind kind,
                           LinePairs *pairs) {
  bool has_unknown = false, has_change = false;
  VEC_EACH (const LinePair, pair, pairs) {
    uint32_t from = pair->of[BEFORE]->bits, to = pair->of[AFTER]->bits;
    has_unknown |= pair->of[AFTER]->kind == kind && !(from && to);
    has_change |= pair->of[AFTER]->kind == kind && from && to && from != to;
  }
  if (!has_unknown || has_change)
    return;
  AccessLine *whole = ARENA_NEW(arena, AccessLine, SIDE_COUNT);
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    whole[side] = (AccessLine){.frame = &nowhere, .kind = kind, .count = 1};
    VEC_EACH (const CountedOp, op, &profiles[side]->isa->ops)
      if (written_kind(op) == kind)
        whole[side].bits = narrower(whole[side].bits, op->bits);
  }
  VEC_PUSH(arena, pairs, (LinePair){{&whole[BEFORE], &whole[AFTER]}});
}

LinePairs lines_pair(KernelView *const views[SIDE_COUNT],
                     const Profile *const profiles[SIDE_COUNT]) {
  Arena *arena = view_arena(views[AFTER]);
  bool by_isa = profiles[BEFORE]->isa && profiles[AFTER]->isa;
  bool by_ttgir = profiles[BEFORE]->counts[STAGE_TTGIR] && profiles[AFTER]->counts[STAGE_TTGIR];
  Lines lines[SIDE_COUNT];
  for (Side side = BEFORE; side < SIDE_COUNT; side++)
    lines[side] =
        lines_of(arena, views[side], by_ttgir ? profiles[side]->counts[STAGE_TTGIR] : NULL,
                 by_isa ? profiles[side]->isa : NULL);
  LinePairs pairs = {0};
  Lines a = lines[BEFORE], b = lines[AFTER];
  if (!a.count || !b.count)
    return pairs;
  LineSpans spans = spans_between(arena, statement_keys(arena, views[BEFORE], a, BEFORE),
                                  statement_keys(arena, views[AFTER], b, AFTER));
  VEC_EACH (const LineSpan, each, &spans) {
    Lines was = {a.items + each->first[BEFORE], each->count[BEFORE]},
          now = {b.items + each->first[AFTER], each->count[AFTER]};
    if (each->is_alike)
      VEC_PUSH(arena, &pairs, (LinePair){{was.items, now.items}});
    else
      pair_runs(arena, was, now, &pairs);
  }
  for (MemoryKind kind = MEMORY_LOAD; by_isa && a.count == b.count && kind <= MEMORY_ATOMIC; kind++)
    pair_narrowest(arena, profiles, kind, &pairs);
  return pairs;
}
