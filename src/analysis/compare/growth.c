#include "analysis/compare/growth.h"

#include "analysis/compare/alignment.h"
#include "analysis/cost/registers.h"
#include "base/keys.h"
#include "base/order.h"
#include "model/view_python.h"

#include <stdlib.h>

// A line of one kernel.
typedef struct {
  Frame frame;
  uint32_t file; // among view_files
  const PyLine *statement;
  uint64_t ops; // a hash of their names, in the first stage
  uint32_t counts[MEASURE_COUNT];
} Line;

typedef struct {
  KernelView *view;
  VEC(Line) lines;
  Line elsewhere; // the code with no line of the user's
} Tally;

static const Frame *users_frame(Source source) {
  const Frame *frame = source_user_frame(source);
  return frame && !source_is_library(frame->file) ? frame : NULL;
}

static bool has_lines(const SourceMap *map) {
  for (uint32_t i = 0; map && i < map->sources.count; i++)
    if (users_frame(map->sources.items[i]))
      return true;
  return false;
}

static int by_place(const void *left, const void *right) {
  const Line *a = left, *b = right;
  return a->file != b->file ? ORDER(a->file, b->file) : ORDER(a->frame.line, b->frame.line);
}

// There is one for each measure of each distinct source, until merge_lines joins them.
static void add_line(Tally *tally, const Frame *frame, Measure measure, uint32_t count,
                     uint64_t ops) {
  KernelView *view = tally->view;
  Line line = {{frame->file, frame->line, NO_COLUMN},
               map_get(&view_files(view)->ids, frame->file),
               view_python_statement(view, frame),
               ops};
  line.counts[measure] = count;
  VEC_PUSH(view_arena(view), &tally->lines, line);
}

static void add_stage(Tally *tally, Stage stage, bool is_first) {
  KernelView *view = tally->view;
  const SourceMap *map = view_map(view, stage);
  uint32_t *counts = ARENA_NEW(view_arena(view), uint32_t, map->sources.count);
  uint64_t *ops = ARENA_NEW(view_arena(view), uint64_t, map->sources.count);
  for (uint32_t i = 0; i < map->line_count; i++)
    counts[map->lines[i].source] += map->lines[i].is_code;
  const MlirModule *module = is_first ? view_module(view, stage) : NULL;
  for (OpId op = 0; module && op < module->ops.count; op++)
    ops[source_map_index(map, module->ops.items[op].line)] += str_hash(module->ops.items[op].name);
  for (uint32_t i = 0; i < map->sources.count; i++) {
    const Frame *frame = users_frame(map->sources.items[i]);
    if (!frame)
      tally->elsewhere.counts[stage] += counts[i];
    else if (counts[i])
      add_line(tally, frame, stage, counts[i], ops[i]);
  }
}

static void add_registers(Tally *tally) {
  VEC_EACH (const RegisterLine, line, &live_registers_of(tally->view)->lines)
    if (users_frame(line->source) && line->written)
      add_line(tally, users_frame(line->source), MEASURE_REGISTERS, line->written, 0);
}

static void merge_lines(Tally *tally, bool by_python) {
  VEC_SORT(&tally->lines, by_place);
  Line *lines = tally->lines.items;
  uint32_t kept = 0;
  for (uint32_t i = 0; i < tally->lines.count; i++) {
    Line *last = kept ? &lines[kept - 1] : NULL;
    if (!last || (by_place(last, &lines[i]) != 0 &&
                  !(by_python && last->statement && last->statement == lines[i].statement))) {
      lines[kept++] = lines[i];
      continue;
    }
    last->ops += lines[i].ops;
    for (Measure measure = 0; measure < MEASURE_COUNT; measure++)
      last->counts[measure] += lines[i].counts[measure];
  }
  tally->lines.count = kept;
}

static bool has_python(const Tally *tally) {
  VEC_EACH (const Line, line, &tally->lines)
    if (line->statement)
      return true;
  return false;
}

// A line without its Python is known by its ops, and only then by its number.
static Sequence keys_of(const Tally *tally, bool by_python) {
  uint64_t *keys = ARENA_NEW(view_arena(tally->view), uint64_t, tally->lines.count);
  for (uint32_t i = 0; i < tally->lines.count; i++) {
    const Line *line = &tally->lines.items[i];
    keys[i] = by_python && line->statement ? statement_key(line->statement)
              : line->ops                  ? line->ops
                                           : key_mix(line->file, line->frame.line);
  }
  return (Sequence){keys, tally->lines.count};
}

typedef struct {
  Arena *arena;
  Growth growth;
  bool by_python;
} Pairing;

static const Line absent = {0};

static void add_pair(Pairing *pairing, const Line *before, const Line *after) {
  LineGrowth line = {{before->frame, after->frame}};
  memcpy(line.counts[BEFORE], before->counts, sizeof before->counts);
  memcpy(line.counts[AFTER], after->counts, sizeof after->counts);
  if (memcmp(before->counts, after->counts, sizeof after->counts) != 0)
    VEC_PUSH(pairing->arena, &pairing->growth.lines, line);
}

// An edited statement still begins as it did, as with the name that it assigns.
static bool may_be_edited(const Pairing *pairing, const Line *a, const Line *b) {
  return !pairing->by_python || !a->statement || !b->statement ||
         str_eq(a->statement->tokens->text, b->statement->tokens->text);
}

// The lines of one span: in order if they are as many, else by number.
static void pair_runs(Pairing *pairing, const Line *a, uint32_t a_count, const Line *b,
                      uint32_t b_count) {
  for (uint32_t i = 0, j = 0; i < a_count || j < b_count;) {
    int order = i == a_count         ? 1
                : j == b_count       ? -1
                : a_count == b_count ? 0
                                     : by_place(&a[i], &b[j]);
    bool is_pair = !order && may_be_edited(pairing, &a[i], &b[j]);
    if (order <= 0)
      add_pair(pairing, &a[i], is_pair ? &b[j] : &absent);
    if (order >= 0 && !is_pair)
      add_pair(pairing, &absent, &b[j]);
    i += order <= 0;
    j += order >= 0;
  }
}

static void pair_lines(Pairing *pairing, const Tally tallies[SIDE_COUNT]) {
  LineSpans spans = spans_between(pairing->arena, keys_of(&tallies[BEFORE], pairing->by_python),
                                  keys_of(&tallies[AFTER], pairing->by_python));
  VEC_EACH (const LineSpan, each, &spans)
    pair_runs(pairing, tallies[BEFORE].lines.items + each->first[BEFORE], each->count[BEFORE],
              tallies[AFTER].lines.items + each->first[AFTER], each->count[AFTER]);
  add_pair(pairing, &tallies[BEFORE].elsewhere, &tallies[AFTER].elsewhere);
}

static int by_change(const void *left, const void *right) {
  const LineGrowth *a = left, *b = right;
  for (Stage stage = STAGE_COUNT; stage--;)
    if (llabs(growth_in(a, stage)) != llabs(growth_in(b, stage)))
      return llabs(growth_in(a, stage)) > llabs(growth_in(b, stage)) ? -1 : 1;
  int order = ORDER(a->frames[AFTER].line, b->frames[AFTER].line);
  return order ? order : ORDER(a->frames[BEFORE].line, b->frames[BEFORE].line);
}

// Triton's first IR is left out: it is not yet inlined, so a line there is not what it becomes.
Growth growth_of(const KernelDiff *diff) {
  Pairing pairing = {view_arena(diff->views[AFTER])};
  Tally tallies[SIDE_COUNT] = {{diff->views[BEFORE]}, {diff->views[AFTER]}};
  VEC_EACH (const StageDiff, each, &diff->stages) {
    Stage stage = each->stage[AFTER];
    if (stage != each->stage[BEFORE] || stage == STAGE_SOURCE || stage == STAGE_GLIR ||
        !has_lines(view_map(diff->views[BEFORE], stage)) ||
        !has_lines(view_map(diff->views[AFTER], stage)))
      continue;
    for (Side side = BEFORE; side < SIDE_COUNT; side++)
      add_stage(&tallies[side], stage, !pairing.growth.stages.count);
    VEC_PUSH(pairing.arena, &pairing.growth.stages, stage);
  }
  if (!tallies[BEFORE].lines.count || !tallies[AFTER].lines.count)
    return (Growth){0};
  pairing.by_python = has_python(&tallies[BEFORE]) && has_python(&tallies[AFTER]);
  pairing.growth.has_registers =
      stage_info(*VEC_LAST(&pairing.growth.stages))->syntax == SYNTAX_ASSEMBLY &&
      live_registers_of(diff->views[BEFORE])->most_live.known &&
      live_registers_of(diff->views[AFTER])->most_live.known;
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    if (pairing.growth.has_registers)
      add_registers(&tallies[side]);
    merge_lines(&tallies[side], pairing.by_python);
  }
  pair_lines(&pairing, tallies);
  VEC_SORT(&pairing.growth.lines, by_change);
  return pairing.growth;
}
