// One compile's dumps as pass runs. A log may hold the dump before a run, the one after it, or
// both, and threads may interleave the runs on different functions.
#include "model/log/pass_names.h"
#include "model/log/pipeline_build.h"
#include "model/log/splice.h"

// The positions of a run's dumps among the compile's; NO_INDEX for one that it lacks.
typedef struct {
  uint32_t before, after;
} Run;

typedef struct {
  PassLog *log;
  DumpIndex *index;
  Arena scratch;
  Warnings *warnings;
  const uint32_t *dumps;
  uint32_t count;
  Pipeline pipeline;
  VEC(Run) runs;                // one for each pass
  uint32_t *run_at;             // for each position; NO_INDEX for a step or the start
  Sighting *forward, *backward; // for each position
} Builder;

static const Transition unknown = {NO_INDEX, NO_INDEX};

static const Dump *dump_at(const Builder *b, uint32_t position) {
  return &b->index->dumps.items[b->dumps[position]];
}

static Str symbol_of(const DumpIndex *index, const Dump *dump) {
  if (dump->header.scope_op.len || dump->header.symbol.len || !dump->units.count)
    return dump->header.symbol;
  return dump->is_whole ? (Str){0} : unit_symbol(index, dump->units.first);
}

// Each of IREE's executables holds a variant of the same name, and in that a module with none.
static Str part_of(const DumpIndex *index, const Dump *dump) {
  if (dump->is_whole || !dump->units.count || dump->header.language != LANGUAGE_MLIR)
    return (Str){0};
  uint32_t function = unit_first_function(index, dump->units.first);
  uint32_t unit = function == NO_INDEX ? dump->units.first : function;
  return index->units.items[unit].is_nameless
             ? arena_printf(index->arena, "%u", index->units.items[unit].hint)
             : unit_symbol(index, unit);
}

static bool is_on_function(const Builder *b, uint32_t position) {
  const Dump *dump = dump_at(b, position);
  if (dump->header.scope_op.len)
    return str_ends(dump->header.scope_op, S("func"));
  return dump->units.count && b->index->units.items[dump->units.first].is_function;
}

static bool is_loop(const Builder *b, const Dump *dump) {
  return dump->units.count &&
         str_starts(b->index->keys.texts.items[b->index->units.items[dump->units.first].key],
                    S("loop "));
}

static uint32_t add_run(Builder *b, uint32_t position) {
  const Dump *dump = dump_at(b, position);
  VEC_PUSH(b->index->arena, &b->pipeline.passes,
           (Pass){.name = dump->header.name,
                  .argument = dump->header.argument,
                  .options = dump->header.options,
                  .symbol = symbol_of(b->index, dump),
                  .part = part_of(b->index, dump),
                  .line = dump->line,
                  .path = dump->text.path,
                  .parent = NO_INDEX,
                  .is_after_only = dump->header.kind != DUMP_BEFORE,
                  .is_on_loop = is_loop(b, dump),
                  .whole = unknown,
                  .focus = unknown});
  VEC_PUSH(&b->scratch, &b->runs, (Run){NO_INDEX, NO_INDEX});
  return b->runs.count - 1;
}

// An After dump belongs to the last Before of the same pass on the same op. One that is cut off
// does not show its op.
static void pair_dumps(Builder *b) {
  Map open = {0};
  for (uint32_t at = 0; at < b->count; at++) {
    const Dump *dump = dump_at(b, at);
    b->run_at[at] = NO_INDEX;
    if (dump->header.kind == DUMP_STEP || dump->header.kind == DUMP_START)
      continue;
    Str key = arena_printf(&b->scratch, "%.*s @%.*s", STR_ARG(dump->header.name),
                           STR_ARG(symbol_of(b->index, dump)));
    if (dump->header.kind == DUMP_BEFORE) {
      uint32_t run = b->run_at[at] = add_run(b, at);
      b->runs.items[run].before = at;
      *map_at(&b->scratch, &open, key) = run;
      *map_at(&b->scratch, &open, dump->header.name) = run;
      continue;
    }
    uint32_t run = map_get(&open, dump->units.count ? key : dump->header.name);
    if (run == NO_INDEX || b->runs.items[run].after != NO_INDEX)
      run = add_run(b, at);
    b->runs.items[run].after = at;
    b->run_at[at] = run;
  }
}

static uint32_t first_position(Run run) {
  return MIN(run.before, run.after);
}

static bool contains(const Builder *b, uint32_t outer, uint32_t inner) {
  Run run = b->runs.items[outer];
  uint32_t start = first_position(b->runs.items[inner]);
  const Pass *passes = b->pipeline.passes.items;
  if (run.before == NO_INDEX)
    return false;
  // With no dump to mark its end, the inliner lasts for as long as functions are canonicalized.
  if (run.after == NO_INDEX)
    return pass_name_is_inliner(pass_label(&passes[outer])) && is_on_function(b, start) &&
           !is_on_function(b, run.before) && str_starts(passes[inner].name, S("Canonicalizer"));
  return start < run.after &&
         (!passes[outer].symbol.len || str_eq(passes[outer].symbol, passes[inner].symbol));
}

static void find_parents(Builder *b) {
  Pass *passes = b->pipeline.passes.items;
  for (uint32_t run = 1; run < b->runs.count; run++) {
    uint32_t outer = run - 1;
    while (outer != NO_INDEX && !contains(b, outer, run))
      outer = passes[outer].parent;
    passes[run].parent = outer;
  }
}

// The positions as one thread would have printed them.
static U32Vec serial_order(Builder *b) {
  const Pass *passes = b->pipeline.passes.items;
  U32Vec order = {0};
  for (uint32_t at = 0; at < b->count; at++)
    if (dump_at(b, at)->header.kind == DUMP_START)
      VEC_PUSH(&b->scratch, &order, at);
  for (uint32_t run = 0; run < b->runs.count; run++) {
    if (b->runs.items[run].before != NO_INDEX)
      VEC_PUSH(&b->scratch, &order, b->runs.items[run].before);
    uint32_t still_open = run + 1 < b->runs.count ? passes[run + 1].parent : NO_INDEX;
    for (uint32_t ended = run; ended != still_open; ended = passes[ended].parent)
      if (b->runs.items[ended].after != NO_INDEX)
        VEC_PUSH(&b->scratch, &order, b->runs.items[ended].after);
  }
  return order;
}

// A loop's blocks cannot be put back into their function, because its values have been renumbered.
// They are compared with the dump next to them, and the next function dump holds their changes.
static void see_loops(Builder *b, const U32Vec *order, Sighting *sightings) {
  const Dump *previous = NULL;
  SnapshotId last = NO_INDEX;
  VEC_EACH (const uint32_t, at, order) {
    const Dump *dump = dump_at(b, *at);
    if (is_loop(b, dump)) {
      bool same_loop = previous && str_eq(previous->header.symbol, dump->header.symbol);
      SnapshotId snapshot = snapshot_of_dump(b->index, b->dumps[*at]);
      sightings[*at].focus = (Transition){same_loop ? last : NO_INDEX, snapshot};
      sightings[*at].whole = sightings[*at].focus;
      previous = dump;
      last = snapshot;
    } else if (dump->units.count) {
      sightings[*at].is_shared |= previous != NULL;
      previous = NULL;
    }
  }
}

static Sighting *follow(Builder *b, const U32Vec *order) {
  Sighting *sightings = ARENA_NEW(&b->scratch, Sighting, b->count);
  for (uint32_t at = 0; at < b->count; at++)
    sightings[at] = (Sighting){unknown, unknown};
  for (DumpLanguage language = 0; language < LANGUAGE_COUNT; language++) {
    U32Vec positions = {0}, dumps = {0};
    VEC_EACH (const uint32_t, at, order) {
      const Dump *dump = dump_at(b, *at);
      if (dump->header.language == language && dump->units.count && !is_loop(b, dump)) {
        VEC_PUSH(&b->scratch, &positions, *at);
        VEC_PUSH(&b->scratch, &dumps, b->dumps[*at]);
      }
    }
    const Sighting *seen = splice_dumps(&b->scratch, b->index, dumps.items, dumps.count);
    for (uint32_t i = 0; i < positions.count; i++)
      sightings[positions.items[i]] = seen[i];
  }
  see_loops(b, order, sightings);
  // What a lost dump would have shown turns up in the next.
  for (uint32_t i = 1; i < order->count; i++)
    sightings[order->items[i]].is_shared |= dump_at(b, order->items[i - 1])->is_cut;
  return sightings;
}

static void follow_both_ways(Builder *b) {
  U32Vec order = serial_order(b);
  b->forward = follow(b, &order);
  for (uint32_t i = 0; i < order.count / 2; i++) {
    uint32_t swapped = order.items[i];
    order.items[i] = order.items[order.count - 1 - i];
    order.items[order.count - 1 - i] = swapped;
  }
  b->backward = follow(b, &order);
}

static Transition reversed(Transition transition) {
  return (Transition){transition.after, transition.before};
}

static void set_ir(const Builder *b, Pass *pass, Run run) {
  if (run.after == NO_INDEX) {
    Sighting seen = b->backward[run.before];
    pass->whole = reversed(seen.whole);
    pass->focus = reversed(seen.focus);
    pass->inexact = seen.is_partial || seen.is_shared;
    pass->is_partial = seen.is_partial;
    return;
  }
  Sighting seen = b->forward[run.after];
  pass->whole = seen.whole;
  pass->focus = seen.focus;
  pass->inexact = seen.is_partial || seen.is_shared;
  pass->is_partial = seen.is_partial;
  if (run.before != NO_INDEX) {
    pass->whole.before = b->forward[run.before].whole.after;
    pass->focus.before = b->forward[run.before].focus.after;
    if (dump_at(b, run.after)->is_whole)
      pass->focus.after = pass->whole.after;
    pass->inexact = pass->is_partial = false;
  }
  if (dump_at(b, run.after)->header.unchanged)
    pass->stated_change = ANSWER_NO;
}

// A parent with no After dump ends where the next run outside it begins.
static void end_open_parents(Builder *b) {
  Pass *passes = b->pipeline.passes.items;
  for (uint32_t run = 0; run < b->runs.count; run++) {
    uint32_t parent = passes[run].parent;
    if (parent == NO_INDEX || b->runs.items[parent].after != NO_INDEX)
      continue;
    bool is_over = run + 1 < b->runs.count && passes[run + 1].parent != parent;
    uint32_t next = is_over ? b->runs.items[run + 1].before : NO_INDEX;
    passes[parent].whole.after = next == NO_INDEX ? NO_INDEX : b->backward[next].whole.after;
    passes[parent].focus.after = passes[parent].whole.after;
  }
}

// What was running in the text after a position: the run begun there, else the one that ends next.
static uint32_t running_after(const Builder *b, uint32_t at) {
  uint32_t before = at, after = at + 1;
  while (before != NO_INDEX && dump_at(b, before)->header.kind == DUMP_STEP)
    before--;
  if (before != NO_INDEX && dump_at(b, before)->header.kind == DUMP_BEFORE)
    return b->run_at[before];
  while (after < b->count && dump_at(b, after)->header.kind == DUMP_STEP)
    after++;
  if (after < b->count && dump_at(b, after)->header.kind != DUMP_BEFORE)
    return b->run_at[after];
  return before == NO_INDEX || b->run_at[before] == NO_INDEX
             ? NO_INDEX
             : b->pipeline.passes.items[b->run_at[before]].parent;
}

static void add_step(Builder *b, uint32_t at, uint32_t run) {
  const Dump *dump = dump_at(b, at);
  if (run == NO_INDEX || !dump->units.count)
    return;
  Pass *pass = &b->pipeline.passes.items[run];
  SnapshotId before = pass->steps.count ? VEC_LAST(&pass->steps)->ir.after : pass->whole.before;
  VEC_PUSH(b->index->arena, &pass->steps,
           (PassStep){dump->header.name, {before, snapshot_of_dump(b->index, b->dumps[at])}});
}

// `at` is the position before the gap, and NO_INDEX before the first.
static void tie_gap(Builder *b, uint32_t id, uint32_t at, uint32_t run) {
  if (id == NO_INDEX)
    return;
  LogGap *gap = &b->log->gaps.items[id];
  bool is_last = at + 1 == b->count;
  if (gap->pass == NO_INDEX)
    *gap = (LogGap){gap->text, gap->line, b->log->pipelines.count, run, gap->prefix};
  bool precedes_failure = !is_last && dump_at(b, at + 1)->header.kind == DUMP_FAILED;
  if (precedes_failure)
    run = b->run_at[at + 1];
  if (run == NO_INDEX || !(precedes_failure || is_last))
    return;
  Pass *pass = &b->pipeline.passes.items[run];
  pass->diagnostic = diagnostic_in(b->index->arena, gap, !precedes_failure, b->warnings);
  pass->failed |= pass->diagnostic.len > 0;
}

static void read_between_dumps(Builder *b, uint32_t gap_before) {
  uint32_t first = dump_at(b, 0)->header.kind == DUMP_START && !dump_at(b, 0)->line ? 0 : NO_INDEX;
  uint32_t run = running_after(b, first);
  tie_gap(b, gap_before, first, run);
  for (uint32_t at = 0; at < b->count; at++) {
    const Dump *dump = dump_at(b, at);
    if (dump->header.kind == DUMP_STEP)
      add_step(b, at, run);
    else
      run = running_after(b, at);
    if (dump->header.kind == DUMP_FAILED)
      b->pipeline.passes.items[b->run_at[at]].failed = true;
    tie_gap(b, dump->gap, at, run);
  }
}

// A dump of one function may be of a helper, so a module's word counts for more.
static Str kernel_name(const Builder *b) {
  Str name = {0};
  for (uint32_t at = 0; at < b->count; at++) {
    const Dump *dump = dump_at(b, at);
    if (dump->kernel.len && dump->is_whole)
      return dump->kernel;
    name = name.len ? name : dump->kernel;
  }
  return name;
}

void pipeline_add(PassLog *log, const uint32_t *dumps, uint32_t count, uint32_t gap_before,
                  Warnings *warnings) {
  Builder b = {.log = log, .index = log->index, .warnings = warnings, .dumps = dumps};
  b.count = count;
  b.pipeline = (Pipeline){.kernel = kernel_name(&b), .joined_kernel = NO_INDEX};
  b.run_at = ARENA_NEW(&b.scratch, uint32_t, count);
  pair_dumps(&b);
  if (b.runs.count) {
    find_parents(&b);
    follow_both_ways(&b);
    for (uint32_t run = 0; run < b.runs.count; run++)
      set_ir(&b, &b.pipeline.passes.items[run], b.runs.items[run]);
    end_open_parents(&b);
    read_between_dumps(&b, gap_before);
    VEC_PUSH(b.index->arena, &log->pipelines, b.pipeline);
    pipeline_join(log, dumps, count, warnings);
  }
  arena_free(&b.scratch);
}
