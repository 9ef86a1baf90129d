// The facts of one node from those of its inputs, by the rules of one Triton release.
#include "analysis/compiler/axis/arithmetic.h"

// What divides 0 in the 32 bits that hold a range's start.
enum { RANGE_UNBOUNDED = 1 << 30 };

static const AxisInfo *input(const AxisFacts *facts, const AxisNode *node, uint32_t index) {
  return axis_info(facts, index < node->inputs.count ? node->inputs.items[index] : NO_INDEX);
}

static void copy(AxisInfo *out, const AxisInfo *from) {
  for (uint32_t dim = 0; dim < out->rank; dim++)
    out->dims[dim] = axis_dim(from, dim);
  out->constant = from->constant;
}

// Where every element starts a run, that dimension's divisibility holds for all elements.
static int64_t divisor_of_all(const AxisInfo *info) {
  int64_t divisor = 1;
  for (uint32_t dim = 0; dim < info->rank; dim++)
    if (info->dims[dim].of[CONTIGUITY] == 1)
      divisor = MAX(divisor, info->dims[dim].of[DIVISIBILITY]);
  return divisor;
}

static void share_divisor(const Rules *rules, AxisInfo *info) {
  int64_t divisor = rules->dimensions_share_a_divisor ? divisor_of_all(info) : 1;
  for (uint32_t dim = 0; dim < info->rank; dim++)
    info->dims[dim].of[DIVISIBILITY] = MAX(info->dims[dim].of[DIVISIBILITY], divisor);
}

bool axis_join(const Rules *rules, AxisInfo *into, const AxisInfo *other) {
  AxisDim before[MLIR_MAX_RANK];
  size_t bytes = into->rank * sizeof *before;
  memcpy(before, into->dims, bytes);
  for (uint32_t dim = 0; dim < into->rank; dim++)
    into->dims[dim] = dim_of_either(rules, into->dims[dim], axis_dim(other, dim));
  share_divisor(rules, into);
  bool loses_constant = into->constant.known &&
                        (!other->constant.known || other->constant.value != into->constant.value);
  if (loses_constant)
    into->constant = (Figure){0};
  return loses_constant || memcmp(before, into->dims, bytes) != 0;
}

static bool merge(const AxisFacts *facts, const AxisNode *node, AxisInfo *out) {
  bool any = false;
  for (uint32_t i = 0; i < node->inputs.count; i++) {
    const AxisInfo *from = input(facts, node, i);
    if (from->rank && any)
      axis_join(facts->rules, out, from);
    else if (from->rank)
      copy(out, from);
    any |= from->rank > 0;
  }
  return any;
}

// Callers and the parameter's own attributes each bound it. Constants do not cross a call.
static AxisDim parameter(const AxisFacts *facts, const AxisNode *node, uint32_t dim) {
  AxisDim result;
  for (Fact fact = 0; fact < FACT_COUNT; fact++) {
    int64_t bound = node->hints[fact] ? node->hints[fact][dim] : 0;
    VEC_EACH (const ValueId, passed, &node->inputs)
      bound = axis_gcd(bound, axis_fact(facts, *passed, fact, dim));
    result.of[fact] = MAX(bound, 1);
  }
  return result;
}

static AxisDim new_axis(const AxisInfo *from) {
  int64_t divisor = 0;
  for (uint32_t dim = 0; dim < from->rank; dim++)
    divisor = axis_gcd(divisor, divisor_of_each(from->dims[dim]));
  return (AxisDim){{1, from->constant.known ? axis_power_in(from->constant.value) : divisor, 1}};
}

// How many equal values follow each other in row-major order, from dimension `dim` outwards.
static int64_t equal_outwards(const AxisInfo *from, const int64_t *shape, uint32_t dim) {
  int64_t count = 1;
  for (uint32_t at = dim + 1; at-- > 0;) {
    count *= MIN(from->dims[at].of[CONSTANCY], shape[at]);
    if (from->dims[at].of[CONSTANCY] != shape[at])
      break;
  }
  return count;
}

// One step along a dimension of the result is `stride` elements, which falls inside one dimension
// of the source. Runs survive only if it is one step there too.
static AxisDim reshaped(const AxisInfo *from, const int64_t *shape, const AxisNode *node,
                        uint32_t along) {
  int64_t stride = 1, extent = node->shape[along];
  while (++along < node->rank)
    stride *= node->shape[along];
  uint32_t dim = from->rank - 1;
  for (; dim && stride >= shape[dim]; dim--)
    stride /= shape[dim];
  AxisDim source = from->dims[dim], result = {{1, divisor_of_all(from), 1}};
  int64_t run = source.of[CONTIGUITY], divisor = source.of[DIVISIBILITY];
  if (run > 1 && stride == 1) {
    result.of[CONTIGUITY] = MIN(run, extent);
    divisor = run > extent ? MIN(divisor, extent) : divisor;
    result.of[DIVISIBILITY] = MAX(result.of[DIVISIBILITY], divisor);
  } else if (run == 1) {
    result.of[CONSTANCY] = MIN(extent, MAX(equal_outwards(from, shape, dim) / stride, 1));
  }
  return result;
}

static AxisDim dim_by_rule(const AxisFacts *facts, const AxisNode *node, uint32_t dim) {
  const AxisInfo *from = input(facts, node, 0);
  const AxisNode *source = node->inputs.count ? axis_node(facts, node->inputs.items[0]) : node;
  AxisDim same = axis_dim(from, dim);
  int64_t extent = node->shape[dim], divisor = same.of[DIVISIBILITY];
  switch (node->rule) {
  case RULE_PARAMETER:
    return parameter(facts, node, dim);
  case RULE_COUNTER:
    return (AxisDim){{1, axis_gcd(divisor, input(facts, node, 1)->dims->of[DIVISIBILITY]), 1}};
  case RULE_CONSTANT:
    return (AxisDim){{1, axis_power_in(node->number), extent}};
  case RULE_RANGE:
    return dim ? same : (AxisDim){{extent, MIN(axis_power_in(node->number), RANGE_UNBOUNDED), 1}};
  case RULE_POISON:
    return (AxisDim){{AXIS_UNBOUNDED, AXIS_UNBOUNDED, AXIS_UNBOUNDED}};
  case RULE_POINTER_CAST:
    divisor = same.of[CONTIGUITY] > 1 ? axis_gcd(divisor, node->number) : divisor;
    return (AxisDim){{1, divisor, same.of[CONSTANCY]}};
  case RULE_SPLAT:
    return (AxisDim){{1, from->dims->of[DIVISIBILITY], extent}};
  case RULE_BROADCAST:
    return dim < source->rank && source->shape[dim] > 1 ? same : (AxisDim){{1, divisor, extent}};
  case RULE_NEW_AXIS:
    return dim == node->number ? new_axis(from) : axis_dim(from, dim - (dim > node->number));
  case RULE_TRANSPOSE:
    return axis_dim(from, (uint32_t)node->order[dim]);
  case RULE_RESHAPE:
    return from->constant.known ? (AxisDim){{1, axis_power_in(from->constant.value), extent}}
                                : reshaped(from, source->shape, node, dim);
  case RULE_LOAD:
    return (AxisDim){
        {1, 1,
         axis_gcd(same.of[CONSTANCY], axis_fact(facts, *VEC_LAST(&node->inputs), CONSTANCY, dim))}};
  default:
    return node->rule == RULE_COPY && from->rank == node->rank ? same : axis_nothing_known;
  }
}

static void by_rule(const AxisFacts *facts, const AxisNode *node, AxisInfo *out) {
  const AxisInfo *from = input(facts, node, 0);
  if (node->rule == RULE_CONSTANT)
    out->constant = figure_of(node->number);
  else if (node->rule == RULE_COPY ? from->rank == node->rank
                                   : node->rule > RULE_COPY && node->rule <= RULE_RESHAPE)
    out->constant = from->constant;
  for (uint32_t dim = 0; dim < out->rank; dim++)
    out->dims[dim] = dim_by_rule(facts, node, dim);
}

static void select_between(const AxisFacts *facts, const AxisNode *node, AxisInfo *out) {
  const AxisInfo *test = input(facts, node, 0), *a = input(facts, node, 1),
                 *b = input(facts, node, 2);
  if (test->constant.known) {
    copy(out, test->constant.value ? a : b);
    return;
  }
  const Rules *rules = facts->rules;
  if (a->constant.known && b->constant.known && a->constant.value == b->constant.value)
    out->constant = a->constant;
  for (uint32_t dim = 0; dim < out->rank; dim++) {
    out->dims[dim] =
        axis_node(facts, node->inputs.items[0])->is_tensor
            ? dim_of_select(rules, axis_dim(test, dim), axis_dim(a, dim), axis_dim(b, dim))
            : dim_of_either(rules, axis_dim(a, dim), axis_dim(b, dim));
    if (out->constant.known && rules->folds_whole_tiles)
      out->dims[dim].of[CONSTANCY] = node->shape[dim];
  }
}

bool axis_evaluate(const AxisFacts *facts, const AxisNode *node, AxisInfo *out) {
  *out = (AxisInfo){node->rank, out->dims};
  if (node->rule == RULE_MERGE)
    return merge(facts, node, out);
  for (uint32_t i = 0; i < node->inputs.count; i++)
    if (!input(facts, node, i)->rank)
      return false;

  if (node->rule == RULE_SELECT)
    select_between(facts, node, out);
  else if (node->rule >= RULE_COMPARE)
    axis_binary(facts, node, out);
  else
    by_rule(facts, node, out);
  share_divisor(facts->rules, out);
  // A hint replaces the computed fact, unchecked.
  for (Fact fact = 0; fact < FACT_COUNT && node->rule != RULE_PARAMETER; fact++)
    for (uint32_t dim = 0; node->hints[fact] && dim < out->rank; dim++)
      out->dims[dim].of[fact] = node->hints[fact][dim];
  share_divisor(facts->rules, out);
  return true;
}
