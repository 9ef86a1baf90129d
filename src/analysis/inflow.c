#include "analysis/inflow.h"

#include "ir/mlir_lexer.h"

enum { FOR_BOUND_COUNT = 3 }; // lower, upper and step precede the initial values

typedef struct {
  Arena *arena;
  const MlirModule *module;
  U32Vec *lists;
  Map blocks; // by label_key
} Builder;

// Passes the operands of `op`, from `first` on, to `targets`.
static void connect(Builder *b, OpId op, uint32_t first, IdRange targets) {
  uint32_t count = b->module->ops.items[op].operands.count;
  for (uint32_t i = 0; i < targets.count && first + i < count; i++)
    VEC_PUSH(b->arena, &b->lists[targets.first + i], mlir_operand(b->module, op, first + i));
}

static IdRange region_arguments(const MlirModule *module, OpId op, uint32_t region) {
  BlockId block = mlir_entry_block(module, op, region);
  return block == NO_INDEX ? (IdRange){0} : module->blocks.items[block].arguments;
}

static IdRange carried_arguments(const MlirModule *module, OpId loop) {
  IdRange all = region_arguments(module, loop, 0);
  if (module->ops.items[loop].kind != OP_FOR || !all.count)
    return all;
  return (IdRange){all.first + 1, all.count - 1};
}

static Str label_key(Builder *b, RegionId region, Str label) {
  return arena_printf(b->arena, "%u%.*s", region, STR_ARG(label));
}

static void connect_branch(Builder *b, OpId id) {
  const MlirOp *op = &b->module->ops.items[id];
  RegionId region = b->module->blocks.items[op->block].region;
  uint32_t first = op->kind == OP_COND_BR;
  MlirLexer lexer = mlir_lexer(op->text);
  for (MlirToken token; first < op->operands.count && (token = mlir_next(&lexer)).kind;) {
    BlockId target =
        token.kind == TOK_BLOCK ? map_get(&b->blocks, label_key(b, region, token.text)) : NO_INDEX;
    if (target != NO_INDEX) {
      connect(b, id, first, b->module->blocks.items[target].arguments);
      first += b->module->blocks.items[target].arguments.count;
    }
  }
}

static void connect_op(Builder *b, OpId id) {
  const MlirModule *module = b->module;
  const MlirOp *op = &module->ops.items[id];
  const MlirOp *parent = op->parent == NO_INDEX ? NULL : &module->ops.items[op->parent];
  if (op->kind == OP_FOR) {
    connect(b, id, FOR_BOUND_COUNT, carried_arguments(module, id));
    connect(b, id, FOR_BOUND_COUNT, op->results);
  } else if (op->kind == OP_WHILE) {
    connect(b, id, 0, carried_arguments(module, id));
  } else if (op->kind == OP_BR || op->kind == OP_COND_BR) {
    connect_branch(b, id);
  } else if (op->kind == OP_CONDITION && parent) {
    connect(b, id, 1, region_arguments(module, op->parent, 1));
    connect(b, id, 1, parent->results);
  } else if (op->kind == OP_YIELD && parent) {
    if (parent->kind == OP_FOR || parent->kind == OP_WHILE)
      connect(b, id, 0, carried_arguments(module, op->parent));
    if (parent->kind != OP_WHILE)
      connect(b, id, 0, parent->results);
  }
}

const U32Vec *inflow_lists(Arena *arena, const MlirModule *module) {
  Builder b = {arena, module, ARENA_NEW(arena, U32Vec, module->values.count)};
  for (BlockId id = 0; id < module->blocks.count; id++) {
    const MlirBlock *block = &module->blocks.items[id];
    if (block->label.len && block->arguments.count)
      *map_at(arena, &b.blocks, label_key(&b, block->region, block->label)) = id;
  }
  for (OpId op = 0; op < module->ops.count; op++)
    connect_op(&b, op);
  return b.lists;
}

bool value_is_induction(const MlirModule *module, ValueId id) {
  const MlirValue *value = id == NO_INDEX ? NULL : &module->values.items[id];
  return value && value->block != NO_INDEX && value->index == 0 &&
         module->ops.items[value->op].kind == OP_FOR;
}

bool value_is_loop_carried(const MlirModule *module, ValueId id) {
  return id != NO_INDEX && mlir_role(module, module->values.items[id].op) == ROLE_LOOP &&
         !value_is_induction(module, id);
}
