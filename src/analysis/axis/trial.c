#include "analysis/axis/trial.h"

#include "analysis/axis/solver.h"

struct AxisTrial {
  Arena *arena;
  const AxisGraph *original;
  AxisGraph graph;
  AxisSolver solver;
  U32Vec focus;
  bool *in_focus;
  int64_t **shapes; // of each node that was ever resized
};

void axis_change_merge(Arena *arena, AxisChange *into, const AxisChange *other) {
  VEC_EACH (const AxisEdit, edit, &other->edits)
    VEC_PUSH(arena, &into->edits, *edit);
  if (other->new_extent > into->new_extent) {
    into->old_extent = other->old_extent;
    into->new_extent = other->new_extent;
  }
}

AxisTrial *axis_trial_new(Arena *arena, const AxisFacts *facts) {
  uint32_t count = facts->graph->nodes.count;
  AxisTrial *trial = ARENA_NEW(arena, AxisTrial, 1);
  *trial = (AxisTrial){.arena = arena,
                       .original = facts->graph,
                       .graph = *facts->graph,
                       .solver = axis_solver(arena, facts->graph),
                       .in_focus = ARENA_NEW(arena, bool, count),
                       .shapes = ARENA_NEW(arena, int64_t *, count)};
  trial->graph.nodes.items = ARENA_NEW(arena, AxisNode, count);
  trial->graph.users = ARENA_NEW(arena, U32Vec, count);
  trial->solver.facts.graph = &trial->graph;
  return trial;
}

static void include(AxisTrial *trial, ValueId value) {
  if (value == NO_INDEX || trial->in_focus[value])
    return;
  trial->in_focus[value] = true;
  VEC_PUSH(trial->arena, &trial->focus, value);
}

static int compare_ids(const void *a, const void *b) {
  uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
  return (x > y) - (x < y);
}

uint32_t axis_trial_focus(AxisTrial *trial, const ValueId *roots, size_t count) {
  VEC_EACH (const uint32_t, id, &trial->focus)
    trial->in_focus[*id] = false;
  trial->focus.count = 0;
  for (size_t i = 0; i < count; i++)
    include(trial, roots[i]);
  for (uint32_t i = 0; i < trial->focus.count; i++)
    VEC_EACH (const uint32_t, input, &trial->original->nodes.items[trial->focus.items[i]].inputs)
      include(trial, *input);
  VEC_SORT(&trial->focus, compare_ids);
  return trial->focus.count;
}

static void resize(AxisTrial *trial, uint32_t id, const AxisChange *change) {
  AxisNode *node = &trial->graph.nodes.items[id];
  if (node->rule == RULE_CONSTANT && node->number == change->old_extent)
    node->number = change->new_extent;
  if (!trial->shapes[id])
    trial->shapes[id] = ARENA_NEW(trial->arena, int64_t, node->rank);
  for (uint32_t dim = 0; dim < node->rank; dim++)
    trial->shapes[id][dim] =
        node->shape[dim] == change->old_extent ? change->new_extent : node->shape[dim];
  node->shape = trial->shapes[id];
}

const AxisFacts *axis_trial_run(AxisTrial *trial, const AxisChange *change) {
  AxisGraph *graph = &trial->graph;
  VEC_EACH (const uint32_t, id, &trial->focus) {
    graph->nodes.items[*id] = trial->original->nodes.items[*id];
    graph->users[*id].count = 0;
  }
  VEC_EACH (const AxisEdit, edit, &change->edits)
    graph->nodes.items[edit->value] = edit->node;
  VEC_EACH (const uint32_t, id, &trial->focus) {
    if (change->old_extent)
      resize(trial, *id, change);
    VEC_EACH (const uint32_t, input, &graph->nodes.items[*id].inputs)
      VEC_PUSH(trial->arena, &graph->users[*input], *id);
  }
  axis_solve(&trial->solver, &trial->focus);
  return &trial->solver.facts;
}
