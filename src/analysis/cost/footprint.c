#include "analysis/cost/footprint.h"

#include "analysis/dataflow/flow.h"
#include "analysis/dataflow/values.h"
#include "analysis/layouts/types.h"

// No thread comes near this many, and sums of them cannot overflow.
enum { MAX_REGISTERS = 1 << 20 };

// Along which axes a tensor changes, as sets of bits.
typedef struct {
  uint32_t changes;
  uint32_t freely; // and not by amounts that the compiler knows
  bool is_constant;
} Variation;

typedef struct {
  KernelLayouts *layouts;
  const MlirModule *module;
  const Flow *flow;
  Variation *variations;
  Footprint *footprints;
} Sizer;

static const Variation any_variation = {UINT32_MAX, UINT32_MAX};

static Variation variation_of_operand(const Sizer *s, OpId op, uint32_t index) {
  ValueId value = mlir_operand(s->module, op, index);
  return value == NO_INDEX ? any_variation : s->variations[value];
}

static uint32_t with_new_axis(uint32_t axes, int64_t axis) {
  uint32_t below = (uint32_t)bits_below((unsigned)axis & 31);
  return (axes & below) | (axes & ~below) << 1;
}

static Variation variation_of_elementwise(const Sizer *s, OpId id) {
  const MlirOp *op = &s->module->ops.items[id];
  Variation all = {0};
  bool has_constant = false;
  for (uint32_t i = 0; i < op->operands.count; i++) {
    Variation operand = variation_of_operand(s, id, i);
    all.changes |= operand.changes;
    all.freely |= operand.freely;
    has_constant |= operand.is_constant;
  }
  bool keeps_steps = op->kind == OP_ADDI || op->kind == OP_SUBI || op->kind == OP_ADDPTR ||
                     op->kind == OP_EXTSI || op->kind == OP_EXTUI || op->kind == OP_TRUNCI ||
                     (has_constant && (op->kind == OP_MULI || op->kind == OP_SHLI));
  all.freely |= keeps_steps ? 0 : all.changes;
  return all;
}

static Variation variation_of_result(const Sizer *s, OpId id) {
  const MlirOp *op = &s->module->ops.items[id];
  Variation first = variation_of_operand(s, id, 0);
  switch (op->kind) {
  case OP_CONSTANT:
  case OP_POISON:
    return (Variation){.is_constant = true};
  case OP_MAKE_RANGE:
    return (Variation){1};
  case OP_SPLAT:
  case OP_BROADCAST:
    return first;
  case OP_EXPAND_DIMS: {
    int64_t axis = typed_op(s->module, id)->number.value;
    return (Variation){with_new_axis(first.changes, axis), with_new_axis(first.freely, axis),
                       first.is_constant};
  }
  default:
    return op_is_elementwise(op) || op->kind == OP_ADDPTR ? variation_of_elementwise(s, id)
                                                          : any_variation;
  }
}

// The addresses and integers that a loop carries are taken to change as they do at its start.
static Variation variation_of(const Sizer *s, ValueId id, const MlirType *type) {
  const U32Vec *inflows = &s->flow->inflows[id];
  OpId op = mlir_defining_op(s->module, id);
  Variation variation = any_variation;
  if (inflows->count) {
    ValueId first = inflows->items[0];
    bool is_address = mlir_pointee(type->element).len || str_starts(type->element, S("i"));
    if (first != NO_INDEX && is_address && s->variations[first].changes)
      variation = s->variations[first];
  } else if (op != NO_INDEX) {
    variation = variation_of_result(s, op);
  }
  uint32_t long_axes = 0;
  for (uint32_t axis = 0; axis < type->rank; axis++)
    long_axes |= (uint32_t)(type->shape[axis] > 1) << axis;
  return (Variation){variation.changes & long_axes, variation.freely & long_axes,
                     variation.is_constant};
}

// The operand whose registers a result only rearranges, or NO_INDEX.
static ValueId rearranged(const Sizer *s, ValueId id) {
  OpId op = mlir_defining_op(s->module, id);
  if (op == NO_INDEX)
    return NO_INDEX;
  switch (s->module->ops.items[op].kind) {
  case OP_BROADCAST:
  case OP_EXPAND_DIMS:
  case OP_RESHAPE:
  case OP_TRANS:
  case OP_BITCAST:
  case OP_ARITH_BITCAST:
    return mlir_operand(s->module, op, 0);
  case OP_WARP_GROUP_DOT_WAIT:
  case OP_DOT_WAIT:
    return mlir_operand(s->module, op, s->module->values.items[id].index);
  default:
    return NO_INDEX;
  }
}

static uint32_t registers_of(const Layout *layout, Variation variation, unsigned bits) {
  Matrix registers = layout_bases(layout, INPUT_REGISTER);
  uint64_t free = 0;
  for (unsigned axis = 0; axis < layout->rank; axis++)
    if (variation.freely >> axis & 1)
      free |= layout_element(layout, axis, layout_extent(layout, axis) - 1);
  for (unsigned i = 0; i < registers.count; i++)
    registers.columns[i] &= free;
  uint64_t total = bit_at(matrix_rank(&registers)) * bits;
  // The first few truth values have registers of their own kind.
  return (uint32_t)MIN((total + (bits == 1 ? 0 : 31)) / 32, MAX_REGISTERS);
}

static void size_value(Sizer *s, ValueId id) {
  const MlirType *type = mlir_type_of(s->module, id);
  Variation variation = s->variations[id] = variation_of(s, id, type);
  ValueId source = rearranged(s, id);
  Footprint *footprint = &s->footprints[id];
  if (source != NO_INDEX)
    footprint->holder = s->footprints[source].holder;
  if (source != NO_INDEX || type->kind != TYPE_TENSOR || !variation.changes)
    return;
  const LaidType *laid = laid_type(s->layouts, type);
  footprint->is_unknown = !laid || !laid->layout || !laid->element_bits;
  if (!footprint->is_unknown)
    footprint->registers = registers_of(laid->layout, variation, mlir_element_bits(type->element));
}

static void size_range(Sizer *s, IdRange values) {
  for (uint32_t i = 0; i < values.count; i++)
    size_value(s, values.first + i);
}

static void size_block(Sizer *s, BlockId id) {
  const MlirModule *module = s->module;
  size_range(s, module->blocks.items[id].arguments);
  for (OpId op = module->blocks.items[id].first_op; op != NO_INDEX;
       op = module->ops.items[op].next) {
    for (RegionId at = module->ops.items[op].first_region; at != NO_INDEX;
         at = module->regions.items[at].next)
      for (BlockId block = module->regions.items[at].first_block; block != NO_INDEX;
           block = module->blocks.items[block].next)
        size_block(s, block);
    size_range(s, module->ops.items[op].results);
  }
}

const Footprint *footprints_of(KernelView *view) {
  KernelLayouts *layouts = kernel_layouts(view);
  uint32_t count = layouts->module->values.count;
  Sizer s = {layouts, layouts->module, view_flow(view, STAGE_TTGIR),
             ARENA_NEW(layouts->arena, Variation, count),
             ARENA_NEW(layouts->arena, Footprint, count)};
  for (ValueId id = 0; id < count; id++)
    s.footprints[id].holder = id;
  size_block(&s, 0);
  return s.footprints;
}
