#include "analysis/compare/pipelines.h"

#include "base/keys.h"
#include "diff/sequence.h"
#include "diff/structure.h"

// Each is 0 until it is asked for.
typedef struct {
  uint64_t whole;
  uint64_t structure[2]; // within a release, and across releases
} Meaning;

typedef struct {
  Arena *arena;
  Warnings *warnings;
  const PassLog *const *logs;
  Meaning *meanings[SIDE_COUNT]; // of each snapshot
  bool across_releases;
  bool are_apart; // by the last verdict
  PipelineDiff *diff;
  SnapshotId state[SIDE_COUNT]; // after the passes so far
  uint32_t first_unjudged;
  bool has_twins;
  SnapshotId twins[SIDE_COUNT]; // the last two that were found identical
} Walk;

static uint64_t meaning_of(Walk *walk, Side side, SnapshotId snapshot) {
  Meaning *meaning = &walk->meanings[side][snapshot];
  uint64_t *structure = &meaning->structure[walk->across_releases];
  if (!*structure) {
    Arena arena = {0};
    const DiffText *text = snapshot_prepare(&arena, walk->logs[side], snapshot, walk->warnings);
    meaning->whole = (text ? text->meaning : 0) | 1;
    *structure = (text ? diff_structure(text, walk->across_releases) : 0) | 1;
    arena_free(&arena);
  }
  return *structure;
}

// Until two compiles diverge their dumps are mostly equal to the byte, which saves parsing them.
static bool are_identical(Walk *walk, SnapshotId a, SnapshotId b) {
  if (walk->has_twins && walk->twins[BEFORE] == a && walk->twins[AFTER] == b)
    return true;
  if (snapshot_weight(walk->logs[BEFORE], a) != snapshot_weight(walk->logs[AFTER], b) ||
      (walk->meanings[BEFORE][a].whole && walk->meanings[AFTER][b].whole))
    return false;
  Arena arena = {0};
  bool are_equal = str_eq(snapshot_load(&arena, walk->logs[BEFORE], a, walk->warnings),
                          snapshot_load(&arena, walk->logs[AFTER], b, walk->warnings));
  arena_free(&arena);
  walk->has_twins = are_equal;
  walk->twins[BEFORE] = a;
  walk->twins[AFTER] = b;
  return are_equal;
}

static Answer agree(Walk *walk, SnapshotId a, SnapshotId b) {
  if (a == NO_INDEX || b == NO_INDEX ||
      snapshot_syntax(walk->logs[BEFORE], a) != snapshot_syntax(walk->logs[AFTER], b))
    return ANSWER_UNKNOWN;
  if (are_identical(walk, a, b))
    return ANSWER_YES;
  if (meaning_of(walk, BEFORE, a) != meaning_of(walk, AFTER, b))
    return ANSWER_NO;
  walk->diff->details_differ |= walk->meanings[BEFORE][a].whole != walk->meanings[AFTER][b].whole;
  return ANSWER_YES;
}

// The meaning of the function that a pass ran on, afterwards; 0 if the log does not show it.
static uint64_t function_meaning(Walk *walk, Side side, const Pass *pass) {
  Arena arena = {0};
  const DiffText *text =
      snapshot_prepare(&arena, walk->logs[side], pass->focus.after, walk->warnings);
  uint64_t meaning = text ? diff_symbol_meaning(text, pass->symbol) : 0;
  arena_free(&arena);
  return meaning;
}

typedef struct {
  uint32_t stretch; // which run of passes on single functions it is in
  Str symbol;
  uint32_t index;
} Run;

static int compare_runs(const void *left, const void *right) {
  const Run *a = left, *b = right;
  if (a->stretch != b->stretch)
    return a->stretch < b->stretch ? -1 : 1;
  int order = str_compare(a->symbol, b->symbol);
  return order ? order : (a->index > b->index) - (a->index < b->index);
}

static Str nesting_key(Arena *arena, const Pass *outer, const Pass *inner) {
  return arena_printf(arena, "%.*s %.*s", STR_ARG(pass_label(outer)), STR_ARG(pass_label(inner)));
}

// After dumps alone do not show that a pass ran the ones printed before it, but the other log may.
static const bool *find_inner_runs(Arena *arena, const Pipeline *pipeline, const Pipeline *other) {
  bool *is_inner = ARENA_NEW(arena, bool, pipeline->passes.count);
  Map nestings = {0};
  VEC_EACH (const Pass, pass, &other->passes)
    if (pass->parent != NO_INDEX)
      *map_at(arena, &nestings, nesting_key(arena, &other->passes.items[pass->parent], pass)) =
          pass->symbol.len > 0;
  const Pass *passes = pipeline->passes.items;
  for (uint32_t i = pipeline->passes.count, outer = i - 1; i-- > 0;) {
    is_inner[i] = passes[i].parent != NO_INDEX ||
                  (passes[outer].is_after_only && i < outer &&
                   map_get(&nestings, nesting_key(arena, &passes[outer], &passes[i])) ==
                       (passes[i].symbol.len > 0));
    outer = is_inner[i] ? outer : i;
  }
  return is_inner;
}

// Not under module scope, which rules out threads.
static bool dumps_parts(const Pipeline *pipeline) {
  VEC_EACH (const Pass, pass, &pipeline->passes)
    if (pass->part.len)
      return true;
  return false;
}

// The outermost passes. Threads work on functions in any order, so those runs go by function.
static U32Vec list_passes(Arena *arena, const Pipeline *pipeline, const Pipeline *other) {
  const bool *is_inner = find_inner_runs(arena, pipeline, other);
  VEC(Run) runs = {0};
  uint32_t stretch = 0;
  bool by_part = dumps_parts(pipeline) && dumps_parts(other);
  for (uint32_t i = 0; i < pipeline->passes.count; i++) {
    const Pass *pass = &pipeline->passes.items[i];
    if (is_inner[i])
      continue;
    Str symbol = by_part && pass->part.len ? pass->part : pass->symbol;
    stretch += !symbol.len;
    VEC_PUSH(arena, &runs, (Run){stretch, symbol, i});
  }
  VEC_SORT(&runs, compare_runs);
  U32Vec passes = {0};
  VEC_RESERVE(arena, &passes, runs.count);
  VEC_EACH (const Run, run, &runs)
    VEC_PUSH(arena, &passes, run->index);
  return passes;
}

// A pass is known by its label, and by its function if the other side has that too.
static Sequence pass_keys(Arena *arena, const Pipeline *pipeline, U32Vec passes,
                          const Pipeline *other) {
  Map symbols = {0};
  VEC_EACH (const Pass, pass, &other->passes)
    *map_at(arena, &symbols, pass->symbol) = 0;
  uint64_t *keys = ARENA_NEW(arena, uint64_t, passes.count);
  for (uint32_t i = 0; i < passes.count; i++) {
    const Pass *pass = &pipeline->passes.items[passes.items[i]];
    bool is_common = pass->symbol.len && map_get(&symbols, pass->symbol) != NO_INDEX;
    keys[i] = key_mix(str_hash(pass_label(pass)), is_common ? str_hash(pass->symbol) : 0);
  }
  return (Sequence){keys, passes.count};
}

static void align_passes(Arena *arena, PipelineDiff *diff) {
  U32Vec passes[SIDE_COUNT];
  Sequence labels[SIDE_COUNT];
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    passes[side] = list_passes(arena, diff->pipelines[side], diff->pipelines[!side]);
    labels[side] = pass_keys(arena, diff->pipelines[side], passes[side], diff->pipelines[!side]);
  }
  const uint32_t *partner = sequence_align(arena, labels[BEFORE], labels[AFTER]);
  uint32_t next = 0;
  for (uint32_t i = 0; i < passes[BEFORE].count; i++) {
    for (; partner[i] != NO_INDEX && next < partner[i]; next++)
      VEC_PUSH(arena, &diff->passes, (AlignedPass){{NO_INDEX, passes[AFTER].items[next]}});
    uint32_t other = partner[i] == NO_INDEX ? NO_INDEX : passes[AFTER].items[next++];
    VEC_PUSH(arena, &diff->passes, (AlignedPass){{passes[BEFORE].items[i], other}});
  }
  for (; next < passes[AFTER].count; next++)
    VEC_PUSH(arena, &diff->passes, (AlignedPass){{NO_INDEX, passes[AFTER].items[next]}});
}

static const Pass *pass_at(const PipelineDiff *diff, uint32_t index, Side side) {
  uint32_t pass = diff->passes.items[index].pass[side];
  return pass == NO_INDEX ? NULL : &diff->pipelines[side]->passes.items[pass];
}

static bool is_shared(const PipelineDiff *diff, uint32_t index) {
  return pass_at(diff, index, BEFORE) && pass_at(diff, index, AFTER);
}

const char *run_kind_name(RunKind kind) {
  static const char *const names[] = {"shared", "moved", "extra", "own"};
  return names[kind];
}

// The runs of a pass that have no partner in place are paired in order, as far as they go.
static void classify_runs(Arena *arena, PipelineDiff *diff) {
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    Map spare = {0}; // for each pass that the other side runs, its runs without a partner
    VEC_EACH (const Pass, pass, &diff->pipelines[!side]->passes)
      *map_at(arena, &spare, pass_label(pass)) = 0;
    for (uint32_t i = 0; i < diff->passes.count; i++)
      if (!pass_at(diff, i, side))
        ++*map_at(arena, &spare, aligned_label(diff, i));
    for (uint32_t i = 0; i < diff->passes.count; i++) {
      if (pass_at(diff, i, !side))
        continue;
      uint32_t *left = map_at(arena, &spare, aligned_label(diff, i));
      diff->passes.items[i].kind = *left == NO_INDEX ? RUN_OWN : *left ? RUN_MOVED : RUN_EXTRA;
      *left -= diff->passes.items[i].kind == RUN_MOVED;
    }
  }
}

// Of the passes since the last verdict on the whole IR, the first that only one side runs and that
// changed something; else `last`. With a `symbol`, passes on other functions do not count.
static uint32_t find_culprit(Walk *walk, uint32_t last, Str symbol) {
  for (uint32_t i = walk->first_unjudged; i < last; i++) {
    Side side = pass_at(walk->diff, i, BEFORE) ? BEFORE : AFTER;
    const Pass *pass = pass_at(walk->diff, i, side);
    if (is_shared(walk->diff, i) ||
        (symbol.len && pass->symbol.len && !str_eq(symbol, pass->symbol)))
      continue;
    Transition ir = pass->focus;
    if (transition_is_known(ir)
            ? meaning_of(walk, side, ir.before) != meaning_of(walk, side, ir.after)
            : pass->stated_change == ANSWER_YES)
      return i;
  }
  return last;
}

// `symbol` is the function that the verdict is about, or empty for the whole IR.
static void note_verdict(Walk *walk, uint32_t index, Answer verdict, Str symbol,
                         const SnapshotId *texts) {
  PipelineDiff *diff = walk->diff;
  diff->passes.items[index].agree = verdict;
  if (verdict == ANSWER_NO && !walk->are_apart) {
    walk->are_apart = true;
    diff->parted = find_culprit(walk, index, symbol);
    if (diff->rejoined == NO_INDEX) {
      diff->diverged = diff->parted;
      memcpy(diff->first_difference, texts, sizeof diff->first_difference);
    } else if (diff->diverged_again == NO_INDEX) {
      diff->diverged_again = diff->parted;
    }
  } else if (verdict == ANSWER_YES && walk->are_apart && !symbol.len) {
    walk->are_apart = false;
    diff->parted = NO_INDEX;
    diff->rejoined = MIN(diff->rejoined, index);
  }
  if (!symbol.len && verdict != ANSWER_UNKNOWN)
    walk->first_unjudged = index + 1;
}

// Whether both sides run this pass on one function.
static bool is_on_one_function(const PipelineDiff *diff, uint32_t index) {
  const Pass *a = pass_at(diff, index, BEFORE), *b = pass_at(diff, index, AFTER);
  return a && b && a->symbol.len && str_eq(a->symbol, b->symbol);
}

// The other functions may be further along on one side, so only this one is compared.
static void judge_function(Walk *walk, uint32_t index) {
  const Pass *a = pass_at(walk->diff, index, BEFORE), *b = pass_at(walk->diff, index, AFTER);
  uint64_t first = function_meaning(walk, BEFORE, a), second = function_meaning(walk, AFTER, b);
  bool are_alone = a->focus.after != a->whole.after && b->focus.after != b->whole.after;
  note_verdict(walk, index,
               !first || !second ? ANSWER_UNKNOWN
               : first == second ? ANSWER_YES
                                 : ANSWER_NO,
               a->symbol,
               (SnapshotId[]){are_alone ? a->focus.after : a->whole.after,
                              are_alone ? b->focus.after : b->whole.after});
}

// Passes that only one side runs are judged together with their neighbours of that kind: two
// releases may do the same work under different names.
static void walk_passes(Walk *walk) {
  const PipelineDiff *diff = walk->diff;
  uint32_t latest[SIDE_COUNT] = {0};
  for (uint32_t i = 0; i < diff->passes.count; i++) {
    for (Side side = BEFORE; side < SIDE_COUNT; side++) {
      uint32_t pass = diff->passes.items[i].pass[side];
      if (pass != NO_INDEX && pass >= latest[side]) {
        const Pass *run = pass_at(diff, i, side);
        // The module around a dump of one function may be pieced together from other times.
        bool is_pieced = run->focus.after != run->whole.after && i + 1 < diff->passes.count;
        latest[side] = pass;
        bool is_part = run->symbol.len || snapshot_is_mlir(walk->logs[side], run->focus.after);
        walk->state[side] = is_pieced && is_part ? NO_INDEX : run->whole.after;
      }
    }
    bool is_last = i + 1 == diff->passes.count;
    if (is_on_one_function(diff, i))
      judge_function(walk, i);
    else if (is_shared(diff, i) || is_last ||
             (is_shared(diff, i + 1) && !is_on_one_function(diff, i + 1)))
      note_verdict(walk, i, agree(walk, walk->state[BEFORE], walk->state[AFTER]), (Str){0},
                   walk->state);
  }
}

static void compare_pair(Walk *walk, PipelineDiff *diff) {
  walk->diff = diff;
  walk->first_unjudged = 0;
  walk->across_releases =
      releases_differ(pipeline_kernel(walk->logs[BEFORE], diff->pipelines[BEFORE]),
                      pipeline_kernel(walk->logs[AFTER], diff->pipelines[AFTER]));
  align_passes(walk->arena, diff);
  classify_runs(walk->arena, diff);
  for (Side side = BEFORE; side < SIDE_COUNT; side++)
    diff->first_difference[side] = walk->state[side] =
        diff->pipelines[side]->passes.items[0].whole.before;
  diff->inputs_agree = agree(walk, walk->state[BEFORE], walk->state[AFTER]);
  walk->are_apart = diff->inputs_agree == ANSWER_NO;
  walk_passes(walk);
}

static void add_pair(Walk *walk, PipelineDiffs *diffs, uint32_t before, uint32_t after) {
  const PassLog *const *logs = walk->logs;
  PipelineDiff diff = {
      .logs = {logs[BEFORE], logs[AFTER]},
      .pipelines = {before == NO_INDEX ? NULL : &logs[BEFORE]->pipelines.items[before],
                    after == NO_INDEX ? NULL : &logs[AFTER]->pipelines.items[after]},
      .diverged = NO_INDEX,
      .rejoined = NO_INDEX,
      .diverged_again = NO_INDEX,
      .parted = NO_INDEX};
  VEC_PUSH(walk->arena, diffs, diff);
  if (pipelines_are_paired(&diff))
    compare_pair(walk, VEC_LAST(diffs));
}

// For each of the first side's, the place in `chosen[AFTER]` of the one that made its kernel's
// partner, or NO_INDEX.
static uint32_t *pair_by_kernels(Arena *arena, const PassLog *const logs[SIDE_COUNT],
                                 const U32Vec chosen[SIDE_COUNT], KernelPairs kernels,
                                 bool *taken) {
  uint32_t *makers[SIDE_COUNT], *partners = no_indices(arena, chosen[BEFORE].count);
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    makers[side] = no_indices(arena, logs[side]->model->kernels.count);
    for (uint32_t i = chosen[side].count; i--;) {
      uint32_t kernel = logs[side]->pipelines.items[chosen[side].items[i]].joined_kernel;
      if (kernel != NO_INDEX)
        makers[side][kernel] = i;
    }
  }
  VEC_EACH (const KernelPair, pair, &kernels) {
    uint32_t first = makers[BEFORE][pair->kernel[BEFORE]],
             second = makers[AFTER][pair->kernel[AFTER]];
    if (first != NO_INDEX && second != NO_INDEX && partners[first] == NO_INDEX && !taken[second]) {
      partners[first] = second;
      taken[second] = true;
    }
  }
  return partners;
}

PipelineDiffs compare_pipelines(Arena *arena, const PassLog *const logs[SIDE_COUNT],
                                const U32Vec chosen[SIDE_COUNT], KernelPairs kernels,
                                Warnings *warnings) {
  Walk walk = {.arena = arena, .warnings = warnings, .logs = logs};
  for (Side side = BEFORE; side < SIDE_COUNT; side++)
    walk.meanings[side] = ARENA_NEW(arena, Meaning, logs[side]->snapshots.count);
  bool are_sole = chosen[BEFORE].count == 1 && chosen[AFTER].count == 1;
  bool *taken = ARENA_NEW(arena, bool, chosen[AFTER].count);
  const uint32_t *partners = pair_by_kernels(arena, logs, chosen, kernels, taken);
  Map first_free = {0}; // of each name, as a place in `chosen[AFTER]`
  uint32_t *next = no_indices(arena, chosen[AFTER].count);
  for (uint32_t i = chosen[AFTER].count; i--;) {
    uint32_t *first =
        map_at(arena, &first_free, logs[AFTER]->pipelines.items[chosen[AFTER].items[i]].kernel);
    next[i] = *first;
    *first = taken[i] ? *first : i;
  }

  PipelineDiffs diffs = {0};
  for (uint32_t i = 0; i < chosen[BEFORE].count; i++) {
    uint32_t before = chosen[BEFORE].items[i], place = are_sole ? 0 : partners[i];
    uint32_t *first = map_at(arena, &first_free, logs[BEFORE]->pipelines.items[before].kernel);
    if (place == NO_INDEX && (place = *first) != NO_INDEX)
      *first = next[place];
    if (place != NO_INDEX)
      taken[place] = true;
    add_pair(&walk, &diffs, before, place == NO_INDEX ? NO_INDEX : chosen[AFTER].items[place]);
  }
  for (uint32_t i = 0; i < chosen[AFTER].count; i++)
    if (!taken[i])
      add_pair(&walk, &diffs, NO_INDEX, chosen[AFTER].items[i]);
  return diffs;
}

Str aligned_label(const PipelineDiff *diff, uint32_t index) {
  if (index == NO_INDEX)
    return (Str){0};
  const Pass *pass = pass_at(diff, index, AFTER);
  return pass_label(pass ? pass : pass_at(diff, index, BEFORE));
}

Str first_divergence(const PipelineDiff *diff) {
  return diff->inputs_agree == ANSWER_NO ? S("input") : aligned_label(diff, diff->diverged);
}

const Diff *divergence_diff(Arena *arena, const PipelineDiff *diff, Warnings *warnings) {
  if (!first_divergence(diff).len)
    return NULL;
  const DiffText *texts[SIDE_COUNT];
  for (Side side = BEFORE; side < SIDE_COUNT; side++)
    texts[side] = snapshot_prepare(arena, diff->logs[side], diff->first_difference[side], warnings);
  return texts[BEFORE] && texts[AFTER] ? diff_compare(arena, texts[BEFORE], texts[AFTER]) : NULL;
}
