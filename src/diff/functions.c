#include "diff/functions.h"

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
