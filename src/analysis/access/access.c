#include "analysis/access/access.h"

#include "base/buf.h"
#include "io/file.h"
#include "ir/mlir_loc.h"

AccessVec access_list(Arena *arena, const MlirModule *module) {
  AccessVec accesses = {0};
  AccessKind kind;
  for (OpId op = 0; op < module->ops.count; op++)
    if (access_kind_of(module->ops.items[op].kind, &kind))
      VEC_PUSH(arena, &accesses, *typed_op(module, op)->access);
  return accesses;
}

static bool may_access_memory(const MlirModule *module, OpId id) {
  const MlirOp *op = &module->ops.items[id];
  // A prefetch loads no register.
  if ((op->kind != OP_UNKNOWN && op->kind != OP_INLINE_ASM) || str_starts(op->name, S("arith.")) ||
      op->first_region != NO_INDEX || str_contains(op->name, S("prefetch")) ||
      str_ends(op->name, S("yield")))
    return false;
  MlirType address =
      *mlir_type_of(module, mlir_operand(module, id, typed_address_position(module, id)));
  return address.kind == TYPE_TENSOR && mlir_pointee(address.element).len;
}

AccessVec access_list_unknown(Arena *arena, const MlirModule *module) {
  AccessVec unknown = {0};
  for (OpId id = 0; id < module->ops.count; id++)
    if (may_access_memory(module, id))
      VEC_PUSH(arena, &unknown,
               (Access){.op = id,
                        .source = mlir_op_source(arena, module, id),
                        .loop_depth = op_loop_depth(module, id)});
  return unknown;
}

// Assemblers split a path into a folder and a name in their own ways, so only the name counts.
Str access_site_key(Arena *arena, AccessKind kind, Source source) {
  if (!source.count)
    return (Str){0};
  Buf key = {0};
  buf_add_int(&key, kind);
  for (const Frame *frame = source.frames; frame < source.frames + source.count; frame++) {
    buf_add_char(&key, ' ');
    buf_add(&key, path_base(frame->file));
    buf_add_char(&key, ':');
    buf_add_int(&key, frame->line);
    buf_add_char(&key, ':');
    buf_add_int(&key, MAX(frame->column, 0));
  }
  return buf_finish(&key, arena);
}
