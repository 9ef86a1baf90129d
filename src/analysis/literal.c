#include "analysis/literal.h"

#include "ir/mlir_attr.h"
#include "ir/mlir_lexer.h"

// RUN lines are at the top of a test.
enum { RUN_LINES_WITHIN = 4096 };

static Str after_name(const MlirOp *op) {
  return str_between(str_end(op->name), str_end(op->text));
}

Figure literal_integer(const MlirModule *module, ValueId value) {
  OpId id = mlir_defining_op(module, value);
  if (id == NO_INDEX || module->ops.items[id].kind != OP_CONSTANT)
    return (Figure){0};
  const MlirOp *op = &module->ops.items[id];
  if (op->generic)
    return mlir_attr_int(mlir_op_attr(module, id, S("value")));
  Str text = after_name(op);
  if (op->attributes.len)
    text = str_between(str_end(op->attributes) + 1, str_end(op->text));
  return mlir_attr_int(str_before(str_trim_left(text), ' '));
}

Str literal_keyword(const MlirModule *module, OpId id, unsigned position, Str attribute,
                    const char *const *words) {
  const MlirOp *op = &module->ops.items[id];
  if (op->generic) {
    Figure number = mlir_attr_int(mlir_op_attr(module, id, attribute));
    for (int64_t i = 0; number.known && words[i]; i++)
      if (i == number.value)
        return str_of(words[i]);
    return (Str){0};
  }
  Str rest = after_name(op), word = {0};
  for (unsigned i = 0; i <= position; i++)
    if (!mlir_next_item(&rest, &word))
      return (Str){0};
  return word;
}

Str literal_run_line(const MlirModule *module, Str pass) {
  Str rest = str_head(module->text, RUN_LINES_WITHIN), line;
  while (str_next_line(&rest, &line))
    if (str_starts(line, S("// RUN:")) && str_contains(line, pass))
      return line;
  return (Str){0};
}
