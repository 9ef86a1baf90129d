#include "analysis/layouts/moves.h"

#include "base/keys.h"
#include "ir/typed.h"

// Bounds the time of one search. Real buffers have two or three distinct transfers.
enum { MAX_TRANSFERS = 8 };

// The distinct loads and stores of a buffer, in one layout and element width.
struct BufferTraffic {
  Transfer transfers[MAX_TRANSFERS];
  uint64_t keys[MAX_TRANSFERS];
  unsigned count;
  bool is_searched;
  LayoutAdvice advice;
};

// Ends a chain of views that loops. Real ones are two long.
enum { MAX_SUBVIEWS = 16 };

// Either may be NULL.
static bool fits_inside(const Layout *part, const Layout *whole) {
  if (!part || !whole || part->rank != whole->rank)
    return false;
  for (unsigned axis = 0; axis < part->rank; axis++)
    if (part->axis_bits[axis] > whole->axis_bits[axis])
      return false;
  return true;
}

static Transfer transfer_of(const SharedAccess *access, const Layout *shared) {
  return (Transfer){access->registers->layout, shared, access->registers->element_bits,
                    access->is_store};
}

BankSimulation access_simulated_with(const KernelLayouts *layouts, const SharedAccess *access,
                                     const Layout *shared) {
  Transfer transfer = transfer_of(access, shared);
  return banks_simulate(&transfer, &layouts->banks, MOVE_BEST);
}

static bool is_transposed_operand(const SharedAccess *access) {
  const char *family = layout_attr_family(access->registers->attr);
  return (!strcmp(family, "dot_op") || !strcmp(family, "linear")) &&
         access->registers->element_bits <= 16 &&
         layout_order(access->registers->layout).axes[0] !=
             layout_order(access->shared->layout).axes[0];
}

static void simulate(KernelLayouts *layouts, SharedAccess *access) {
  if (!fits_inside(laid_in(access->registers, IN_REGISTERS),
                   laid_in(access->shared, IN_SHARED_MEMORY)))
    return;
  BankSimulation *simulation = ARENA_NEW(layouts->arena, BankSimulation, 1);
  *simulation = access_simulated_with(layouts, access, access->shared->layout);
  access->simulation = simulation;
  access->may_transpose =
      layouts->banks.has_transposing_load && !access->is_store && is_transposed_operand(access);
}

// To Triton 3.2 the type of part of a buffer does not tell the whole's shape, which sets its
// strides.
static const LaidType *whole_buffer(KernelLayouts *layouts, ValueId value, const LaidType *part) {
  const MlirModule *module = layouts->module;
  for (unsigned hop = 0; hop < MAX_SUBVIEWS; hop++) {
    OpId view = mlir_defining_op(module, value);
    if (view == NO_INDEX || module->ops.items[view].kind != OP_MEMDESC_SUBVIEW)
      break;
    const LaidType *whole = laid_operand(layouts, view, 0);
    if (!fits_inside(laid_in(part, IN_SHARED_MEMORY), laid_in(whole, IN_SHARED_MEMORY)))
      break;
    part = whole;
    value = mlir_operand(module, view, 0);
  }
  return part;
}

// Positions are as in SharedMove.
static ValueId value_at(const MlirModule *module, OpId op, uint32_t position) {
  IdRange results = module->ops.items[op].results;
  return position == NO_INDEX && results.count ? results.first : mlir_operand(module, op, position);
}

static const LaidType *laid_at(KernelLayouts *layouts, OpId op, uint32_t position) {
  return position == NO_INDEX ? laid_value(layouts, value_at(layouts->module, op, position))
                              : laid_operand(layouts, op, position);
}

static SharedAccess read_access(KernelLayouts *layouts, OpId op, const SharedMove *move) {
  ValueId memdesc = value_at(layouts->module, op, move->buffer);
  SharedAccess access = {.op = op,
                         .source = laid_op_source(layouts, op),
                         .is_store = move->is_store,
                         .is_indexed = move->is_indexed,
                         .in_loop = op_loop_depth(layouts->module, op) > 0,
                         .memdesc = memdesc,
                         .buffer = buffer_behind(layouts->view, memdesc),
                         .registers = laid_at(layouts, op, move->data)};
  access.shared = whole_buffer(layouts, memdesc, laid_at(layouts, op, move->buffer));
  // That op's result has another shape than its source.
  if (!move->is_indexed && layouts->module->ops.items[op].kind != OP_LOCAL_LOAD_PACKED_TRANSPOSED)
    simulate(layouts, &access);
  return access;
}

static LayoutChange read_conversion(KernelLayouts *layouts, OpId op) {
  LayoutChange change = {.op = op,
                         .source = laid_op_source(layouts, op),
                         .in_loop = op_loop_depth(layouts->module, op) > 0,
                         .from = laid_at(layouts, op, 0),
                         .to = laid_at(layouts, op, NO_INDEX)};
  const Layout *from = laid_in(change.from, IN_REGISTERS), *to = laid_in(change.to, IN_REGISTERS);
  change.known = from && to && layout_same_shape(from, to);
  if (!change.known)
    return change;
  change.conversion =
      convert_classify(from, to, change.from->element_bits, &layouts->banks, layouts->rules);
  change.conversion.estimated |=
      change.conversion.kind != CONVERT_REGISTER && !layouts->follows_known_rules;
  return change;
}

static void add_transfer(BufferTraffic *traffic, Transfer transfer) {
  uint64_t key = key_mix(layout_hash(transfer.registers), transfer.is_store);
  for (unsigned i = 0; i < traffic->count; i++)
    if (traffic->keys[i] == key)
      return;
  if (traffic->count == MAX_TRANSFERS)
    return;
  traffic->keys[traffic->count] = key;
  traffic->transfers[traffic->count++] = transfer;
}

// Gives the access the traffic of the first one with the same shared side and `key`.
static void share_traffic(KeyTable *keys, SharedAccess **firsts, uint64_t key,
                          SharedAccess *access) {
  key = key_mix(key_mix(key, layout_hash(access->shared->layout)), access->registers->element_bits);
  SharedAccess **first = &firsts[key_add(keys, key)];
  *first = *first ? *first : access;
  access->traffic = (*first)->traffic;
}

// Each buffer may have a layout of its own. Those that are used alike, as unrolling makes them,
// share one search.
static void group_traffic(Arena *arena, Moves *moves) {
  KeyTable keys = key_table(arena, 2 * moves->accesses.count);
  SharedAccess **firsts = ARENA_NEW(arena, SharedAccess *, 2 * moves->accesses.count);
  VEC_EACH (SharedAccess, access, &moves->accesses) {
    if (!access->simulation || access->may_transpose)
      continue;
    share_traffic(&keys, firsts, access->buffer.first, access);
    if (!access->traffic)
      access->traffic = ARENA_NEW(arena, BufferTraffic, 1);
    add_transfer(access->traffic, transfer_of(access, access->shared->layout));
  }
  VEC_EACH (SharedAccess, access, &moves->accesses) {
    if (!access->traffic)
      continue;
    uint64_t key = key_mix(access->buffer.dictator, access->buffer.is_copied_into);
    for (unsigned i = 0; i < access->traffic->count; i++)
      key = key_mix(key, access->traffic->keys[i]);
    share_traffic(&keys, firsts, key, access);
  }
}

static const void *find_moves(KernelView *view, Stage stage) {
  KernelLayouts *layouts = kernel_layouts(view);
  const MlirModule *module = view_module(view, stage);
  Moves *moves = ARENA_NEW(layouts->arena, Moves, 1);
  for (OpId op = 0; module && op < module->ops.count; op++) {
    OpRole role = mlir_role(module, op);
    if (role == ROLE_CONVERT_LAYOUT)
      VEC_PUSH(layouts->arena, &moves->conversions, read_conversion(layouts, op));
    else if (role != ROLE_NONE && typed_op(module, op)->shared)
      VEC_PUSH(layouts->arena, &moves->accesses,
               read_access(layouts, op, typed_op(module, op)->shared));
  }
  group_traffic(layouts->arena, moves);
  return moves;
}

Moves moves_of(KernelView *view) {
  return *(const Moves *)view_fact(view, find_moves, STAGE_TTGIR);
}

LayoutAdvice access_advice(const KernelLayouts *layouts, const SharedAccess *access) {
  BufferTraffic *traffic = access->traffic;
  if (!traffic->is_searched && access->buffer.dictator == NO_INDEX)
    traffic->advice =
        advise_shared_layout(layouts->arena, traffic->transfers, traffic->count, &layouts->banks,
                             (BufferUse){MOVE_BEST, access->buffer.is_copied_into}, layouts->rules);
  traffic->is_searched = true;
  return traffic->advice;
}
