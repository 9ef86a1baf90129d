#include "analysis/dataflow/flow.h"

#include "analysis/dataflow/values.h"
#include "analysis/dataflow/walk.h"
#include "ir/mlir_attr.h"
#include "ir/mlir_lexer.h"

typedef struct {
  Arena *arena;
  Flow *flow;
  const MlirModule *module;
  Map functions, blocks; // by scoped name
} Linker;

static IdRange arguments_of(const MlirModule *module, BlockId block) {
  return block == NO_INDEX ? (IdRange){0} : module->blocks.items[block].arguments;
}

IdRange region_arguments(const MlirModule *module, OpId op, uint32_t region) {
  return arguments_of(module, mlir_entry_block(module, op, region));
}

OpId region_terminator(const MlirModule *module, OpId op, uint32_t region) {
  BlockId block = mlir_entry_block(module, op, region);
  return block == NO_INDEX ? NO_INDEX : module->blocks.items[block].last_op;
}

// Feeds `targets` from the operands of `op`, starting at number `first`.
static void feed(Linker *l, IdRange targets, OpId op, uint32_t first) {
  for (uint32_t i = 0; op != NO_INDEX && i < targets.count; i++) {
    ValueId operand = mlir_operand(l->module, op, first + i);
    if (operand == NO_INDEX)
      continue;
    VEC_PUSH(l->arena, &l->flow->inflows[targets.first + i], operand);
    VEC_PUSH(l->arena, &l->flow->outflows[operand], targets.first + i);
  }
}

static void link_for(Linker *l, OpId op) {
  enum { FIRST_INITIAL = 3 };
  IdRange all = region_arguments(l->module, op, 0);
  IdRange carried[] = {{all.first + 1, all.count - (all.count > 0)},
                       l->module->ops.items[op].results};
  for (size_t i = 0; i < COUNT_OF(carried); i++) {
    feed(l, carried[i], op, FIRST_INITIAL);
    feed(l, carried[i], region_terminator(l->module, op, 0), 0);
  }
}

static void link_while(Linker *l, OpId op) {
  const MlirModule *module = l->module;
  feed(l, region_arguments(module, op, 0), op, 0);
  feed(l, region_arguments(module, op, 0), region_terminator(module, op, 1), 0);
  feed(l, region_arguments(module, op, 1), region_terminator(module, op, 0), 1);
  feed(l, module->ops.items[op].results, region_terminator(module, op, 0), 1);
}

static void link_if(Linker *l, OpId op) {
  Figure condition = literal_integer(l->module, mlir_operand(l->module, op, 0));
  for (uint32_t region = 0; region < 2; region++)
    if (!condition.known || (condition.value != 0) == (region == 0))
      feed(l, l->module->ops.items[op].results, region_terminator(l->module, op, region), 0);
}

// Generic syntax holds the partitions in an op of their own, which from 3.7 takes the captures.
static void link_partitions(Linker *l, OpId id) {
  const MlirOp *op = &l->module->ops.items[id];
  OpId captures = op->operands.count || op->kind == OP_WARP_SPECIALIZE ? id : op->parent;
  if (op->kind == OP_WARP_SPECIALIZE)
    feed(l, op->results, region_terminator(l->module, id, 0), 0);
  for (RegionId at = op->first_region; at != NO_INDEX; at = l->module->regions.items[at].next)
    feed(l, arguments_of(l->module, l->module->regions.items[at].first_block), captures, 0);
}

static Str scoped(Linker *l, uint32_t scope, Str name) {
  return arena_printf(l->arena, "%u %.*s", scope, STR_ARG(name));
}

// A branch lists each successor's operands in turn, after any condition.
static void link_branch(Linker *l, OpId id) {
  const MlirOp *op = &l->module->ops.items[id];
  RegionId region = l->module->blocks.items[op->block].region;
  uint32_t operand = op->kind == OP_COND_BR;
  MlirLexer lexer = mlir_lexer(op->text);
  for (MlirToken token; (token = mlir_next(&lexer)).kind != TOK_END;) {
    if (token.kind != TOK_BLOCK)
      continue;
    BlockId block = map_get(&l->blocks, scoped(l, region, token.text));
    VEC_PUSH(l->arena, &l->flow->successors[op->block], block);
    feed(l, arguments_of(l->module, block), id, operand);
    operand += arguments_of(l->module, block).count;
  }
}

// One text may hold several modules, so a function's name counts within its own.
static Str function_key(Linker *l, OpId op, OpId function) {
  OpId scope = function == NO_INDEX ? NO_INDEX : l->module->ops.items[function].parent;
  return scoped(l, scope, mlir_op_symbol(l->arena, l->module, op));
}

static void link_call(Linker *l, OpId op) {
  l->flow->callees[op] =
      map_get(&l->functions, function_key(l, op, mlir_enclosing(l->module, op, ROLE_FUNCTION)));
}

const Flow *flow_of(Arena *arena, const MlirModule *module) {
  static void (*const linkers[OP_KIND_COUNT])(Linker *, OpId) = {
      [OP_FOR] = link_for,
      [OP_WHILE] = link_while,
      [OP_IF] = link_if,
      [OP_BR] = link_branch,
      [OP_COND_BR] = link_branch,
      [OP_CALL] = link_call,
      [OP_WARP_SPECIALIZE] = link_partitions,
      [OP_WARP_PARTITIONS] = link_partitions,
  };
  Flow *flow = ARENA_NEW(arena, Flow, 1);
  *flow = (Flow){module,
                 ARENA_NEW(arena, U32Vec, module->values.count),
                 ARENA_NEW(arena, U32Vec, module->values.count),
                 ARENA_NEW(arena, U32Vec, module->values.count),
                 no_indices(arena, module->ops.count),
                 ARENA_NEW(arena, U32Vec, module->blocks.count)};
  Linker l = {arena, flow, module};
  for (BlockId id = 0; id < module->blocks.count; id++)
    if (module->blocks.items[id].label.len)
      *map_at(arena, &l.blocks,
              scoped(&l, module->blocks.items[id].region, module->blocks.items[id].label)) = id;
  for (OpId op = 0; op < module->ops.count; op++)
    if (mlir_role(module, op) == ROLE_FUNCTION)
      *map_at(arena, &l.functions, function_key(&l, op, op)) = op;
  for (OpId op = 0; op < module->ops.count; op++) {
    for (uint32_t i = 0; i < module->ops.items[op].operands.count; i++)
      if (mlir_operand(module, op, i) != NO_INDEX)
        VEC_PUSH(arena, &flow->users[mlir_operand(module, op, i)], op);
    if (linkers[module->ops.items[op].kind])
      linkers[module->ops.items[op].kind](&l, op);
  }
  return flow;
}

static const void *find_flow(KernelView *view, Stage stage) {
  const MlirModule *module = view_module(view, stage);
  return module ? flow_of(view_arena(view), module) : NULL;
}

const Flow *view_flow(KernelView *view, Stage stage) {
  return view_fact(view, find_flow, stage);
}

enum { MAX_POINTER_STEPS = 64 };

// Back through offsets and changes of shape.
static ValueId without_offsets(const MlirModule *module, ValueId address) {
  for (int step = 0; step < MAX_POINTER_STEPS; step++) {
    address = value_unwrapped(module, address);
    OpKind kind = value_made_by(module, address);
    if (kind != OP_ADDPTR && kind != OP_ADVANCE && kind != OP_MAKE_TENSOR_PTR &&
        kind != OP_MAKE_TENSOR_DESCRIPTOR && kind != OP_RESHAPE && kind != OP_TRANS)
      break;
    address = value_operand(module, address, 0);
  }
  return address;
}

ValueId flow_base_pointer(const Flow *flow, ValueId address) {
  address = without_offsets(flow->module, address);
  for (int step = 0;
       step < MAX_POINTER_STEPS && address != NO_INDEX && flow->inflows[address].count; step++)
    address = without_offsets(flow->module, flow->inflows[address].items[0]);
  return address;
}

ValueId flow_sole_base(const Flow *flow, ValueId address) {
  ValueId base = flow_base_pointer(flow, address);
  Walk walk = {0};
  walk_add(&walk, without_offsets(flow->module, address));
  for (const ValueId *at = walk.items; at < walk.items + walk.count; at++) {
    if (!flow->inflows[*at].count && *at != base)
      return NO_INDEX;
    VEC_EACH (const ValueId, inflow, &flow->inflows[*at])
      walk_add(&walk, without_offsets(flow->module, *inflow));
  }
  return walk.has_gap ? NO_INDEX : base;
}
