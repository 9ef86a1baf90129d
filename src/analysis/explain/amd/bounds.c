#include "analysis/dataflow/walk.h"
#include "analysis/explain/amd/buffer_check.h"
#include "analysis/launch/passed.h"
#include "layout/gf2.h"

// A value that is known to lie from 0 to here is not what makes an offset overflow.
enum { HARMLESS_LIMIT = 1 << 12 };
// No limit is larger than this power of two.
enum { MAX_LIMIT_BITS = 30 };

// Whether a loop carries the value, or it is a tensor that is not computed from integers.
static bool is_opaque(const BufferCheck *c, const Interval *intervals, ValueId value) {
  ValueId first = value_operand(c->module, value, 0);
  return value_is_loop_carried(c->module, value) || (!ranges_is_input(c->checker->problem, value) &&
                                                     first != NO_INDEX && !intervals[first].bits);
}

Unbounded bounds_lacking(const BufferCheck *c) {
  const Interval *intervals = buffer_known(c)->intervals;
  Unbounded found = {.opaque = NO_INDEX, .is_complete = true};
  Walk walk = {0};
  walk_add(&walk, c->offsets);
  for (uint32_t next = 0; next < walk.count; next++) {
    ValueId value = walk.items[next];
    Interval interval = intervals[value];
    OpId op = c->module->values.items[value].op;
    OpRole role = mlir_role(c->module, op);
    if (interval.bits <= 1 ||
        (interval_is_nonnegative(interval) && interval.as_signed.high < HARMLESS_LIMIT))
      continue;
    bool lacks_bound =
        !interval_has_floor(interval) || (c->checks_size && !interval_has_ceiling(interval));
    if (ranges_is_input(c->checker->problem, value)) {
      if (lacks_bound && (found.is_complete &= found.on.count < MAX_SUPPOSED_INPUTS))
        found.on.inputs[found.on.count++] = value;
    } else if (role == ROLE_NONE || role == ROLE_LOOP || role == ROLE_CONVERT_LAYOUT) {
      uint32_t operands = role == ROLE_LOOP ? 3 : c->module->ops.items[op].operands.count;
      for (uint32_t i = 0; i < operands; i++)
        walk_add(&walk, mlir_operand(c->module, op, i));
      VEC_EACH (const ValueId, from, &c->stage->flow->inflows[value])
        walk_add(&walk, *from);
    }
    if (found.opaque == NO_INDEX && lacks_bound && is_opaque(c, intervals, value))
      found.opaque = value;
  }
  found.is_complete &= walk.count < MAX_WALKED;
  return found;
}

static bool passes_if(const BufferCheck *c, Supposition supposition) {
  const Knowledge *k = buffer_knowledge(c, supposition);
  if (c->checks_size)
    return k && !c->is_rewritten && buffer_offsets_fit(c, k->intervals[c->offsets]);
  return c->is_rewritten ? k->origins[c->access->pointer].negative == NO_INDEX
                         : k->parts[c->offsets].whole.nonnegative;
}

// One limit for all inputs; none if there is no such.
static Supposition loosest_shared(const BufferCheck *c) {
  for (uint32_t least = 0; least <= 1; least++) {
    unsigned low = c->checks_size ? 1 : MAX_LIMIT_BITS, high = MAX_LIMIT_BITS;
    if (!passes_if(c, (Supposition){least, 1 << low}))
      continue;
    while (low < high) {
      unsigned middle = (low + high + 1) / 2;
      if (passes_if(c, (Supposition){least, 1 << middle}))
        low = middle;
      else
        high = middle - 1;
    }
    return (Supposition){least, 1 << low};
  }
  return (Supposition){0};
}

// Unknown for what is loaded or reduced.
static Passed launched(const BufferCheck *c, ValueId input) {
  KernelView *view = c->checker->subject->view;
  OpKind kind = value_made_by(c->module, input);
  if (value_is_parameter(c->module, input))
    return passed_argument(view, name_value(c->stage->namer, input));
  Figure axis = typed_op(c->module, c->module->values.items[input].op)->number;
  if ((kind != OP_GET_PROGRAM_ID && kind != OP_GET_NUM_PROGRAMS) || !axis.known)
    return (Passed){0};
  Passed extents = passed_grid(view, (unsigned)axis.value);
  return (Passed){extents.known, 0, extents.high - (kind == OP_GET_PROGRAM_ID && extents.high > 0)};
}

// Each launched input starts at the power of two above its greatest value, and then all double
// together for as long as the check passes.
static Supposition loosest_uneven(const BufferCheck *c, Supposition bounds, const Passed *passed) {
  const int32_t most = 1 << MAX_LIMIT_BITS;
  Supposition loosest = {0};
  for (uint32_t i = 0; i < bounds.count; i++) {
    if (passed[i].high >= most)
      return loosest;
    if (passed[i].known)
      bounds.limits[i] = 2 << log2_of((uint64_t)MAX(passed[i].high, 1));
  }
  for (int doublings = 0; doublings <= MAX_LIMIT_BITS && passes_if(c, bounds); doublings++) {
    loosest = bounds;
    for (uint32_t i = 0; i < bounds.count; i++)
      bounds.limits[i] <<= passed[i].known && bounds.limits[i] < most;
  }
  return loosest;
}

Supposition bounds_loosest(const BufferCheck *c, Supposition inputs, Str tensor) {
  Supposition shared = loosest_shared(c), bounds = inputs;
  if (!shared.limit)
    return shared;
  bounds.least = shared.least;
  bounds.limit = INT32_MAX;
  bool reaches_far = passed_argument(c->checker->subject->view, tensor).high > INT32_MAX;
  bool is_exceeded = false;
  Passed passed[MAX_SUPPOSED_INPUTS];
  for (uint32_t i = 0; i < bounds.count; i++) {
    Interval known = buffer_known(c)->intervals[bounds.inputs[i]];
    bool needs_limit = c->checks_size && !interval_has_ceiling(known);
    int64_t floor = value_is_parameter(c->module, bounds.inputs[i]) ? shared.least : 0;
    passed[i] = launched(c, bounds.inputs[i]);
    // To bound what is loaded would be to promise that part of such a tensor is never used.
    if (passed[i].known ? passed[i].low < floor && !interval_has_floor(known)
                        : needs_limit && reaches_far)
      return (Supposition){0};
    is_exceeded |= needs_limit && passed[i].high >= shared.limit;
    bounds.limits[i] = shared.limit;
  }
  return is_exceeded ? loosest_uneven(c, bounds, passed) : bounds;
}
