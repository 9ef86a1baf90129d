#include "analysis/compiler/axis/arithmetic.h"

#include "analysis/dataflow/integers.h"

enum { C = CONTIGUITY, D = DIVISIBILITY, K = CONSTANCY };

// An op on two values, along one dimension.
typedef struct {
  const Rules *rules;
  const AxisNode *node;
  Figure lhs_constant, rhs_constant;
  AxisDim lhs, rhs;
  int64_t extent;
} Binary;

int64_t axis_gcd(int64_t a, int64_t b) {
  if (a && b && !(a & (a - 1)) && !(b & (b - 1)))
    return MIN(a, b);
  while (b) {
    int64_t rest = a % b;
    a = b;
    b = rest;
  }
  return a;
}

static int64_t gcd3(int64_t a, int64_t b, int64_t c) {
  return axis_gcd(axis_gcd(a, b), c);
}

int64_t axis_power_in(int64_t number) {
  uint64_t lowest = (uint64_t)number & -(uint64_t)number;
  return lowest && lowest < (uint64_t)AXIS_UNBOUNDED ? (int64_t)lowest : AXIS_UNBOUNDED;
}

int64_t axis_times(int64_t a, int64_t b) {
  return a > AXIS_UNBOUNDED / b ? AXIS_UNBOUNDED : a * b;
}

static bool is(Figure constant, int64_t value) {
  return constant.known && constant.value == value;
}

// Runs of different lengths may cut each other, and the pieces start less aligned.
AxisDim dim_of_either(const Rules *rules, AxisDim a, AxisDim b) {
  AxisDim result;
  for (Fact fact = 0; fact < FACT_COUNT; fact++)
    result.of[fact] = axis_gcd(a.of[fact], b.of[fact]);
  if (rules->joins_cut_alignment && a.of[C] != b.of[C] && MAX(a.of[C], b.of[C]) != AXIS_UNBOUNDED)
    result.of[D] = axis_gcd(result.of[D], result.of[C]);
  return result;
}

AxisDim dim_of_select(const Rules *rules, AxisDim test, AxisDim a, AxisDim b) {
  AxisDim result = dim_of_either(rules, a, b);
  result.of[C] = axis_gcd(result.of[C], test.of[K]);
  result.of[K] = axis_gcd(result.of[K], test.of[K]);
  bool cuts_runs = result.of[C] != a.of[C] || result.of[C] != b.of[C];
  if (rules->selects_cut_alignment || (!rules->joins_cut_alignment && cuts_runs))
    result.of[D] = axis_gcd(result.of[D], result.of[C]);
  return result;
}

// The compiler folds in 64 signed bits, whatever the type.
static Figure binary_fold(const AxisNode *node, int64_t a, int64_t b) {
  static const OpKind kinds[RULE_COUNT] = {
      [RULE_ADD] = OP_ADDI,  [RULE_SUB] = OP_SUBI, [RULE_MUL] = OP_MULI,  [RULE_DIV] = OP_DIVSI,
      [RULE_REM] = OP_REMSI, [RULE_SHL] = OP_SHLI, [RULE_SHR] = OP_SHRSI, [RULE_AND] = OP_ANDI,
      [RULE_OR] = OP_ORI,    [RULE_XOR] = OP_XORI, [RULE_MIN] = OP_MINSI, [RULE_MAX] = OP_MAXSI};
  if (node->rule == RULE_COMPARE)
    return figure_of(integer_compare((Predicate)node->number, a, b));
  uint64_t unit = node->rule == RULE_ADD ? (uint64_t)node->number : 1;
  return integer_apply(kinds[node->rule], 64, a, (int64_t)((uint64_t)b * unit));
}

static Figure binary_constant(const Binary *op) {
  if (op->lhs_constant.known && op->rhs_constant.known)
    return binary_fold(op->node, op->lhs_constant.value, op->rhs_constant.value);
  bool by_zero = is(op->lhs_constant, 0) || is(op->rhs_constant, 0);
  if ((op->node->rule == RULE_MUL && by_zero && op->rules->folds_whole_tiles) ||
      (op->node->rule == RULE_REM && is(op->rhs_constant, 1)))
    return figure_of(0);
  return (Figure){0};
}

static AxisDim constant_dim(const Binary *op, int64_t value) {
  AxisRule rule = op->node->rule;
  AxisDim result = {{1, rule == RULE_COMPARE ? 1 : axis_power_in(value), op->extent}};
  if (op->rules->folds_whole_tiles)
    return result;
  if (rule == RULE_MIN || rule == RULE_MAX)
    return axis_nothing_known;
  result.of[K] = rule == RULE_COMPARE ? op->lhs.of[K] : MAX(op->lhs.of[K], op->rhs.of[K]);
  return result;
}

static void add(const Binary *op, AxisDim *out) {
  AxisDim a = op->lhs, b = op->rhs;
  bool subtracts = op->node->rule == RULE_SUB;
  out->of[C] = axis_gcd(a.of[C], b.of[K]);
  if (!subtracts || op->rules->falling_runs_rise)
    out->of[C] = MAX(out->of[C], axis_gcd(a.of[K], b.of[C]));
  int64_t bytes = op->node->number;
  out->of[D] = axis_gcd(a.of[D], axis_times(b.of[D], bytes));
  if (!op->rules->sums_cut_alignment)
    return;
  if (a.of[C] > 1 && b.of[C] > 1) {
    if (!subtracts || a.of[C] != b.of[C])
      out->of[D] = axis_gcd(out->of[D], 2);
  } else if (a.of[C] > 1 || b.of[C] > 1) {
    out->of[D] = axis_gcd(out->of[D], axis_times(out->of[C], bytes));
  }
}

static void multiply(const Binary *op, AxisDim *out) {
  bool lhs_kept = is(op->rhs_constant, 1), rhs_kept = is(op->lhs_constant, 1);
  out->of[C] = MAX(lhs_kept ? op->lhs.of[C] : 1, rhs_kept ? op->rhs.of[C] : 1);
  out->of[D] = axis_times(lhs_kept ? op->lhs.of[D] : divisor_of_each(op->lhs),
                          rhs_kept ? op->rhs.of[D] : divisor_of_each(op->rhs));
}

// How many elements of the run `index` are sure to lie on one side of every multiple of `bound`.
static int64_t between_multiples(AxisDim index, AxisDim bound) {
  return gcd3(index.of[C], index.of[D], bound.of[D]);
}

// Division and remainder see that only for one whole run and one divisor.
static int64_t between_wraps(const Binary *op) {
  bool applies = op->node->is_tensor && op->lhs.of[C] == op->extent && op->rhs.of[K] == op->extent;
  return applies ? between_multiples(op->lhs, op->rhs) : 1;
}

static void divide(const Binary *op, AxisDim *out) {
  Figure by = op->rhs_constant;
  out->of[K] = MAX(out->of[K], between_wraps(op));
  if (is(by, 1))
    out->of[C] = op->lhs.of[C];
  int64_t power = axis_power_in(by.value);
  if (is(by, 1) || is(op->lhs_constant, 0))
    out->of[D] = op->lhs.of[D];
  else if (op->rules->quotients_keep_a_divisor && by.known &&
           (by.value == power || by.value == -power))
    out->of[D] = MAX(divisor_of_each(op->lhs) / power, 1);
}

static void take_remainder(const Binary *op, AxisDim *out) {
  out->of[C] = between_wraps(op);
  if (!op->rules->remainders_need_a_uniform_divisor || op->rhs.of[K] > 1)
    out->of[D] = axis_gcd(op->lhs.of[D], op->rhs.of[D]);
  if (op->rules->remainders_cut_alignment && MAX(op->lhs.of[C], op->rhs.of[C]) > out->of[C])
    out->of[D] = axis_gcd(out->of[D], out->of[C]);
}

static void shift(const Binary *op, AxisDim *out) {
  Figure by = op->rhs_constant;
  int64_t factor = (uint64_t)by.value < 62 ? (int64_t)1 << by.value : AXIS_UNBOUNDED;
  if (is(by, 0))
    *out = (AxisDim){{op->lhs.of[C], op->lhs.of[D], out->of[K]}};
  else if (op->node->rule == RULE_SHL)
    out->of[D] = by.known ? axis_times(divisor_of_each(op->lhs), factor) : op->lhs.of[D];
  else if (by.known)
    out->of[D] = MAX(divisor_of_each(op->lhs) / factor, 1);
}

// `i < n` and `i >= n` change exactly at a multiple of n's divisor; `i <= n` changes one later.
static void compare_runs(const Binary *op, AxisDim *out) {
  Predicate how = predicate_signless(op->node->number);
  if ((how == COMPARE_GT || how == COMPARE_LE) && op->lhs.of[K] == op->extent)
    out->of[K] = MAX(out->of[K], between_multiples(op->rhs, op->lhs));
  if ((how == COMPARE_LT || how == COMPARE_GE) && op->rhs.of[K] == op->extent)
    out->of[K] = MAX(out->of[K], between_multiples(op->lhs, op->rhs));
}

static AxisDim binary_dim(const Binary *op, Figure constant) {
  static void (*const refinements[RULE_COUNT])(const Binary *, AxisDim *) = {
      [RULE_ADD] = add,
      [RULE_SUB] = add,
      [RULE_MUL] = multiply,
      [RULE_DIV] = divide,
      [RULE_REM] = take_remainder,
      [RULE_SHL] = shift,
      [RULE_SHR] = shift,
      [RULE_COMPARE] = compare_runs,
  };
  if (constant.known)
    return constant_dim(op, constant.value);
  if (op->node->rule == RULE_MIN || op->node->rule == RULE_MAX)
    return dim_of_either(op->rules, op->lhs, op->rhs);
  AxisDim result = {{1, 1, axis_gcd(op->lhs.of[K], op->rhs.of[K])}};
  if (refinements[op->node->rule])
    refinements[op->node->rule](op, &result);
  return result;
}

void axis_binary(const AxisFacts *facts, const AxisNode *node, AxisInfo *out) {
  const AxisInfo *lhs = axis_info(facts, node->inputs.items[0]),
                 *rhs = axis_info(facts, node->inputs.items[1]);
  Binary op = {facts->rules, node, lhs->constant, rhs->constant};
  out->constant = binary_constant(&op);
  for (uint32_t dim = 0; dim < out->rank; dim++) {
    op.lhs = axis_dim(lhs, dim);
    op.rhs = axis_dim(rhs, dim);
    op.extent = node->shape[dim];
    out->dims[dim] = binary_dim(&op, out->constant);
  }
}
