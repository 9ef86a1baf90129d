#include "analysis/layouts/shared_work.h"

#include "analysis/layouts/copies.h"
#include "analysis/layouts/moves.h"
#include "base/order.h"
#include "ir/typed.h"

static uint64_t bytes_in_threads(const LaidType *laid) {
  return layout_distinct(laid->layout, INPUT_REGISTER) * layout_size(laid->layout, INPUT_LANE) *
         layout_size(laid->layout, INPUT_WARP) * (laid->element_bits / 8);
}

// As if it had no conflicts, with instructions of `bits`.
static SharedWork guessed(const KernelLayouts *layouts, OpId op, uint64_t bytes, unsigned bits) {
  uint64_t row = (uint64_t)layouts->banks.banks * MIN(bits / 8, BANK_BYTES);
  uint64_t waves = (bytes + row - 1) / row;
  return (SharedWork){op, .passes = waves, waves, bytes};
}

static SharedWork simulated(OpId op, const LaidType *registers, const BankSimulation *simulation) {
  return (SharedWork){op, .passes = simulation->passes, simulation->waves,
                      bytes_in_threads(registers)};
}

static SharedWork work_of_access(const KernelLayouts *layouts, const SharedAccess *access) {
  if (access->simulation && !access->may_transpose)
    return simulated(access->op, access->registers, access->simulation);
  return guessed(layouts, access->op, bytes_in_threads(access->registers),
                 access->is_indexed ? access->registers->element_bits : 8 * BANK_BYTES);
}

static SharedWork work_of_conversion(const KernelLayouts *layouts, const LayoutChange *change) {
  const BankSimulation *stores = &change->conversion.stores, *loads = &change->conversion.loads;
  uint64_t bytes = bytes_in_threads(change->from) + bytes_in_threads(change->to);
  if (!stores->instructions)
    return guessed(layouts, change->op, bytes, change->from->element_bits);
  return (SharedWork){change->op, .passes = stores->passes + loads->passes,
                      stores->waves + loads->waves, bytes};
}

// Each warp stores a partial result for every row that it holds, and loads the total; a scan loads
// those of the other warps. Releases differ in how they combine them in between.
static void add_work_across_warps(KernelLayouts *layouts, OpId id, SharedWorks *all) {
  const MlirOp *op = &layouts->module->ops.items[id];
  const Layout *layout = laid_in(laid_operand(layouts, id, 0), IN_REGISTERS);
  Figure axis = typed_op(layouts->module, id)->number;
  if (!layout || !axis.known || (uint64_t)axis.value >= layout->rank)
    return;
  bool is_scan = op->kind == OP_SCAN;
  uint64_t warps = layout_reach(layout, INPUT_WARP, (unsigned)axis.value);
  uint64_t along = is_scan ? layout_contiguity(layout, (unsigned)axis.value)
                           : layout_reach(layout, INPUT_REGISTER, (unsigned)axis.value);
  uint64_t each = MAX(layout_distinct(layout, INPUT_REGISTER) / along, 1) *
                  layout_size(layout, INPUT_WARP) * op->operands.count;
  uint64_t bytes = each * (is_scan ? 1 + warps : 3) * layouts->banks.banks * BANK_BYTES;
  if (warps > 1)
    VEC_PUSH(layouts->arena, all, guessed(layouts, id, bytes, 8 * BANK_BYTES));
}

static int by_op(const void *a, const void *b) {
  return ORDER(((const SharedWork *)a)->op, ((const SharedWork *)b)->op);
}

static const void *find_shared_work(KernelView *view, Stage stage) {
  KernelLayouts *layouts = kernel_layouts(view);
  const MlirModule *module = view_module(view, stage);
  SharedWorks *all = ARENA_NEW(layouts->arena, SharedWorks, 1);
  Moves moves = moves_of(view);
  AsyncCopies copies = async_copies_of(view);
  VEC_EACH (const SharedAccess, access, &moves.accesses)
    if (laid_in(access->registers, IN_REGISTERS))
      VEC_PUSH(layouts->arena, all, work_of_access(layouts, access));
  VEC_EACH (const LayoutChange, change, &moves.conversions)
    if (change->conversion.kind == CONVERT_SHARED_MEMORY)
      VEC_PUSH(layouts->arena, all, work_of_conversion(layouts, change));
  VEC_EACH (const AsyncCopy, copy, &copies)
    if (copy->stores.instructions)
      VEC_PUSH(layouts->arena, all, simulated(copy->op, copy->addresses, &copy->stores));
  for (OpId op = 0; module && op < module->ops.count; op++)
    if (module->ops.items[op].kind == OP_REDUCE || module->ops.items[op].kind == OP_SCAN)
      add_work_across_warps(layouts, op, all);
  VEC_EACH (SharedWork, work, all)
    work->source = laid_op_source(layouts, work->op);
  VEC_SORT(all, by_op);
  return all;
}

SharedWorks shared_work_of(KernelView *view) {
  return *(const SharedWorks *)view_fact(view, find_shared_work, STAGE_TTGIR);
}
