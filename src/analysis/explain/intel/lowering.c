#include "analysis/compiler/intel/dot_flow.h"
#include "analysis/explain/intel/block_check.h"
#include "analysis/layouts/types.h"

static bool takes_any_layout(const BlockCheck *c) {
  static const char option[] = "TRITON_INTEL_ENABLE_BLOCK_IO_ALL_LAYOUTS";
  return c->rules->block_io_takes_any_layout || subject_switch(c->subject, option, false);
}

// The value that is loaded or stored.
static ValueId tile_of(const BlockCheck *c) {
  const MlirOp *op = &c->module->ops.items[c->access->op];
  uint32_t stored = op->kind == OP_DESCRIPTOR_STORE ? op->operands.count - 1 : 1;
  return op->results.count ? op->results.first : mlir_operand(c->module, c->access->op, stored);
}

static unsigned dot_flow_of(BlockCheck *c) {
  if (!c->flows)
    c->flows = dot_flows(c->stage->arena, c->stage->flow);
  return tile_of(c) == NO_INDEX ? 0 : c->flows[tile_of(c)];
}

// The flows that have left their layout on the access.
static unsigned flow_in_layout(BlockCheck *c) {
  KernelLayouts *layouts = kernel_layouts(c->subject->view);
  const LaidType *laid = layouts->module == c->module ? laid_value(layouts, tile_of(c)) : NULL;
  const LayoutAttr *attr = laid ? laid->attr : NULL;
  Figure operand = attr ? layout_attr_number(attr, "opIdx", 0) : (Figure){0};
  if (operand.known)
    attr = layout_attr_parent(attr);
  if (!attr)
    return dot_flow_of(c);
  if (!str_eq(str_of(layout_attr_family(attr)), S("dpas")))
    return dot_flow_of(c) & FLOW_TO_TRANSPOSED_B;
  return !operand.known ? FLOW_FROM_RESULT | FLOW_TO_RESULT : operand.value ? FLOW_TO_B : FLOW_TO_A;
}

// The flows that give an access a layout that the lowering takes.
static unsigned wanted_flows(const BlockCheck *c, bool is_settled) {
  if (c->access->kind == ACCESS_STORE)
    return FLOW_FROM_RESULT;
  return FLOW_TO_A | FLOW_TO_B | (c->rules->block_loads_an_accumulator ? FLOW_TO_RESULT : 0) |
         (c->rules->folds_transposed_loads && !is_settled ? FLOW_TO_TRANSPOSED_B : 0);
}

bool block_check_lowering(BlockCheck *c, bool is_settled) {
  if (takes_any_layout(c) || c->access->tile.rank < 2)
    return true;
  unsigned flow = is_settled ? flow_in_layout(c) : dot_flow_of(c),
           wanted = wanted_flows(c, is_settled);
  if ((flow & wanted) == FLOW_TO_A && c->column_major && !c->rules->block_loads_a_transposed_a &&
      c->access->form != ADDRESS_POINTERS) {
    block_refuse_transposed_a(c);
    return false;
  }
  if (flow & wanted)
    return true;
  if (flow & FLOW_TO_TRANSPOSED_B && c->access->kind == ACCESS_LOAD) {
    BLOCK_REFUSE(c, "transposed_later", NO_INDEX, (Fix){FIX_LOAD_TRANSPOSED},
                 "it is transposed between the load and the dot");
    return false;
  }
  c->causes.count = 0; // removing them would not help
  BLOCK_REFUSE(c, "layout", NO_INDEX, (Fix){0},
               "this release takes only tiles in the layout of a dot's %s",
               c->access->kind == ACCESS_STORE ? "result" : "operand");
  return false;
}
