// A change of layout that goes through shared memory, and is not the way to a coalesced store.
#include "analysis/access/width.h"
#include "analysis/findings/collector.h"

// A conversion stops all warps at a barrier in each of its rounds. In global instructions.
static const double BARRIER_COST = 0.125;
enum { MAX_ELEMENTWISE_STEPS = 16, NARROW_BITS = 16 };

// Where its addresses must change layout too, the change coalesces nothing.
static bool is_coalesced_write(const MlirModule *module, OpId op) {
  OpRole role = mlir_role(module, op);
  return (role == ROLE_STORE || role == ROLE_BUFFER_STORE || role == ROLE_ATOMIC ||
          role == ROLE_BUFFER_ATOMIC || role == ROLE_DESCRIPTOR_STORE) &&
         value_made_by(module, typed_op(module, op)->access->pointer) != OP_CONVERT_LAYOUT;
}

// For each value, whether such a write takes it, directly or after elementwise ops.
static bool *values_stored(Arena *arena, const MlirModule *module) {
  bool *stored = ARENA_NEW(arena, bool, module->values.count);
  for (OpId id = module->ops.count; id-- > 0;) {
    const MlirOp *op = &module->ops.items[id];
    bool passes_on = op->results.count == 1 && stored[op->results.first] &&
                     mlir_role(module, id) == ROLE_NONE && op->first_region == NO_INDEX &&
                     op->kind != OP_ADDPTR;
    for (uint32_t i = 0; i < op->operands.count; i++)
      if ((passes_on || is_coalesced_write(module, id)) && mlir_operand(module, id, i) != NO_INDEX)
        stored[mlir_operand(module, id, i)] = true;
  }
  return stored;
}

static Str family_of(const LaidType *laid) {
  return str_of(layout_attr_family(laid->attr));
}

// A result must change layout once to be stored coalesced, after a dot or in a transpose. That is
// the fast way to do it.
static bool is_for_coalescing(const MlirModule *module, const LayoutChange *change,
                              const bool *stored) {
  IdRange results = module->ops.items[change->op].results;
  if (!stored[results.first])
    return false;
  return !change->in_loop || layout_family_is_dot_result(family_of(change->from)) ||
         str_eq(family_of(change->from), S("linear")) ||
         value_made_by(module, mlir_operand(module, change->op, 0)) == OP_TRANS;
}

// Whether it moves single bytes on one side, as a transpose of them does.
static bool is_narrow(const LayoutChange *change) {
  const BankSimulation *stores = &change->conversion.stores, *loads = &change->conversion.loads;
  return stores->instructions && MIN(stores->bits, loads->bits) < NARROW_BITS;
}

// Whether a transpose or a reshape makes the value, directly or before elementwise ops.
static bool is_rearranged(const MlirModule *module, ValueId value) {
  for (int step = 0; step < MAX_ELEMENTWISE_STEPS; step++) {
    OpId op = mlir_defining_op(module, value);
    if (op == NO_INDEX || mlir_role(module, op) != ROLE_NONE)
      break;
    if (module->ops.items[op].kind == OP_TRANS || module->ops.items[op].kind == OP_RESHAPE)
      return true;
    value = mlir_operand(module, op, 0);
  }
  return false;
}

static Str shaped_layout_key(Arena *arena, const MlirType *type) {
  return arena_printf(arena, "%s %.*s", mlir_shape_text(arena, type).ptr, STR_ARG(type->encoding));
}

static Str sized_layout_key(Arena *arena, const MlirType *type, uint64_t element_bits) {
  return arena_printf(arena, "i%u %s", (unsigned)element_bits, shaped_layout_key(arena, type).ptr);
}

// From each layout as written, alone, with its shape, and with an element's size too, to the first
// access that has it.
static Map accesses_by_layout(const Collector *c) {
  const AccessVec *accesses = &c->dossier->explanation->subject.ttgir.accesses;
  Map first = {0};
  for (uint32_t i = accesses->count; i-- > 0;) {
    const Access *access = &accesses->items[i];
    if (access->form == ADDRESS_DESCRIPTOR || !access->source.count)
      continue;
    *map_at(c->arena, &first, access->tile.encoding) = i;
    *map_at(c->arena, &first, shaped_layout_key(c->arena, &access->tile)) = i;
    *map_at(c->arena, &first, sized_layout_key(c->arena, &access->tile, access->element_bits)) = i;
  }
  return first;
}

// "`#blocked1` (as the load at kernel.py:13)".
static const char *layout_with_owner(const Collector *c, const Map *owners, const LaidType *laid) {
  Str name = laid_name(c->dossier->layouts, laid);
  uint32_t index = map_get(owners, shaped_layout_key(c->arena, &laid->type));
  if (index == NO_INDEX)
    index = map_get(owners, laid->type.encoding);
  if (index == NO_INDEX)
    return arena_printf(c->arena, "`%.*s`", STR_ARG(name)).ptr;
  const Access *access = &c->dossier->explanation->subject.ttgir.accesses.items[index];
  return arena_printf(c->arena, "`%.*s` (as the %s at %s)", STR_ARG(name),
                      access_kind_name(access->kind),
                      frame_place(c->arena, source_user_frame(access->source)).ptr)
      .ptr;
}

// One of a conversion's two blocked layouts.
typedef struct {
  unsigned dim;         // the fastest
  uint64_t run;         // of a thread's elements along it
  const Access *access; // that has the layout, and if possible moves a whole run at full width
  Str tensor;           // which that accesses
} Side;

static Side side_of(const Collector *c, const Map *owners, const LaidType *laid) {
  const SubjectStage *stage = &c->dossier->explanation->subject.ttgir;
  Figure dim = layout_attr_number(laid->attr, "order", 0);
  Figure run = layout_attr_number(laid->attr, "sizePerThread", (unsigned)dim.value);
  if (!dim.known || run.value <= 0)
    return (Side){0};
  Side side = {(unsigned)dim.value, (uint64_t)run.value};
  uint32_t index =
      map_get(owners, sized_layout_key(c->arena, &laid->type, FULL_WIDTH_BITS / side.run));
  index = index == NO_INDEX ? map_get(owners, shaped_layout_key(c->arena, &laid->type)) : index;
  if (index == NO_INDEX)
    return side;
  side.access = &stage->accesses.items[index];
  side.tensor = name_value(stage->namer, flow_base_pointer(stage->flow, side.access->pointer));
  return side;
}

static bool fills_a_vector(Side side) {
  return side.run * side.access->element_bits == FULL_WIDTH_BITS;
}

// The coalescer gives each access the layout that suits it, and two of those meet here.
static void explain_meeting(const Collector *c, Side from, Side to, Cause *cause) {
  if (!from.access || !to.access)
    return;
  Side shorter = from.run < to.run ? from : to, longer = from.run < to.run ? to : from;
  if (from.dim != to.dim) {
    if (shorter.run > 1 && !str_eq(from.tensor, to.tensor))
      cause_offer(c->arena, cause, (Fix){FIX_MATCH_ACCESSES, from.tensor, .other = to.tensor});
  } else if (shorter.run == longer.run || !fills_a_vector(longer)) {
    return;
  } else if (fills_a_vector(shorter)) {
    cause->why = arena_printf(
        c->arena, "%s; 128 bits are %u %.*s of `%.*s`, but %u %.*s of `%.*s`", cause->why.ptr,
        (unsigned)longer.run, STR_ARG(longer.access->tile.element), STR_ARG(longer.tensor),
        (unsigned)shorter.run, STR_ARG(shorter.access->tile.element), STR_ARG(shorter.tensor));
    cause_offer(c->arena, cause, (Fix){FIX_MATCH_ELEMENTS, longer.tensor, .other = shorter.tensor});
  } else if (shorter.access->element_bits == longer.access->element_bits) {
    cause_offer(c->arena, cause, (Fix){FIX_MATCH_WIDTHS, shorter.tensor, FULL_WIDTH_BITS});
  }
}

static void offer_fixes(const Collector *c, const LayoutChange *change, const Map *owners,
                        Cause *cause) {
  const MlirModule *module = c->dossier->layouts->module;
  Str from = family_of(change->from), to = family_of(change->to);
  if (view_is_gluon(c->dossier->view))
    cause_offer(c->arena, cause, (Fix){FIX_SAME_LAYOUT});
  else if (str_eq(from, S("blocked")) && str_eq(to, S("blocked")) &&
           !is_rearranged(module, mlir_operand(module, change->op, 0)))
    explain_meeting(c, side_of(c, owners, change->from), side_of(c, owners, change->to), cause);
}

static void collect_conversion(Collector *c, const LayoutChange *change, const Map *owners) {
  const KernelLayouts *layouts = c->dossier->layouts;
  const Conversion *conversion = &change->conversion;
  double rounds = (double)MAX(conversion->rounds, 1);
  Str why = arena_printf(
      c->arena, "from %s to %s, %s: %.*s goes through %llu bytes of shared memory",
      layout_with_owner(c, owners, change->from), layout_with_owner(c, owners, change->to),
      conversion_reason(conversion), STR_ARG(laid_shape_text(c->arena, change->from, false)),
      (unsigned long long)conversion->scratch_bytes);
  if (is_narrow(change))
    why = arena_printf(c->arena, "%s, one byte at a time", why.ptr);
  Trouble trouble = {
      .noun = "layout conversion",
      .predicate = S("through shared memory"),
      .estimated = conversion->estimated,
      .cost = rounds * (BARRIER_COST + shared_cost(c, 2 * (double)conversion->scratch_bytes)),
      .stage = STAGE_TTGIR,
      .op = change->op,
      .source = change->source,
      .layout = laid_attr_text(layouts, change->to),
      .pass = pass_unless_gluon(c, "tritongpu-remove-layout-conversions"),
      .causes = sole_cause(c->arena, "layout_mismatch", why, (Fix){0}),
  };
  // One line's conversions come and go together, so the first speaks for all.
  const Frame *frame = source_user_frame(change->source);
  trouble.group = frame ? arena_printf(c->arena, "%.*s:%u", STR_ARG(frame->file), frame->line)
                        : arena_printf(c->arena, "%u %u", change->from->index, change->to->index);
  offer_fixes(c, change, owners, trouble.causes.items);
  collect(c, &trouble);
}

static void collect_all(Collector *c) {
  const Dossier *dossier = c->dossier;
  const MlirModule *module = dossier->layouts->module;
  if (!dossier->moves.conversions.count)
    return;
  Map owners = accesses_by_layout(c);
  const bool *stored = values_stored(c->arena, module);
  VEC_EACH (const LayoutChange, change, &dossier->moves.conversions)
    if (change->known && change->conversion.kind == CONVERT_SHARED_MEMORY &&
        (is_narrow(change) || !is_for_coalescing(module, change, stored)))
      collect_conversion(c, change, &owners);
}

static OpId itself(KernelView *view, OpId op) {
  (void)view;
  return op;
}

static void relieve(const Remedy *r) {
  VEC_EACH (WorkItem, item, &r->work->items)
    if (remedy_has_op(r, item)) {
      remedy_save(r, UNIT_SHARED, item->needs[NEED_SHARED]);
      item_scale(item, 0);
    }
}

const FindingRule shared_conversion_rule = {collect_all, relieve, .reads_compiled = true,
                                            .op_to_blame = itself};
