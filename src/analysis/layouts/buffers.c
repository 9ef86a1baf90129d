#include "analysis/layouts/buffers.h"

#include "analysis/dataflow/flow.h"
#include "ir/mlir_type.h"
#include "model/view_target.h"

// There is a Buffer for each value. Its `first` leads towards the one that speaks for the set.
static Buffer *leader_of(Buffer *buffers, ValueId value) {
  while (buffers[value].first != value)
    value = buffers[value].first = buffers[buffers[value].first].first;
  return &buffers[value];
}

static void join(const MlirModule *module, Buffer *buffers, ValueId memdesc, ValueId other) {
  if (mlir_type_of(module, other)->kind != TYPE_MEMDESC)
    return;
  Buffer *a = leader_of(buffers, memdesc), *b = leader_of(buffers, other);
  a->first = b->first = MIN(a->first, b->first);
}

// One result is a view, or a choice between buffers. Several, as of a wait, each hand on an
// operand.
static void join_origins(const Flow *flow, Buffer *buffers, ValueId memdesc) {
  const MlirValue *value = &flow->module->values.items[memdesc];
  const MlirOp *op = &flow->module->ops.items[value->op];
  VEC_EACH (const ValueId, inflow, &flow->inflows[memdesc])
    join(flow->module, buffers, memdesc, *inflow);
  for (uint32_t i = 0; op->first_region == NO_INDEX && i < op->operands.count; i++)
    if (op->results.count == 1 || i == value->index)
      join(flow->module, buffers, memdesc, mlir_operand(flow->module, value->op, i));
}

static bool takes_any_layout(const MlirModule *module, OpId id) {
  const MlirOp *op = &module->ops.items[id];
  switch (op->kind) {
  case OP_LOCAL_LOAD:
  case OP_LOCAL_STORE:
  case OP_LOCAL_GATHER:
  case OP_LOCAL_SCATTER:
  case OP_LOCAL_ATOMIC_SCATTER:
  case OP_LOCAL_DEALLOC:
  case OP_MEMDESC_INDEX:
  case OP_MEMDESC_SUBVIEW:
  case OP_YIELD:
  case OP_CONDITION:
  case OP_BR:
  case OP_COND_BR:
  case OP_WARP_YIELD:
  case OP_SELECT:
    return true;
  default:
    return op->first_region != NO_INDEX || mlir_role(module, id) == ROLE_WAIT;
  }
}

// A use inside a region that the value comes from outside of lasts for all of that region's op.
static OpId end_of_use(const MlirModule *module, ValueId value, OpId user) {
  const MlirValue *defined = &module->values.items[value];
  OpId scope = defined->block != NO_INDEX ? defined->op : module->ops.items[defined->op].parent;
  while (module->ops.items[user].parent != NO_INDEX && module->ops.items[user].parent != scope)
    user = module->ops.items[user].parent;
  return module->ops.items[user].end - 1;
}

static const void *find_buffers(KernelView *view, Stage stage) {
  const Flow *flow = view_flow(view, stage);
  const MlirModule *module = flow->module;
  Buffer *buffers = ARENA_NEW(view_arena(view), Buffer, module->values.count);
  U32Vec memdescs = {0};
  for (ValueId value = 0; value < module->values.count; value++) {
    buffers[value] = (Buffer){value, .dictator = NO_INDEX};
    if (mlir_type_of(module, value)->kind == TYPE_MEMDESC)
      VEC_PUSH(view_arena(view), &memdescs, value);
  }
  VEC_EACH (const ValueId, memdesc, &memdescs)
    join_origins(flow, buffers, *memdesc);
  // AMD's copies go straight into LDS, lane after lane, so there they dictate.
  bool is_nvidia = view_target(view)->gpu.vendor == VENDOR_NVIDIA;
  VEC_EACH (const ValueId, memdesc, &memdescs)
    VEC_EACH (const OpId, user, &flow->users[*memdesc]) {
      Buffer *buffer = leader_of(buffers, *memdesc);
      buffer->last_use = MAX(buffer->last_use, end_of_use(module, *memdesc, *user));
      if (is_nvidia && mlir_role(module, *user) == ROLE_ASYNC_COPY)
        buffer->is_copied_into = true;
      else if (!takes_any_layout(module, *user))
        buffer->dictator = MIN(buffer->dictator, *user);
    }
  return buffers;
}

Buffer buffer_behind(KernelView *view, ValueId value) {
  return value == NO_INDEX
             ? (Buffer){NO_INDEX, .dictator = NO_INDEX}
             : *leader_of((Buffer *)view_fact(view, find_buffers, STAGE_TTGIR), value);
}
