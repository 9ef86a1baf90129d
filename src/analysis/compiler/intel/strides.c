#include "analysis/compiler/intel/strides.h"

#include "analysis/compiler/axis/graph.h"
#include "analysis/dataflow/values.h"

// Of a value that has not been reached yet.
#define STRIDE_PENDING INT64_MIN

struct Strides {
  const Flow *flow;
  const AxisFacts *facts;
  int64_t **steps; // of each tensor, for each dimension
};

static int64_t step_of(const Strides *s, ValueId value, uint32_t dim) {
  bool exists = value != NO_INDEX && s->steps[value] && dim < axis_node(s->facts, value)->rank;
  return exists ? s->steps[value][dim] : STRIDE_UNKNOWN;
}

int64_t stride_of(const Strides *s, ValueId value, uint32_t dim) {
  return MAX(step_of(s, value, dim), STRIDE_UNKNOWN);
}

static int64_t product_step(const Strides *s, ValueId a, ValueId b, uint32_t dim) {
  int64_t step_a = step_of(s, a, dim), step_b = step_of(s, b, dim), product;
  Figure factor = axis_info(s->facts, step_a ? b : a)->constant;
  if (!step_a && !step_b)
    return 0;
  if (!factor.known || step_a < 0 || step_b < 0 ||
      __builtin_mul_overflow(MAX(step_a, step_b), factor.value, &product))
    return STRIDE_UNKNOWN;
  return MAX(product, STRIDE_UNKNOWN);
}

static int64_t remainder_step(const Strides *s, ValueId a, ValueId b, uint32_t dim) {
  int64_t step = step_of(s, a, dim);
  int64_t period =
      MIN(axis_fact(s->facts, a, DIVISIBILITY, dim), axis_fact(s->facts, b, DIVISIBILITY, dim));
  if (step < 0)
    return STRIDE_UNKNOWN;
  // Without it, any run of two that survives the remainder counts as a stride of 1.
  if (!s->facts->rules->has_stride_analysis)
    return step == 1 && period > 1 ? 1 : STRIDE_UNKNOWN;
  if (!step && !step_of(s, b, dim))
    return 0;
  bool never_wraps = step && axis_node(s->facts, a)->shape[dim] - 1 <= (period - 1) / step;
  return axis_info(s->facts, b)->constant.known && never_wraps ? step : STRIDE_UNKNOWN;
}

static int64_t quotient_step(const Strides *s, ValueId a, ValueId b, uint32_t dim) {
  int64_t step = step_of(s, a, dim);
  Figure divisor = axis_info(s->facts, b)->constant;
  if (step >= 0 && divisor.known && divisor.value > 0 && step % divisor.value == 0)
    return step / divisor.value;
  return !step && !s->facts->rules->has_stride_analysis ? 0 : STRIDE_UNKNOWN;
}

static int64_t result_step(const Strides *s, ValueId value, uint32_t dim) {
  const MlirModule *module = s->flow->module;
  OpId op = mlir_defining_op(module, value);
  ValueId a = value_operand(module, value, 0), b = value_operand(module, value, 1);
  int64_t step_a = step_of(s, a, dim), step_b = step_of(s, b, dim), result;
  if (step_a == STRIDE_PENDING || step_b == STRIDE_PENDING)
    return STRIDE_PENDING;
  switch (value_made_by(module, value)) {
  case OP_MAKE_RANGE:
    return 1;
  case OP_SPLAT:
    return 0;
  case OP_CONSTANT:
    return axis_info(s->facts, value)->constant.known ? 0 : STRIDE_UNKNOWN;
  case OP_ADDI:
  case OP_ADDPTR:
    return step_a < 0 || step_b < 0 || __builtin_add_overflow(step_a, step_b, &result)
               ? STRIDE_UNKNOWN
               : result;
  case OP_SUBI:
    return step_b < 0 || step_a < step_b ? STRIDE_UNKNOWN : step_a - step_b;
  case OP_MULI:
    return product_step(s, a, b, dim);
  case OP_DIVSI:
  case OP_DIVUI:
    return quotient_step(s, a, b, dim);
  case OP_REMSI:
  case OP_REMUI:
    return remainder_step(s, a, b, dim);
  case OP_EXPAND_DIMS:
    result = typed_op(module, op)->number.value;
    return dim == result ? 0 : step_of(s, a, dim - (dim > result));
  case OP_TRANS:
    return typed_op(module, op)->order ? step_of(s, a, (uint32_t)typed_op(module, op)->order[dim])
                                       : STRIDE_UNKNOWN;
  default:
    return value_wrapped_by(module, value) == NO_INDEX ? STRIDE_UNKNOWN : step_a;
  }
}

static int64_t next_step(const Strides *s, ValueId value, uint32_t dim) {
  int64_t step = STRIDE_PENDING, extent = axis_node(s->facts, value)->shape[dim];
  VEC_EACH (const ValueId, from, &s->flow->inflows[value]) {
    int64_t other = step_of(s, *from, dim);
    if (other != STRIDE_PENDING)
      step = step == STRIDE_PENDING || step == other ? other : STRIDE_UNKNOWN;
  }
  if (s->flow->inflows[value].count)
    return step;
  step = result_step(s, value, dim);
  bool is_hinted = s->facts->rules->has_stride_analysis && step == STRIDE_UNKNOWN && extent > 1 &&
                   axis_fact(s->facts, value, CONTIGUITY, dim) >= extent;
  return is_hinted ? 1 : step;
}

static bool update(void *context, ValueId value) {
  const Strides *s = context;
  bool changed = false;
  for (uint32_t dim = 0; s->steps[value] && dim < axis_node(s->facts, value)->rank; dim++) {
    int64_t step = next_step(s, value, dim);
    changed |= step != s->steps[value][dim];
    s->steps[value][dim] = step;
  }
  return changed;
}

const Strides *strides_analyze(Arena *arena, const Flow *flow, const AxisFacts *facts) {
  uint32_t count = flow->module->values.count;
  Strides *s = ARENA_NEW(arena, Strides, 1);
  *s = (Strides){flow, facts, ARENA_NEW(arena, int64_t *, count)};
  Worklist work = worklist_new(arena, count);
  for (ValueId value = 0; value < count; value++) {
    const AxisNode *node = axis_node(facts, value);
    if (!node->is_tensor)
      continue;
    s->steps[value] = ARENA_NEW(arena, int64_t, node->rank);
    for (uint32_t dim = 0; dim < node->rank; dim++)
      s->steps[value][dim] = STRIDE_PENDING;
    worklist_add(&work, value);
  }
  flow_settle(arena, flow, &work, update, s);
  return s;
}
