#include "ir/mlir_shape.h"

#include "ir/ops.h"

// Looking no further keeps a text that is one long line linear.
enum { MAX_INDENT = 1024, MAX_RESULTS = 2048 };

size_t mlir_indent_of(const char *at, const char *text_start) {
  size_t indent = 0;
  for (; at > text_start && at[-1] != '\n' && indent < MAX_INDENT; at--)
    indent++;
  return indent;
}

static bool has_dialect(MlirToken token) {
  return token.kind == TOK_IDENT && str_find_char(token.text, '.') != STR_NONE;
}

bool mlir_begins_alias(MlirToken token, MlirLexer after) {
  return (token.kind == TOK_ATTR || token.kind == TOK_TYPE) && mlir_is_punct(mlir_peek(after), '=');
}

bool mlir_begins_module(MlirToken token, MlirLexer after) {
  if (!mlir_is_word(token, S("module")))
    return false;
  token = mlir_next(&after);
  return mlir_is_punct(token, '{') || token.kind == TOK_SYMBOL ||
         mlir_is_word(token, S("attributes"));
}

// results ::= value-id (`:` integer)? (`,` ...)* `=`. `after` is past the first value, and moves
// past the `=`.
static bool skip_results(MlirLexer *after) {
  for (int seen = 0; seen < MAX_RESULTS; seen++) {
    MlirToken token = mlir_next(after);
    if (mlir_is_punct(token, ':') && mlir_next(after).kind == TOK_NUMBER)
      token = mlir_next(after);
    if (!mlir_is_punct(token, ',') || mlir_next(after).kind != TOK_VALUE)
      return mlir_is_punct(token, '=');
  }
  return false;
}

bool mlir_surely_begins_op(MlirToken token, MlirLexer after) {
  if (token.kind == TOK_STRING)
    return mlir_is_punct(mlir_peek(after), '(');
  if (token.kind != TOK_VALUE || !skip_results(&after))
    return false;
  token = mlir_next(&after);
  return token.kind == TOK_IDENT || token.kind == TOK_STRING;
}

static bool awaits_more(MlirToken token) {
  return token.kind == TOK_ARROW || mlir_is_word(token, S("to")) ||
         (token.kind == TOK_PUNCT && str_find_char(S(",:=*"), token.text.ptr[0]) != STR_NONE);
}

// Within a line, the name after them must be one that no keyword looks like.
static bool results_begin_op(MlirLexer after) {
  if (!skip_results(&after))
    return false;
  MlirToken name = mlir_next(&after);
  return has_dialect(name) || mlir_is_word(name, S("call")) ||
         (name.kind == TOK_STRING && mlir_surely_begins_op(name, after));
}

bool mlir_begins_op_in_line(const MlirToken *token, const MlirLexer *after,
                            const MlirToken *previous, bool may_be_whole) {
  if (awaits_more(*previous))
    return false;
  switch (token->kind) {
  case TOK_VALUE:
    return results_begin_op(*after);
  case TOK_IDENT:
    if (has_dialect(*token)) // after a keyword, it may be an operand, as in `applies stablehlo.add`
      return may_be_whole || previous->kind != TOK_IDENT || op_kind(token->text) != OP_UNKNOWN;
    return mlir_is_word(*token, S("return")) || mlir_begins_module(*token, *after);
  case TOK_STRING:
    return may_be_whole && mlir_surely_begins_op(*token, *after);
  case TOK_BLOCK:
    return !mlir_is_punct(mlir_peek(*after), ',') &&
           (may_be_whole || previous->kind == TOK_BLOCK || mlir_is_punct(*previous, ')') ||
            str_ends(previous->text, S("return")));
  default:
    return mlir_begins_alias(*token, *after);
  }
}

// As in `default {`, `partition0(...) {` and `case 1 {`.
static bool line_opens_region(MlirLexer after) {
  Str line = str_trim(str_before(str_between(after.at, after.end), '\n'));
  return str_ends(line, S("{"));
}

bool mlir_continues_op(MlirToken token, MlirLexer after, MlirToken previous, size_t indent,
                       const char *text_start) {
  if (mlir_surely_begins_op(token, after) || mlir_begins_alias(token, after))
    return false;
  if (awaits_more(previous) || mlir_is_word(token, S("attributes")))
    return true;
  // A compiler's message also begins with a location, but a colon follows that.
  MlirLexer rest = after;
  if (mlir_is_word(token, S("loc")) && mlir_skip_punct(&rest, '(') && mlir_skip_brackets(&rest))
    return !mlir_is_punct(mlir_peek(rest), ':');
  if (token.kind == TOK_BLOCK || has_dialect(token))
    return false;
  if (token.kind != TOK_IDENT)
    return !str_starts(str_between(token.text.ptr, after.end), S("{-#"));
  if (mlir_is_word(token, S("module")) || mlir_is_word(token, S("return")) ||
      mlir_is_word(token, S("call")))
    return false;
  return mlir_indent_of(token.text.ptr, text_start) > indent || line_opens_region(after);
}

bool mlir_opens_region(MlirLexer after, MlirToken previous) {
  MlirToken first = mlir_next(&after);
  MlirLexer rest = after;
  MlirToken second = mlir_next(&rest);
  switch (first.kind) {
  case TOK_BLOCK:
  case TOK_END:
    return true;
  case TOK_VALUE:
    return mlir_surely_begins_op(first, after);
  case TOK_IDENT:
  case TOK_STRING:
    if (mlir_is_punct(second, '}')) // a unit attribute, or a lone terminator
      return (first.starts_line && !mlir_is_word(previous, S("attributes"))) ||
             mlir_is_word(first, S("return")) || str_ends(first.text, S(".return")) ||
             str_ends(first.text, S(".yield"));
    if (mlir_is_punct(second, ':') && mlir_next(&rest).kind == TOK_BLOCK) // a table of branches
      return false;
    return !mlir_is_punct(second, '=') && !mlir_is_punct(second, ',');
  default:
    if (mlir_is_punct(first, '}'))
      return first.starts_line
                 ? !mlir_is_word(previous, S("attributes"))
                 : mlir_is_punct(previous, '(') || mlir_is_word(previous, S("module"));
    if (mlir_is_punct(first, '[') && second.kind == TOK_NUMBER &&
        mlir_is_punct(mlir_next(&rest), ','))
      return false;                                      // a table of ranges
    return first.starts_line && first.kind == TOK_PUNCT; // other output, inside a region
  }
}
