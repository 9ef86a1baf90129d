#include "analysis/explain/width/adviser.h"

#include "analysis/compiler/axis/arithmetic.h"
#include "analysis/explain/width/refute.h"
#include "analysis/launch/claim.h"
#include "analysis/launch/passed.h"

#include <stdlib.h>

bool has_several_uses(const Adviser *a, ValueId value) {
  for (int i = 0; i <= MAX_WRAPPERS && value != NO_INDEX; i++) {
    if (a->facts->users[value].count > 1)
      return true;
    value = value_wrapped_by(a->module, value);
  }
  return false;
}

Demand adviser_user(const Adviser *a) {
  Demand at = a->demand;
  while (at.parent != NO_INDEX) {
    at = a->demands[at.parent];
    if (value_unwrapped(a->module, at.value) == at.value)
      break;
  }
  return at;
}

int64_t rounded_up(int64_t number, int64_t multiple) {
  if (number > AXIS_UNBOUNDED || number < -AXIS_UNBOUNDED)
    return number;
  int64_t size = (llabs(number) + multiple - 1) / multiple * multiple;
  return number < 0 ? -size : size;
}

void blame(Adviser *a, const char *name, const char *value, const char *why, ...) {
  va_list args;
  va_start(args, why);
  a->advice.cause.why = arena_vprintf(a->arena, why, args);
  va_end(args);
  a->advice.cause.name = name;
  a->advice.cause.value = str_of(value);
}

void offer(Adviser *a, Fix fix) {
  fix.value = fix.value.len ? fix.value : a->advice.cause.value;
  cause_offer(a->arena, &a->advice.cause, fix);
}

void edit(Adviser *a, ValueId value, EditKind kind, int64_t amount) {
  a->advice.is_tried = true;
  VEC_PUSH(a->arena, &a->advice.change.edits, (AxisEdit){value, kind, amount});
}

void edit_hint(Adviser *a, ValueId value, Fact fact, int64_t amount) {
  a->advice.is_tried = true;
  VEC_PUSH(a->arena, &a->advice.change.edits,
           (AxisEdit){value, EDIT_HINT, amount, fact, a->demand.dim});
}

Figure launched_divisor(const Adviser *a, ValueId argument) {
  Passed passed =
      passed_argument(a->site->subject->view, name_value(a->site->stage->namer, argument));
  return (Figure){passed.known ? axis_power_in((int64_t)(passed.bits | LAUNCH_DIVISOR)) : 0,
                  passed.known};
}

void offer_rounding(Adviser *a, ValueId argument, int64_t multiple) {
  const char *name = words_for(a, argument);
  // A tuple's member cannot be assigned to.
  offer(a, (Fix){strpbrk(name, "[.") ? FIX_ROUND_MEMBER : FIX_ROUND, str_of(name), multiple});
}

bool fix_by_rounding(Adviser *a, ValueId argument, Figure launched) {
  if (launched.value < a->demand.want)
    return false;
  int64_t full = FULL_WIDTH_BITS / a->site->access->element_bits;
  int64_t multiple = MAX(MIN(launched.value, full), a->demand.want);
  a->advice.cause.why =
      PHRASE(a, "%s: %s", a->advice.cause.why.ptr,
             launched.value < LAUNCH_DIVISOR
                 ? "a launch notes only multiples of 16"
                 : "the launch did not specialise on it, as with `do_not_specialize`");
  offer_rounding(a, argument, multiple);
  edit_hint(a, argument, DIVISIBILITY, multiple);
  return true;
}

// What a hint on the value at fault takes: "4", or "[1, 4]".
static Str hint_argument(const Adviser *a) {
  Buf text = {0};
  for (uint32_t dim = 0; dim < a->node->rank; dim++)
    buf_item(&text, ", ", "%" PRId64, dim == a->demand.dim ? a->demand.want : 1);
  return PHRASE(a, a->node->rank > 1 ? "[%s]" : "%s", buf_finish(&text, a->arena).ptr);
}

bool takes_hint(const Adviser *a) {
  return mlir_defining_op(a->module, a->demand.value) != NO_INDEX && !a->node->is_region_result;
}

bool hint_may_hold(const Adviser *a) {
  AxisRule rule = a->node->rule;
  bool is_quotient = rule == RULE_DIV || rule == RULE_SHR;
  if (is_quotient && a->demand.fact != CONSTANCY &&
      axis_fact(a->facts, a->node->inputs.items[0], CONTIGUITY, a->demand.dim) > 1)
    return false;
  // A remainder has no longer runs than its dividend.
  if (rule == RULE_REM && a->demand.fact == CONTIGUITY) {
    Demand dividend = a->demand;
    dividend.value = a->node->inputs.items[0];
    if (adviser_node(a, adviser_operand(a, 0))->rule == RULE_DIV ||
        hint_is_refuted(a->site, a->facts, dividend))
      return false;
  }
  return !hint_is_refuted(a->site, a->facts, a->demand);
}

void offer_runs(Adviser *a) {
  offer(a, (Fix){FIX_HINT_RUNS, str_of(a->name), a->demand.want, .other = hint_argument(a)});
}

bool fix_with_hint(Adviser *a) {
  int64_t want = a->demand.want;
  if (!takes_hint(a) || (a->node->is_pointer && a->demand.fact != DIVISIBILITY) ||
      !hint_may_hold(a))
    return false;
  if (a->demand.fact == CONTIGUITY) {
    offer_runs(a);
    edit_hint(a, a->demand.value, DIVISIBILITY, want);
  } else {
    FixKind kind = a->demand.fact == CONSTANCY ? FIX_HINT_CONSTANCY
                   : a->node->is_pointer       ? FIX_HINT_ALIGNED
                                               : FIX_HINT_MULTIPLE;
    offer(a, (Fix){kind, str_of(a->name), want, .other = hint_argument(a)});
  }
  edit_hint(a, a->demand.value, a->demand.fact, want);
  return true;
}

MaskBound bound_at(const Adviser *a, ValueId value) {
  return (MaskBound){words_for(a, value), axis_fact(a->facts, value, DIVISIBILITY, 0), value};
}

MaskBound bound_past(const Adviser *a, ValueId last) {
  const AxisNode *node = adviser_node(a, last);
  if (node->rule == RULE_CONSTANT) {
    int64_t next = (int64_t)((uint64_t)node->number + 1);
    return (MaskBound){PHRASE(a, "%" PRId64, next).ptr, axis_power_in(next), last, true};
  }
  bool takes_one_off =
      (node->rule == RULE_ADD || node->rule == RULE_SUB) &&
      value_literal(a->module, node->inputs.items[1]).value == (node->rule == RULE_SUB ? 1 : -1);
  return takes_one_off ? bound_at(a, value_unwrapped(a->module, node->inputs.items[0]))
                       : (MaskBound){PHRASE(a, "%s + 1", words_for(a, last)).ptr, 1, last, true};
}

void require_multiple(Adviser *a, MaskBound bound) {
  int64_t want = a->demand.want;
  const AxisNode *node = adviser_node(a, bound.value);
  Str name = str_of(bound.name);
  if (bound.divisor >= want)
    return;
  bool is_argument = !bound.is_past && is_scalar_argument(a, bound.value);
  if (node->rule == RULE_CONSTANT)
    offer(a,
          (Fix){FIX_PAD, name, want,
                rounded_up((int64_t)((uint64_t)node->number + bound.is_past), want), S("bound")});
  else if (is_argument && launched_divisor(a, bound.value).value >= want)
    offer_rounding(a, bound.value, want);
  else if (is_argument)
    offer(a, (Fix){FIX_PASS_MULTIPLE, name, LAUNCH_DIVISOR});
  else if (launches_contradict(a->site->subject->view, a->site->stage->stage, bound.value,
                               bound.is_past ? ELEMENTS_PRECEDE_MULTIPLES : ELEMENTS_ARE_MULTIPLES,
                               want))
    offer(a, (Fix){FIX_PAD_AND_HINT, name, want});
  else
    offer(a, (Fix){FIX_PROVE_MULTIPLE, name, want});
  VEC_LAST(&a->advice.cause.fixes)->joint = JOINT_AND;
}
