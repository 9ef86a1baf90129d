#include "analysis/explain/width/culprit.h"

#include "analysis/compiler/axis/arithmetic.h"
#include "analysis/dataflow/values.h"

// How far to look into a factor for what it is made of.
enum { MAX_FACTOR_DEPTH = 4 };

typedef struct {
  uint32_t inquiry;
  int64_t want;
} Asked;

struct Inquirer {
  Arena *arena;
  const MlirModule *module;
  Inquiry found;
  U32Vec pending; // a stack of demands
  Asked *asked;   // by value and fact, so that loops end and shared values count once
  uint32_t inquiry;
  // The demand being followed:
  uint32_t at;
  Demand demand;
  const AxisNode *node;
  bool is_passed_on; // some input fails it too
};

Inquirer *inquirer_new(Arena *arena, const AxisFacts *facts) {
  Inquirer *q = ARENA_NEW(arena, Inquirer, 1);
  *q = (Inquirer){arena, facts->module,
                  .asked = ARENA_NEW(arena, Asked, (size_t)facts->nodes.count * FACT_COUNT)};
  return q;
}

bool is_uniform(const AxisFacts *facts, ValueId value, uint32_t dim) {
  const AxisNode *node = axis_node(facts, value);
  return dim >= node->rank || axis_fact(facts, value, CONSTANCY, dim) >= node->shape[dim];
}

uint32_t varying_side(const AxisFacts *facts, const AxisNode *node, uint32_t dim) {
  return node->rule != RULE_SHL && is_uniform(facts, node->inputs.items[0], dim);
}

U32Vec product_chain(Arena *arena, const AxisFacts *facts, ValueId product, uint32_t dim) {
  U32Vec chain = {0};
  const AxisNode *node = axis_node(facts, product);
  while (node->rule == RULE_MUL && chain.count < MAX_FACTOR_DEPTH) {
    uint32_t index = varying_side(facts, node, dim);
    if (!is_uniform(facts, node->inputs.items[!index], dim))
      break;
    VEC_PUSH(arena, &chain, product);
    product = node->inputs.items[index];
    node = axis_node(facts, product);
  }
  VEC_PUSH(arena, &chain, product);
  return chain;
}

static const AxisNode *node_of(const Inquirer *q, ValueId value) {
  return axis_node(q->found.facts, value);
}

// Under any broadcasts and casts.
static const AxisNode *inner_node(const Inquirer *q, ValueId value) {
  return node_of(q, value_unwrapped(q->module, value));
}

static ValueId input(const Inquirer *q, uint32_t index) {
  return q->node->inputs.items[index];
}

static int64_t input_fact(const Inquirer *q, uint32_t index, Fact fact) {
  return axis_fact(q->found.facts, input(q, index), fact, q->demand.dim);
}

static bool input_is_uniform(const Inquirer *q, uint32_t index) {
  return is_uniform(q->found.facts, input(q, index), q->demand.dim);
}

static bool input_is(const Inquirer *q, uint32_t index, int64_t value) {
  Figure constant = axis_info(q->found.facts, input(q, index))->constant;
  return constant.known && constant.value == value;
}

static void ask(Inquirer *q, Demand demand) {
  if (demand.dim >= node_of(q, demand.value)->rank ||
      axis_fact(q->found.facts, demand.value, demand.fact, demand.dim) >= demand.want)
    return;
  q->is_passed_on = true;
  Asked *asked = &q->asked[(size_t)demand.value * FACT_COUNT + demand.fact];
  if (asked->inquiry == q->inquiry && asked->want >= demand.want)
    return;
  *asked = (Asked){q->inquiry, demand.want};
  demand.parent = q->at;
  VEC_PUSH(q->arena, &q->found.demands, demand);
}

// The current demand, of an input.
static Demand of_input(const Inquirer *q, uint32_t index, Fact fact) {
  Demand demand = q->demand;
  demand.value = input(q, index);
  demand.fact = fact;
  return demand;
}

static void ask_input(Inquirer *q, uint32_t index, Fact fact) {
  ask(q, of_input(q, index, fact));
}

static void ask_inputs(Inquirer *q) {
  for (uint32_t i = 0; i < q->node->inputs.count; i++)
    ask_input(q, i, q->demand.fact);
}

// Whatever makes a mask vary, the user has to change its comparison.
static void accuse(Inquirer *q, Fault fault) {
  Culprit culprit = {fault, q->at};
  const Demand *demands = q->found.demands.items;
  if (q->demand.purpose == FOR_MASK && fault != FAULT_UNKNOWN_OP && fault != FAULT_INCLUSIVE) {
    culprit.fault = FAULT_VARYING_MASK;
    for (uint32_t at = q->at; at != NO_INDEX; at = demands[at].parent)
      if (node_of(q, demands[at].value)->rule == RULE_COMPARE)
        culprit.demand = at;
  }
  VEC_PUSH(q->arena, &q->found.culprits, culprit);
  q->is_passed_on = true;
}

// The fault of a value that limits the fact itself.
static Fault own_fault(const Inquirer *q) {
  static const Fault by_rule[RULE_COUNT] = {
      [RULE_LOAD] = FAULT_GATHER,  [RULE_DIV] = FAULT_DIVISION, [RULE_REM] = FAULT_MODULO,
      [RULE_MIN] = FAULT_CLAMP,    [RULE_MAX] = FAULT_CLAMP,    [RULE_MUL] = FAULT_STEP,
      [RULE_SHL] = FAULT_STEP,     [RULE_ADD] = FAULT_STEP,     [RULE_SUB] = FAULT_STEP,
      [RULE_SHR] = FAULT_DIVISION,
  };
  AxisRule rule = q->node->rule;
  const MlirOp *op = &q->module->ops.items[q->node->op];
  if (op->kind == OP_UNKNOWN && !op_is_elementwise(op))
    return FAULT_UNKNOWN_OP;
  if (q->demand.fact == DIVISIBILITY)
    return rule == RULE_CONSTANT || rule == RULE_RANGE ? FAULT_ODD_CONSTANT : FAULT_UNALIGNED;
  if (rule == RULE_RANGE)
    return q->demand.fact == CONTIGUITY ? FAULT_SHORT_RANGE : FAULT_STEP;
  if (q->demand.fact == CONTIGUITY && is_uniform(q->found.facts, q->demand.value, q->demand.dim))
    return FAULT_UNIFORM;
  if (op_info(op->kind)->role == ROLE_BUFFER_LOAD || op_info(op->kind)->role == ROLE_LOCAL_LOAD)
    return FAULT_GATHER;
  // Only a run is sure to repeat when it is divided.
  if (by_rule[rule] == FAULT_DIVISION && inner_node(q, input(q, 0))->rule == RULE_LOAD &&
      input_fact(q, 0, CONTIGUITY) == 1)
    return FAULT_GATHER;
  return by_rule[rule] ? by_rule[rule] : FAULT_OPAQUE;
}

// Ops that only move elements pass any demand to the dimension that they took it from.
static bool follow_shape(Inquirer *q) {
  AxisRule rule = q->node->rule;
  if (rule != RULE_COPY && (rule < RULE_SPLAT || rule > RULE_TRANSPOSE))
    return false;
  Demand demand = of_input(q, 0, q->demand.fact);
  const AxisNode *from = node_of(q, demand.value);
  if (rule == RULE_TRANSPOSE)
    demand.dim = (uint32_t)q->node->order[demand.dim];
  bool is_new = rule == RULE_SPLAT || (rule == RULE_NEW_AXIS && demand.dim == q->node->number);
  if (is_new) {
    for (demand.dim = 0; demand.fact == DIVISIBILITY && demand.dim < from->rank; demand.dim++)
      ask(q, demand);
  } else if (rule == RULE_NEW_AXIS) {
    demand.dim -= demand.dim > q->node->number;
    ask(q, demand);
  } else if (demand.fact == DIVISIBILITY || from->shape[MIN(demand.dim, from->rank - 1)] > 1) {
    ask(q, demand);
  }
  return true;
}

// What a loop adds on each trip is a stride.
static void follow_merge(Inquirer *q) {
  bool is_loop = mlir_role(q->module, q->node->op) == ROLE_LOOP;
  for (uint32_t i = 0; i < q->node->inputs.count; i++) {
    Demand demand = of_input(q, i, q->demand.fact);
    if (is_loop && i && demand.purpose == FOR_OFFSET && demand.fact == DIVISIBILITY)
      demand.purpose = FOR_STRIDE;
    ask(q, demand);
  }
}

// Among the terms of a sum, a remainder is most likely to step by 1, and a product least.
static int unit_step_likeness(const Inquirer *q, ValueId value, int depth) {
  const AxisNode *node = inner_node(q, value);
  if (!node->is_tensor || node->rule == RULE_CONSTANT || node->rule == RULE_MUL)
    return 0;
  if ((node->rule != RULE_ADD && node->rule != RULE_SUB) || depth == MAX_FACTOR_DEPTH)
    return 1 + (node->rule == RULE_REM);
  int left = unit_step_likeness(q, node->inputs.items[0], depth + 1);
  int right = unit_step_likeness(q, node->inputs.items[1], depth + 1);
  return MAX(left, right);
}

// Of a sum's two sides, one has to be the run, and the other constant along it. This ranks a side
// as the run: better the longer its runs and the shorter its constant stretches.
static int64_t run_likeness(const Inquirer *q, uint32_t side) {
  int64_t want = q->demand.want;
  return 4 * (MIN(input_fact(q, side, CONTIGUITY), want) -
              MIN(input_fact(q, side, CONSTANCY), want)) +
         (input_is_uniform(q, side) ? -1 : unit_step_likeness(q, input(q, side), 0));
}

static void follow_sum(Inquirer *q) {
  uint32_t run = run_likeness(q, 1) > run_likeness(q, 0);
  if (run && q->node->rule == RULE_SUB)
    return;
  ask_input(q, run, CONTIGUITY);
  if (!input_is_uniform(q, !run))
    ask_input(q, !run, CONSTANCY);
}

// `i * h * w` is one stride, and not two.
static void follow_scaled(Inquirer *q) {
  uint32_t index = varying_side(q->found.facts, q->node, q->demand.dim);
  Demand demand = of_input(q, index, CONTIGUITY);
  if (!input_is(q, !index, q->node->rule == RULE_MUL)) {
    accuse(q, FAULT_STEP);
    U32Vec chain = product_chain(q->arena, q->found.facts, q->demand.value, demand.dim);
    demand.value = chain.count > 1 ? *VEC_LAST(&chain) : demand.value;
  }
  ask(q, demand);
}

static void follow_contiguity(Inquirer *q) {
  AxisRule rule = q->node->rule;
  if (rule == RULE_ADD || rule == RULE_SUB) {
    follow_sum(q);
  } else if (rule == RULE_MUL || rule == RULE_SHL) {
    follow_scaled(q);
  } else if (rule == RULE_REM) {
    // In `i // 784 % 64` the runs are gone before the `%`, which would keep them.
    bool has_runs = input_fact(q, 0, CONTIGUITY) >= q->demand.want;
    if (has_runs || (input_fact(q, 1, DIVISIBILITY) < q->demand.want &&
                     inner_node(q, input(q, 0))->rule != RULE_DIV))
      accuse(q, FAULT_MODULO);
    ask_input(q, 0, has_runs ? DIVISIBILITY : CONTIGUITY);
  } else if (rule == RULE_SELECT && !input_is_uniform(q, 1) && !input_is_uniform(q, 2) &&
             (input_is_uniform(q, 0) || input_fact(q, 0, CONSTANCY) >= q->demand.want)) {
    ask_input(q, 1, CONTIGUITY);
    ask_input(q, 2, CONTIGUITY);
  }
}

static void follow_comparison(Inquirer *q) {
  uint32_t index = varying_side(q->found.facts, q->node, q->demand.dim);
  Predicate how = predicate_signless(q->node->number);
  if (!input_is_uniform(q, !index) || input_fact(q, index, CONTIGUITY) < q->demand.want ||
      how == COMPARE_EQ || how == COMPARE_NE) {
    ask_inputs(q);
  } else if ((how == COMPARE_LT || how == COMPARE_GE) == index) {
    accuse(q, FAULT_INCLUSIVE);
  } else {
    q->demand.purpose = FOR_BOUND;
    ask_input(q, !index, DIVISIBILITY);
    ask_input(q, index, DIVISIBILITY);
  }
}

static void follow_constancy(Inquirer *q) {
  AxisRule rule = q->node->rule;
  bool divides_run = (rule == RULE_DIV || rule == RULE_REM) && input_fact(q, 0, CONTIGUITY) > 1;
  if (rule == RULE_COMPARE && q->demand.purpose == FOR_MASK)
    follow_comparison(q);
  else if (!divides_run && rule != RULE_LOAD && rule != RULE_RESHAPE)
    ask_inputs(q);
}

// Of a product's factors, the one to change is the one most like a stride.
typedef enum {
  FACTOR_INDEX, // a range, a program id, a loop's counter, or anything made from one
  FACTOR_SMALL_CONSTANT,
  FACTOR_LOADED,
  FACTOR_CONSTANT,
  FACTOR_ARGUMENT, // or anything made only from arguments and constants
} Factor;

static Factor factor_of(const Inquirer *q, ValueId value, int depth) {
  const AxisNode *node = inner_node(q, value);
  if (node->rule == RULE_PARAMETER)
    return FACTOR_ARGUMENT;
  if (node->rule == RULE_CONSTANT)
    return (uint64_t)node->number < (uint64_t)q->demand.want ? FACTOR_SMALL_CONSTANT
                                                             : FACTOR_CONSTANT;
  if (node->rule == RULE_LOAD)
    return node->is_tensor ? FACTOR_INDEX : FACTOR_LOADED;
  if (node->rule < RULE_ADD || depth == MAX_FACTOR_DEPTH)
    return FACTOR_INDEX;
  Factor a = factor_of(q, node->inputs.items[0], depth + 1);
  Factor b = factor_of(q, node->inputs.items[1], depth + 1);
  return node->rule == RULE_MUL || MIN(a, b) != FACTOR_INDEX ? MAX(a, b) : FACTOR_INDEX;
}

static void follow_product(Inquirer *q) {
  Factor factors[] = {factor_of(q, input(q, 0), 0), factor_of(q, input(q, 1), 0)};
  uint32_t side = factors[1] >= factors[0];
  if (input_is(q, side, 1))
    side = !side;
  else if (factors[side] == FACTOR_INDEX)
    return;
  Demand demand = of_input(q, side, DIVISIBILITY);
  if (input_fact(q, !side, CONTIGUITY) == 1)
    demand.want /= axis_gcd(demand.want, input_fact(q, !side, DIVISIBILITY));
  if (demand.purpose == FOR_OFFSET && (factors[side] != FACTOR_LOADED || !factors[!side]) &&
      !input_is(q, !side, 1) &&
      (factors[!side] != FACTOR_SMALL_CONSTANT || factors[side] == FACTOR_SMALL_CONSTANT))
    demand.purpose = FOR_STRIDE;
  ask(q, demand);
}

static void follow_divisibility(Inquirer *q) {
  AxisRule rule = q->node->rule;
  if (rule == RULE_ADD || rule == RULE_SUB) {
    Demand offset = of_input(q, 1, DIVISIBILITY);
    offset.want /= q->node->number;
    ask_input(q, 0, DIVISIBILITY);
    ask(q, offset);
  } else if (rule == RULE_MUL) {
    follow_product(q);
  } else if (rule == RULE_SELECT) {
    ask_input(q, 1, DIVISIBILITY);
    ask_input(q, 2, DIVISIBILITY);
  } else if (rule == RULE_MIN || rule == RULE_MAX || rule == RULE_POINTER_CAST) {
    ask_inputs(q);
  }
}

static void follow(Inquirer *q) {
  static void (*const by_fact[FACT_COUNT])(Inquirer *) = {follow_contiguity, follow_divisibility,
                                                          follow_constancy};
  AxisRule rule = q->node->rule;
  Fact fact = q->demand.fact;
  if (rule == RULE_MERGE || rule == RULE_COUNTER || rule == RULE_PARAMETER)
    follow_merge(q);
  else if (!q->node->hints[fact] && !follow_shape(q) &&
           !(fact == CONTIGUITY && is_uniform(q->found.facts, q->demand.value, q->demand.dim)))
    by_fact[fact](q);
  if (!q->is_passed_on)
    accuse(q, own_fault(q));
}

const Inquiry *inquire(Inquirer *q, const AxisFacts *facts, Demand demand) {
  q->inquiry++;
  q->found.facts = facts;
  q->found.demands.count = q->found.culprits.count = 0;
  q->at = NO_INDEX;
  ask(q, demand);
  for (uint32_t stacked = 0;;) {
    // The first of the new demands goes on top.
    for (uint32_t i = q->found.demands.count; i-- > stacked;)
      VEC_PUSH(q->arena, &q->pending, i);
    stacked = q->found.demands.count;
    if (!q->pending.count)
      return &q->found;
    q->at = q->pending.items[--q->pending.count];
    q->demand = q->found.demands.items[q->at];
    q->node = node_of(q, q->demand.value);
    q->is_passed_on = false;
    follow(q);
  }
}
