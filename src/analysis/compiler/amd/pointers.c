#include "analysis/compiler/amd/pointers.h"

#include "analysis/dataflow/values.h"
#include "analysis/dataflow/walk.h"
#include "ir/mlir_attr.h"

typedef struct {
  const MlirModule *module;
  const U32Vec *inflows;
  const OffsetParts *parts;
  const Rules *rules;
  PointerOrigin *origins;
  bool *is_pending; // of a pointer that no origin has reached yet
} Tracer;

static const PointerOrigin untraced = {
    .parameter = NO_INDEX, .last_offset = NO_INDEX, .negative = NO_INDEX};

bool pointer_is_small_parameter(const MlirModule *module, ValueId value) {
  if (!value_is_parameter(module, value))
    return false;
  Figure bits = mlir_attr_int(mlir_argument_attr(module, value, S("tt.pointer_range")));
  return bits.known && bits.value <= 32;
}

// Up to 3.5, one small parameter makes the offsets of all later ones 32 bits wide too.
static bool starts_narrow(const Tracer *t, ValueId parameter) {
  for (ValueId id = parameter - t->module->values.items[parameter].index; id <= parameter; id++)
    if (t->origins[id].is_small)
      return true;
  return false;
}

static PointerOrigin advanced(const Tracer *t, PointerOrigin origin, OpId op) {
  ValueId offset = mlir_operand(t->module, op, 1);
  Figure constant = literal_integer(t->module, offset);
  origin.has_offset |= !constant.known || constant.value;
  origin.last_offset = offset;
  if (!t->parts || offset == NO_INDEX || origin.parameter == NO_INDEX)
    return origin;
  const OffsetParts *parts = &t->parts[offset];
  origin.sum =
      interval_binary(OP_ADDI, origin.sum, interval_resize(parts->whole.interval, 32, true));
  if (offset_is_zero(parts->varying) || mlir_type_of(t->module, offset)->kind != TYPE_TENSOR)
    return origin;
  bool narrows = origin.is_plain && parts->whole.interval.bits == 32;
  origin.has_wide |= !narrows && !starts_narrow(t, origin.parameter);
  origin.has_varying = true;
  origin.is_plain = false;
  if (!parts->varying.nonnegative)
    origin.negative = offset;
  return origin;
}

static PointerOrigin merged(PointerOrigin a, PointerOrigin b) {
  a.is_merged |= b.is_merged || a.parameter != b.parameter;
  a.is_traceable &= b.is_traceable;
  a.is_small &= b.is_small;
  a.has_offset |= b.has_offset;
  a.has_varying |= b.has_varying;
  a.has_wide |= b.has_wide;
  a.is_plain &= b.is_plain;
  a.negative = a.negative == NO_INDEX ? b.negative : a.negative;
  a.sum = interval_union(a.sum, b.sum);
  return a;
}

static PointerOrigin origin_of(const Tracer *t, ValueId value) {
  return value == NO_INDEX ? untraced : t->origins[value];
}

// False until some inflow has been reached.
static bool trace_inflows(const Tracer *t, ValueId value, PointerOrigin *origin) {
  bool any = false;
  VEC_EACH (const ValueId, from, &t->inflows[value])
    if (!t->is_pending[*from]) {
      *origin = any ? merged(*origin, t->origins[*from]) : t->origins[*from];
      any = true;
    }
  if (value_is_loop_carried(t->module, value))
    origin->sum = interval_any(32);
  return any;
}

static PointerOrigin of_result(const Tracer *t, OpId op) {
  OpKind kind = t->module->ops.items[op].kind;
  if (mlir_role(t->module, op) != ROLE_NONE && kind != OP_CONVERT_LAYOUT)
    return untraced;
  PointerOrigin origin = origin_of(t, mlir_operand(t->module, op, kind == OP_SELECT));
  if (kind == OP_ADDPTR)
    return advanced(t, origin, op);
  if (kind == OP_SELECT)
    return merged(origin, origin_of(t, mlir_operand(t->module, op, 2)));
  if (kind == OP_BROADCAST || kind == OP_EXPAND_DIMS || kind == OP_CONVERT_LAYOUT ||
      kind == OP_EXTRACT_SLICE || (kind == OP_RESHAPE && t->rules->pointers_follow_reshapes))
    origin.is_plain = false;
  else if (kind != OP_SPLAT)
    origin.is_traceable = false;
  return origin;
}

static bool same_origin(PointerOrigin a, PointerOrigin b) {
  return a.parameter == b.parameter && a.is_merged == b.is_merged && a.is_small == b.is_small &&
         a.is_traceable == b.is_traceable && a.has_offset == b.has_offset &&
         a.has_varying == b.has_varying && a.has_wide == b.has_wide && a.negative == b.negative &&
         interval_eq(a.sum, b.sum);
}

static bool is_pointer(const MlirModule *module, ValueId value) {
  return mlir_pointee(mlir_type_of(module, value)->element).len;
}

static bool update(void *context, ValueId value) {
  Tracer *t = context;
  PointerOrigin origin = untraced;
  OpId op = mlir_defining_op(t->module, value);
  if (!is_pointer(t->module, value))
    return false;
  if (t->inflows[value].count) {
    if (!trace_inflows(t, value, &origin))
      return false;
  } else if (op != NO_INDEX) {
    origin = of_result(t, op);
  } else if (value_is_parameter(t->module, value)) {
    origin.parameter = value;
    origin.is_traceable = origin.is_plain = true;
    origin.is_small = pointer_is_small_parameter(t->module, value);
    origin.sum = interval_signed(32, 0, 0);
  }
  bool changed = t->is_pending[value] || !same_origin(origin, t->origins[value]);
  t->origins[value] = origin;
  t->is_pending[value] = false;
  return changed;
}

const PointerOrigin *pointers_trace(Arena *arena, const Flow *flow, const OffsetParts *parts,
                                    const Rules *rules) {
  uint32_t count = flow->module->values.count;
  Tracer t = {flow->module,
              flow->inflows,
              parts,
              rules,
              .origins = ARENA_NEW(arena, PointerOrigin, count),
              ARENA_NEW(arena, bool, count)};
  Worklist work = worklist_new(arena, count);
  for (ValueId value = 0; value < count; value++) {
    t.origins[value] = untraced;
    if ((t.is_pending[value] = is_pointer(t.module, value)))
      worklist_add(&work, value);
  }
  flow_settle(arena, flow, &work, update, &t);
  return t.origins;
}
