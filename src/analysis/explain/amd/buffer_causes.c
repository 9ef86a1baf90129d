#include "analysis/explain/amd/buffer_check.h"
#include "analysis/launch/claim.h"
#include "analysis/launch/observed.h"
#include "base/english.h"

#define REFUSE(c, ...) causes_add((c)->checker->stage, &(c)->causes, __VA_ARGS__)
#define PHRASE(c, ...) arena_printf((c)->checker->stage->arena, __VA_ARGS__)

// Every input is as small as it can be.
static const Supposition smallest = {1, 2};

static const char SCATTERED[] =
    "; a tensor over 2 GiB with scattered offsets cannot use buffer ops";

// For the cause that was added last.
static void offer(BufferCheck *c, Fix fix) {
  cause_offer(c->stage->arena, VEC_LAST(&c->causes), fix);
}

static const char *name_of(const BufferCheck *c, ValueId value) {
  return stage_words(c->stage, value);
}

// The parameter that the address derives from, else the pointer that offsets were first added to.
static ValueId base_of(const BufferCheck *c) {
  return c->origin.parameter != NO_INDEX ? c->origin.parameter
                                         : flow_base_pointer(c->stage->flow, c->access->pointer);
}

static Str base_name(const BufferCheck *c) {
  return str_of(name_of(c, base_of(c)));
}

static void offer_small_tensor(BufferCheck *c) {
  const PointerOrigin *origin = &c->origin;
  if (origin->is_traceable && !origin->is_small && !origin->is_merged &&
      (c->checker->trusts_pointer_range || c->address == ADDRESS_HAS_WIDE_OFFSETS))
    offer(c, (Fix){FIX_PASS_SMALL_TENSOR, base_name(c)});
}

// Whether the compiler takes the tensor for one of over 2 GiB.
static bool is_large(const BufferCheck *c) {
  return c->checks_size && !c->origin.is_small;
}

// Of all the tensors of offsets between the base and the access; where a loop or a branch passes
// several pointers, the first.
static Interval summed_offsets(const BufferCheck *c, const Interval *intervals) {
  enum { MAX_HOPS = 64 };
  Interval sum = interval_signed(64, 0, 0);
  ValueId pointer = c->access->pointer;
  for (int hop = 0; hop < MAX_HOPS && mlir_type_of(c->module, pointer)->rank; hop++) {
    OpKind kind = value_made_by(c->module, pointer);
    ValueId offset = kind == OP_ADDPTR ? value_operand(c->module, pointer, 1) : NO_INDEX;
    if (offset != NO_INDEX)
      sum = interval_binary(OP_ADDI, sum,
                            intervals[offset].bits ? interval_resize(intervals[offset], 64, true)
                                                   : interval_any(64));
    const U32Vec *inflows = &c->stage->flow->inflows[pointer];
    pointer =
        inflows->count ? inflows->items[0] : value_operand(c->module, pointer, kind == OP_SELECT);
  }
  return sum;
}

// Whether one block's addresses lie, or may lie, further apart than a buffer op reaches, whatever
// is assumed of the kernel's scalars.
static bool is_scattered(const BufferCheck *c) {
  Interval least = summed_offsets(c, buffer_knowledge(c, smallest)->intervals);
  return (least.as_signed.high - least.as_signed.low) * c->access->element_bits / 8 >= INT32_MAX ||
         launches_contradict(c->checker->subject->view, c->stage->stage, c->access->pointer,
                             ELEMENTS_ARE_NEARER, INT32_MAX);
}

// Offers a change to the form of the address, with the bounds that the offsets then need, unless
// they can have none.
static void offer_form(BufferCheck *c, Fix fix) {
  bool stays_small =
      c->origin.is_small && c->checker->trusts_pointer_range && fix.kind != FIX_CAST_FIRST;
  bool needs_bounds = fix.kind && c->checks_size && !stays_small &&
                      !buffer_offsets_fit(c, summed_offsets(c, buffer_known(c)->intervals));
  if (needs_bounds && is_scattered(c)) {
    Cause *cause = VEC_LAST(&c->causes);
    cause->why = PHRASE(c, "%s%s", cause->why.ptr, is_large(c) ? SCATTERED : "");
    return;
  }
  offer(c, fix);
  if (needs_bounds)
    offer(c, (Fix){FIX_BOUND_OFFSETS, .joint = JOINT_AND});
}

// What keeps the address from being one sum, and the change to it.
typedef struct {
  const char *words;
  FixKind fix;
} Form;

static Form form_of(const BufferCheck *c, ValueId pointer) {
  OpKind kind = value_made_by(c->module, pointer);
  bool is_carried =
      value_is_loop_carried(c->module, pointer) ||
      (kind == OP_ADDPTR && value_is_loop_carried(c->module, value_operand(c->module, pointer, 0)));
  if (kind == OP_SPLAT || (c->is_rewritten && !is_carried))
    return (Form){"every element has the same address"};
  if (is_carried)
    return (Form){"the loop advances a whole tensor of pointers", FIX_ADVANCE_SCALAR};
  if (kind == OP_CONVERT_LAYOUT)
    return (Form){"the pointers change layout after the offsets are added"};
  Str element = mlir_type_of(c->module, value_operand(c->module, pointer, 0))->element;
  if (kind == OP_BITCAST && str_eq(mlir_pointee(element), S("i1")))
    return (Form){"Triton casts pointers to booleans after the offsets are added",
                  FIX_PASS_AS_BYTES};
  if (kind == OP_BITCAST)
    return (Form){"the pointers are cast to another type after the offsets are added",
                  FIX_CAST_FIRST};
  if (kind == OP_ADDPTR || kind == OP_BROADCAST || kind == OP_EXPAND_DIMS)
    return (Form){"its offsets are added in several steps", FIX_SUM_OFFSETS};
  if (pointer != NO_INDEX && (kind == OP_SELECT || c->stage->flow->inflows[pointer].count))
    return (Form){"a branch chooses between tensors of pointers",
                  c->origin.is_merged ? FIX_NONE : FIX_CHOOSE_OFFSETS};
  return (Form){"it is not computed as one"};
}

static void explain_form(BufferCheck *c) {
  Form form = form_of(c, c->access->pointer);
  REFUSE(c, "pointer_form", c->access->pointer, (Fix){0},
         "a buffer op needs one base plus one tensor of offsets, but %s", form.words);
  offer_form(c, (Fix){form.fix, base_name(c)});
  if (value_made_by(c->module, c->access->pointer) != OP_SPLAT)
    offer_small_tensor(c);
}

// Offers to move the uniform part of the offsets into the base, if the rest would then fit.
static void offer_scalar_base(BufferCheck *c, FixKind fix) {
  if (!c->checks_size || c->is_rewritten)
    return;
  OffsetParts parts = buffer_known(c)->parts[c->offsets];
  if (!offset_is_zero(parts.uniform) && !offset_is_zero(parts.varying) &&
      buffer_offsets_fit(c, parts.varying.interval))
    offer(c, (Fix){fix, base_name(c)});
}

static void explain_width(BufferCheck *c) {
  ValueId offsets = c->offsets;
  unsigned bits = mlir_element_bits(mlir_type_of(c->module, offsets)->element);
  Cause *cause = REFUSE(c, "offset_64bit", offsets, (Fix){0},
                        "offsets that are added in several steps are summed in 64 bits");
  if (bits != 32)
    cause->why = PHRASE(c, "the offsets `%s` have %u bits, and a buffer op takes 32",
                        cause->value.ptr, bits);
  offer_scalar_base(c, FIX_SCALAR_BASE_NARROWED);
  if (!cause->fixes.count)
    offer_form(c, bits == 32 ? (Fix){FIX_SUM_OFFSETS, base_name(c)}
                             : (Fix){FIX_NARROW_OFFSETS, cause->value});
  offer_small_tensor(c);
}

static bool offer_assumptions(BufferCheck *c, const Unbounded *culprits) {
  // Where the kernel's assumptions cannot be read, these may be among them already.
  if (!culprits->on.count || !culprits->is_complete || ranges_lack_assumptions(c->checker->problem))
    return false;
  Supposition bounds = bounds_loosest(c, culprits->on, base_name(c));
  Buf text = {0};
  int64_t greatest = 0;
  for (uint32_t i = 0; i < bounds.count; i++) {
    ValueId input = bounds.inputs[i];
    Interval known = buffer_known(c)->intervals[input];
    greatest = MAX(greatest, bounds.limits[i]);
    if (!interval_has_floor(known))
      buf_item(&text, "; ", "tl.assume(%s %s 0)", name_of(c, input),
               bounds.least && value_is_parameter(c->module, input) ? ">" : ">=");
    if (c->checks_size && !interval_has_ceiling(known))
      buf_item(&text, "; ", "tl.assume(%s < %d)", name_of(c, input), bounds.limits[i]);
  }
  if (bounds.count)
    offer(c, (Fix){FIX_ASSUME, .amount = greatest, .other = buf_finish(&text, c->stage->arena)});
  return bounds.count;
}

static Str unbounded_reason(const BufferCheck *c, const Unbounded *culprits, bool is_beyond_help) {
  if (is_beyond_help && value_is_loop_carried(c->module, culprits->opaque))
    return PHRASE(c, "`%s` changes in a loop that may run more than 1024 times",
                  name_of(c, culprits->opaque));
  if (is_beyond_help)
    return PHRASE(c, "`%s` comes from data and may be anything%s", name_of(c, culprits->opaque),
                  is_large(c) ? SCATTERED : "");
  if (!culprits->on.count || ranges_lack_assumptions(c->checker->problem))
    return PHRASE(c, "the offsets `%s` may %s", name_of(c, c->offsets),
                  c->checks_size ? "reach beyond that" : "be negative");
  Buf text = {0};
  for (uint32_t i = 0; i < culprits->on.count; i++)
    buf_printf(&text, "%s`%s`", i ? list_joint(i, culprits->on.count, " or ") : "nothing bounds ",
               name_of(c, culprits->on.inputs[i]));
  return buf_finish(&text, c->stage->arena);
}

static void explain_unbounded(BufferCheck *c, Unbounded culprits) {
  Cause *cause = REFUSE(c, c->checks_size ? "no_pointer_range" : "negative_offset",
                        c->checks_size ? base_of(c) : c->offsets, (Fix){0},
                        "offsets must be known not to be negative, but");
  if (c->checks_size)
    cause->why =
        PHRASE(c,
               c->origin.is_small && c->checker->trusts_pointer_range
                   ? "after a cast or a choice of base, `%s` no longer counts as under 2 GiB, and"
                   : "`%s` is not known to be under 2 GiB, and",
               base_name(c).ptr);
  offer_scalar_base(c, FIX_SCALAR_BASE);
  bool is_beyond_help = !offer_assumptions(c, &culprits) && culprits.opaque != NO_INDEX;
  if (is_beyond_help && value_is_loop_carried(c->module, culprits.opaque))
    offer(c, (Fix){FIX_ADVANCE_SCALAR, base_name(c)});
  offer_small_tensor(c);
  cause->why =
      PHRASE(c, "%s %s", cause->why.ptr, unbounded_reason(c, &culprits, is_beyond_help).ptr);
  cause->observed = observed_argument(c->checker->subject->view, cause->value, OBSERVE_SIZE);
}

static void explain_negative(BufferCheck *c, Interval range) {
  Fix fix = {FIX_SUBTRACT_FROM_BASE, base_name(c), -(int64_t)range.as_signed.low};
  REFUSE(c, "negative_offset", c->offsets, fix,
         "the offsets `%s` may be as low as %lld; a mask does not count", name_of(c, c->offsets),
         (long long)range.as_signed.low);
  offer_small_tensor(c);
}

static bool dips_below_zero(Interval range) {
  return range.bits && range.as_signed.low < 0 && range.as_signed.low > -(WideInt)INT32_MAX / 2;
}

// An index that may overflow, or that comes from data, may be negative too, and bounds cure that.
// Only offsets that are negative for the smallest inputs need more.
static void explain_range(BufferCheck *c) {
  Unbounded culprits = bounds_lacking(c);
  Interval least = {0};
  if (c->checks_size && culprits.opaque == NO_INDEX)
    least = c->is_rewritten ? c->range : buffer_knowledge(c, smallest)->intervals[c->offsets];
  bool bounds_change_nothing =
      least.as_signed.low == c->range.as_signed.low || ranges_lack_assumptions(c->checker->problem);
  if (!dips_below_zero(least) || !bounds_change_nothing)
    explain_unbounded(c, culprits);
  if (dips_below_zero(least))
    explain_negative(c, least);
}

// Up to 3.5 the compiler stops at the width, and would go on to refuse a sign.
static void explain_hidden_sign(BufferCheck *c) {
  if (c->checks_size || !c->is_rewritten)
    return;
  c->offsets = buffer_known(c)->origins[c->access->pointer].negative;
  c->address = ADDRESS_OUT_OF_RANGE;
  if (c->offsets != NO_INDEX)
    explain_range(c);
}

CauseVec buffer_causes(BufferCheck *c) {
  if (c->f32_with_dot) {
    REFUSE(c, "f32_with_dot", c->origin.parameter, (Fix){FIX_LOAD_HALVES},
           "Triton 3.6 makes no f32 load a buffer op in a kernel that has a `tl.dot`");
    offer(c, (Fix){FIX_UPGRADE, S("3.7")});
  }
  if (c->address == ADDRESS_IS_SCALAR)
    REFUSE(c, "scalar", c->access->pointer, (Fix){0},
           "it has one address, and buffer ops take tensors");
  else if (c->address == ADDRESS_IS_NO_SUM)
    explain_form(c);
  else if (c->address == ADDRESS_HAS_WIDE_OFFSETS)
    explain_width(c);
  else if (c->address == ADDRESS_OUT_OF_RANGE)
    explain_range(c);
  if (c->address == ADDRESS_HAS_WIDE_OFFSETS)
    explain_hidden_sign(c);
  if (c->copy_unsupported)
    REFUSE(c, "target", NO_INDEX, (Fix){0}, "only CDNA3 and CDNA4 have buffer loads into LDS");
  if (c->atomic_why) {
    REFUSE(c, "atomic", c->origin.parameter, (Fix){0}, "%s", c->atomic_why);
    offer(c, c->atomic_fix);
  }
  return c->causes;
}
