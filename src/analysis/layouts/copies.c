#include "analysis/layouts/copies.h"

#include "analysis/access/width.h"

static const LaidType *buffer_of(KernelLayouts *layouts, OpId op) {
  for (uint32_t i = 0; i < layouts->module->ops.items[op].operands.count; i++) {
    ValueId operand = mlir_operand(layouts->module, op, i);
    if (mlir_type_of(layouts->module, operand)->kind == TYPE_MEMDESC)
      return laid_value(layouts, operand);
  }
  return NULL;
}

// AMD's copies write each lane's data after the last one's, whatever the buffer's layout.
static BankSimulation stores_in_lane_order(const Transfer *transfer, const BankModel *model) {
  const Layout *tile = transfer->registers;
  uint64_t instructions =
      MAX(layout_distinct(tile, INPUT_REGISTER) * transfer->element_bits / transfer->most_bits, 1);
  uint64_t row_bits =
      (uint64_t)(model->narrow_banks ? model->narrow_banks : model->banks) * 8 * BANK_BYTES;
  uint64_t waves = instructions * layout_size(tile, INPUT_WARP) *
                   MAX(layout_size(tile, INPUT_LANE) * transfer->most_bits / row_bits, 1);
  return (BankSimulation){MOVE_PLAIN, "plain",        instructions,   transfer->most_bits,
                          .ways = 1,  .waves = waves, .passes = waves};
}

static AsyncCopy read_copy(KernelLayouts *layouts, const Subject *subject, const Access *access) {
  AsyncCopy copy = {access->op, access->loop_depth > 0, laid_type(layouts, &access->tile),
                    buffer_of(layouts, access->op)};
  unsigned bits = banks_element_bits(access->element_bits);
  Site site;
  if (!bits || !copy.addresses || !copy.addresses->layout ||
      !site_open(&site, subject, &subject->ttgir, access))
    return copy;
  int64_t elements = MAX(limits_least(site_limits(&site, subject->ttgir.facts)), 1);
  Transfer transfer = {copy.addresses->layout, copy.shared ? copy.shared->layout : NULL, bits, true,
                       (unsigned)MIN(bit_at(log2_of((uint64_t)elements)), FULL_WIDTH_BITS / bits) *
                           bits};
  if (subject->target->gpu.vendor != VENDOR_NVIDIA) {
    copy.stores = stores_in_lane_order(&transfer, &layouts->banks);
  } else if (transfer.shared && shared_run(transfer.registers, transfer.shared, bits).elements) {
    copy.stores = banks_simulate(&transfer, &layouts->banks, MOVE_PLAIN);
    copy.shared_bits = (unsigned)site.shared.elements * bits;
  }
  return copy;
}

static const void *find_copies(KernelView *view, Stage stage) {
  KernelLayouts *layouts = kernel_layouts(view);
  const MlirModule *module = view_module(view, stage);
  AsyncCopies *copies = ARENA_NEW(layouts->arena, AsyncCopies, 1);
  Subject subject = {0};
  for (OpId op = 0; module && op < module->ops.count; op++) {
    OpRole role = mlir_role(module, op);
    const Access *access = role == ROLE_ASYNC_COPY || role == ROLE_BUFFER_LOAD_TO_LOCAL
                               ? typed_op(module, op)->access
                               : NULL;
    if (!access)
      continue;
    subject = subject.view ? subject : subject_open_compiled(view);
    VEC_PUSH(layouts->arena, copies, read_copy(layouts, &subject, access));
  }
  return copies;
}

AsyncCopies async_copies_of(KernelView *view) {
  return *(const AsyncCopies *)view_fact(view, find_copies, STAGE_TTGIR);
}
