#include "analysis/compiler/intel/dot_flow.h"

#include "analysis/dataflow/values.h"
#include "analysis/dataflow/walk.h"

enum { FLOWS_TO = FLOW_TO_RESULT | FLOW_TO_A | FLOW_TO_B | FLOW_TO_TRANSPOSED_B };

typedef struct {
  const Flow *flow;
  Worklist work;
  unsigned *flows;
} Spreader;

static bool uses_matrix_units(const MlirModule *module, OpId op) {
  return mlir_role(module, op) == ROLE_DOT && dot_suits_matrix_units(typed_op(module, op)->dot);
}

// In a TTGIR, a conversion or a trip through shared memory stands where the layout did not spread.
static bool keeps_elements(const MlirOp *op) {
  return op_is_elementwise(op) || op->kind == OP_CONVERT_LAYOUT || op->kind == OP_LOCAL_ALLOC ||
         op->kind == OP_LOCAL_LOAD;
}

static unsigned flow_to_operand(const MlirModule *module, OpId id, uint32_t index,
                                unsigned of_result) {
  const MlirOp *op = &module->ops.items[id];
  if (uses_matrix_units(module, id)) {
    uint32_t b = typed_op(module, id)->dot->b;
    return index == 0 ? FLOW_TO_A : index == b ? FLOW_TO_B : FLOW_TO_RESULT;
  }
  if (op->kind == OP_TRANS || op->kind == OP_MEMDESC_TRANS)
    return of_result & FLOW_TO_B ? FLOW_TO_TRANSPOSED_B : 0;
  if (!keeps_elements(op))
    return 0;
  return (of_result & FLOWS_TO) | (of_result & FLOW_FROM_RESULT ? FLOW_TO_RESULT : 0);
}

static void spread(Spreader *s, ValueId value, unsigned flows) {
  if (value != NO_INDEX && flows & ~s->flows[value]) {
    s->flows[value] |= flows;
    worklist_add(&s->work, value);
  }
}

static void spread_from(Spreader *s, ValueId value) {
  const MlirModule *module = s->flow->module;
  unsigned flows = s->flows[value];
  VEC_EACH (const ValueId, next, &s->flow->outflows[value])
    spread(s, *next, flows & FLOW_FROM_RESULT);
  VEC_EACH (const OpId, user, &s->flow->users[value])
    if (keeps_elements(&module->ops.items[*user]))
      spread(s, op_result(module, *user), flows & FLOW_FROM_RESULT);
  VEC_EACH (const ValueId, from, &s->flow->inflows[value])
    spread(s, *from, flows & FLOWS_TO);
  OpId op = mlir_defining_op(module, value);
  for (uint32_t i = 0; op != NO_INDEX && i < module->ops.items[op].operands.count; i++)
    spread(s, mlir_operand(module, op, i), flow_to_operand(module, op, i, flows));
}

const unsigned *dot_flows(Arena *arena, const Flow *flow) {
  uint32_t count = flow->module->values.count;
  Spreader s = {flow, worklist_new(arena, count), ARENA_NEW(arena, unsigned, count)};
  for (OpId op = 0; op < flow->module->ops.count; op++)
    if (uses_matrix_units(flow->module, op))
      spread(&s, op_result(flow->module, op), FLOW_FROM_RESULT);
  while (s.work.count)
    spread_from(&s, worklist_take(&s.work));
  return s.flows;
}
