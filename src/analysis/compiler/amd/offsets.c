#include "analysis/compiler/amd/offsets.h"

#include "analysis/dataflow/values.h"

static bool keeps_nonnegative(const Rules *rules, OpKind kind, bool first, bool second) {
  switch (kind) {
  case OP_DIVUI:
  case OP_REMUI:
  case OP_SHRUI:
  case OP_MAXUI:
  case OP_MINUI:
  case OP_EXTUI:
  case OP_HISTOGRAM:
    return rules->unsigned_ops_are_nonnegative;
  case OP_MAXSI:
    return first || second;
  case OP_REMSI:
  case OP_TRUNCI:
  case OP_EXTSI:
    return first;
  case OP_ADDI:
  case OP_MULI:
  case OP_DIVSI:
  case OP_MINSI:
  case OP_JOIN:
  case OP_CAT:
    return first && second;
  default:
    return first && op_only_moves_elements(kind);
  }
}

static OffsetPart zero(unsigned bits) {
  return (OffsetPart){interval_signed(bits, 0, 0), true};
}

static OffsetPart combine(OpKind kind, OffsetPart a, OffsetPart b) {
  Interval result = interval_binary(kind, a.interval, b.interval);
  return (OffsetPart){result, (a.nonnegative && b.nonnegative) || interval_is_nonnegative(result)};
}

static OffsetPart widen(OffsetPart part, unsigned bits) {
  return (OffsetPart){interval_resize(part.interval, bits, true), part.nonnegative};
}

// `a` and `b` are the operands of an op of that kind.
static OffsetParts split(const Rules *rules, OpKind kind, Interval interval, OffsetParts a,
                         OffsetParts b) {
  OffsetPart whole = {interval,
                      interval_is_nonnegative(interval) ||
                          keeps_nonnegative(rules, kind, a.whole.nonnegative, b.whole.nonnegative)};
  if (kind == OP_SPLAT)
    return (OffsetParts){whole, whole, zero(interval.bits)};
  if (kind == OP_BROADCAST || kind == OP_EXPAND_DIMS)
    return (OffsetParts){whole, a.uniform, a.varying};
  if (kind == OP_ADDI)
    return (OffsetParts){whole, combine(kind, a.uniform, b.uniform),
                         combine(kind, a.varying, b.varying)};
  if (kind == OP_MULI) {
    OffsetPart mixed =
        combine(OP_ADDI, combine(kind, a.uniform, b.varying), combine(kind, a.varying, b.uniform));
    return (OffsetParts){whole, combine(kind, a.uniform, b.uniform),
                         combine(OP_ADDI, combine(kind, a.varying, b.varying), mixed)};
  }
  // Then it is the user who moves the uniform part, and who can see through a cast.
  if (kind == OP_EXTSI && rules->buffer_ops_check_size)
    return (OffsetParts){whole, widen(a.uniform, interval.bits), widen(a.varying, interval.bits)};
  return (OffsetParts){whole, zero(interval.bits), whole};
}

const OffsetParts *offsets_split(Arena *arena, const MlirModule *module, const Interval *intervals,
                                 const Rules *rules) {
  OffsetParts *parts = ARENA_NEW(arena, OffsetParts, module->values.count), none = {0};
  for (ValueId value = 0; value < module->values.count; value++) {
    ValueId a = value_operand(module, value, 0), b = value_operand(module, value, 1);
    OpKind kind = literal_integer(module, value).known ? OP_SPLAT : value_made_by(module, value);
    parts[value] = split(rules, intervals[value].bits ? kind : OP_UNKNOWN, intervals[value],
                         a == NO_INDEX ? none : parts[a], b == NO_INDEX ? none : parts[b]);
  }
  return parts;
}
