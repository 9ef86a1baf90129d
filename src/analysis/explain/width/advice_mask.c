// Masks that can change between neighbours.
#include "analysis/explain/width/adviser.h"

static void mask_varies(Adviser *a, FixKind fix) {
  blame(a, "mask_per_element", a->expression,
        "the mask `%s` can differ between neighbouring elements", a->expression);
  offer(a, (Fix){fix});
  edit(a, a->demand.value, EDIT_CONSTANT, 1);
}

void advise_varying_mask(Adviser *a) {
  static const FixKind fixes[] = {[ACCESS_LOAD] = FIX_UNMASK_LOAD,
                                  [ACCESS_STORE] = FIX_UNMASK_STORE,
                                  [ACCESS_ATOMIC] = FIX_UNMASK_ATOMIC};
  const Access *access = a->site->access;
  bool ignores_zero = access->atomic == ATOMIC_ADD || access->atomic == ATOMIC_FADD;
  mask_varies(a, access->kind != ACCESS_ATOMIC || ignores_zero ? fixes[access->kind] : FIX_NONE);
}

void advise_inclusive(Adviser *a) {
  uint32_t index = varying_side(a->facts, a->node, a->demand.dim);
  MaskBound bound = bound_past(a, adviser_operand(a, !index));
  const AxisNode *limit = adviser_node(a, adviser_operand(a, !index));
  if (limit->is_tensor && bound.divisor == 1) {
    if (limit->rule == RULE_CONSTANT) // as in `x > 0`
      mask_varies(a, FIX_TEST_ONE_BLOCK);
    else // as in a causal mask
      advise_varying_mask(a);
    return;
  }
  bool keeps_low = predicate_signless(a->node->number) == (index ? COMPARE_GE : COMPARE_LE);
  blame(a, "mask_per_element", a->expression,
        "the compiler finds equal neighbours only in masks of the forms `i < n` "
        "and `i >= n`, and this one is `%s`",
        a->expression);
  Str strict = PHRASE(a, "%s %s %s", words_for(a, a->node->inputs.items[index]),
                      keeps_low ? "<" : ">=", bound.name);
  offer(a, (Fix){FIX_COMPARE_STRICTLY, .other = strict});
  require_multiple(a, bound);
  if ((a->advice.cause.fixes.count > 1 || bound.is_past) &&
      adviser_node(a, adviser_operand(a, index))->rule != RULE_RANGE)
    offer(a, (Fix){FIX_MASK_LAST_BLOCK, str_of(bound.name)});
  int64_t aligned = axis_fact(a->facts, a->node->inputs.items[index], DIVISIBILITY, a->demand.dim);
  edit_hint(a, a->demand.value, CONSTANCY, MIN(aligned, a->demand.want));
}
