#include "analysis/compiler/axis/trial.h"

#include "base/order.h"

// Enough for the trials of an access with two causes.
enum { MAX_OUTCOMES = 4 };

// The focus, solved under one change.
typedef struct {
  AxisChange change;
  AxisFacts facts;
  int64_t **shapes; // of each node that was ever resized
} Outcome;

struct AxisTrial {
  Arena *arena;
  const AxisFacts *original;
  U32Vec focus;         // rising
  U32Vec reached;       // the next focus, while it is gathered
  uint32_t *last_focus; // for each node, the number of the last focus that held it
  uint32_t focus_number;
  // All the accesses through one loop-carried pointer have one focus, and try the same changes.
  Outcome *outcomes[MAX_OUTCOMES];
  uint32_t solved, room; // how many of them hold for this focus, and how many may
};

void axis_change_merge(Arena *arena, AxisChange *into, const AxisChange *other) {
  VEC_APPEND(arena, &into->edits, &other->edits);
  if (other->new_extent > into->new_extent) {
    into->old_extent = other->old_extent;
    into->new_extent = other->new_extent;
  }
}

AxisTrial *axis_trial_new(Arena *arena, const AxisFacts *facts) {
  AxisTrial *trial = ARENA_NEW(arena, AxisTrial, 1);
  *trial = (AxisTrial){arena, facts, .last_focus = ARENA_NEW(arena, uint32_t, facts->nodes.count),
                       .focus_number = 1, .room = 1};
  return trial;
}

// Returns whether it adds a value that the focus before lacked.
static bool include(AxisTrial *trial, ValueId value) {
  if (value == NO_INDEX || trial->last_focus[value] == trial->focus_number)
    return false;
  bool is_new = trial->last_focus[value] != trial->focus_number - 1;
  trial->last_focus[value] = trial->focus_number;
  VEC_PUSH(trial->arena, &trial->reached, value);
  return is_new;
}

static int compare_ids(const void *a, const void *b) {
  return ORDER(*(const ValueId *)a, *(const ValueId *)b);
}

uint32_t axis_trial_focus(AxisTrial *trial, const ValueId *roots, size_t count) {
  bool differs = false;
  trial->focus_number++;
  trial->reached.count = 0;
  for (size_t i = 0; i < count; i++)
    differs |= include(trial, roots[i]);
  for (uint32_t i = 0; i < trial->reached.count; i++)
    VEC_EACH (const uint32_t, input, &axis_node(trial->original, trial->reached.items[i])->inputs)
      differs |= include(trial, *input);
  if (differs || trial->reached.count != trial->focus.count) {
    U32Vec spare = trial->focus;
    trial->focus = trial->reached;
    trial->reached = spare;
    VEC_SORT(&trial->focus, compare_ids);
    trial->solved = 0;
    trial->room = 1;
  } else if (trial->focus.count >= trial->original->nodes.count / MAX_OUTCOMES) {
    // An outcome has room for the whole graph, which only a large focus repays.
    trial->room = MAX_OUTCOMES;
  }
  return trial->focus.count;
}

static bool is_same_change(const AxisChange *a, const AxisChange *b) {
  return a->old_extent == b->old_extent && a->new_extent == b->new_extent &&
         a->edits.count == b->edits.count &&
         (!a->edits.count ||
          !memcmp(a->edits.items, b->edits.items, a->edits.count * sizeof(AxisEdit)));
}

static void apply(const AxisTrial *trial, const AxisEdit *edit, AxisNode *node) {
  if (edit->kind == EDIT_CONSTANT) {
    *node = (AxisNode){node->rule == RULE_RANGE ? RULE_RANGE : RULE_CONSTANT,
                       node->op,
                       node->is_tensor,
                       .rank = node->rank,
                       node->shape,
                       .number = edit->amount};
  } else if (edit->kind == EDIT_BYPASS) {
    node->rule = RULE_COPY;
    node->inputs =
        (U32Vec){&axis_node(trial->original, edit->value)->inputs.items[edit->amount], 1};
  } else if (edit->kind == EDIT_HINT) {
    int64_t *hint = ARENA_NEW(trial->arena, int64_t, node->rank);
    for (uint32_t dim = 0; dim < node->rank; dim++)
      hint[dim] = node->rank == 1 || dim == edit->dim ? edit->amount : 1;
    node->hints[edit->fact] = hint;
  } else {
    node->hints[CONTIGUITY] = node->hints[DIVISIBILITY] = NULL;
  }
}

// `*shape` is the node's own room for one.
static void resize(Arena *arena, const AxisChange *change, AxisNode *node, int64_t **shape) {
  if (node->rule == RULE_CONSTANT && node->number == change->old_extent)
    node->number = change->new_extent;
  if (!*shape)
    *shape = ARENA_NEW(arena, int64_t, node->rank);
  for (uint32_t dim = 0; dim < node->rank; dim++)
    (*shape)[dim] = node->shape[dim] == change->old_extent ? change->new_extent : node->shape[dim];
  node->shape = *shape;
}

static Outcome *outcome_new(Arena *arena, const AxisFacts *original) {
  Outcome *outcome = ARENA_NEW(arena, Outcome, 1);
  *outcome = (Outcome){.facts = *original, ARENA_NEW(arena, int64_t *, original->nodes.count)};
  axis_make_room(arena, &outcome->facts);
  outcome->facts.nodes.items = ARENA_NEW(arena, AxisNode, original->nodes.count);
  return outcome;
}

const AxisFacts *axis_trial_run(AxisTrial *trial, const AxisChange *change) {
  for (uint32_t i = 0; i < trial->solved; i++)
    if (is_same_change(change, &trial->outcomes[i]->change))
      return &trial->outcomes[i]->facts;
  trial->solved = MIN(trial->solved + 1, trial->room);
  if (!trial->outcomes[trial->solved - 1])
    trial->outcomes[trial->solved - 1] = outcome_new(trial->arena, trial->original);
  Outcome *outcome = trial->outcomes[trial->solved - 1];
  AxisNode *nodes = outcome->facts.nodes.items;
  outcome->change = *change;
  VEC_EACH (const uint32_t, id, &trial->focus)
    nodes[*id] = *axis_node(trial->original, *id);
  VEC_EACH (const AxisEdit, edit, &change->edits)
    apply(trial, edit, &nodes[edit->value]);
  if (change->old_extent)
    VEC_EACH (const uint32_t, id, &trial->focus)
      resize(trial->arena, change, &nodes[*id], &outcome->shapes[*id]);
  axis_solve(trial->arena, &outcome->facts, &trial->focus);
  return &outcome->facts;
}
