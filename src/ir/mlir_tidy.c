#include "ir/mlir_tidy.h"

#include "base/buf.h"
#include "ir/mlir.h"
#include "ir/mlir_lexer.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static Str with_module(Arena *arena, const MlirModule *module) {
  const MlirOp *ops = module->ops.items;
  if (ops[0].kind == OP_MODULE && ops[0].next == NO_INDEX)
    return module->text;
  Buf out = {0};
  VEC_EACH (const MlirAlias, alias, &module->aliases)
    buf_printf(&out, "%.*s = %.*s\n", STR_ARG(alias->name), STR_ARG(alias->value));
  buf_add(&out, ops[0].generic ? S("\"builtin.module\"() ({\n") : S("module {\n"));
  for (OpId op = 0; op != NO_INDEX; op = ops[op].next)
    for (Str rest = ops[op].text, line; str_next_line(&rest, &line);)
      buf_printf(&out, "%s%.*s\n", line.len ? "  " : "", STR_ARG(line));
  buf_add(&out, ops[0].generic ? S("}) : () -> ()\n") : S("}\n"));
  size_t resources = str_find(module->text, S("\n{-#"));
  if (resources != STR_NONE)
    buf_add(&out, str_drop(module->text, resources));
  return buf_finish(&out, arena);
}

static int compare_entries(const void *a, const void *b) {
  Str first = *(const Str *)a, second = *(const Str *)b;
  str_eat(&first, S("\""));
  str_eat(&second, S("\""));
  return str_compare(first, second);
}

// Sorting moves entries and keeps their length, so it works in place.
static void sort_attributes(Arena *arena, Str dictionary) {
  StrVec entries = {0};
  for (Str rest = dictionary, entry; mlir_next_item(&rest, &entry);)
    VEC_PUSH(arena, &entries, entry);
  VEC_SORT(&entries, compare_entries);
  Str sorted = strs_join(arena, entries, ", ");
  if (sorted.len && sorted.len == dictionary.len)
    memcpy((char *)dictionary.ptr, sorted.ptr, sorted.len);
}

// The printer writes a float of at most six digits as 1.500000e+00, in lists and attributes too.
static Str with_printed_floats(Arena *arena, Str text) {
  enum { MAX_FLOAT_LENGTH = 31 };
  Buf out = {0};
  const char *copied = text.ptr;
  MlirLexer lexer = mlir_lexer(text);
  for (MlirToken token; (token = mlir_next(&lexer)).kind != TOK_END;) {
    if (token.kind != TOK_NUMBER || token.text.len > MAX_FLOAT_LENGTH ||
        str_find_char(token.text, '.') == STR_NONE)
      continue;
    char written[MAX_FLOAT_LENGTH + 1] = {0}, rounded[MAX_FLOAT_LENGTH + 1], *end;
    memcpy(written, token.text.ptr, token.text.len);
    double value = strtod(written, &end);
    snprintf(rounded, sizeof rounded, "%.5e", value);
    if (*end || !isfinite(value) || strtod(rounded, NULL) != value)
      continue;
    buf_add(&out, str_between(copied, token.text.ptr));
    buf_printf(&out, "%.6e", value);
    copied = str_end(token.text);
  }
  buf_add(&out, str_between(copied, str_end(text)));
  return buf_finish(&out, arena);
}

Str mlir_tidy(Arena *arena, Str text) {
  const MlirModule *module = mlir_parse(arena, text);
  if (!module->ops.count)
    return (Str){0};
  text = with_printed_floats(arena, with_module(arena, module));
  module = mlir_parse(arena, text);
  VEC_EACH (const MlirOp, op, &module->ops)
    if (!str_starts(op->name, S("linalg.")))
      sort_attributes(arena, op->attributes);
  return text;
}
