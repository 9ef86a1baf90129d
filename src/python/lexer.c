#include "python/lexer.h"

#include "base/buf.h"
#include "base/chars.h"

static bool is_name_char(char c) {
  return char_is_word(c) || (unsigned char)c >= 0x80;
}

static bool is_blank(char c) {
  return c == ' ' || c == '\t' || c == '\f';
}

static bool is_quote(Str rest) {
  return str_starts(rest, S("\"")) || str_starts(rest, S("'"));
}

bool py_is_among(Str word, const char *words) {
  if (str_find_char(word, ' ') != STR_NONE)
    return false;
  for (Str rest = str_of(words); word.len && rest.len;) {
    size_t at = str_find(rest, word);
    if (at == STR_NONE)
      break;
    const char *found = rest.ptr + at;
    if ((found == words || found[-1] == ' ') && (!found[word.len] || found[word.len] == ' '))
      return true;
    rest = str_drop(rest, at + 1);
  }
  return false;
}

bool py_is_keyword(Str word) {
  return py_is_among(word, "False None True and as assert async await break class continue def del "
                           "elif else except finally for from global if import in is lambda "
                           "nonlocal not or pass raise return try while with yield");
}

bool py_is_identifier(Str word) {
  return str_is_all(word, is_name_char) && !char_is_digit(word.ptr[0]) && !py_is_keyword(word);
}

// One that is not closed ends with its line.
static void skip_string(Str *rest) {
  bool is_triple = str_starts(*rest, S("\"\"\"")) || str_starts(*rest, S("'''"));
  Str quote = str_head(*rest, is_triple ? 3 : 1);
  *rest = str_drop(*rest, quote.len);
  while (rest->len && !str_eat(rest, quote) && (is_triple || rest->ptr[0] != '\n'))
    *rest = str_drop(*rest, rest->ptr[0] == '\\' ? 2 : 1);
}

// An operator takes a following `=` with it, so that a lone `=` always binds a name.
static PyTokenKind skip_token(Str *rest) {
  char first = rest->ptr[0];
  if (char_is_digit(first)) {
    str_take_while(rest, char_is_dotted);
    return PY_NUMBER;
  }
  Str word = str_take_while(rest, is_name_char);
  if (word.len <= 2 && is_quote(*rest) && !py_is_keyword(word)) {
    skip_string(rest);
    return PY_STRING;
  }
  if (word.len)
    return PY_NAME;
  *rest = str_drop(*rest, 1);
  if (first && strchr("=!<>+-*/%&|^:", first))
    str_eat(rest, S("="));
  return PY_SYMBOL;
}

static void skip_space(Str *rest, bool in_brackets) {
  do {
    str_take_while(rest, is_blank);
    if (str_starts(*rest, S("#")))
      *rest = str_drop(*rest, str_before(*rest, '\n').len);
  } while (str_eat(rest, S("\\\n")) || (in_brackets && str_eat(rest, S("\n"))));
}

static PyLine take_line(Arena *arena, Str *rest) {
  VEC(PyToken) tokens = {0};
  VEC_PUSH(arena, &tokens, (PyToken){0});
  const char *start = rest->ptr;
  PyLine line = {.indent = (uint32_t)str_take_while(rest, is_blank).len};
  uint32_t depth = 0;
  for (skip_space(rest, false); rest->len && rest->ptr[0] != '\n'; skip_space(rest, depth)) {
    const char *at = rest->ptr;
    PyTokenKind kind = skip_token(rest);
    depth -= depth && (*at == ')' || *at == ']' || *at == '}');
    VEC_PUSH(arena, &tokens, (PyToken){kind, str_between(at, rest->ptr), depth});
    depth += *at == '(' || *at == '[' || *at == '{';
  }
  VEC_PUSH(arena, &tokens, (PyToken){0});
  line.tokens = tokens.items + 1;
  line.text = str_between(start, rest->ptr);
  *rest = str_drop(*rest, 1);
  return line;
}

PyLines python_lex(Arena *arena, Str text) {
  PyLines lines = {0};
  for (uint32_t number = 0; text.len;) {
    PyLine line = take_line(arena, &text);
    line.number = number;
    number += (uint32_t)str_count_char(line.text, '\n') + 1;
    if (line.tokens->kind != PY_END)
      VEC_PUSH(arena, &lines, line);
  }
  return lines;
}

const PyToken *python_tokens(Arena *arena, Str text) {
  text = str_trim_left(text);
  return take_line(arena, &text).tokens;
}

Str py_take_dotted(Arena *arena, const PyToken **token) {
  Buf name = {0};
  while ((*token)->kind == PY_NAME && !py_is_keyword((*token)->text)) {
    buf_add(&name, (*token)++->text);
    if (!py_is(*token, ".") || (*token)[1].kind != PY_NAME)
      break;
    buf_add(&name, (*token)++->text);
  }
  return buf_finish(&name, arena);
}
