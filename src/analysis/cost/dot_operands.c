#include "analysis/cost/dot_operands.h"

#include "analysis/layouts/buffers.h"
#include "analysis/layouts/types.h"
#include "ir/typed.h"

// Coalescing gives a load a blocked layout whose first axis is the one that it proved contiguous.
static bool runs_across(const LaidType *data, const LaidType *buffer) {
  if (!data || !buffer || !data->layout || !buffer->layout ||
      data->layout->rank != buffer->layout->rank ||
      strcmp(layout_attr_family(data->attr), "blocked") != 0)
    return false;
  unsigned axis = layout_order(data->layout).axes[0];
  return layout_contiguity(data->layout, axis) > 1 && axis != layout_order(buffer->layout).axes[0];
}

// A flag for each value.
static const void *find_crossed(KernelView *view, Stage stage) {
  const MlirModule *module = view_module(view, stage);
  KernelLayouts *layouts = kernel_layouts(view);
  bool *crossed = ARENA_NEW(view_arena(view), bool, module->values.count);
  for (OpId op = 0; op < module->ops.count; op++) {
    static const SharedMove copy = {.is_store = true, .buffer = 1, .data = 0};
    OpRole role = mlir_role(module, op);
    const SharedMove *move = role == ROLE_ASYNC_COPY ? &copy
                             : role == ROLE_LOCAL_ALLOC || role == ROLE_LOCAL_STORE
                                 ? typed_op(module, op)->shared
                                 : NULL;
    IdRange results = module->ops.items[op].results;
    if (!move || move->is_indexed || (move->buffer == NO_INDEX && !results.count))
      continue;
    ValueId filled =
        move->buffer == NO_INDEX ? results.first : mlir_operand(module, op, move->buffer);
    ValueId buffer = buffer_behind(view, filled).first;
    if (buffer != NO_INDEX)
      crossed[buffer] |=
          runs_across(laid_operand(layouts, op, move->data), laid_value(layouts, filled));
  }
  return crossed;
}

bool buffer_is_filled_across(KernelView *view, ValueId value) {
  const bool *crossed = view_fact(view, find_crossed, STAGE_TTGIR);
  ValueId buffer = buffer_behind(view, value).first;
  return buffer != NO_INDEX && crossed[buffer];
}
