#include "analysis/inflow.h"

#include "analysis/axis/graph.h"

const U32Vec *inflow_lists(Arena *arena, const AxisFacts *facts) {
  const AxisGraph *graph = facts->graph;
  U32Vec *lists = ARENA_NEW(arena, U32Vec, graph->module->values.count);
  for (ValueId value = 0; value < graph->module->values.count; value++)
    if (graph->nodes.items[value].rule == RULE_MERGE)
      lists[value] = graph->nodes.items[value].inputs;
  return lists;
}

bool value_is_induction(const MlirModule *module, ValueId id) {
  const MlirValue *value = id == NO_INDEX ? NULL : &module->values.items[id];
  return value && value->block != NO_INDEX && value->index == 0 &&
         module->ops.items[value->op].kind == OP_FOR;
}

bool value_is_loop_carried(const MlirModule *module, ValueId id) {
  return id != NO_INDEX && mlir_role(module, module->values.items[id].op) == ROLE_LOOP &&
         !value_is_induction(module, id);
}
