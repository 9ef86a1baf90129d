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
  Dumps dumps; // a position is an index into these
  Warnings *warnings;
  Arena scratch;
  Pipeline pipeline;
  VEC(Run) runs;                // one for each pass
  uint32_t *run_at;             // for each position; NO_INDEX for a step or the start
  Sighting *forward, *backward; // for each position
} Builder;

static DumpKind kind_at(const Builder *b, uint32_t position) {
  return b->dumps.items[position]->header.kind;
}

static Str symbol_of(const Dump *dump) {
  if (dump->header.scope_op.len || dump->header.symbol.len || !dump->units.count)
    return dump->header.symbol;
  return dump->is_whole ? (Str){0} : dump->units.items->symbol;
}

// Each of IREE's executables holds a variant of the same name, and in that a module with none.
static Str part_of(Arena *arena, const Dump *dump) {
  if (dump->is_whole || !dump->units.count || dump->header.syntax != DIFF_MLIR)
    return (Str){0};
  const Unit *function = unit_first_function(dump->units.items);
  const Unit *unit = function ? function : dump->units.items;
  return unit->symbol.len ? unit->symbol : arena_printf(arena, "%u", unit->hint);
}

static bool is_on_function(const Dump *dump) {
  if (dump->header.scope_op.len)
    return str_ends(dump->header.scope_op, S("func"));
  return dump->units.count && dump->units.items->is_function;
}

static uint32_t add_run(Builder *b, const Dump *dump) {
  VEC_PUSH(b->log->arena, &b->pipeline.passes,
           (Pass){.name = dump->header.name,
                  .argument = dump->header.argument,
                  .options = dump->header.options,
                  .symbol = symbol_of(dump),
                  .part = part_of(b->log->arena, dump),
                  .line = dump->line,
                  .path = dump->text.path,
                  .parent = NO_INDEX,
                  .is_after_only = dump->header.kind != DUMP_BEFORE,
                  .is_on_loop = dump_is_loop(dump)});
  VEC_PUSH(&b->scratch, &b->runs, (Run){NO_INDEX, NO_INDEX});
  return b->runs.count - 1;
}

// An After dump belongs to the last Before of the same pass on the same op. One that is cut off
// does not show its op.
static void pair_dumps(Builder *b) {
  Map open = {0};
  for (uint32_t at = 0; at < b->dumps.count; at++) {
    const Dump *dump = b->dumps.items[at];
    if (dump->header.kind == DUMP_STEP || dump->header.kind == DUMP_START)
      continue;
    Str key = arena_printf(&b->scratch, "%.*s @%.*s", STR_ARG(dump->header.name),
                           STR_ARG(symbol_of(dump)));
    if (dump->header.kind == DUMP_BEFORE) {
      uint32_t run = b->run_at[at] = add_run(b, dump);
      b->runs.items[run].before = at;
      *map_at(&b->scratch, &open, key) = run;
      *map_at(&b->scratch, &open, dump->header.name) = run;
      continue;
    }
    uint32_t run = map_get(&open, dump->units.count ? key : dump->header.name);
    if (run == NO_INDEX || b->runs.items[run].after != NO_INDEX)
      run = add_run(b, dump);
    b->runs.items[run].after = at;
    b->run_at[at] = run;
  }
}

static bool contains(const Builder *b, uint32_t outer, uint32_t inner) {
  Run run = b->runs.items[outer];
  uint32_t start = MIN(b->runs.items[inner].before, b->runs.items[inner].after);
  const Pass *passes = b->pipeline.passes.items;
  if (run.before == NO_INDEX)
    return false;
  // With no dump to mark its end, the inliner lasts for as long as functions are canonicalized.
  if (run.after == NO_INDEX)
    return pass_name_is_inliner(pass_label(&passes[outer])) &&
           is_on_function(b->dumps.items[start]) && !is_on_function(b->dumps.items[run.before]) &&
           str_starts(passes[inner].name, S("Canonicalizer"));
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
  for (uint32_t at = 0; at < b->dumps.count; at++)
    if (kind_at(b, at) == DUMP_START)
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

static void follow_both_ways(Builder *b) {
  U32Vec order = serial_order(b), backwards = {0};
  for (uint32_t i = order.count; i--;)
    VEC_PUSH(&b->scratch, &backwards, order.items[i]);
  b->forward = splice_dumps(&b->scratch, b->log, b->dumps, order);
  b->backward = splice_dumps(&b->scratch, b->log, b->dumps, backwards);
}

static Transition reversed(Transition transition) {
  return (Transition){transition.after, transition.before};
}

static void set_ir(const Builder *b, Pass *pass, Run run) {
  const Dump *after = run.after == NO_INDEX ? NULL : b->dumps.items[run.after];
  Sighting seen = after ? b->forward[run.after] : b->backward[run.before];
  pass->whole = after ? seen.whole : reversed(seen.whole);
  pass->focus = after ? seen.focus : reversed(seen.focus);
  if (after && run.before != NO_INDEX) {
    pass->whole.before = b->forward[run.before].whole.after;
    pass->focus.before = b->forward[run.before].focus.after;
    if (after->is_whole)
      pass->focus.after = pass->whole.after;
  } else {
    pass->inexact = seen.is_partial || seen.is_shared;
    pass->is_partial = seen.is_partial;
  }
  if (after && after->header.unchanged)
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
  while (before != NO_INDEX && kind_at(b, before) == DUMP_STEP)
    before--;
  if (before != NO_INDEX && kind_at(b, before) == DUMP_BEFORE)
    return b->run_at[before];
  while (after < b->dumps.count && kind_at(b, after) == DUMP_STEP)
    after++;
  if (after < b->dumps.count && kind_at(b, after) != DUMP_BEFORE)
    return b->run_at[after];
  return before == NO_INDEX || b->run_at[before] == NO_INDEX
             ? NO_INDEX
             : b->pipeline.passes.items[b->run_at[before]].parent;
}

static void add_step(Builder *b, uint32_t at, uint32_t run) {
  const Dump *dump = b->dumps.items[at];
  if (run == NO_INDEX || !dump->units.count)
    return;
  Pass *pass = &b->pipeline.passes.items[run];
  SnapshotId before = pass->steps.count ? VEC_LAST(&pass->steps)->ir.after : pass->whole.before;
  VEC_PUSH(b->log->arena, &pass->steps, (PassStep){dump->header.name, {before, dump->snapshot}});
}

// `at` is the position before the gap, and NO_INDEX before the first.
static void tie_gap(Builder *b, uint32_t id, uint32_t at, uint32_t run) {
  if (id == NO_INDEX)
    return;
  LogGap *gap = &b->log->gaps.items[id];
  bool is_last = at + 1 == b->dumps.count;
  if (gap->pass == NO_INDEX) {
    gap->pipeline = b->log->pipelines.count;
    gap->pass = run;
  }
  bool precedes_failure = !is_last && kind_at(b, at + 1) == DUMP_FAILED;
  if (precedes_failure)
    run = b->run_at[at + 1];
  if (run == NO_INDEX || !(precedes_failure || is_last))
    return;
  Pass *pass = &b->pipeline.passes.items[run];
  pass->diagnostic = diagnostic_in(b->log->arena, gap, !precedes_failure, b->warnings);
  pass->failed |= pass->diagnostic.len > 0;
}

static void read_between_dumps(Builder *b, uint32_t gap_before) {
  uint32_t first = kind_at(b, 0) == DUMP_START && !b->dumps.items[0]->line ? 0 : NO_INDEX;
  uint32_t run = running_after(b, first);
  tie_gap(b, gap_before, first, run);
  for (uint32_t at = 0; at < b->dumps.count; at++) {
    const Dump *dump = b->dumps.items[at];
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
  for (uint32_t at = 0; at < b->dumps.count; at++) {
    const Dump *dump = b->dumps.items[at];
    if (dump->kernel.len && dump->is_whole)
      return dump->kernel;
    name = str_or(name, dump->kernel);
  }
  return name;
}

void pipeline_add(PassLog *log, Dumps dumps, uint32_t gap_before, Warnings *warnings) {
  Builder b = {log, dumps, warnings};
  b.pipeline =
      (Pipeline){.kernel = kernel_name(&b), .joined_kernel = NO_INDEX, .failed_run = NO_INDEX};
  b.run_at = no_indices(&b.scratch, dumps.count);
  pair_dumps(&b);
  if (b.runs.count) {
    find_parents(&b);
    follow_both_ways(&b);
    for (uint32_t run = 0; run < b.runs.count; run++)
      set_ir(&b, &b.pipeline.passes.items[run], b.runs.items[run]);
    end_open_parents(&b);
    read_between_dumps(&b, gap_before);
    for (uint32_t run = 0; run < b.runs.count; run++)
      if (b.pipeline.passes.items[run].failed)
        b.pipeline.failed_run = run;
    VEC_PUSH(log->arena, &log->pipelines, b.pipeline);
    pipeline_join(log, dumps, warnings);
  }
  arena_free(&b.scratch);
}
