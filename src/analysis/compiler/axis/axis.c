#include "analysis/compiler/axis/graph.h"

#include <inttypes.h>

const char *fact_name(Fact fact) {
  static const char *const names[FACT_COUNT] = {"contiguity", "divisibility", "constancy"};
  return names[fact];
}

Str axis_describe(Arena *arena, const AxisInfo *info) {
  Buf text = {0};
  for (Fact fact = 0; fact < FACT_COUNT; fact++) {
    buf_printf(&text, "%s = [", fact_name(fact));
    for (uint32_t dim = 0; dim < info->rank; dim++)
      buf_printf(&text, "%s%" PRId64, dim ? ", " : "", info->dims[dim].of[fact]);
    buf_add(&text, S("], "));
  }
  buf_add(&text, S("constant_value = "));
  if (info->constant.known)
    buf_add_int(&text, info->constant.value);
  else
    buf_add(&text, S("<none>"));
  return buf_finish(&text, arena);
}

const AxisInfo *axis_info(const AxisFacts *facts, ValueId value) {
  static const AxisInfo unknown = {1, (AxisDim *)&axis_nothing_known};
  return value == NO_INDEX ? &unknown : &facts->infos[value];
}

int64_t axis_fact(const AxisFacts *facts, ValueId value, Fact fact, uint32_t dim) {
  return axis_dim(axis_info(facts, value), dim).of[fact];
}

static void trace_facts(DebugTrace *trace, const AxisFacts *facts) {
  const MlirModule *module = facts->module;
  Arena scratch = {0};
  for (uint32_t id = 0; id < facts->nodes.count; id++) {
    bool is_argument = id < module->values.count && module->values.items[id].block != NO_INDEX;
    OpId op = facts->nodes.items[id].op;
    const char *label = arena_printf(&scratch, "line %u: ", module->ops.items[op].line).ptr;
    if (is_argument)
      debug_value(trace, CHANNEL_AXIS_INFO, label, module, id);
    else
      debug_op(trace, CHANNEL_AXIS_INFO, label, module, op);
    debug_record(trace, CHANNEL_AXIS_INFO, "-- %s", axis_describe(&scratch, &facts->infos[id]).ptr);
    arena_reset(&scratch);
  }
  arena_free(&scratch);
}

void axis_make_room(Arena *arena, AxisFacts *facts) {
  uint32_t count = facts->nodes.count;
  facts->users = ARENA_NEW(arena, U32Vec, count);
  facts->infos = ARENA_NEW(arena, AxisInfo, count);
  facts->work = worklist_new(arena, count);
  for (uint32_t id = 0; id < count; id++)
    facts->infos[id].dims = ARENA_NEW(arena, AxisDim, axis_node(facts, id)->rank);
}

static void set_all(AxisInfo *info, uint32_t rank, int64_t amount) {
  *info = (AxisInfo){rank, info->dims};
  for (uint32_t dim = 0; dim < rank; dim++)
    info->dims[dim] = (AxisDim){{amount, amount, amount}};
}

// Each result is joined with those before it, as in the compiler. So facts only ever weaken, which
// ends the iteration, and a fact can keep a trace of a state that it passed through.
static bool update(AxisFacts *facts, uint32_t id, bool holds_counters) {
  AxisDim dims[MLIR_MAX_RANK];
  AxisInfo fresh = {.dims = dims}, *info = &facts->infos[id];
  AxisNode node = *axis_node(facts, id);
  if (node.rule == RULE_COUNTER && holds_counters) { // at their starts
    node.rule = RULE_MERGE;
    node.inputs.count = 1;
  }
  if (!axis_evaluate(facts, &node, &fresh))
    return false;
  if (info->rank)
    return axis_join(facts->rules, info, &fresh);
  memcpy(info->dims, dims, fresh.rank * sizeof *dims);
  *info = (AxisInfo){fresh.rank, info->dims, fresh.constant};
  return true;
}

// An op that uses the result of a loop or branch first runs on the best possible facts for it. One
// release does that only for ops outside all loops and branches.
static void run_optimistically(AxisFacts *facts, uint32_t id) {
  const AxisNode *node = axis_node(facts, id);
  OpId parent = facts->module->ops.items[node->op].parent;
  bool is_outermost = node->rule == RULE_PARAMETER ||
                      (parent != NO_INDEX && mlir_role(facts->module, parent) == ROLE_FUNCTION);
  if (node->is_region_result ||
      (facts->rules->is_optimistic_only_outermost && (!is_outermost || node->rule == RULE_MERGE)))
    return;
  VEC_EACH (const uint32_t, input, &node->inputs) {
    const AxisNode *from = axis_node(facts, *input);
    if (node->rule != RULE_MERGE && from->is_region_result && !facts->infos[*input].rank)
      set_all(&facts->infos[*input], from->rank, AXIS_UNBOUNDED);
  }
  update(facts, id, facts->time == AT_LOWERING);
}

static void settle(AxisFacts *facts, bool holds_counters) {
  while (facts->work.count) {
    uint32_t id = worklist_take(&facts->work);
    if (update(facts, id, holds_counters))
      VEC_EACH (const uint32_t, user, &facts->users[id])
        worklist_add(&facts->work, *user);
  }
}

void axis_solve(Arena *arena, AxisFacts *facts, const U32Vec *ids) {
  VEC_EACH (const uint32_t, id, ids) {
    facts->infos[*id].rank = facts->users[*id].count = 0;
    worklist_add(&facts->work, *id);
  }
  VEC_EACH (const uint32_t, id, ids) {
    VEC_EACH (const uint32_t, input, &axis_node(facts, *id)->inputs)
      VEC_PUSH(arena, &facts->users[*input], *id);
    if (facts->rules->starts_optimistic)
      run_optimistically(facts, *id);
  }
  if (facts->time == AT_LOWERING) {
    settle(facts, true);
    VEC_EACH (const uint32_t, id, ids)
      if (axis_node(facts, *id)->rule == RULE_COUNTER)
        worklist_add(&facts->work, *id);
  }
  settle(facts, false);
  VEC_EACH (const uint32_t, id, ids)
    if (!facts->infos[*id].rank) // only a recursive function leaves any
      set_all(&facts->infos[*id], axis_node(facts, *id)->rank, 1);
}

const AxisFacts *axis_analyze(Arena *arena, const Flow *flow, const Rules *rules, AxisTime time,
                              DebugTrace *trace) {
  AxisFacts *facts = ARENA_NEW(arena, AxisFacts, 1);
  *facts = (AxisFacts){flow->module, rules, time};
  axis_read_nodes(arena, facts, flow);
  axis_make_room(arena, facts);
  U32Vec all = {0};
  VEC_RESERVE(arena, &all, facts->nodes.count + 1);
  while (all.count < facts->nodes.count)
    VEC_PUSH(arena, &all, all.count);
  axis_solve(arena, facts, &all);
  if (debug_is_on(trace, CHANNEL_AXIS_INFO))
    trace_facts(trace, facts);
  return facts;
}
