#include "diff/spelling.h"

#include "base/buf.h"
#include "base/map.h"
#include "ir/mlir_lexer.h"

// A constant's value comes within its first few tokens, as in `constant dense<-1.0>`.
enum { MAX_TOKENS_BEFORE_FLOAT = 5 };

Str spelling_find_float(Str text) {
  MlirLexer lexer = mlir_lexer(text);
  for (unsigned i = 0; i < MAX_TOKENS_BEFORE_FLOAT; i++) {
    MlirToken token = mlir_next(&lexer);
    if (token.kind == TOK_NUMBER)
      return str_find_char(token.text, '.') == STR_NONE ? (Str){0} : token.text;
    if (token.kind != TOK_IDENT && token.kind != TOK_PUNCT)
      break;
  }
  return (Str){0};
}

// Its digits without the zeros around them, and a power of ten. No digit is lost to rounding.
Str spelling_of_float(Arena *arena, Str number) {
  Str rest = number, whole = str_take_while(&rest, char_is_digit);
  Str fraction = str_eat(&rest, S(".")) ? str_take_while(&rest, char_is_digit) : (Str){0};
  int64_t exponent = 0;
  if (str_eat(&rest, S("e")) || str_eat(&rest, S("E"))) {
    str_eat(&rest, S("+"));
    str_take_i64(&rest, &exponent);
  }
  if (rest.len || exponent < INT32_MIN || exponent > INT32_MAX)
    return number;
  Str digits = arena_printf(arena, "%.*s%.*s", STR_ARG(whole), STR_ARG(fraction));
  exponent += (int64_t)whole.len;
  while (str_eat(&digits, S("0")))
    exponent--;
  while (str_ends(digits, S("0")))
    digits.len--;
  return arena_printf(arena, "0.%.*se%lld", STR_ARG(digits), digits.len ? (long long)exponent : 0);
}

Str spelling_of_affine(Arena *arena, Str text) {
  Interner names = {0};
  uint32_t dimensions = NO_INDEX; // how many, once their list has ended
  bool declaring = true;
  Buf out = {0};
  const char *copied = text.ptr;
  MlirLexer lexer = mlir_lexer(text);
  for (MlirToken token; (token = mlir_next(&lexer)).kind != TOK_END;) {
    declaring &= token.kind != TOK_ARROW && !mlir_is_punct(token, ':');
    if (mlir_is_punct(token, ')') && dimensions == NO_INDEX)
      dimensions = names.texts.count;
    if (token.kind != TOK_IDENT)
      continue;
    uint32_t index =
        declaring ? intern(arena, &names, token.text) : map_get(&names.ids, token.text);
    if (index == NO_INDEX)
      continue;
    buf_add(&out, str_between(copied, token.text.ptr));
    buf_printf(&out, index < dimensions ? "d%u" : "s%u",
               index < dimensions ? index : index - dimensions);
    copied = lexer.at;
  }
  buf_add(&out, str_between(copied, str_end(text)));
  return buf_finish(&out, arena);
}

Str spelling_of_stripped(Str before) {
  static const struct {
    Str keyword, opening;
  } clauses[] = {
      {S_INIT(" layout"), S_INIT("(#hal.pipeline.layout")},
      {S_INIT(" target"), S_INIT("(#hal.executable.target")},
  };
  for (size_t i = 0; i < COUNT_OF(clauses); i++)
    if (str_ends(before, clauses[i].keyword))
      return clauses[i].opening;
  return (Str){0};
}

Str spelling_of_space(Str space, Str after) {
  bool is_inside = strchr("([{<", space.ptr[-1]) || (after.len && strchr(")]}>", after.ptr[0]));
  return is_inside && str_contains(space, S("\n")) ? S("") : S(" ");
}

Str spelling_on_one_line(Arena *arena, Str text) {
  if (str_find_char(text, '\n') == STR_NONE)
    return text;
  Buf out = {0};
  MlirLexer lexer = mlir_lexer(text);
  const char *last = NULL;
  for (MlirToken token; (token = mlir_next(&lexer)).kind != TOK_END; last = lexer.at) {
    if (last && last < token.text.ptr)
      buf_add(&out, spelling_of_space(str_between(last, token.text.ptr), token.text));
    buf_add(&out, token.text);
  }
  return buf_finish(&out, arena);
}

Str spelling_without_distinct_ids(Arena *arena, Str text) {
  Buf out = {0};
  for (Str rest; (rest = str_after(text, S("= distinct["))).len; text = rest) {
    buf_add(&out, str_between(text.ptr, rest.ptr));
    str_take_while(&rest, char_is_digit);
  }
  if (!out.len)
    return text;
  buf_add(&out, text);
  return buf_finish(&out, arena);
}
