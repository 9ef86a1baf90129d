#include "analysis/dataflow/values.h"

OpKind value_made_by(const MlirModule *module, ValueId value) {
  OpId op = mlir_defining_op(module, value);
  return op == NO_INDEX ? OP_UNKNOWN : module->ops.items[op].kind;
}

ValueId value_operand(const MlirModule *module, ValueId value, uint32_t index) {
  OpId op = mlir_defining_op(module, value);
  return op == NO_INDEX ? NO_INDEX : mlir_operand(module, op, index);
}

ValueId value_wrapped_by(const MlirModule *module, ValueId value) {
  static const bool wraps[OP_KIND_COUNT] = {
      [OP_SPLAT] = true,   [OP_BROADCAST] = true,      [OP_EXPAND_DIMS] = true,
      [OP_EXTSI] = true,   [OP_EXTUI] = true,          [OP_TRUNCI] = true,
      [OP_BITCAST] = true, [OP_CONVERT_LAYOUT] = true, [OP_INDEX_CAST] = true,
  };
  return wraps[value_made_by(module, value)] ? value_operand(module, value, 0) : NO_INDEX;
}

ValueId value_unwrapped(const MlirModule *module, ValueId value) {
  for (int i = 0; i < MAX_WRAPPERS && value_wrapped_by(module, value) != NO_INDEX; i++)
    value = value_wrapped_by(module, value);
  return value;
}

Figure value_literal(const MlirModule *module, ValueId value) {
  return literal_integer(module, value_unwrapped(module, value));
}

bool value_is_parameter(const MlirModule *module, ValueId id) {
  const MlirValue *value = id == NO_INDEX ? NULL : &module->values.items[id];
  return value && mlir_role(module, value->op) == ROLE_FUNCTION &&
         value->block == mlir_entry_block(module, value->op, 0);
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

ValueId op_result(const MlirModule *module, OpId op) {
  return module->ops.items[op].results.count ? module->ops.items[op].results.first : NO_INDEX;
}

const MlirType *op_result_type(const MlirModule *module, OpId op) {
  return mlir_type_of(module, op_result(module, op));
}

bool op_is_elementwise(const MlirOp *op) {
  return str_starts(op->name, S("arith.")) || str_starts(op->name, S("math.")) ||
         str_eq(op->name, S("tt.fp_to_fp")) || op->kind == OP_EXTERN_ELEMENTWISE;
}
