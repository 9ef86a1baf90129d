#include "analysis/layouts/buffer_size.h"

#include "analysis/dataflow/flow.h"
#include "ir/typed.h"

enum { TENSOR_MAP_BYTES = 128 };

// Unknown past the size of the largest tensor, which keeps sums of these far from overflow.
static Figure element_count(const MlirType *type) {
  Figure count = mlir_element_count(type);
  return count.value <= (int64_t)bit_at(LAYOUT_MAX_ELEMENT_BITS) ? count : (Figure){0};
}

Figure allocation_bytes(const LaidType *laid) {
  Figure count = laid && laid->element_bits ? element_count(&laid->type) : (Figure){0};
  if (!count.known || !count.value)
    return count;
  uint64_t elements = (uint64_t)count.value;
  // Without a layout, as for three barriers, there is no padding or cluster to count.
  const Layout *layout = laid->layout;
  if (layout) {
    uint64_t buffers = MAX(elements >> layout_element_bits(layout), 1);
    elements = buffers * layout_size(layout, INPUT_OFFSET) * layout_size(layout, INPUT_PARTITION);
    elements = layout_padded(layout, elements - 1) + 1;
  }
  return figure_of((int64_t)(elements * (laid->element_bits / 8)));
}

// A reduction or a scan carries one value of each operand.
static uint64_t bytes_of_operands(KernelLayouts *layouts, OpId op) {
  uint64_t bytes = 0;
  for (uint32_t i = 0; i < layouts->module->ops.items[op].operands.count; i++) {
    const LaidType *operand = laid_operand(layouts, op, i);
    bytes += operand ? operand->element_bits / 8 : 0;
  }
  return bytes;
}

// Warps that share the axis exchange partial results; a gather exchanges the whole tensor.
static Figure bytes_along_axis(KernelLayouts *layouts, OpId op, const LaidType *input) {
  Figure figure = typed_op(layouts->module, op)->number;
  if (!input || !input->layout || !figure.known || (uint64_t)figure.value >= input->layout->rank)
    return (Figure){0};
  const Layout *layout = input->layout;
  unsigned axis = (unsigned)figure.value;
  uint64_t warps = layout_reach(layout, INPUT_WARP, axis);
  uint64_t elements = bit_at(layout_element_bits(layout));
  if (warps == 1)
    return figure_of(0);
  OpKind kind = layouts->module->ops.items[op].kind;
  if (kind == OP_GATHER)
    return figure_of((int64_t)(elements * (input->element_bits / 8)));
  uint64_t partials = kind == OP_REDUCE ? elements / layout_extent(layout, axis) * warps
                                        : elements / layout_contiguity(layout, axis) /
                                              layout_reach(layout, INPUT_LANE, axis);
  return figure_of((int64_t)(partials * bytes_of_operands(layouts, op)));
}

// The thread that did the atomic hands its result to those that hold the same element.
static Figure atomic_bytes(KernelLayouts *layouts, ValueId result) {
  MlirType type = *mlir_type_of(layouts->module, result);
  const LaidType *laid = laid_type(layouts, &type);
  if (!view_flow(layouts->view, STAGE_TTGIR)->users[result].count ||
      (laid && laid->layout && laid->layout->bases.count == layout_element_bits(laid->layout)))
    return figure_of(0);
  Figure count = element_count(&type);
  unsigned bits = banks_element_bits(mlir_element_bits(type.element));
  return count.known && bits ? figure_of(count.value * (bits / 8)) : (Figure){0};
}

static Figure histogram_bytes(KernelLayouts *layouts, ValueId result) {
  const LaidType *bins = laid_value(layouts, result);
  if (!bins || !bins->layout)
    return (Figure){0};
  unsigned bits = MAX(layout_element_bits(bins->layout), bins->layout->input_bits[INPUT_LANE]);
  return figure_of((int64_t)(bit_at(bits) * (bins->element_bits / 8)));
}

Figure op_scratch_bytes(KernelLayouts *layouts, OpId id, const LaidType **input) {
  const MlirOp *op = &layouts->module->ops.items[id];
  switch (op->kind) {
  case OP_REDUCE:
  case OP_SCAN:
  case OP_GATHER:
    *input = laid_operand(layouts, id, 0);
    return bytes_along_axis(layouts, id, *input);
  case OP_ATOMIC_RMW:
  case OP_ATOMIC_CAS:
    return op->results.count ? atomic_bytes(layouts, op->results.first) : figure_of(0);
  case OP_HISTOGRAM:
    return op->results.count ? histogram_bytes(layouts, op->results.first) : (Figure){0};
  case OP_TENSORMAP_CREATE:
  case OP_EXPERIMENTAL_TENSORMAP_CREATE:
    return figure_of(TENSOR_MAP_BYTES);
  default:
    return figure_of(0);
  }
}
