#include "ir/mlir.h"

// Bounds a cycle of aliases. A printer never makes an alias of an alias.
enum { MAX_ALIAS_HOPS = 32 };

const MlirAlias *mlir_alias(const MlirModule *module, Str name) {
  uint32_t index = map_get(&module->alias_by_name, name);
  if (index == NO_INDEX)
    return NULL;
  const MlirAlias *all = module->aliases.items, *first = &all[index];
  bool is_inside = (uintptr_t)name.ptr - (uintptr_t)module->text.ptr < module->text.len;
  uint32_t low = 0, high = first->later.count;
  while (low < high) {
    uint32_t middle = low + (high - low) / 2, section = all[first->later.items[middle]].section;
    if (!is_inside || !section || module->sections.items[section - 1] <= name.ptr)
      low = middle + 1;
    else
      high = middle;
  }
  return low ? &all[first->later.items[low - 1]] : first;
}

Str mlir_resolve(const MlirModule *module, Str text) {
  for (int hop = 0; hop < MAX_ALIAS_HOPS; hop++) {
    bool is_name = str_starts(text, S("#")) || str_starts(text, S("!"));
    const MlirAlias *alias = is_name ? mlir_alias(module, text) : NULL;
    if (!alias)
      break;
    text = alias->value;
  }
  return text;
}

ValueId mlir_operand(const MlirModule *module, OpId op, uint32_t index) {
  IdRange operands = module->ops.items[op].operands;
  return index < operands.count ? module->uses.items[operands.first + index].value : NO_INDEX;
}

OpId mlir_defining_op(const MlirModule *module, ValueId value) {
  if (value == NO_INDEX || module->values.items[value].block != NO_INDEX)
    return NO_INDEX;
  return module->values.items[value].op;
}

BlockId mlir_entry_block(const MlirModule *module, OpId op, uint32_t index) {
  RegionId region = module->ops.items[op].first_region;
  for (; region != NO_INDEX && index; index--)
    region = module->regions.items[region].next;
  return region == NO_INDEX ? NO_INDEX : module->regions.items[region].first_block;
}

OpId mlir_enclosing(const MlirModule *module, OpId op, OpRole role) {
  do
    op = module->ops.items[op].parent;
  while (op != NO_INDEX && mlir_role(module, op) != role);
  return op;
}

MlirMemo *mlir_memo(const MlirModule *module) {
  if (!module->memo->ops)
    *module->memo =
        (MlirMemo){ARENA_NEW(module->arena, const struct MlirType *, module->values.count),
                   ARENA_NEW(module->arena, const struct TypedOp *, module->ops.count)};
  return module->memo;
}
