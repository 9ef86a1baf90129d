// Addresses and bounds that are not known to be multiples.
#include "analysis/explain/width/adviser.h"

// The demand on one side of the mask's comparison that led here.
static Demand compared_side(const Adviser *a) {
  Demand at = a->demand;
  while (at.parent != NO_INDEX &&
         adviser_node(a, a->demands[at.parent].value)->rule != RULE_COMPARE)
    at = a->demands[at.parent];
  return at;
}

// The side of that comparison that varies, or NO_INDEX.
static ValueId compared_index(const Adviser *a) {
  Demand side = compared_side(a);
  if (side.parent == NO_INDEX)
    return NO_INDEX;
  Demand comparison = a->demands[side.parent];
  const AxisNode *node = adviser_node(a, comparison.value);
  return node->inputs.items[varying_side(a->facts, node, comparison.dim)];
}

// Where a mask compares a bare `tl.arange` with the value itself, one block spans the whole row.
static bool has_several_blocks(const Adviser *a) {
  ValueId index = compared_index(a);
  return index == NO_INDEX ||
         adviser_node(a, value_unwrapped(a->module, index))->rule != RULE_RANGE ||
         adviser_node(a, adviser_user(a).value)->rule != RULE_COMPARE;
}

// A hint on an argument itself leaves no trace in the IR, so it goes on a product of it. That
// helps no other use of the argument, as in the mask. Rounding works anywhere.
static void offer_promise(Adviser *a) {
  Demand user = adviser_user(a);
  const AxisNode *node = adviser_node(a, user.value);
  if (node->rule != RULE_MUL || node->is_tensor || has_several_uses(a, a->demand.value))
    offer_rounding(a, a->demand.value, a->demand.want);
  else
    offer(a, (Fix){FIX_HINT_MULTIPLE, str_of(expression_for(a, user.value)), user.want,
                   .other = PHRASE(a, "%" PRId64, user.want)});
}

static void fix_argument(Adviser *a) {
  Figure launched = launched_divisor(a, a->demand.value);
  if (fix_by_rounding(a, a->demand.value, launched))
    return;
  edit_hint(a, a->demand.value, DIVISIBILITY, LAUNCH_DIVISOR);
  offer(a, (Fix){FIX_PASS_MULTIPLE, .amount = LAUNCH_DIVISOR});
  if (a->demand.purpose == FOR_BOUND && has_several_blocks(a))
    offer(a, (Fix){FIX_MASK_LAST_BLOCK});
  else if (!launched.known)
    offer_promise(a);
  else if (launched.value > 1) // for a smaller gain
    offer_rounding(a, a->demand.value, launched.value);
}

// A length that is loaded, as of a sequence, is seldom a multiple, so the safe fix comes first.
static void fix_computed_bound(Adviser *a) {
  offer(a, (Fix){FIX_MASK_LAST_BLOCK});
  if (!fix_with_hint(a))
    edit_hint(a, a->demand.value, DIVISIBILITY, a->demand.want);
}

static void unaligned_pointer(Adviser *a) {
  blame(a, "base_alignment", a->name, "`%s` is not known to be aligned to %" PRId64 " bytes",
        a->name, a->demand.want);
  if (!is_scalar_argument(a, a->demand.value)) {
    fix_with_hint(a);
    return;
  }
  offer(a, (Fix){FIX_PASS_ALIGNED, .amount = LAUNCH_DIVISOR});
  edit_hint(a, a->demand.value, DIVISIBILITY, LAUNCH_DIVISOR);
}

void advise_unaligned(Adviser *a) {
  static const struct {
    const char *name, *lead;
  } by_purpose[] = {
      [FOR_OFFSET] = {"offset_alignment", "the address is offset by"},
      [FOR_STRIDE] = {"stride_alignment", "the address advances in steps of"},
      [FOR_BOUND] = {"mask_bound", "the mask compares against"},
  };
  if (a->node->is_pointer) {
    unaligned_pointer(a);
    return;
  }
  bool is_bound = a->demand.purpose == FOR_BOUND;
  bool is_in_index = is_bound && compared_side(a).value == compared_index(a);
  blame(a, by_purpose[a->demand.purpose].name, a->name,
        "%s `%s`, which is not known to be a multiple of %" PRId64,
        is_in_index ? "the mask's index is offset by" : by_purpose[a->demand.purpose].lead, a->name,
        a->demand.want);
  if (is_scalar_argument(a, a->demand.value))
    fix_argument(a);
  else if (is_bound && !is_in_index && has_several_blocks(a))
    fix_computed_bound(a);
  else
    fix_with_hint(a);
}

void advise_odd_constant(Adviser *a) {
  static const char *const nouns[] = {
      [FOR_OFFSET] = "offset", [FOR_STRIDE] = "stride", [FOR_BOUND] = "bound"};
  Demand user = adviser_user(a);
  bool is_range = a->node->rule == RULE_RANGE, is_bound = a->demand.purpose == FOR_BOUND;
  Figure written = is_range ? (Figure){0} : typed_op(a->module, a->node->op)->number;
  int64_t number = written.known ? written.value : a->node->number;
  int64_t padded = rounded_up(number, a->demand.want);
  bool is_term = is_bound && adviser_node(a, user.value)->rule != RULE_COMPARE;
  const char *noun = is_range ? "start" : is_term ? "term" : nouns[a->demand.purpose];
  bool in_loop = mlir_role(a->module, adviser_node(a, user.value)->op) == ROLE_LOOP;
  const char *where = is_range  ? PHRASE(a, "of `%s`", a->expression).ptr
                      : in_loop ? "of the loop"
                                : PHRASE(a, "in `%s`", expression_for(a, user.value)).ptr;
  a->advice.cause.source =
      name_source(a->site->stage->namer, is_range ? a->demand.value : user.value);
  blame(a, is_bound ? "mask_bound" : "odd_constant", PHRASE(a, "%" PRId64, number).ptr,
        "the %s %" PRId64 " %s is not a multiple of %" PRId64, noun, number, where, a->demand.want);
  bool can_peel = is_bound && has_several_blocks(a);
  bool may_be_shift = a->demand.purpose == FOR_OFFSET && !is_range && number > -a->demand.want &&
                      number < a->demand.want;
  if (!is_term || !can_peel)
    offer(a, (Fix){may_be_shift ? FIX_PAD_UNLESS_SHIFT : FIX_PAD, .amount = a->demand.want, padded,
                   str_of(noun)});
  if (can_peel)
    offer(a, (Fix){is_term ? FIX_TEST_ONE_BLOCK : FIX_MASK_LAST_BLOCK});
  edit(a, a->demand.value, EDIT_CONSTANT, padded);
}
