#include "diff/functions.h"

#include "base/keys.h"
#include "ir/llvm.h"
#include "ir/mlir_attr.h"

static Str mlir_function_at(Arena *arena, const DiffText *text, uint32_t line, uint32_t *count) {
  OpId id = text->lines.items[line].op;
  if (id == NO_INDEX)
    return (Str){0};
  const MlirOp *op = &text->module->ops.items[id];
  bool is_function = str_ends(op->name, S("func"));
  if (!is_function && op->first_region == NO_INDEX)
    return (Str){0};
  while (is_function && line + *count < text->code_count &&
         text->lines.items[line + *count].number <= op->end_line)
    ++*count;
  return mlir_op_symbol(arena, text->module, id);
}

static Str llvm_function_at(const DiffText *text, uint32_t line, uint32_t *count) {
  const DiffLine *lines = text->lines.items;
  bool has_comment =
      line + 1 < text->code_count && str_starts(lines[line].text, S("; Function Attrs:"));
  Str head = lines[line + has_comment].text;
  Str machine = machine_function_name(head);
  if (!machine.len && !str_starts(head, S("define ")))
    return (Str){0};
  Str end = machine.len ? S("# End machine code") : S("}");
  while (line + *count < text->code_count && !str_starts(lines[line + (*count)++].text, end))
    continue;
  return machine.len ? machine : llvm_function_name(head);
}

Str diff_function_at(Arena *arena, const DiffText *text, uint32_t line, uint32_t *count) {
  *count = 0;
  Str symbol = text->module ? mlir_function_at(arena, text, line, count)
                            : llvm_function_at(text, line, count);
  return symbol.len ? arena_str(arena, symbol) : symbol;
}

static uint64_t meaning_of_lines(const DiffText *text, uint32_t first, uint32_t last_number) {
  Arena scratch = {0};
  uint32_t *ids = no_indices(&scratch, text->names.count), count = 0;
  uint64_t meaning = 0;
  for (uint32_t i = first; i < text->code_count && text->lines.items[i].number <= last_number;
       i++) {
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
  return meaning_of_lines(text, line, text->module->ops.items[text->lines.items[line].op].end_line);
}
