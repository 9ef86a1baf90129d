#include "analysis/passes/history_walk.h"

#include "analysis/passes/heirs.h"
#include "base/keys.h"
#include "diff/show.h"
#include "ir/llvm.h"

static OpHistory *op_at(const Walk *walk, uint32_t id) {
  return &walk->history->ops.items[id];
}

static Source source_at(State *state, uint32_t line) {
  if (!state->sources)
    state->sources = state->with_metadata.len ? llvm_source_map(&state->arena, state->with_metadata)
                                              : diff_source_map(&state->arena, state->text);
  return source_map_at(state->sources, state->text->lines.items[line].number);
}

// Inlining adds frames, and is worth following; folding a constant takes them away.
static void update_source(Walk *walk, uint32_t line) {
  OpHistory *op = op_at(walk, walk->next->ops[line]);
  Source source = op->is_told ? source_at(walk->next, line) : (Source){0};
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
  Str name = walk->next->text->lines.items[line].op_name;
  bool is_told = str_contains(name, walk->options.only);
  OpHistory op = {.name = arena_str(walk->arena, name),
                  .is_told = is_told,
                  .text = is_told ? quote_line(walk, line) : (Str){0},
                  .created_by = pass,
                  .erased_by = NO_INDEX,
                  .successor = NO_INDEX};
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
  const OpChanges *changes = op_changes(&walk->scratch, diff, walk->options.only);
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
    if (old->lines.items[before].place != new->lines.items[line].place ||
        walk->next->with_metadata.len)
      update_source(walk, line);
    if (changes[before]) {
      OpEvent event = {pass, changes[before], quote_change(walk, diff, before, line),
                       quote_new_alias(walk, diff, line)};
      VEC_PUSH(walk->arena, &op_at(walk, walk->now->ops[before])->events, event);
    }
  }
  return goes_on;
}

// A value that is defined around its user is an argument, and no op's result.
static bool encloses(const DiffText *text, uint32_t definition, uint32_t user) {
  OpId op = definition == NO_INDEX ? NO_INDEX : text->lines.items[definition].op;
  return op != NO_INDEX && text->lines.items[user].op < text->module->ops.items[op].end;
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
      if (from != NO_INDEX && substitute[from] == NO_INDEX &&
          !encloses(new, to, diff->line_partner[BEFORE][line]))
        substitute[from] = to;
    }
  }
  return substitute;
}

// The ops from `first_new` on, by their location.
typedef struct {
  KeyTable places;
  Heirs *heirs;
} Newcomers;

static Newcomers list_newcomers(Walk *walk, uint32_t first_new) {
  uint32_t count = walk->history->ops.count - first_new;
  Newcomers new = {key_table(&walk->scratch, count),
                   arena_bytes(&walk->scratch, count * sizeof(Heirs))};
  for (uint32_t line = 0; line < walk->next->text->code_count; line++) {
    uint32_t op = walk->next->ops[line];
    uint64_t place = walk->next->text->lines.items[line].place;
    if (op == NO_INDEX || op < first_new || !place)
      continue;
    uint32_t known = new.places.count, index = key_add(&new.places, place);
    if (index == known)
      new.heirs[index] = (Heirs){0};
    heirs_add(&walk->scratch, &new.heirs[index], line, op_at(walk, op)->name);
  }
  return new;
}

// One op where that tells the whole story: an older one, or one of several alike, as when each
// load of an unrolled loop becomes a buffer load. A lowered op is all the new ops of its location.
static void name_heirs(Walk *walk, OpHistory *op, uint32_t line, uint32_t first_new,
                       Heirs *same_place) {
  uint32_t heir = line == NO_INDEX ? NO_INDEX : walk->next->ops[line];
  if (heir == NO_INDEX || (heir >= first_new && same_place->names.count > 1)) {
    line = same_place->first;
    heir = same_place->count == 1 ? walk->next->ops[line] : NO_INDEX;
  }
  op->successor = heir;
  if (heir != NO_INDEX)
    op->replacement = op_at(walk, heir)->name;
  else if (same_place->count)
    op->replacement = heirs_describe(walk->arena, &walk->scratch, same_place, op->name);
  if (heir != NO_INDEX && heir >= first_new && !op_at(walk, heir)->text.len)
    op_at(walk, heir)->text = quote_line(walk, line);
}

static bool is_without_metadata(const Walk *walk, SnapshotId snapshot) {
  return walk->ignores_metadata && snapshot_syntax(walk->log, snapshot) == DIFF_LLVM;
}

static const DiffText *text_of(const Walk *walk, Arena *arena, SnapshotId snapshot) {
  return walk->options.shelf ? shelf_text(walk->options.shelf, snapshot)
                             : snapshot_prepare(arena, walk->log, snapshot, walk->warnings);
}

static void follow(Walk *walk, uint32_t pass) {
  Transition ir = {walk->now->snapshot, walk->next->snapshot};
  const Diff *diff = walk->options.shelf && !is_without_metadata(walk, ir.after)
                         ? shelf_diff(walk->options.shelf, ir)
                         : diff_compare(&walk->scratch, walk->now->text, walk->next->text);
  uint32_t first_new = walk->history->ops.count;
  const bool *goes_on = carry_over(walk, diff, pass);
  const uint32_t *substitutes = NULL;
  Newcomers newcomers = {0};
  for (uint32_t line = 0; line < walk->now->text->code_count; line++) {
    if (walk->now->ops[line] == NO_INDEX || goes_on[line])
      continue;
    OpHistory *op = op_at(walk, walk->now->ops[line]);
    op->erased_by = pass;
    if (!op->is_told)
      continue;
    if (!substitutes) {
      substitutes = find_substitutes(walk, diff);
      newcomers = list_newcomers(walk, first_new);
    }
    uint32_t partner =
        diff_survives(diff, BEFORE, line) ? NO_INDEX : diff->line_partner[BEFORE][line];
    uint32_t place = key_find(&newcomers.places, walk->now->text->lines.items[line].place);
    name_heirs(walk, op, substitutes[line] != NO_INDEX ? substitutes[line] : partner, first_new,
               place == NO_INDEX ? &(Heirs){0} : &newcomers.heirs[place]);
  }
}

static void prepare(const Walk *walk, State *state) {
  if (!is_without_metadata(walk, state->snapshot)) {
    state->text = text_of(walk, &state->arena, state->snapshot);
    return;
  }
  Str text = snapshot_load(&state->arena, walk->log, state->snapshot, walk->warnings);
  Str code = llvm_without_metadata(text);
  if (code.len < text.len && snapshot_dump(walk->log, state->snapshot))
    state->with_metadata = text;
  state->text = text.ptr ? diff_prepare(&state->arena, DIFF_LLVM, code) : NULL;
}

bool walk_load_next(Walk *walk, SnapshotId snapshot) {
  State *next = walk->next;
  arena_reset(&next->arena);
  *next = (State){.arena = next->arena, .snapshot = snapshot, .line_ops = NO_INDEX};
  prepare(walk, next);
  if (next->text)
    next->ops = no_indices(&next->arena, next->text->code_count);
  return next->text != NULL;
}

void walk_enter_next(Walk *walk, uint32_t pass) {
  State *next = walk->next;
  for (uint32_t line = 0; line < next->text->code_count; line++)
    if (next->text->lines.items[line].op_name.len && next->ops[line] == NO_INDEX)
      create_op(walk, line, pass);
  walk->next = walk->now;
  walk->now = next;
  arena_reset(&walk->scratch);
}

void walk_advance(Walk *walk, SnapshotId snapshot, uint32_t pass) {
  const State *now = walk->now;
  if (snapshot == NO_INDEX || snapshot == now->snapshot || !walk_load_next(walk, snapshot))
    return;
  if (now->text && now->text->syntax == walk->next->text->syntax)
    follow(walk, pass);
  walk_enter_next(walk, now->text ? pass : NO_INDEX);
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

// Notes the op of each line of `focus`, which is the state `whole` or one function of it. Returns
// its place in History.texts, or NO_INDEX.
static uint32_t map_lines(Walk *walk, SnapshotId whole, SnapshotId focus) {
  State *now = walk->now;
  if (!walk->options.map_lines || focus == NO_INDEX || whole != now->snapshot || !now->text)
    return NO_INDEX;
  if (focus == whole) {
    if (now->line_ops == NO_INDEX)
      now->line_ops = add_line_ops(walk, now->text, NULL);
    return now->line_ops;
  }
  const DiffText *part = text_of(walk, &walk->scratch, focus);
  const Diff *diff = part ? diff_compare(&walk->scratch, part, now->text) : NULL;
  uint32_t index = diff ? add_line_ops(walk, part, diff->line_partner[BEFORE]) : NO_INDEX;
  arena_reset(&walk->scratch);
  return index;
}

void walk_pass(Walk *walk, uint32_t pass, Transition ir) {
  const Pass *run = &walk->history->pipeline->passes.items[pass];
  uint32_t *texts = walk->history->pass_texts[pass];
  walk_advance(walk, ir.before, PASS_UNSEEN);
  texts[BEFORE] = map_lines(walk, ir.before, run->focus.before);
  bool leaves_mlir =
      snapshot_is_mlir(walk->log, ir.before) && !snapshot_is_mlir(walk->log, ir.after);
  if (leaves_mlir || walk_is_at_goal(walk))
    return;
  bool holds_others_work = run->inexact && !run->is_partial;
  walk_advance(walk, ir.after, ir.before == NO_INDEX || holds_others_work ? PASS_UNSEEN : pass);
  texts[AFTER] = map_lines(walk, ir.after, run->focus.after);
}
