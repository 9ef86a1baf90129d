#include "analysis/access/advice.h"

#include "analysis/axis/arithmetic.h"

#include <inttypes.h>

// A launch tells the compiler whether an integer or an address is a multiple of this, and no more.
enum { LAUNCH_DIVISOR = 16 };
// A longer chain loses its middle.
enum { MAX_CHAIN_STEPS = 12 };

typedef struct {
  const Site *site;
  const Inquiry *inquiry;
  Arena *arena;
  const MlirModule *module;
  Demand demand;
  const AxisNode *node; // of the value at fault
  const char *name;     // of that value
  int64_t have;
  Advice advice;
} Adviser;

#define PHRASE(a, ...) arena_printf((a)->arena, __VA_ARGS__)

static const AxisNode *node_of(const Adviser *a, ValueId value) {
  return &a->inquiry->facts->graph->nodes.items[value];
}

static const char *named(const Adviser *a, ValueId value) {
  return arena_str(a->arena, name_value(a->site->stage->namer, value)).ptr;
}

static const char *spelled(const Adviser *a, ValueId value) {
  return arena_str(a->arena, name_expression(a->site->stage->namer, value)).ptr;
}

static ValueId operand(const Adviser *a, uint32_t index) {
  return value_unwrapped(a->module, a->node->inputs.items[index]);
}

static bool is_argument(const Adviser *a, ValueId value) {
  return node_of(a, value)->rule == RULE_PARAMETER && !node_of(a, value)->is_tensor;
}

// The nearest demand on the way here that is not of a mere broadcast or cast; else the last.
static Demand user_of(const Adviser *a) {
  Demand at = a->demand;
  while (at.parent != NO_INDEX) {
    at = a->inquiry->demands.items[at.parent];
    if (value_unwrapped(a->module, at.value) == at.value)
      break;
  }
  return at;
}

static int64_t rounded_up(int64_t number, int64_t multiple) {
  return number > AXIS_UNBOUNDED ? number : number + (multiple - number % multiple) % multiple;
}

// Changes, for the analysis to try

static void edit(Adviser *a, ValueId value, AxisNode node) {
  a->advice.is_tried = true;
  VEC_PUSH(a->arena, &a->advice.change.edits, (AxisEdit){value, node});
}

static void edit_constant(Adviser *a, ValueId value, int64_t number) {
  AxisNode node = *node_of(a, value);
  edit(a, value,
       (AxisNode){node.rule == RULE_RANGE ? RULE_RANGE : RULE_CONSTANT, node.op, node.is_tensor,
                  .rank = node.rank, .shape = node.shape, .number = number});
}

// The value at fault becomes one of its inputs.
static void edit_bypass(Adviser *a, uint32_t index) {
  AxisNode node = *a->node;
  node.rule = RULE_COPY;
  node.inputs = (U32Vec){&a->node->inputs.items[index], 1, 1};
  edit(a, a->demand.value, node);
}

static AxisNode hinted(const Adviser *a, AxisNode node, Fact fact, int64_t amount) {
  int64_t *hint = ARENA_NEW(a->arena, int64_t, node.rank);
  for (uint32_t dim = 0; dim < node.rank; dim++)
    hint[dim] = node.rank == 1 || dim == a->demand.dim ? amount : 1;
  node.hints[fact] = hint;
  return node;
}

static void edit_launch(Adviser *a, ValueId argument) {
  edit(a, argument, hinted(a, *node_of(a, argument), DIVISIBILITY, LAUNCH_DIVISOR));
}

// Words

// What a hint on the value at fault takes: "4", or "[1, 4]".
static const char *hint_argument(const Adviser *a) {
  Buf text = {0};
  for (uint32_t dim = 0; dim < a->node->rank; dim++)
    buf_printf(&text, "%s%" PRId64, dim ? ", " : "", dim == a->demand.dim ? a->demand.want : 1);
  Str list = buf_finish(&text, a->arena);
  return PHRASE(a, a->node->rank > 1 ? "[%.*s]" : "%.*s", STR_ARG(list)).ptr;
}

// The compiler keeps a hint only on the result of a plain op.
static bool takes_hint(const Adviser *a) {
  return mlir_defining_op(a->module, a->demand.value) != NO_INDEX && !a->node->is_region_result;
}

static Str replacing(const Adviser *a, const char *old, Str with) {
  return PHRASE(a, "replace `%s` with `%s`", old, with.ptr);
}

// Sets the promise, and returns the words for the hint that makes runs of the value at fault.
static Str promise_runs(Adviser *a) {
  const char *amount = hint_argument(a);
  a->advice.cause.promise =
      PHRASE(a,
             "`%s` always comes in runs of %" PRId64 " consecutive values that start at a "
             "multiple of %" PRId64,
             a->name, a->demand.want, a->demand.want);
  return replacing(
      a, a->name,
      PHRASE(a, "tl.max_contiguous(tl.multiple_of(%s, %s), %s)", a->name, amount, amount));
}

static void fix_with_hint(Adviser *a, const char *lead) {
  Cause *cause = &a->advice.cause;
  int64_t want = a->demand.want;
  AxisNode node = hinted(a, *a->node, a->demand.fact, want);
  Str words;
  if (!takes_hint(a) || (a->node->is_pointer && a->demand.fact != DIVISIBILITY))
    return;
  if (a->demand.fact == CONTIGUITY) {
    words = promise_runs(a);
    node = hinted(a, node, DIVISIBILITY, want);
  } else if (a->demand.fact == DIVISIBILITY) {
    words = replacing(a, a->name, PHRASE(a, "tl.multiple_of(%s, %s)", a->name, hint_argument(a)));
    cause->promise = PHRASE(a, "`%s` is always a multiple of %" PRId64 "%s", a->name, want,
                            a->node->is_pointer ? " bytes" : "");
  } else {
    words = replacing(a, a->name, PHRASE(a, "tl.max_constancy(%s, %s)", a->name, hint_argument(a)));
    cause->promise =
        PHRASE(a, "`%s` is the same within each group of %" PRId64 " elements", a->name, want);
  }
  cause->fix = PHRASE(a, "%s%s", lead, words.ptr);
  edit(a, a->demand.value, node);
}

// A hint on an argument itself leaves no trace in the IR, so it goes on a product of it. Rounding
// works anywhere.
static void fix_argument(Adviser *a) {
  Demand user = user_of(a);
  Cause *cause = &a->advice.cause;
  int64_t want = a->demand.want;
  edit_launch(a, a->demand.value);
  if (a->demand.purpose == FOR_BOUND) {
    cause->fix =
        PHRASE(a, "pass a `%s` that is a multiple of 16, or mask only the last block", a->name);
    return;
  }
  Str other = PHRASE(a, "start the kernel with `%s = %s // %" PRId64 " * %" PRId64 "`", a->name,
                     a->name, want, want);
  if (node_of(a, user.value)->rule == RULE_MUL && !node_of(a, user.value)->is_tensor) {
    const char *product = spelled(a, user.value);
    other = replacing(a, product, PHRASE(a, "tl.multiple_of(%s, %" PRId64 ")", product, user.want));
    cause->promise = PHRASE(a, "`%s` is always a multiple of %" PRId64, product, user.want);
  }
  cause->fix = PHRASE(a,
                      "pass a `%s` that is a multiple of 16; or, if it is always a multiple of "
                      "%" PRId64 ", %s",
                      a->name, want, other.ptr);
}

// One function for each Fault

static void unaligned_pointer(Adviser *a) {
  Cause *cause = &a->advice.cause;
  cause->name = "base_alignment";
  cause->why =
      PHRASE(a, "`%s` is not known to be aligned to %" PRId64 " bytes", a->name, a->demand.want);
  if (!is_argument(a, a->demand.value)) {
    fix_with_hint(a, "");
    return;
  }
  cause->fix = PHRASE(a,
                      "pass a tensor for `%s` that starts on a 16-byte boundary, as a slice "
                      "such as `t[1:]` does not",
                      a->name);
  edit_launch(a, a->demand.value);
}

static void unaligned(Adviser *a) {
  static const struct {
    const char *name, *lead;
  } by_purpose[] = {
      [FOR_OFFSET] = {"offset_alignment", "the address is offset by"},
      [FOR_STRIDE] = {"stride_alignment", "the address advances in steps of"},
      [FOR_BOUND] = {"mask_bound", "the mask compares against"},
  };
  Cause *cause = &a->advice.cause;
  if (a->node->is_pointer) {
    unaligned_pointer(a);
    return;
  }
  cause->name = by_purpose[a->demand.purpose].name;
  cause->why = PHRASE(a, "%s `%s`, which is not known to be a multiple of %" PRId64,
                      by_purpose[a->demand.purpose].lead, a->name, a->demand.want);
  if (is_argument(a, a->demand.value))
    fix_argument(a);
  else if (a->module->ops.items[a->node->op].kind != OP_GET_PROGRAM_ID)
    fix_with_hint(a, "");
}

static void odd_constant(Adviser *a) {
  static const char *const nouns[] = {
      [FOR_OFFSET] = "offset", [FOR_STRIDE] = "stride", [FOR_BOUND] = "bound"};
  Cause *cause = &a->advice.cause;
  Demand user = user_of(a);
  bool is_range = a->node->rule == RULE_RANGE, is_bound = a->demand.purpose == FOR_BOUND;
  Figure written = is_range ? figure_of(a->node->number) : op_constant(a->module, a->node->op);
  int64_t number = figure_or(written, figure_of(a->node->number)).value;
  int64_t padded = rounded_up(number, a->demand.want);
  const char *noun = is_range ? "start" : nouns[a->demand.purpose];
  bool in_loop = mlir_role(a->module, node_of(a, user.value)->op) == ROLE_LOOP;
  const char *where = is_range  ? PHRASE(a, "of `%s`", spelled(a, a->demand.value)).ptr
                      : in_loop ? "of the loop"
                                : PHRASE(a, "in `%s`", spelled(a, user.value)).ptr;
  cause->name = is_bound ? "mask_bound" : "odd_constant";
  cause->value = PHRASE(a, "%" PRId64, number);
  cause->source = name_source(a->site->stage->namer, is_range ? a->demand.value : user.value);
  cause->why = PHRASE(a, "the %s %" PRId64 " %s is not a multiple of %" PRId64, noun, number, where,
                      a->demand.want);
  cause->fix =
      PHRASE(a, "pad the data so that this %s is a multiple of %" PRId64 ", such as %" PRId64 "%s",
             noun, a->demand.want, padded, is_bound ? ", or mask only the last block" : "");
  edit_constant(a, a->demand.value, padded);
}

static void constant_step(Adviser *a, uint32_t index, int64_t step) {
  Cause *cause = &a->advice.cause;
  cause->why = PHRASE(a, "`%s` steps by %" PRId64 ", so neighbours are not consecutive in memory",
                      spelled(a, a->demand.value), step);
  cause->value = str_of(spelled(a, a->demand.value));
  if (step != 2 && step != 4) {
    cause->fix = PHRASE(a, "transpose the data so that `%s` steps by 1",
                        named(a, a->node->inputs.items[index]));
  } else if (a->site->access->kind == ACCESS_LOAD) {
    cause->fix = S("load all the elements with one `tl.load`, then take them apart with "
                   "`tl.reshape` and `tl.split`");
    a->advice.joins = step;
  } else {
    cause->fix = S("put the elements together with `tl.interleave`, then store all at once");
    a->advice.joins = step;
  }
  edit_bypass(a, index);
}

static void step(Adviser *a) {
  Cause *cause = &a->advice.cause;
  const AxisFacts *facts = a->inquiry->facts;
  AxisRule rule = a->node->rule;
  cause->name = "inner_stride";
  if (rule != RULE_MUL && rule != RULE_SHL) {
    cause->value = str_of(spelled(a, rule == RULE_RANGE ? user_of(a).value : a->demand.value));
    cause->why = PHRASE(a,
                        rule == RULE_SUB ? "`%s` counts down, and only rising addresses combine"
                                         : "the elements of `%s` are not 1 apart",
                        cause->value.ptr);
    if (rule == RULE_SUB)
      cause->fix = S("access the elements in rising order, and reverse them with `tl.flip`");
    return;
  }
  uint32_t index = rule == RULE_MUL && is_uniform(facts, a->node->inputs.items[0], a->demand.dim);
  ValueId stride = operand(a, !index);
  Figure constant = axis_info(facts, stride)->constant;
  if (constant.known) {
    constant_step(a, index, rule == RULE_MUL ? constant.value : 1 << (constant.value & 15));
    return;
  }
  cause->value = str_of(named(a, stride));
  cause->source = name_source(a->site->stage->namer, stride);
  cause->why = PHRASE(a, "neighbouring elements are `%s` apart, which is not known to be 1",
                      rule == RULE_MUL ? cause->value.ptr : spelled(a, a->demand.value));
  if (rule == RULE_MUL && is_argument(a, stride)) {
    cause->fix = PHRASE(a, "pass 1 for `%s`, by making that dimension of the tensor contiguous",
                        cause->value.ptr);
    edit_constant(a, stride, 1);
  }
}

// Both `%` and `//` keep runs whole once the divisor is a multiple of their length.
static bool fix_divisor(Adviser *a) {
  Cause *cause = &a->advice.cause;
  ValueId divisor = operand(a, 1);
  const AxisNode *node = node_of(a, divisor);
  if (axis_fact(a->inquiry->facts, divisor, DIVISIBILITY, 0) >= a->demand.want)
    return false;
  cause->why =
      PHRASE(a,
             "`%s` can %s inside a run of %" PRId64 ", because `%s` is not %sa multiple "
             "of %" PRId64,
             cause->value.ptr, a->node->rule == RULE_REM ? "wrap around" : "change", a->demand.want,
             named(a, divisor), node->rule == RULE_CONSTANT ? "" : "known to be ", a->demand.want);
  if (node->rule == RULE_CONSTANT) {
    int64_t padded = rounded_up(node->number, a->demand.want);
    cause->fix =
        PHRASE(a, "pad the data so that the divisor is a multiple of %" PRId64 ", such as %" PRId64,
               a->demand.want, padded);
    edit_constant(a, divisor, padded);
  } else if (is_argument(a, divisor)) {
    cause->fix = PHRASE(a, "pass a `%s` that is a multiple of 16", named(a, divisor));
    if (a->demand.fact == CONTIGUITY)
      cause->fix = PHRASE(a, "%s, or %s", cause->fix.ptr, promise_runs(a).ptr);
    edit_launch(a, divisor);
  }
  return a->advice.is_tried;
}

static void div_mod(Adviser *a) {
  Cause *cause = &a->advice.cause;
  bool repeats = a->node->rule == RULE_DIV && a->demand.fact == CONTIGUITY;
  cause->name = "div_mod";
  cause->value = str_of(spelled(a, a->demand.value));
  cause->why = PHRASE(a,
                      repeats ? "`%s` repeats each index, so neighbours are not consecutive"
                              : "the compiler loses the runs of the index in `%s`",
                      cause->value.ptr);
  bool wraps_whole = (a->node->rule == RULE_REM) == (a->demand.fact == CONTIGUITY);
  if (repeats)
    cause->fix = S("load each element once, and repeat it with `tl.broadcast_to` or "
                   "`tl.interleave`");
  else if (!wraps_whole)
    cause->fix = S("give `%` the stride 1 and `//` the larger stride, or index in two dimensions");
  else if (a->node->hints[a->demand.fact] || !fix_divisor(a))
    fix_with_hint(a, "");
}

static void gather(Adviser *a) {
  a->advice.cause.name = "gather";
  a->advice.cause.why =
      PHRASE(a, "`%s` is loaded from memory, so its values are not known to be %s", a->name,
             a->demand.fact == CONTIGUITY ? "consecutive" : "equal along a row");
  fix_with_hint(a, "if the indices come in runs, ");
}

// Names the value that is one past `last`, such as `n` for `n - 1`, and returns what divides it.
static int64_t divisor_past(const Adviser *a, ValueId last, const char **name) {
  const AxisNode *node = node_of(a, last);
  *name = PHRASE(a, "%s + 1", named(a, last)).ptr;
  if (node->rule == RULE_CONSTANT) {
    *name = PHRASE(a, "%" PRId64, (int64_t)((uint64_t)node->number + 1)).ptr;
    return axis_power_in((int64_t)((uint64_t)node->number + 1));
  }
  if (node->rule != RULE_ADD && node->rule != RULE_SUB)
    return 1;
  OpId amount = mlir_defining_op(a->module, value_unwrapped(a->module, node->inputs.items[1]));
  if (amount == NO_INDEX ||
      op_constant(a->module, amount).value != (node->rule == RULE_SUB ? 1 : -1))
    return 1;
  *name = named(a, node->inputs.items[0]);
  return axis_fact(a->inquiry->facts, value_unwrapped(a->module, node->inputs.items[0]),
                   DIVISIBILITY, 0);
}

// A fix that brings in a mask also needs its bound to be a multiple.
static Str bounded_by(Adviser *a, Str fix, const char *bound, int64_t divisor) {
  if (divisor >= a->demand.want)
    return fix;
  return PHRASE(a, "%s, and make `%s` known to be a multiple of %" PRId64, fix.ptr, bound,
                a->demand.want);
}

static void opaque(Adviser *a) {
  const MlirOp *op = &a->module->ops.items[a->node->op];
  a->advice.cause.name = "opaque_index";
  a->advice.cause.why =
      a->node->rule == RULE_PARAMETER
          ? PHRASE(a, "nothing says that the elements of `%s` are consecutive", a->name)
          : PHRASE(a, "the compiler does not follow runs of indices through `%s` (%.*s)",
                   spelled(a, a->demand.value), STR_ARG(op->name));
  fix_with_hint(a, a->node->rule == RULE_SELECT
                       ? "mask the access instead of choosing an index; or, if runs stay whole, "
                       : "if runs stay whole, ");
}

static void clamp(Adviser *a) {
  Cause *cause = &a->advice.cause;
  uint32_t index = is_uniform(a->inquiry->facts, a->node->inputs.items[0], a->demand.dim);
  if (!is_uniform(a->inquiry->facts, a->node->inputs.items[!index], a->demand.dim)) {
    opaque(a);
    return;
  }
  ValueId limit = operand(a, !index);
  const char *bound = named(a, limit), *clamped = named(a, a->node->inputs.items[index]);
  int64_t divisor = a->node->rule == RULE_MIN
                        ? divisor_past(a, limit, &bound)
                        : axis_fact(a->inquiry->facts, limit, DIVISIBILITY, 0);
  cause->name = "opaque_index";
  cause->value = str_of(spelled(a, a->demand.value));
  cause->why = PHRASE(a, "`%s` can repeat an index anywhere in a run", cause->value.ptr);
  cause->fix = bounded_by(a,
                          PHRASE(a, "index with `%s`, and pass `mask=%s %s %s` instead of clamping",
                                 clamped, clamped, a->node->rule == RULE_MIN ? "<" : ">=", bound),
                          bound, divisor);
  edit_bypass(a, index);
}

static void short_range(Adviser *a) {
  Cause *cause = &a->advice.cause;
  int64_t bytes = a->site->access->element_bits / 8;
  // The range's variable is often the one that gives it a new axis.
  ValueId range = a->demand.value;
  for (Demand at = a->demand; at.parent != NO_INDEX && str_starts(str_of(a->name), S("tl."));) {
    at = a->inquiry->demands.items[at.parent];
    if (value_unwrapped(a->module, at.value) != range)
      break;
    a->name = named(a, at.value);
  }
  cause->name = "short_row";
  cause->value = str_of(a->name);
  cause->why = PHRASE(a, "`%s` covers only %" PRId64 " consecutive elements, or %" PRId64 " bytes",
                      a->name, a->have, a->have * bytes);
  cause->fix = PHRASE(a, "widen the tile along `%s` from %" PRId64 " to %" PRId64, a->name, a->have,
                      a->demand.want);
  a->advice.is_tried = true;
  a->advice.change = (AxisChange){.old_extent = a->have, .new_extent = a->demand.want};
}

static void uniform(Adviser *a) {
  a->advice.cause.name = "scalar";
  a->advice.cause.why = PHRASE(a, "`%s` is the same for all elements", a->name);
}

static void varying_mask(Adviser *a) {
  Cause *cause = &a->advice.cause;
  cause->name = "mask_per_element";
  cause->value = str_of(spelled(a, a->demand.value));
  cause->why =
      PHRASE(a, "the mask `%s` can differ between neighbouring elements", cause->value.ptr);
  if (a->site->access->kind == ACCESS_ATOMIC)
    cause->fix = S("drop that condition from the mask, and use `tl.where` to add 0 where it fails");
  else if (a->site->access->kind == ACCESS_LOAD)
    cause->fix = S("drop that condition from the mask, and apply it to the result with `tl.where`");
  else
    cause->fix = S("drop that condition from the mask, load the old values, and store "
                   "`tl.where(condition, new, old)`");
  cause->promise =
      a->site->access->kind == ACCESS_STORE
          ? S("the addresses that it masked off are valid, and no one else writes them")
          : S("the addresses that it masked off are valid");
  edit_constant(a, a->demand.value, 1);
}

static void inclusive(Adviser *a) {
  Cause *cause = &a->advice.cause;
  uint32_t index = is_uniform(a->inquiry->facts, a->node->inputs.items[0], a->demand.dim);
  const char *bound;
  int64_t divisor = divisor_past(a, operand(a, !index), &bound);
  if (node_of(a, operand(a, !index))->is_tensor && divisor == 1) { // as in a causal mask
    varying_mask(a);
    return;
  }
  bool keeps_low = comparison_of(a->node) == (index ? COMPARE_GE : COMPARE_LE);
  cause->name = "mask_per_element";
  cause->value = str_of(spelled(a, a->demand.value));
  cause->why = PHRASE(a,
                      "the compiler finds equal neighbours only in masks of the forms `i < n` "
                      "and `i >= n`, and this one is `%s`",
                      cause->value.ptr);
  Str strict =
      PHRASE(a, "%s %s %s", named(a, a->node->inputs.items[index]), keeps_low ? "<" : ">=", bound);
  cause->fix = bounded_by(a, replacing(a, cause->value.ptr, strict), bound, divisor);
  int64_t aligned =
      axis_fact(a->inquiry->facts, a->node->inputs.items[index], DIVISIBILITY, a->demand.dim);
  edit(a, a->demand.value, hinted(a, *a->node, CONSTANCY, MIN(aligned, a->demand.want)));
}

static void unknown_op(Adviser *a) {
  Cause *cause = &a->advice.cause;
  cause->name = "unknown";
  cause->value = a->module->ops.items[a->node->op].name;
  cause->why = PHRASE(a, "unknown because of `%.*s`, an op that irlens has no rule for",
                      STR_ARG(cause->value));
}

static Str fact_words(const Adviser *a, Demand demand) {
  int64_t have = axis_fact(a->inquiry->facts, demand.value, demand.fact, demand.dim);
  bool in_bytes = demand.fact == DIVISIBILITY && node_of(a, demand.value)->is_pointer;
  return PHRASE(a, "%s %" PRId64 "%s, needs %" PRId64, fact_name(demand.fact), have,
                in_bytes ? have == 1 ? " byte" : " bytes" : "", demand.want);
}

static void write_chain(Adviser *a, uint32_t last) {
  const Demand *demands = a->inquiry->demands.items;
  uint32_t steps[MAX_CHAIN_STEPS], count = 0;
  for (uint32_t at = last; at != NO_INDEX; at = demands[at].parent)
    if (at == last || value_unwrapped(a->module, demands[at].value) == demands[at].value) {
      count -= count == MAX_CHAIN_STEPS;
      steps[count++] = at;
    }
  while (count--) {
    Demand demand = demands[steps[count]];
    const char *name = named(a, demand.value), *expression = spelled(a, demand.value);
    Str value = strcmp(name, expression) ? PHRASE(a, "%s = %s", name, expression) : str_of(name);
    VEC_PUSH(a->arena, &a->advice.cause.chain,
             (CauseStep){value, fact_words(a, demand),
                         name_source(a->site->stage->namer, demand.value)});
  }
}

Advice advise_on_value(const Site *site, const Inquiry *inquiry, Culprit culprit, int64_t want) {
  static void (*const advisers[FAULT_COUNT])(Adviser *) = {
      [FAULT_UNALIGNED] = unaligned,
      [FAULT_ODD_CONSTANT] = odd_constant,
      [FAULT_STEP] = step,
      [FAULT_MODULO] = div_mod,
      [FAULT_DIVISION] = div_mod,
      [FAULT_GATHER] = gather,
      [FAULT_CLAMP] = clamp,
      [FAULT_OPAQUE] = opaque,
      [FAULT_SHORT_RANGE] = short_range,
      [FAULT_UNIFORM] = uniform,
      [FAULT_INCLUSIVE] = inclusive,
      [FAULT_VARYING_MASK] = varying_mask,
      [FAULT_UNKNOWN_OP] = unknown_op,
  };
  Adviser a = {site, inquiry, site->subject->arena, site->stage->module,
               inquiry->demands.items[culprit.demand]};
  a.node = node_of(&a, a.demand.value);
  a.name = named(&a, a.demand.value);
  a.have = axis_fact(inquiry->facts, a.demand.value, a.demand.fact, a.demand.dim);
  a.advice.limit = MAX(want * a.have / a.demand.want, 1);
  a.advice.cause.value = str_of(a.name);
  a.advice.cause.source = name_source(site->stage->namer, a.demand.value);
  advisers[culprit.fault](&a);
  if (a.node->hints[a.demand.fact] && takes_hint(&a))
    a.advice.cause.why =
        PHRASE(&a, "the hint on `%s` sets its %s to %" PRId64 ", and %" PRId64 " is needed", a.name,
               fact_name(a.demand.fact), a.have, a.demand.want);
  write_chain(&a, culprit.demand);
  return a.advice;
}
