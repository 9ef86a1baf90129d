// Comparing the whole module after each pass on one function takes time in the square of the number
// of functions. In a stretch of such passes, each function is followed by itself.
#include "analysis/passes/history_walk.h"
#include "diff/functions.h"

// In a shorter one MLIR's whole module is followed, since it has the aliases and locations.
enum { LONG_STRETCH = 32 };

typedef struct {
  uint32_t *ops, count; // for each of its lines
  SnapshotId snapshot;  // the latest of it alone, or NO_INDEX
  bool is_unfit;        // the symbol names an op that is no function
} Function;

typedef struct {
  Arena arena;
  Map by_symbol;
  VEC(Function) functions;
  U32Vec other_ops;   // for each line outside the functions
  bool has_namesakes; // two functions share a name
} Stretch;

// The dump of the one function that a pass ran on, or NO_INDEX.
static SnapshotId function_alone(const Pass *pass) {
  bool has_after = pass->focus.after != NO_INDEX;
  SnapshotId alone = has_after ? pass->focus.after : pass->focus.before;
  bool is_alone = pass->symbol.len && pass->parent == NO_INDEX &&
                  alone != (has_after ? pass->whole.after : pass->whole.before);
  return is_alone ? alone : NO_INDEX;
}

static Function *function_named(Stretch *stretch, Str symbol) {
  uint32_t *index = map_at(&stretch->arena, &stretch->by_symbol, symbol);
  if (*index == NO_INDEX) {
    *index = stretch->functions.count;
    VEC_PUSH(&stretch->arena, &stretch->functions, (Function){.snapshot = NO_INDEX});
  }
  return &stretch->functions.items[*index];
}

static void keep_ops(Stretch *stretch, Function *function, const uint32_t *ops, uint32_t count) {
  function->ops = ARENA_NEW(&stretch->arena, uint32_t, count);
  function->count = count;
  for (uint32_t i = 0; i < count; i++)
    function->ops[i] = ops[i];
}

static void give_ops(const Function *function, uint32_t *ops, uint32_t count) {
  for (uint32_t i = 0; function->count == count && i < count; i++)
    ops[i] = function->ops[i];
}

static void take_apart(Stretch *stretch, const State *whole) {
  for (uint32_t line = 0, count; line < whole->text->code_count; line += MAX(count, 1)) {
    Str symbol = diff_function_at(&stretch->arena, whole->text, line, &count);
    Function *function = function_named(stretch, symbol);
    function->is_unfit |= !count;
    stretch->has_namesakes |= count && function->count;
    if (count)
      keep_ops(stretch, function, &whole->ops[line], count);
    else
      VEC_PUSH(&stretch->arena, &stretch->other_ops, whole->ops[line]);
  }
}

static void put_together(Walk *walk, Stretch *stretch, SnapshotId whole) {
  if (!walk_load_next(walk, whole))
    return;
  const State *next = walk->next;
  for (uint32_t line = 0, other = 0, count; line < next->text->code_count; line += MAX(count, 1)) {
    Str symbol = diff_function_at(&stretch->arena, next->text, line, &count);
    if (count)
      give_ops(function_named(stretch, symbol), &next->ops[line], count);
    else if (other < stretch->other_ops.count)
      next->ops[line] = stretch->other_ops.items[other++];
  }
  walk_enter_next(walk, PASS_UNSEEN);
}

static void follow_function(Walk *walk, Stretch *stretch, uint32_t index) {
  const Pass *pass = &walk->history->pipeline->passes.items[index];
  Transition ir = pass->focus;
  Function *function = function_named(stretch, pass->symbol);
  if (function->snapshot == NO_INDEX)
    function->snapshot = ir.before == NO_INDEX ? ir.after : ir.before;
  if (walk->now->snapshot != function->snapshot) {
    if (!walk_load_next(walk, function->snapshot))
      return;
    give_ops(function, walk->next->ops, walk->next->text->code_count);
    walk_enter_next(walk, function->count ? PASS_UNSEEN : NO_INDEX);
  }
  walk_pass(walk, index, ir);
  function->snapshot = walk->now->snapshot;
  keep_ops(stretch, function, walk->now->ops, walk->now->text->code_count);
}

uint32_t walk_stretch(Walk *walk, uint32_t first) {
  const Pass *passes = walk->history->pipeline->passes.items;
  uint32_t end = first, count = walk->history->pipeline->passes.count;
  while (end < count && (passes[end].is_on_loop || function_alone(&passes[end]) != NO_INDEX))
    end++;
  const DiffText *text = walk->now->text;
  if (end == first || (snapshot_is_mlir(walk->log, function_alone(&passes[first])) &&
                       (end - first < LONG_STRETCH || !text || !text->module)))
    return first;
  Stretch stretch = {0};
  if (text)
    take_apart(&stretch, walk->now);
  bool fits = !stretch.has_namesakes;
  SnapshotId whole = NO_INDEX;
  for (uint32_t i = first; i < end; i++) {
    if (passes[i].is_on_loop)
      continue;
    fits &= !function_named(&stretch, passes[i].symbol)->is_unfit;
    Transition ir = passes[i].whole;
    whole = ir.after != NO_INDEX ? ir.after : ir.before != NO_INDEX ? ir.before : whole;
  }
  fits &= whole != NO_INDEX;
  for (uint32_t i = first; fits && i < end; i++)
    if (!passes[i].is_on_loop)
      follow_function(walk, &stretch, i);
  if (fits)
    put_together(walk, &stretch, whole);
  arena_free(&stretch.arena);
  return fits ? end : first;
}
