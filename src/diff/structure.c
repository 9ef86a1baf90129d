#include "diff/structure.h"

#include "base/keys.h"
#include "ir/mlir_attr.h"
#include "ir/typed.h"

static bool is_outer_module(const MlirModule *module, OpId id) {
  const MlirOp *op = &module->ops.items[id];
  return op->parent == NO_INDEX && op->kind == OP_MODULE;
}

// Of the lines from `first` up to the one numbered `last`.
static uint64_t meaning_of_lines(const DiffText *text, uint32_t first, uint32_t last,
                                 bool skips_module) {
  Arena scratch = {0};
  uint32_t *ids = no_indices(&scratch, text->names.count), count = 0;
  uint64_t meaning = 0;
  for (uint32_t i = first; i < text->code_count && text->lines.items[i].number <= last; i++) {
    OpId owner = text->lines.items[text->lines.items[i].owner].op;
    if (skips_module && owner != NO_INDEX && is_outer_module(text->module, owner))
      continue;
    meaning = key_mix(meaning, text->lines.items[i].shape);
    NameCursor names = diff_names(text, i);
    for (const DiffSpan *name; (name = diff_next_name(&names, SPAN_DEFINITION | SPAN_USE));) {
      if (ids[name->id] == NO_INDEX)
        ids[name->id] = count++;
      meaning = key_mix(meaning, ids[name->id]);
    }
  }
  arena_free(&scratch);
  return meaning;
}

static uint64_t value_meaning(const MlirModule *module, ValueId id) {
  const MlirType *type = mlir_type_of(module, id);
  uint64_t meaning = key_mix(str_hash(type->element), str_hash(type->encoding));
  for (uint32_t dim = 0; dim < type->rank; dim++)
    meaning = key_mix(meaning, (uint64_t)type->shape[dim]);
  if (module->values.items[id].block == NO_INDEX)
    return meaning;
  meaning = key_mix(meaning, str_hash(mlir_argument_attr(module, id, S("tt.divisibility"))));
  return key_mix(meaning, str_hash(mlir_argument_attr(module, id, S("tt.pointer_range"))));
}

static uint64_t op_meaning(const DiffText *text, const DiffLine *line) {
  const MlirModule *module = text->module;
  const MlirOp *op = &module->ops.items[line->op];
  // What has no operands is nothing but its attributes.
  if (!op->operands.count && op->first_region == NO_INDEX && op->results.count)
    return line->shape;
  const TypedOp *typed = typed_op(module, line->op);
  uint64_t meaning = str_hash(op->kind == OP_UNKNOWN ? op->name : op_info(op->kind)->name);
  meaning = key_mix(key_mix(meaning, op->end), (uint64_t)typed->number.value);
  if (typed->dot)
    meaning = key_mix(meaning, (uint64_t)typed->dot->passes << 1 | typed->dot->allows_tf32);
  if (typed->access)
    meaning = key_mix(meaning, typed->access->atomic);
  for (uint32_t i = 0; i < op->operands.count; i++)
    meaning = key_mix(meaning, mlir_operand(module, line->op, i));
  return meaning;
}

// Values and aliases are numbered in text order, so the same ops give them the same ids and names.
static uint64_t meaning_of_ops(const DiffText *text) {
  uint64_t meaning = 0;
  for (uint32_t i = 0; i < text->lines.count; i++) {
    const DiffLine *line = &text->lines.items[i];
    if (i >= text->code_count)
      meaning = key_mix(meaning, line->shape);
    else if (line->op != NO_INDEX)
      meaning = key_mix(meaning, op_meaning(text, line));
  }
  for (ValueId id = 0; id < text->module->values.count; id++)
    meaning = key_mix(meaning, value_meaning(text->module, id));
  return meaning;
}

uint64_t diff_structure(const DiffText *text, bool across_releases) {
  if (!text->module)
    return text->meaning;
  return across_releases ? meaning_of_ops(text) : meaning_of_lines(text, 0, UINT32_MAX, true);
}

uint64_t diff_symbol_meaning(const DiffText *text, Str symbol) {
  if (!text->module)
    return text->meaning;
  // IREE gives a function's name to its export too, and each nested module has names of its own.
  Arena scratch = {0};
  uint32_t lines[2] = {0}, counts[2] = {0}; // of other ops, and of functions
  for (uint32_t i = 0; i < text->code_count; i++) {
    OpId id = text->lines.items[i].op;
    if (id == NO_INDEX || text->module->ops.items[id].first_region == NO_INDEX ||
        !str_eq(mlir_op_symbol(&scratch, text->module, id), symbol))
      continue;
    bool is_function = str_ends(text->module->ops.items[id].name, S("func"));
    lines[is_function] = i;
    counts[is_function]++;
  }
  arena_free(&scratch);
  bool has_function = counts[true] > 0;
  uint32_t line = lines[has_function];
  if (counts[has_function] != 1)
    return 0;
  return meaning_of_lines(text, line, text->module->ops.items[text->lines.items[line].op].end_line,
                          false);
}
