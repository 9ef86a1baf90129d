#include "analysis/access/refute.h"

#include "analysis/axis/arithmetic.h"

// An index is a few dozen ops. The budget bounds both the recursion and shared subexpressions.
enum { MAX_STEPS = 128, MAX_SAMPLED_RANK = 8, SAMPLED_PROGRAMS = 2 };

typedef struct {
  int64_t along[MAX_SAMPLED_RANK];
} Position;

typedef struct {
  const AxisGraph *graph;
  int64_t program;
  unsigned steps;
} Sampler;

static bool is_small(Figure number) {
  return number.known && number.value >= INT32_MIN && number.value <= INT32_MAX;
}

static Figure sample(Sampler *s, ValueId value, Position at) {
  const AxisNode *node = &s->graph->nodes.items[value];
  const uint32_t *inputs = node->inputs.items;
  if (++s->steps > MAX_STEPS || node->is_pointer || node->rank > MAX_SAMPLED_RANK)
    return (Figure){0};
  for (uint32_t dim = 0; dim < node->rank; dim++)
    at.along[dim] %= MAX(node->shape[dim], 1);
  switch (node->rule) {
  case RULE_CONSTANT:
    return figure_of(node->number);
  case RULE_RANGE:
    return is_small(figure_of(node->number)) ? figure_of(node->number + at.along[0]) : (Figure){0};
  case RULE_NEW_AXIS:
    for (int64_t dim = MAX(node->number, 0); dim + 1 < MAX_SAMPLED_RANK; dim++)
      at.along[dim] = at.along[dim + 1];
    return sample(s, inputs[0], at);
  case RULE_COPY:
  case RULE_SPLAT:
  case RULE_BROADCAST:
  case RULE_COUNTER: // on the first trip
    return sample(s, inputs[0], at);
  case RULE_SELECT: {
    Figure condition = sample(s, inputs[0], at);
    return condition.known ? sample(s, inputs[condition.value ? 1 : 2], at) : condition;
  }
  default:
    break;
  }
  if (node->op != NO_INDEX && s->graph->module->ops.items[node->op].kind == OP_GET_PROGRAM_ID)
    return figure_of(s->program);
  if (node->rule < RULE_COMPARE)
    return (Figure){0};
  Figure a = sample(s, inputs[0], at), b = sample(s, inputs[1], at);
  if (!is_small(a) || !is_small(b))
    return (Figure){0};
  return binary_fold(node, a.value, b.value);
}

static Figure element(const AxisGraph *graph, Demand demand, int64_t program, int64_t index) {
  Position at = {0};
  at.along[demand.dim] = index;
  Figure number = sample(&(Sampler){graph, program}, demand.value, at);
  return is_small(number) ? number : (Figure){0};
}

static bool breaks(Demand demand, int64_t index, int64_t previous, int64_t number) {
  bool starts_group = index % demand.want == 0;
  if (demand.fact == CONSTANCY)
    return !starts_group && number != previous;
  if (starts_group)
    return number % demand.want != 0;
  // Divisibility is of the first element of each run.
  return number != previous + 1 && (demand.fact == CONTIGUITY || number % demand.want != 0);
}

static bool group_breaks(const AxisGraph *graph, Demand demand, int64_t program, int64_t first) {
  int64_t end = MIN(first + demand.want, graph->nodes.items[demand.value].shape[demand.dim]);
  for (int64_t index = first, previous = 0; index < end; index++) {
    Figure number = element(graph, demand, program, index);
    if (!number.known)
      return false;
    if (breaks(demand, index, previous, number.value))
      return true;
    previous = number.value;
  }
  return false;
}

bool hint_is_refuted(const AxisGraph *graph, Demand demand) {
  const AxisNode *node = &graph->nodes.items[demand.value];
  if (demand.dim >= MIN(node->rank, MAX_SAMPLED_RANK) || demand.want < 1)
    return false;
  int64_t extent = MIN(node->shape[demand.dim], INT32_MAX);
  for (int64_t program = 0; program < SAMPLED_PROGRAMS; program++)
    for (int64_t first = 0; first < extent; first = MAX(2 * first, demand.want))
      if (group_breaks(graph, demand, program, first))
        return true;
  return false;
}
