#include "analysis/passes/history.h"

#include "analysis/passes/change.h"
#include "base/keys.h"
#include "diff/show.h"
#include "ir/mlir_attr.h"

// One state of the IR, and the op behind each of its lines.
typedef struct {
  Arena arena;
  SnapshotId snapshot;
  const DiffText *text;
  const SourceMap *sources;
  uint32_t *ops;     // for each line on which one begins, its history; else NO_INDEX
  uint32_t line_ops; // its place in History.texts, once it has one
} State;

typedef struct {
  Arena *arena;
  Arena scratch; // for one step
  Arena line_arena;
  const PassLog *log;
  Warnings *warnings;
  HistoryOptions options;
  History *history;
  SourceMap *sources; // holds each distinct source once
  State states[2];    // an arena must not move, so the two take turns
  State *now, *next;
} Walk;

static OpHistory *op_at(const Walk *walk, uint32_t id) {
  return &walk->history->ops.items[id];
}

static Source source_at(State *state, uint32_t line) {
  if (!state->sources)
    state->sources = diff_source_map(&state->arena, state->text);
  return source_map_at(state->sources, state->text->lines.items[line].number);
}

// Inlining adds frames, and is worth following; folding a constant takes them away.
static void update_source(Walk *walk, uint32_t line) {
  OpHistory *op = op_at(walk, walk->next->ops[line]);
  Source source = source_at(walk->next, line);
  if (source.count > op->source.count) {
    uint32_t index = source_map_intern(walk->sources, source);
    op->source = walk->sources->sources.items[index];
  }
}

static bool keeps_text(const Walk *walk) {
  return !walk->options.max_quoted_ops ||
         walk->next->text->op_count <= walk->options.max_quoted_ops;
}

static Str quote_line(Walk *walk, uint32_t line) {
  if (!keeps_text(walk))
    return (Str){0};
  Str text =
      arena_str(walk->arena, str_trim(diff_show_line(&walk->line_arena, walk->next->text, line)));
  arena_reset(&walk->line_arena);
  return text;
}

static StrVec quote_change(Walk *walk, const Diff *diff, uint32_t before, uint32_t after) {
  StrVec kept = {0};
  if (!keeps_text(walk))
    return kept;
  DiffRow row = {ROW_CHANGED, false, {before, after}};
  StrVec pieces = diff_show_row(&walk->line_arena, diff, &row).pieces[AFTER];
  VEC_RESERVE(walk->arena, &kept, pieces.count);
  for (const Str *piece = pieces.items; kept.count < pieces.count; piece++) {
    Str text = arena_str(walk->arena, kept.count ? *piece : str_trim_left(*piece));
    kept.items[kept.count++] = text;
  }
  arena_reset(&walk->line_arena);
  return kept;
}

static Str quote_new_alias(Walk *walk, const Diff *diff, uint32_t line) {
  NameCursor cursor = diff_names(walk->next->text, line);
  uint32_t alias = diff_next_own_alias(diff, AFTER, line, &cursor);
  return alias == NO_INDEX ? (Str){0} : quote_line(walk, alias);
}

static void create_op(Walk *walk, uint32_t line, uint32_t pass) {
  const DiffText *text = walk->next->text;
  OpHistory op = {.name = arena_str(walk->arena, text->lines.items[line].op_name),
                  .text = quote_line(walk, line),
                  .created_by = pass,
                  .erased_by = NO_INDEX};
  walk->next->ops[line] = walk->history->ops.count;
  VEC_PUSH(walk->arena, &walk->history->ops, op);
  update_source(walk, line);
}

// For want of better, the diff pairs two ops that have only their name in common. They are not one
// op if they come from different places in the program.
static bool is_same_op(Walk *walk, const Diff *diff, uint32_t before, uint32_t after) {
  if (before == NO_INDEX || !diff_survives(diff, AFTER, after))
    return false;
  const DiffLine *a = &walk->now->text->lines.items[before];
  const DiffLine *b = &walk->next->text->lines.items[after];
  return a->origin == b->origin || !a->origin || !b->origin || a->flow == b->flow;
}

// Gives each op of the next state its history. Returns which lines of this state go on.
static bool *carry_over(Walk *walk, const Diff *diff, uint32_t pass) {
  const DiffText *old = walk->now->text, *new = walk->next->text;
  const OpChanges *changes = op_changes(&walk->scratch, diff);
  bool *goes_on = ARENA_NEW(&walk->scratch, bool, old->code_count);
  for (uint32_t line = 0; line < new->code_count; line++) {
    uint32_t before = diff->line_partner[AFTER][line];
    if (!new->lines.items[line].op_name.len)
      continue;
    if (!is_same_op(walk, diff, before, line)) {
      create_op(walk, line, pass);
      continue;
    }
    goes_on[before] = true;
    walk->next->ops[line] = walk->now->ops[before];
    if (old->lines.items[before].place != new->lines.items[line].place)
      update_source(walk, line);
    if (changes[before]) {
      OpEvent event = {pass, changes[before], quote_change(walk, diff, before, line),
                       quote_new_alias(walk, diff, line)};
      VEC_PUSH(walk->arena, &op_at(walk, walk->now->ops[before])->events, event);
    }
  }
  return goes_on;
}

// For each line of this state, the line of the next whose value its users take instead.
static uint32_t *find_substitutes(Walk *walk, const Diff *diff) {
  const DiffText *old = walk->now->text, *new = walk->next->text;
  uint32_t *substitute = no_indices(&walk->scratch, old->code_count);
  for (uint32_t line = 0; line < old->code_count; line++) {
    if (!diff_survives(diff, BEFORE, line))
      continue;
    NameCursor a = diff_names(old, line), b = diff_names(new, diff->line_partner[BEFORE][line]);
    for (const DiffSpan *use, *other;
         (use = diff_next_name(&a, SPAN_USE)) && (other = diff_next_name(&b, SPAN_USE));) {
      uint32_t from = old->names.items[use->id].line, to = new->names.items[other->id].line;
      // A value that is defined around its user is an argument, and no op's result.
      bool is_argument =
          to != NO_INDEX && new->module &&new->lines.items[to].op !=
                                NO_INDEX &&new->lines.items[diff->line_partner[BEFORE][line]].op <
                                    new->module->ops.items[new->lines.items[to].op].end;
      if (from != NO_INDEX && substitute[from] == NO_INDEX && !is_argument)
        substitute[from] = to;
    }
  }
  return substitute;
}

// The ops from `first_new` on, by their location.
typedef struct {
  KeyTable places;
  U32Vec *ops;
} Newcomers;

static Newcomers list_newcomers(Walk *walk, uint32_t first_new) {
  uint32_t count = walk->history->ops.count - first_new;
  Newcomers new = {key_table(&walk->scratch, count), ARENA_NEW(&walk->scratch, U32Vec, count)};
  for (uint32_t line = 0; line < walk->next->text->code_count; line++) {
    uint32_t op = walk->next->ops[line];
    uint64_t place = walk->next->text->lines.items[line].place;
    if (op != NO_INDEX && op >= first_new && place) {
      U32Vec *same_place = &new.ops[key_add(&new.places, place)];
      VEC_PUSH(walk->arena, same_place, op);
    }
  }
  return new;
}

static bool share_name(const Walk *walk, U32Vec ops) {
  VEC_EACH (const uint32_t, op, &ops)
    if (!str_eq(op_at(walk, *op)->name, op_at(walk, ops.items[0])->name))
      return false;
  return true;
}

// One op where that tells the whole story: an older one, or one of several alike, as when each
// load of an unrolled loop becomes a buffer load. A lowered op is all the new ops of its location.
static U32Vec find_heirs(Walk *walk, uint32_t line, uint32_t first_new, U32Vec same_place) {
  uint32_t heir = line == NO_INDEX ? NO_INDEX : walk->next->ops[line];
  if (heir == NO_INDEX || (heir >= first_new && !share_name(walk, same_place)))
    return same_place;
  U32Vec one = {ARENA_NEW(walk->arena, uint32_t, 1), 1, 1};
  one.items[0] = heir;
  return one;
}

static void follow(Walk *walk, uint32_t pass) {
  const Diff *diff = diff_compare(&walk->scratch, walk->now->text, walk->next->text);
  uint32_t first_new = walk->history->ops.count;
  const bool *goes_on = carry_over(walk, diff, pass);
  if (diff->same)
    return;
  const uint32_t *substitutes = find_substitutes(walk, diff);
  Newcomers newcomers = list_newcomers(walk, first_new);
  for (uint32_t line = 0; line < walk->now->text->code_count; line++) {
    if (walk->now->ops[line] == NO_INDEX || goes_on[line])
      continue;
    OpHistory *op = op_at(walk, walk->now->ops[line]);
    op->erased_by = pass;
    uint32_t partner =
        diff_survives(diff, BEFORE, line) ? NO_INDEX : diff->line_partner[BEFORE][line];
    uint32_t place = key_find(&newcomers.places, walk->now->text->lines.items[line].place);
    op->replaced_by = find_heirs(walk, substitutes[line] != NO_INDEX ? substitutes[line] : partner,
                                 first_new, place == NO_INDEX ? (U32Vec){0} : newcomers.ops[place]);
  }
}

// Its lines have no ops yet. False if it cannot be read.
static bool load_next(Walk *walk, SnapshotId snapshot) {
  State *next = walk->next;
  arena_reset(&next->arena);
  *next = (State){.arena = next->arena, .snapshot = snapshot, .line_ops = NO_INDEX};
  next->text = snapshot_prepare(&next->arena, walk->log, snapshot, walk->warnings);
  if (next->text)
    next->ops = no_indices(&next->arena, next->text->code_count);
  return next->text != NULL;
}

static void create_missing_ops(Walk *walk, uint32_t pass) {
  const State *next = walk->next;
  for (uint32_t line = 0; line < next->text->code_count; line++)
    if (next->text->lines.items[line].op_name.len && next->ops[line] == NO_INDEX)
      create_op(walk, line, pass);
}

static void take_turns(Walk *walk) {
  State *now = walk->now;
  walk->now = walk->next;
  walk->next = now;
  arena_reset(&walk->scratch);
}

// Moves on to a snapshot, and lays what differs at the door of `pass`.
static void advance(Walk *walk, SnapshotId snapshot, uint32_t pass) {
  const State *now = walk->now;
  if (snapshot == NO_INDEX || snapshot == now->snapshot || !load_next(walk, snapshot))
    return;
  if (now->text && now->text->syntax == walk->next->text->syntax)
    follow(walk, pass);
  else
    create_missing_ops(walk, now->text ? pass : NO_INDEX);
  take_turns(walk);
}

// `partners` leads from the lines of `text` to those of the present state; NULL if it is that one.
static uint32_t add_line_ops(Walk *walk, const DiffText *text, const uint32_t *partners) {
  uint32_t count = text->code_count ? text->lines.items[text->code_count - 1].number : 0;
  LineOps lines = {no_indices(walk->arena, count), count, count};
  for (uint32_t i = 0; i < text->code_count; i++) {
    const DiffLine *line = &text->lines.items[i];
    uint32_t owner = partners ? partners[line->owner] : line->owner;
    lines.items[line->number - 1] = owner == NO_INDEX ? NO_INDEX : walk->now->ops[owner];
  }
  VEC_PUSH(walk->arena, &walk->history->texts, lines);
  return walk->history->texts.count - 1;
}

// `focus` is the present state, or one function of it.
static uint32_t map_lines(Walk *walk, SnapshotId whole, SnapshotId focus) {
  State *now = walk->now;
  if (!walk->options.map_lines || focus == NO_INDEX || whole != now->snapshot || !now->text)
    return NO_INDEX;
  if (focus == whole) {
    if (now->line_ops == NO_INDEX)
      now->line_ops = add_line_ops(walk, now->text, NULL);
    return now->line_ops;
  }
  const DiffText *part = snapshot_prepare(&walk->scratch, walk->log, focus, walk->warnings);
  const Diff *diff = part ? diff_compare(&walk->scratch, part, now->text) : NULL;
  uint32_t index = diff ? add_line_ops(walk, part, diff->line_partner[BEFORE]) : NO_INDEX;
  arena_reset(&walk->scratch);
  return index;
}

// Comparing the whole module after each pass on one function takes time in the square of the number
// of functions. In a long stretch of such passes, each function is followed by itself.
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

static bool dumps_a_function(const Walk *walk, const Pass *pass) {
  bool has_after = pass->focus.after != NO_INDEX;
  SnapshotId alone = has_after ? pass->focus.after : pass->focus.before;
  return pass->symbol.len && pass->parent == NO_INDEX && alone != NO_INDEX &&
         alone != (has_after ? pass->whole.after : pass->whole.before) &&
         snapshot_syntax(walk->log, alone) == SYNTAX_MLIR;
}

static Function *function_named(Stretch *stretch, Str symbol) {
  uint32_t *index = map_at(&stretch->arena, &stretch->by_symbol, symbol);
  if (*index == NO_INDEX) {
    *index = stretch->functions.count;
    VEC_PUSH(&stretch->arena, &stretch->functions, (Function){.snapshot = NO_INDEX});
  }
  return &stretch->functions.items[*index];
}

// The symbol that a line defines, if any. *count is how many lines that op has if it is a function,
// and else 0.
static Str symbol_at(Stretch *stretch, const DiffText *text, uint32_t line, uint32_t *count) {
  OpId id = text->lines.items[line].op;
  *count = 0;
  if (id == NO_INDEX)
    return (Str){0};
  const MlirOp *op = &text->module->ops.items[id];
  bool is_function = str_ends(op->name, S("func"));
  if (!is_function && op->first_region == NO_INDEX)
    return (Str){0};
  while (is_function && line + *count < text->code_count &&
         text->lines.items[line + *count].number <= op->end_line)
    ++*count;
  return arena_str(&stretch->arena, mlir_op_symbol(&stretch->arena, text->module, id));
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
    Str symbol = symbol_at(stretch, whole->text, line, &count);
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
  if (!load_next(walk, whole))
    return;
  const State *next = walk->next;
  for (uint32_t line = 0, other = 0, count; line < next->text->code_count; line += MAX(count, 1)) {
    Str symbol = symbol_at(stretch, next->text, line, &count);
    if (count)
      give_ops(function_named(stretch, symbol), &next->ops[line], count);
    else if (other < stretch->other_ops.count)
      next->ops[line] = stretch->other_ops.items[other++];
  }
  create_missing_ops(walk, PASS_UNSEEN);
  take_turns(walk);
}

static void follow_function(Walk *walk, Stretch *stretch, uint32_t index) {
  const Pass *pass = &walk->history->pipeline->passes.items[index];
  Transition ir = pass->focus, *texts = &walk->history->pass_texts[index];
  Function *function = function_named(stretch, pass->symbol);
  if (function->snapshot == NO_INDEX)
    function->snapshot = ir.before == NO_INDEX ? ir.after : ir.before;
  if (walk->now->snapshot != function->snapshot) {
    if (!load_next(walk, function->snapshot))
      return;
    give_ops(function, walk->next->ops, walk->next->text->code_count);
    create_missing_ops(walk, function->count ? PASS_UNSEEN : NO_INDEX);
    take_turns(walk);
  }
  advance(walk, ir.before, PASS_UNSEEN);
  texts->before = map_lines(walk, ir.before, ir.before);
  advance(walk, ir.after, ir.before == NO_INDEX ? PASS_UNSEEN : index);
  texts->after = map_lines(walk, ir.after, ir.after);
  function->snapshot = walk->now->snapshot;
  keep_ops(stretch, function, walk->now->ops, walk->now->text->code_count);
}

// Follows the long stretch that begins with pass `first`, if one does. Returns the pass after it.
static uint32_t follow_stretch(Walk *walk, uint32_t first) {
  const Pass *passes = walk->history->pipeline->passes.items;
  uint32_t end = first, count = walk->history->pipeline->passes.count;
  while (end < count && dumps_a_function(walk, &passes[end]))
    end++;
  if (end - first < LONG_STRETCH || !walk->now->text || !walk->now->text->module)
    return first;
  Stretch stretch = {0};
  take_apart(&stretch, walk->now);
  bool fits = !stretch.has_namesakes;
  SnapshotId whole = NO_INDEX;
  for (uint32_t i = first; i < end; i++) {
    fits &= !function_named(&stretch, passes[i].symbol)->is_unfit;
    Transition ir = passes[i].whole;
    whole = ir.after != NO_INDEX ? ir.after : ir.before != NO_INDEX ? ir.before : whole;
  }
  fits &= whole != NO_INDEX;
  for (uint32_t i = first; fits && i < end; i++)
    follow_function(walk, &stretch, i);
  if (fits)
    put_together(walk, &stretch, whole);
  arena_free(&stretch.arena);
  return fits ? end : first;
}

static bool is_at(const Walk *walk, const DiffText *goal) {
  return goal && walk->now->text && walk->now->text->meaning == goal->meaning;
}

// Stops at the first state that means the same as `goal`, which may be NULL.
static void walk_passes(Walk *walk, const DiffText *goal) {
  const Pipeline *pipeline = walk->history->pipeline;
  for (uint32_t i = 0; i < pipeline->passes.count && !is_at(walk, goal); i++) {
    const Pass *pass = &pipeline->passes.items[i];
    Transition ir = pass->whole, *texts = &walk->history->pass_texts[i];
    if (pass->parent != NO_INDEX)
      continue;
    advance(walk, ir.before, PASS_UNSEEN);
    uint32_t end = goal ? i : follow_stretch(walk, i);
    if (end > i) {
      i = end - 1;
      continue;
    }
    texts->before = map_lines(walk, ir.before, pass->focus.before);
    bool leaves_mlir = transition_is_known(ir) &&
                       snapshot_syntax(walk->log, ir.before) == SYNTAX_MLIR &&
                       snapshot_syntax(walk->log, ir.after) != SYNTAX_MLIR;
    if (leaves_mlir || is_at(walk, goal))
      continue;
    advance(walk, ir.after, ir.before == NO_INDEX ? PASS_UNSEEN : i);
    texts->after = map_lines(walk, ir.after, pass->focus.after);
  }
}

static void walk_begin(Walk *walk, const Pipeline *pipeline) {
  walk->history = ARENA_NEW(walk->arena, History, 1);
  walk->history->pipeline = pipeline;
  walk->history->pass_texts = ARENA_NEW(walk->arena, Transition, pipeline->passes.count);
  for (uint32_t i = 0; i < pipeline->passes.count; i++)
    walk->history->pass_texts[i] = (Transition){NO_INDEX, NO_INDEX};
  walk->sources = source_map_new(walk->arena, (Str){0});
  walk->now = &walk->states[0];
  walk->next = &walk->states[1];
  walk->now->snapshot = NO_INDEX;
}

static void walk_end(Walk *walk) {
  arena_free(&walk->scratch);
  arena_free(&walk->line_arena);
  arena_free(&walk->now->arena);
  arena_free(&walk->next->arena);
}

History *history_of(Arena *arena, const PassLog *log, uint32_t pipeline, HistoryOptions options,
                    Warnings *warnings) {
  Walk walk = {.arena = arena, .log = log, .warnings = warnings, .options = options};
  walk_begin(&walk, &log->pipelines.items[pipeline]);
  walk_passes(&walk, NULL);
  walk_end(&walk);
  return walk.history;
}

StageHistory history_of_stage(const PassLog *log, KernelView *view, Stage stage,
                              Warnings *warnings) {
  uint32_t kernel = (uint32_t)(view_kernel(view) - log->model->kernels.items);
  const Pipeline *pipeline = NULL;
  VEC_EACH (const Pipeline, candidate, &log->pipelines)
    if (!pipeline && candidate->joined_kernel == kernel)
      pipeline = candidate;
  const MlirModule *module = pipeline ? view_module(view, stage) : NULL;
  if (!module)
    return (StageHistory){0};

  Walk walk = {.arena = view_arena(view), .log = log, .warnings = warnings};
  const DiffText *goal = diff_prepare_module(walk.arena, module);
  walk_begin(&walk, pipeline);
  walk_passes(&walk, goal);
  StageHistory result = {0};
  if (is_at(&walk, goal)) {
    uint32_t *ops = no_indices(walk.arena, module->ops.count);
    for (uint32_t line = 0; line < MIN(goal->code_count, walk.now->text->code_count); line++)
      if (goal->lines.items[line].op != NO_INDEX)
        ops[goal->lines.items[line].op] = walk.now->ops[line];
    result = (StageHistory){walk.history, ops};
  }
  walk_end(&walk);
  return result;
}

Str history_pass_label(const History *history, uint32_t pass) {
  return pass < PASS_UNSEEN ? pass_label(&history->pipeline->passes.items[pass]) : (Str){0};
}
