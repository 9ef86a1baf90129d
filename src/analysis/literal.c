#include "analysis/literal.h"

#include "analysis/axis/graph.h"
#include "ir/mlir_attr.h"
#include "ir/mlir_lexer.h"

// RUN lines are at the top of a test.
enum { RUN_LINES_WITHIN = 4096 };

Figure literal_integer(const MlirModule *module, ValueId value) {
  OpId op = mlir_defining_op(module, value);
  return op == NO_INDEX ? (Figure){0} : op_constant(module, op);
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
  Str rest = str_between(str_end(op->name), str_end(op->text)), word = {0};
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
