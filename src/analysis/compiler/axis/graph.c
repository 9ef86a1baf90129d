#include "analysis/compiler/axis/graph.h"

#include "analysis/dataflow/integers.h"
#include "analysis/dataflow/values.h"
#include "ir/mlir_attr.h"

// Triton's tensors hold at most 2^20 elements. This keeps products of extents far from overflow.
#define MAX_ELEMENTS ((int64_t)1 << 40)

static const AxisRule op_rules[OP_KIND_COUNT] = {
    [OP_CONSTANT] = RULE_CONSTANT,
    [OP_MAKE_RANGE] = RULE_RANGE,
    [OP_POISON] = RULE_POISON,
    [OP_EXTSI] = RULE_COPY,
    [OP_EXTUI] = RULE_COPY,
    [OP_TRUNCI] = RULE_COPY,
    [OP_INDEX_CAST] = RULE_COPY,
    [OP_BITCAST] = RULE_COPY,
    [OP_CONVERT_LAYOUT] = RULE_COPY,
    [OP_UNREALIZED_CAST] = RULE_COPY,
    [OP_SET_AUTO_LAYOUT] = RULE_COPY,
    [OP_SPLAT] = RULE_SPLAT,
    [OP_EXPAND_DIMS] = RULE_NEW_AXIS,
    [OP_BROADCAST] = RULE_BROADCAST,
    [OP_TRANS] = RULE_TRANSPOSE,
    [OP_RESHAPE] = RULE_RESHAPE,
    [OP_LOAD] = RULE_LOAD,
    [OP_SELECT] = RULE_SELECT,
    [OP_CMPI] = RULE_COMPARE,
    [OP_ADDPTR] = RULE_ADD,
    [OP_ADDI] = RULE_ADD,
    [OP_SUBI] = RULE_SUB,
    [OP_MULI] = RULE_MUL,
    [OP_DIVSI] = RULE_DIV,
    [OP_DIVUI] = RULE_DIV,
    [OP_REMSI] = RULE_REM,
    [OP_REMUI] = RULE_REM,
    [OP_SHLI] = RULE_SHL,
    [OP_SHRSI] = RULE_SHR,
    [OP_SHRUI] = RULE_SHR,
    [OP_ANDI] = RULE_AND,
    [OP_ORI] = RULE_OR,
    [OP_XORI] = RULE_XOR,
    [OP_MINSI] = RULE_MIN,
    [OP_MINUI] = RULE_MIN,
    [OP_MAXSI] = RULE_MAX,
    [OP_MAXUI] = RULE_MAX,
};

static AxisRule rule_for(const Rules *rules, OpKind kind) {
  bool is_unknown = (kind == OP_POISON && !rules->follows_poison) ||
                    (kind == OP_INDEX_CAST && !rules->follows_index_casts) ||
                    (kind == OP_SET_AUTO_LAYOUT && !rules->follows_auto_layouts) ||
                    (kind == OP_TRANS && !rules->follows_transposes) ||
                    (kind == OP_RESHAPE && !rules->follows_reshapes);
  return is_unknown ? RULE_OPAQUE : op_rules[kind];
}

static uint32_t count_inputs(AxisRule rule, const MlirOp *op) {
  if (rule == RULE_LOAD)
    return 1 + (op->operands.count > 1);
  return rule == RULE_SELECT ? 3 : rule >= RULE_COMPARE ? 2 : rule >= RULE_COPY;
}

static const Str hint_names[FACT_COUNT] = {S_INIT("tt.contiguity"), S_INIT("tt.divisibility"),
                                           S_INIT("tt.constancy")};

static AxisNode typed_node(Arena *arena, OpId op, const MlirType *type) {
  static const int64_t scalar_shape[] = {1};
  AxisNode node = {.op = op, .rank = 1, .shape = scalar_shape};
  node.is_pointer = mlir_pointee(type->element).len > 0;
  if (!type->rank || (type->kind != TYPE_TENSOR && type->kind != TYPE_BLOCK_POINTER))
    return node;
  int64_t *shape = ARENA_NEW(arena, int64_t, type->rank), room = MAX_ELEMENTS;
  for (uint32_t dim = 0; dim < type->rank; dim++) {
    shape[dim] = MIN(MAX(type->shape[dim], 1), room);
    room /= shape[dim];
  }
  node.is_tensor = type->kind == TYPE_TENSOR;
  node.rank = type->rank;
  node.shape = shape;
  return node;
}

static int64_t pointee_bytes(const MlirType *type) {
  return MAX(mlir_element_bits(mlir_pointee(type->element)) / 8, 1);
}

static int64_t as_constant(const Rules *rules, int64_t number, unsigned bits) {
  if (!rules->constants_are_signed && bits && bits < 64)
    return (int64_t)integer_unsigned(number, bits);
  return bits == 1 ? -(number & 1) : number;
}

static void read_cast(const AxisFacts *facts, const MlirType *type, AxisNode *node) {
  ValueId source = node->inputs.items[0];
  // During lowering a tensor passes through LLVM's structs, and keeps its facts.
  if (str_starts(type->element, S("!llvm.")) && source < facts->nodes.count) {
    node->rank = axis_node(facts, source)->rank;
    node->shape = axis_node(facts, source)->shape;
  }
  if (!facts->rules->pointer_casts_cut_runs || !node->is_pointer)
    return;
  node->number = pointee_bytes(mlir_type_of(facts->module, source));
  if (node->number != pointee_bytes(type))
    node->rule = RULE_POINTER_CAST;
}

// False if the op lacks something that its rule needs.
static bool read_details(const AxisFacts *facts, const MlirType *type, AxisNode *node) {
  AxisRule rule = node->rule;
  if (rule == RULE_COPY)
    read_cast(facts, type, node);
  if (rule == RULE_ADD || rule == RULE_SUB)
    node->number = pointee_bytes(type);
  if (rule == RULE_TRANSPOSE)
    return (node->order = typed_op(facts->module, node->op)->order) != NULL;
  if (rule != RULE_CONSTANT && rule != RULE_RANGE && rule != RULE_NEW_AXIS && rule != RULE_COMPARE)
    return true;
  Figure number = typed_op(facts->module, node->op)->number;
  node->number = number.value;
  if (rule == RULE_CONSTANT) {
    node->number = as_constant(facts->rules, number.value, mlir_element_bits(type->element));
    return number.known && str_starts(type->element, S("i"));
  }
  if (rule == RULE_NEW_AXIS)
    return number.known && number.value >= 0 && number.value < node->rank;
  return number.known && (rule == RULE_RANGE || node->is_tensor);
}

static AxisNode result_node(Arena *arena, const AxisFacts *facts, OpId id, const MlirType *type) {
  const MlirModule *module = facts->module;
  const MlirOp *op = &module->ops.items[id];
  AxisNode node = typed_node(arena, id, type);
  AxisNode opaque = node;
  node.rule = rule_for(facts->rules, op->kind);
  VEC_RESERVE(arena, &node.inputs, count_inputs(node.rule, op));
  for (uint32_t i = 0; i < node.inputs.capacity && mlir_operand(module, id, i) != NO_INDEX; i++)
    VEC_PUSH(arena, &node.inputs, mlir_operand(module, id, i));
  if (node.inputs.count < node.inputs.capacity || !read_details(facts, type, &node))
    node = opaque;
  if (str_contains(op->attributes, S("tt.")))
    for (Fact fact = 0; fact < FACT_COUNT; fact++)
      node.hints[fact] =
          typed_list(arena, mlir_op_attr(module, id, hint_names[fact]), node.rank, 1);
  return node;
}

static AxisNode value_node(Arena *arena, const AxisFacts *facts, const Flow *flow, ValueId id) {
  const MlirModule *module = facts->module;
  const MlirValue *value = &module->values.items[id];
  AxisNode node = value->block == NO_INDEX
                      ? result_node(arena, facts, value->op, mlir_type_of(module, id))
                      : typed_node(arena, value->op, mlir_type_of(module, id));
  ValueId start = mlir_operand(module, value->op, 0), step = mlir_operand(module, value->op, 2);
  if (flow->inflows[id].count) {
    node.rule = RULE_MERGE;
    node.inputs = flow->inflows[id];
    node.is_region_result = value->block == NO_INDEX;
  } else if (value_is_induction(module, id) && start != NO_INDEX && step != NO_INDEX) {
    node.rule = RULE_COUNTER;
    VEC_PUSH(arena, &node.inputs, start);
    VEC_PUSH(arena, &node.inputs, step);
  } else if (value_is_parameter(module, id)) {
    node.rule = RULE_PARAMETER;
    for (Fact fact = 0; fact < FACT_COUNT; fact++)
      node.hints[fact] =
          typed_list(arena, mlir_argument_attr(module, id, hint_names[fact]), node.rank, 1);
  }
  return node;
}

static void link_call(Arena *arena, AxisFacts *facts, OpId call, OpId callee) {
  IdRange parameters = region_arguments(facts->module, callee, 0);
  for (uint32_t i = 0; i < parameters.count; i++) {
    ValueId passed = mlir_operand(facts->module, call, i);
    if (passed != NO_INDEX && axis_node(facts, passed)->rank == 1)
      VEC_PUSH(arena, &facts->nodes.items[parameters.first + i].inputs, passed);
  }
}

void axis_read_nodes(Arena *arena, AxisFacts *facts, const Flow *flow) {
  const MlirModule *module = flow->module;
  VEC_RESERVE(arena, &facts->nodes, module->values.count + 1);
  for (ValueId id = 0; id < module->values.count; id++)
    VEC_PUSH(arena, &facts->nodes, value_node(arena, facts, flow, id));
  for (OpId id = 0; id < module->ops.count; id++)
    if (flow->callees[id] != NO_INDEX) {
      link_call(arena, facts, id, flow->callees[id]);
    } else if (!module->ops.items[id].results.count && op_rules[module->ops.items[id].kind]) {
      MlirType type = mlir_result_type(module, id, 0);
      VEC_PUSH(arena, &facts->nodes, result_node(arena, facts, id, &type));
    }
}
