// Indices that are not known to be consecutive.
#include "analysis/explain/width/adviser.h"

static void fix_by_transposing(Adviser *a, uint32_t index, int64_t step) {
  offer(a, (Fix){FIX_TRANSPOSE, str_of(words_for(a, a->node->inputs.items[index])), 1, step});
  edit(a, a->demand.value, EDIT_BYPASS, index);
}

static void constant_step(Adviser *a, uint32_t index, int64_t step) {
  blame(a, "inner_stride", a->expression,
        "`%s` steps by %" PRId64 ", so neighbours are not consecutive in memory", a->expression,
        step);
  if (step != 2 && step != 4) {
    fix_by_transposing(a, index, step);
    return;
  }
  offer(a,
        (Fix){a->site->access->kind == ACCESS_LOAD ? FIX_LOAD_AND_SPLIT : FIX_INTERLEAVE_AND_STORE,
              .amount = step});
  a->advice.joins = step;
  edit(a, a->demand.value, EDIT_BYPASS, index);
}

// The factors of `i * h * w` are extents, which no one can set to 1.
static void compound_step(Adviser *a, U32Vec chain) {
  Buf factors = {0};
  for (uint32_t i = chain.count - 1; i-- > 0;) {
    const AxisNode *node = adviser_node(a, chain.items[i]);
    uint32_t index = varying_side(a->facts, node, a->demand.dim);
    buf_item(&factors, " * ", "%s",
             name_factor(a->site->stage->namer, node->inputs.items[!index]).ptr);
    edit(a, chain.items[i], EDIT_BYPASS, index);
  }
  const char *stride = buf_finish(&factors, a->arena).ptr;
  blame(a, "inner_stride", stride, "neighbouring elements are `%s` apart", stride);
  offer(a, (Fix){FIX_TRANSPOSE, str_of(words_for(a, *VEC_LAST(&chain)))});
}

// Of a product or a shift.
static void scaled_step(Adviser *a) {
  bool is_product = a->node->rule == RULE_MUL;
  uint32_t index = varying_side(a->facts, a->node, a->demand.dim);
  ValueId stride = adviser_operand(a, !index);
  Figure constant = axis_info(a->facts, stride)->constant;
  if (constant.known) {
    constant_step(a, index,
                  is_product ? constant.value : (int64_t)1 << ((uint64_t)constant.value % 63));
    return;
  }
  const char *name = words_for(a, stride);
  blame(a, "inner_stride", name, "neighbouring elements are `%s` apart, which is not known to be 1",
        is_product ? name : a->expression);
  a->advice.cause.source = name_source(a->site->stage->namer, stride);
  if (is_product && is_scalar_argument(a, stride)) {
    offer(a, (Fix){FIX_PASS_ONE, .amount = 1});
    edit(a, stride, EDIT_CONSTANT, 1);
  } else if (is_uniform(a->facts, a->node->inputs.items[!index], a->demand.dim)) {
    fix_by_transposing(a, index, 0);
  }
}

void advise_step(Adviser *a) {
  AxisRule rule = a->node->rule;
  U32Vec chain = product_chain(a->arena, a->facts, a->demand.value, a->demand.dim);
  if (chain.count > 2) {
    compound_step(a, chain);
  } else if (rule == RULE_MUL || rule == RULE_SHL) {
    scaled_step(a);
  } else if (rule == RULE_RANGE) {
    blame(a, "inner_stride", a->name, "`%s` is added to another run, so neighbours are not 1 apart",
          a->name);
  } else if (rule == RULE_SUB) {
    blame(a, "inner_stride", a->expression, "`%s` counts down, and only rising addresses combine",
          a->expression);
    offer(a, (Fix){FIX_FLIP});
  } else {
    blame(a, "inner_stride", a->expression, "the elements of `%s` are not 1 apart", a->expression);
  }
}

// One hint on a computed divisor serves `%`, `//` and the strides made from it.
static void hint_divisor(Adviser *a, ValueId divisor) {
  Adviser of_divisor = *a;
  of_divisor.demand = (Demand){divisor, DIVISIBILITY, 0, a->demand.want};
  of_divisor.node = adviser_node(a, divisor);
  of_divisor.name = words_for(a, divisor);
  fix_with_hint(&of_divisor);
  a->advice = of_divisor.advice;
}

// Both `%` and `//` keep runs whole once the divisor is a multiple of their length.
static bool fix_divisor(Adviser *a) {
  ValueId divisor = adviser_operand(a, 1);
  const AxisNode *node = adviser_node(a, divisor);
  if (axis_fact(a->facts, divisor, DIVISIBILITY, 0) >= a->demand.want)
    return false;
  blame(a, "div_mod", a->expression,
        "`%s` can %s inside a run of %" PRId64 ", because `%s` is not %sa multiple "
        "of %" PRId64,
        a->expression, a->node->rule == RULE_REM ? "wrap around" : "change", a->demand.want,
        words_for(a, divisor), node->rule == RULE_CONSTANT ? "" : "known to be ", a->demand.want);
  if (node->rule == RULE_CONSTANT) {
    int64_t padded = rounded_up(node->number, a->demand.want);
    offer(a, (Fix){FIX_PAD, str_of(words_for(a, divisor)), a->demand.want, padded, S("divisor")});
    edit(a, divisor, EDIT_CONSTANT, padded);
  } else if (is_scalar_argument(a, divisor)) {
    Figure launched = launched_divisor(a, divisor);
    if (fix_by_rounding(a, divisor, launched))
      return true;
    offer(a, (Fix){FIX_PASS_MULTIPLE, str_of(words_for(a, divisor)), LAUNCH_DIVISOR});
    if (!launched.known && has_several_uses(a, a->node->inputs.items[1]))
      offer_rounding(a, divisor, a->demand.want);
    else if (!launched.known && a->demand.fact == CONTIGUITY && hint_may_hold(a))
      offer_runs(a);
    edit_hint(a, divisor, DIVISIBILITY, LAUNCH_DIVISOR);
  } else if (!node->is_tensor) {
    hint_divisor(a, divisor);
  }
  return a->advice.is_tried;
}

void advise_div_mod(Adviser *a) {
  bool repeats = a->node->rule != RULE_REM && a->demand.fact == CONTIGUITY;
  blame(a, "div_mod", a->expression,
        repeats ? "`%s` repeats each index, so neighbours are not consecutive"
                : "the compiler loses the runs of the index in `%s`",
        a->expression);
  bool wraps_whole = (a->node->rule == RULE_REM) == (a->demand.fact == CONTIGUITY);
  if (repeats)
    offer(a, (Fix){FIX_REPEAT_LOADED});
  else if (wraps_whole &&
           (a->node->hints[a->demand.fact] || a->node->rule == RULE_SHR || !fix_divisor(a)))
    fix_with_hint(a);
}

void advise_gather(Adviser *a) {
  blame(a, "gather", a->name, "`%s` %s from memory, so its values are not known to be %s", a->name,
        a->node->rule == RULE_DIV || a->node->rule == RULE_SHR ? "comes" : "is loaded",
        a->demand.fact == CONTIGUITY ? "consecutive" : "equal along a row");
  fix_with_hint(a);
}

void advise_opaque(Adviser *a) {
  if (a->node->rule == RULE_PARAMETER)
    blame(a, "opaque_index", a->name, "nothing says that the elements of `%s` are consecutive",
          a->name);
  else
    blame(a, "opaque_index", a->name,
          "the compiler does not follow runs of indices through `%s` (%.*s)", a->expression,
          STR_ARG(a->module->ops.items[a->node->op].name));
  if (a->node->rule == RULE_SELECT)
    offer(a, (Fix){FIX_MASK_FOR_SELECT});
  fix_with_hint(a);
}

void advise_clamp(Adviser *a) {
  uint32_t index = varying_side(a->facts, a->node, a->demand.dim);
  if (!is_uniform(a->facts, a->node->inputs.items[!index], a->demand.dim)) {
    advise_opaque(a);
    return;
  }
  ValueId limit = adviser_operand(a, !index);
  const char *clamped = words_for(a, a->node->inputs.items[index]);
  MaskBound bound = (a->node->rule == RULE_MIN ? bound_past : bound_at)(a, limit);
  blame(a, "opaque_index", a->expression, "`%s` can repeat an index anywhere in a run",
        a->expression);
  offer(a, (Fix){FIX_MASK_FOR_CLAMP, str_of(clamped),
                 .other = PHRASE(a, "%s %s %s", clamped,
                                 a->node->rule == RULE_MIN ? "<" : ">=", bound.name)});
  require_multiple(a, bound);
  edit(a, a->demand.value, EDIT_BYPASS, index);
}

void advise_short_range(Adviser *a) {
  int64_t bytes = a->site->access->element_bits / 8;
  // The range's variable is often the one that gives it a new axis.
  ValueId range = a->demand.value;
  for (Demand at = a->demand; at.parent != NO_INDEX && str_starts(str_of(a->name), S("tl."));) {
    at = a->demands[at.parent];
    if (value_unwrapped(a->module, at.value) != range)
      break;
    a->name = words_for(a, at.value);
  }
  blame(a, "short_row", a->name,
        "`%s` covers only %" PRId64 " consecutive elements, or %" PRId64 " bytes", a->name, a->have,
        a->have * bytes);
  offer(a, (Fix){FIX_WIDEN_TILE, .amount = a->demand.want, a->have});
  a->advice.is_tried = true;
  a->advice.change = (AxisChange){.old_extent = a->have, .new_extent = a->demand.want};
}

void advise_uniform(Adviser *a) {
  blame(a, "scalar", a->name, "`%s` is the same for all elements", a->name);
}
