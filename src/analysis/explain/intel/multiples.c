#include "analysis/explain/intel/block_check.h"
#include "analysis/launch/claim.h"
#include "ir/mlir_attr.h"

// Bounds the walk through one size.
enum { MAX_PROOF_STEPS = 128 };

// The compiler proves this from the form of the expression, not from axis facts, so that
// tl.multiple_of does not count.
static bool is_multiple(const BlockCheck *c, ValueId value, int64_t divisor, int *steps) {
  if (divisor == 1 && c->rules->all_is_a_multiple_of_one)
    return true;
  if (value == NO_INDEX || --*steps < 0)
    return false;
  const MlirModule *module = c->module;
  Figure known = value_is_parameter(module, value)
                     ? mlir_attr_int(mlir_argument_attr(module, value, S("tt.divisibility")))
                     : literal_integer(module, value);
  if (known.known)
    return known.value % divisor == 0;
  OpId op = module->values.items[value].op;
  ValueId first = mlir_operand(module, op, 0), second = mlir_operand(module, op, 1);
  if (value_is_induction(module, value))
    return c->rules->block_io_follows_loops && mlir_enclosing(module, op, ROLE_LOOP) == NO_INDEX &&
           is_multiple(c, first, divisor, steps) &&
           is_multiple(c, mlir_operand(module, op, 2), divisor, steps);
  OpKind kind = module->ops.items[op].kind;
  if (kind == OP_EXTSI || (kind == OP_TRUNCI && c->rules->block_io_follows_loops))
    return is_multiple(c, first, divisor, steps);
  if (!c->rules->block_io_follows_arithmetic || (kind != OP_MULI && kind != OP_ADDI))
    return false;
  bool first_is = is_multiple(c, first, divisor, steps);
  return first_is == (kind == OP_MULI) ? first_is : is_multiple(c, second, divisor, steps);
}

bool block_proves_multiple(const BlockCheck *c, ValueId value, int64_t divisor) {
  int steps = MAX_PROOF_STEPS;
  return is_multiple(c, value, divisor, &steps);
}

bool block_trusts_multiple(const BlockCheck *c, ValueId value, int64_t divisor) {
  Figure constant = literal_integer(c->module, value);
  int64_t known = axis_fact(c->stage->facts, value, DIVISIBILITY, 0);
  return constant.known ? constant.value % divisor == 0 : known == 1 || known % divisor == 0;
}

void block_refuse_size(BlockCheck *c, const char *name, const char *what, ValueId value,
                       int64_t divisor) {
  const char *text = stage_words(c->stage, value);
  Figure constant = value_literal(c->module, value);
  Fix fix = {FIX_ROUND_EXPRESSION, str_of(text), divisor};
  if (constant.known)
    fix.kind = FIX_PAD_SIZE;
  else if (value_is_parameter(c->module, value_unwrapped(c->module, value)))
    fix = (Fix){FIX_PASS_MULTIPLE, fix.value, 16};
  else if (!c->rules->block_io_follows_arithmetic ||
           launches_contradict(c->subject->view, c->stage->stage, value, ELEMENTS_ARE_MULTIPLES,
                               divisor))
    fix = (Fix){FIX_COMPUTE_IN_CALLER, fix.value, 16};
  BLOCK_REFUSE(c, name, value, fix, "the %s `%s` is not %sa multiple of %lld elements", what, text,
               constant.known ? "" : "known to be ", (long long)divisor);
}
