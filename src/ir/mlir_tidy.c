#include "ir/mlir_tidy.h"

#include "base/buf.h"
#include "ir/mlir.h"
#include "ir/mlir_lexer.h"

#include <stdlib.h>

// Wrapping

static bool is_module(const MlirOp *op) {
  return str_eq(op->name, S("module")) || str_eq(op->name, S("builtin.module"));
}

static Str with_module(Arena *arena, const MlirModule *module) {
  const MlirOp *ops = module->ops.items;
  if (is_module(&ops[0]) && ops[0].next == NO_INDEX)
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

// Respelling

typedef struct {
  Arena *arena;
  const MlirModule *module;
  Buf out;
  OpId next_op;     // the first that begins at or after the token
  OpId op;          // the last that began
  StrVec variables; // of the affine map that the token is in: dimensions, then symbols
  uint32_t dimension_count;
  const char *map_end;
} Tidier;

static bool begins_op(Tidier *t, MlirToken token) {
  const MlirOp *ops = t->module->ops.items;
  while (t->next_op < t->module->ops.count && ops[t->next_op].text.ptr < token.text.ptr)
    t->next_op++;
  if (t->next_op == t->module->ops.count || ops[t->next_op].text.ptr != token.text.ptr)
    return false;
  t->op = t->next_op;
  return true;
}

// The printer breaks an op's line only around regions and between the cases of a switch.
static bool continues_line(const Tidier *t, MlirToken token, MlirToken previous) {
  if (t->op == NO_INDEX || token.kind == TOK_BLOCK || mlir_is_punct(token, '}'))
    return false;
  const MlirOp *op = &t->module->ops.items[t->op];
  bool is_case = mlir_is_word(token, S("case")) || mlir_is_word(token, S("default"));
  return token.text.ptr < str_end(op->text) && !is_case && !str_ends(op->name, S("switch")) &&
         previous.text.ptr >= op->text.ptr;
}

static void add_space(Tidier *t, MlirToken token, MlirToken previous, bool is_new_op) {
  Str space = str_between(previous.text.ptr + previous.text.len, token.text.ptr);
  if (!token.starts_line) {
    buf_add(&t->out, space);
  } else if (is_new_op || !continues_line(t, token, previous)) {
    size_t newline = str_find_last_char(space, '\n');
    buf_repeat(&t->out, '\n', t->out.len > 0);
    buf_add(&t->out, str_drop(space, newline + 1));
  } else if (!mlir_is_punct(previous, '(') && !mlir_is_punct(previous, '[') &&
             !mlir_is_punct(previous, '{') && !mlir_is_punct(token, ')') &&
             !mlir_is_punct(token, ']')) {
    buf_add_char(&t->out, ' ');
  }
}

// affine-map ::= `affine_map<(` dimensions `)` (`[` symbols `]`)? `->` ...
static void enter_affine_map(Tidier *t, MlirLexer lexer) {
  t->map_end = str_end(mlir_bracketed(str_between(lexer.at, lexer.end)));
  t->variables.count = t->dimension_count = 0;
  for (MlirToken token; (token = mlir_next(&lexer)).kind != TOK_END && token.kind != TOK_ARROW &&
                        token.text.ptr < t->map_end;) {
    if (token.kind == TOK_IDENT)
      VEC_PUSH(t->arena, &t->variables, token.text);
    if (mlir_is_punct(token, ')'))
      t->dimension_count = t->variables.count;
  }
}

static bool add_variable(Tidier *t, MlirToken token) {
  for (uint32_t i = 0; t->map_end && token.text.ptr < t->map_end && i < t->variables.count; i++)
    if (str_eq(token.text, t->variables.items[i])) {
      bool is_dimension = i < t->dimension_count;
      buf_printf(&t->out, "%c%u", is_dimension ? 'd' : 's',
                 is_dimension ? i : i - t->dimension_count);
      return true;
    }
  return false;
}

// Six decimals and an exponent, where that loses nothing.
static bool add_float(Tidier *t, MlirToken token) {
  if (!str_contains(token.text, S(".")) || str_contains(token.text, S("x")))
    return false;
  char *end;
  double value = strtod(arena_str(t->arena, token.text).ptr, &end);
  Str spelled = arena_printf(t->arena, "%e", value);
  if (*end || strtod(spelled.ptr, NULL) != value)
    return false;
  buf_add(&t->out, spelled);
  return true;
}

static void add_token(Tidier *t, MlirToken token, MlirLexer after) {
  const MlirOp *op = t->op == NO_INDEX ? NULL : &t->module->ops.items[t->op];
  bool in_func = op && token.text.ptr == op->name.ptr && op->parent != NO_INDEX &&
                 t->module->ops.items[op->parent].kind == OP_FUNC_FUNC;
  if (mlir_is_word(token, S("affine_map")))
    enter_affine_map(t, after);
  if (in_func && token.kind == TOK_IDENT)
    str_eat(&token.text, S("func."));
  if (!(token.kind == TOK_IDENT && add_variable(t, token)) &&
      !(token.kind == TOK_NUMBER && add_float(t, token)))
    buf_add(&t->out, token.text);
}

static Str respell(Arena *arena, const MlirModule *module) {
  Tidier t = {arena, module, .op = NO_INDEX};
  size_t resources = str_find(module->text, S("\n{-#"));
  MlirLexer lexer = mlir_lexer(str_head(module->text, resources));
  MlirToken previous = {.text = {module->text.ptr, 0}};
  for (MlirToken token; (token = mlir_next(&lexer)).kind != TOK_END; previous = token) {
    add_space(&t, token, previous, begins_op(&t, token));
    add_token(&t, token, lexer);
  }
  buf_add_char(&t.out, '\n');
  buf_add(&t.out, str_drop(module->text, resources));
  return buf_finish(&t.out, arena);
}

// Sorting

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
  Buf sorted = {0};
  VEC_EACH (const Str, entry, &entries)
    buf_printf(&sorted, "%s%.*s", sorted.len ? ", " : "", STR_ARG(*entry));
  if (sorted.len && sorted.len == dictionary.len)
    memcpy((char *)dictionary.ptr, sorted.ptr, sorted.len);
  buf_free(&sorted);
}

Str mlir_tidy(Arena *arena, Str text) {
  const MlirModule *module = mlir_parse(arena, text);
  if (!module->ops.count)
    return (Str){0};
  text = respell(arena, mlir_parse(arena, with_module(arena, module)));
  module = mlir_parse(arena, text);
  VEC_EACH (const MlirOp, op, &module->ops)
    if (!str_starts(op->name, S("linalg.")))
      sort_attributes(arena, op->attributes);
  return text;
}
