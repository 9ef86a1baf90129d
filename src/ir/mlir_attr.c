#include "ir/mlir_attr.h"

#include "ir/mlir_lexer.h"

Str mlir_dict_get(Str dictionary, Str name) {
  for (Str item; mlir_next_item(&dictionary, &item);) {
    MlirLexer lexer = mlir_lexer(item);
    if (dialect_name_eq(mlir_name_of(mlir_next(&lexer)), name))
      return mlir_skip_punct(&lexer, '=') ? str_trim(str_between(lexer.at, lexer.end)) : S("unit");
  }
  return (Str){0};
}

Str mlir_op_attr(const MlirModule *module, OpId op, Str name) {
  Str value = mlir_dict_get(module->ops.items[op].attributes, name);
  return value.len ? value : mlir_dict_get(module->ops.items[op].properties, name);
}

Str mlir_argument_attr(const MlirModule *module, ValueId argument, Str name) {
  const MlirValue *value = &module->values.items[argument];
  if (!module->ops.items[value->op].generic)
    return mlir_dict_get(mlir_split_declaration(value->declaration).attributes, name);
  Str list = mlir_bracketed(mlir_op_attr(module, value->op, S("arg_attrs"))), item;
  for (uint32_t index = 0; mlir_next_item(&list, &item); index++)
    if (index == value->index)
      return mlir_dict_get(mlir_bracketed(item), name);
  return (Str){0};
}

Figure mlir_attr_int(Str value) {
  if (str_starts(value, S("dense<")))
    value = mlir_bracketed(value);
  value = str_trim(str_before(str_before(value, ':'), '/')); // without its type or a comment
  if (str_eq(value, S("true")) || str_eq(value, S("false")))
    return figure_of(value.ptr[0] == 't');
  int64_t number;
  return str_to_i64(value, &number) ? figure_of(number) : (Figure){0};
}

Str mlir_op_symbol(Arena *arena, const MlirModule *module, OpId op) {
  Str symbol = module->ops.items[op].symbol;
  if (!symbol.len)
    symbol = mlir_op_attr(module, op, S("sym_name"));
  if (!symbol.len)
    symbol = str_drop(mlir_op_attr(module, op, S("callee")), 1);
  return mlir_unquote(arena, symbol);
}

// declaration ::= type (`{` attributes `}`)? (`loc(` location `)`)?
MlirDeclaration mlir_split_declaration(Str declaration) {
  MlirDeclaration parts = {0};
  MlirLexer lexer = mlir_lexer(declaration);
  const char *type_end = declaration.ptr;
  for (MlirToken token; (token = mlir_next(&lexer)).kind != TOK_END;) {
    Str rest = str_between(token.text.ptr, lexer.end);
    if (mlir_is_word(token, S("loc"))) {
      parts.loc = mlir_bracketed(rest);
      break;
    }
    if (mlir_is_opening(token))
      mlir_skip_brackets(&lexer);
    if (mlir_is_punct(token, '{'))
      parts.attributes = mlir_bracketed(rest);
    else
      type_end = lexer.at;
  }
  parts.type = str_between(declaration.ptr, type_end);
  return parts;
}
