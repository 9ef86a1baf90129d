#include "ir/mlir_lexer.h"

#include "base/bytes.h"
#include "base/chars.h"

MlirLexer mlir_lexer(Str text) {
  return (MlirLexer){.at = text.ptr, .end = str_end(text), .line = 1, .at_line_start = true};
}

// Most names end within 16 bytes, at a place that no branch predicts.
static inline const char *skip_name(const char *at, const char *end) {
  while (end - at >= (ptrdiff_t)sizeof(Bytes)) {
    Bytes c = bytes_at(at);
    unsigned length =
        bytes_first(~(Bytes)(((Bytes)((c | 0x20) - 'a') < 26) | ((Bytes)(c - '0') < 10) |
                             (c == '_') | (c == '.') | (c == '$')));
    at += length;
    if (length < sizeof c)
      return at;
  }
  while (at < end && char_is_symbol(*at))
    at++;
  return at;
}

// suffix-id ::= digit+ | (letter | [$._-]) (letter | digit | [$._-])*
static inline const char *skip_suffix_id(const char *at, const char *end) {
  const char *start = at;
  for (;; at++) {
    at = skip_name(at, end);
    if (at == end || *at != '-' || char_is_digit(*start) || (end - at > 1 && at[1] == '>'))
      return at;
  }
}

// `at` is past the opening quote.
static const char *skip_string(const char *at, const char *end) {
  while (at < end && *at != '\n') {
    char c = *at++;
    if (c == '"')
      break;
    if (c == '\\' && at < end && *at != '\n')
      at++;
  }
  return at;
}

static const char *skip_number(const char *at, const char *end) {
  at = skip_name(at, end);
  bool exponent = end - at >= 2 && (at[-1] == 'e' || at[-1] == 'E') &&
                  (at[0] == '+' || at[0] == '-') && char_is_digit(at[1]);
  return exponent ? skip_name(at + 1, end) : at;
}

static const char *line_end(const char *at, const char *end) {
  return str_end(str_before(str_between(at, end), '\n'));
}

static void skip_blank(MlirLexer *lexer) {
  const char *at = lexer->at, *end = lexer->end;
  if (at != end && *at == ' ')
    at++;
  while (at != end && ((unsigned char)*at <= ' ' || *at == '/')) {
    if (*at == '\n') {
      lexer->line++;
      lexer->at_line_start = true;
      at++;
    } else if (char_is_space(*at)) {
      at++;
    } else if (*at == '/' && end - at >= 2 && at[1] == '/') {
      at = line_end(at, end);
    } else {
      break;
    }
  }
  lexer->at = at;
}

static MlirTokenKind scan(const char **cursor, const char *end) {
  static const unsigned char sigils[256] = {
      ['%'] = TOK_VALUE, ['^'] = TOK_BLOCK, ['@'] = TOK_SYMBOL, ['#'] = TOK_ATTR, ['!'] = TOK_TYPE};
  static const bool stands_alone[256] = {
      [','] = 1, [':'] = 1, ['='] = 1, ['('] = 1, [')'] = 1, ['['] = 1,
      [']'] = 1, ['<'] = 1, ['>'] = 1, ['{'] = 1, ['}'] = 1};
  const char *at = *cursor + 1;
  char first = at[-1];
  if (stands_alone[(unsigned char)first]) {
    *cursor = at;
    return TOK_PUNCT;
  }
  char second = (char)(at < end ? *at : '\0');
  MlirTokenKind kind = TOK_PUNCT, sigil = sigils[(unsigned char)first];
  if (char_is_symbol(first)) {
    if (first > '9') {
      kind = TOK_IDENT;
      at = skip_name(at, end);
    } else if (first >= '0') {
      kind = TOK_NUMBER;
      at = skip_number(at, end);
    }
  } else if (first == '"' || (first == '@' && second == '"')) {
    kind = first == '"' ? TOK_STRING : TOK_SYMBOL;
    at = skip_string(at + (first == '@'), end);
  } else if (first == '-' && second == '>') {
    kind = TOK_ARROW;
    at++;
  } else if (sigil &&
             (char_is_symbol(second) || (second == '-' && (first == '%' || first == '^')))) {
    kind = sigil;
    at = skip_suffix_id(at, end);
    const char *hash = at + (kind == TOK_VALUE && end - at > 2 && at[1] == '#' && at[0] == ' ');
    if (kind == TOK_VALUE && end - hash >= 2 && hash[0] == '#' && char_is_digit(hash[1]))
      at = skip_name(hash + 1, end);
  }
  *cursor = at;
  return kind;
}

void mlir_next_into(MlirLexer *lexer, MlirToken *token) {
  skip_blank(lexer);
  const char *start = lexer->at;
  token->line = lexer->line;
  token->starts_line = lexer->at_line_start;
  token->kind = start == lexer->end ? TOK_END : scan(&lexer->at, lexer->end);
  token->text = str_between(start, lexer->at);
  lexer->at_line_start &= start == lexer->end;
}

// Passes, 16 at a time, the characters of a list of numbers, scalar types or aliases. Such lists
// are nine tenths of a dump in the LLVM dialect.
static const char *skip_plain_list(const char *at, const char *end) {
  for (; end - at >= (ptrdiff_t)sizeof(Bytes); at += sizeof(Bytes)) {
    Bytes c = bytes_at(at);
    unsigned length = bytes_first(~(Bytes)(((Bytes)(c - 'a') < 26) | ((Bytes)(c - '0') < 10) |
                                           (c == ' ') | (c == '#') | ((Bytes)(c - '+') < 4)));
    if (length < sizeof c)
      return at + length;
  }
  return at;
}

bool mlir_skip_brackets(MlirLexer *lexer) {
  const char *at = lexer->at, *end = lexer->end;
  size_t depth = 1;
  static const bool matters[256] = {
      ['<'] = 1, ['>'] = 1, ['('] = 1, [')'] = 1, ['['] = 1,  [']'] = 1,
      ['{'] = 1, ['}'] = 1, ['"'] = 1, ['/'] = 1, ['\n'] = 1, ['%'] = 1};
  while (at != end && depth) {
    while (end - at > 1 && !matters[(unsigned char)*at])
      at++;
    switch (*at++) {
    case '<':
      depth += at == end || *at != '='; // `<=` and `>=` compare, in an affine set
      break;
    case '>':
      depth -= at[-2] != '-' && (at == end || *at != '=' || at[-2] != ' ');
      break;
    case '(':
    case '[':
    case '{':
      depth++;
      at = skip_plain_list(at, end);
      break;
    case ')':
    case ']':
    case '}':
      depth--;
      break;
    case '"':
      at = skip_string(at, end);
      break;
    case '/':
      if (at != end && *at == '/')
        at = line_end(at, end);
      break;
    case '\n':
      lexer->line++;
      break;
    case '%':
      lexer->at = at - 1;
      return false;
    default:
      break;
    }
  }
  lexer->at = at;
  return depth == 0;
}

bool mlir_skip_punct(MlirLexer *lexer, char c) {
  MlirLexer after = *lexer;
  if (!mlir_is_punct(mlir_next(&after), c))
    return false;
  *lexer = after;
  return true;
}

bool mlir_next_item(Str *rest, Str *item) {
  MlirLexer lexer = mlir_lexer(*rest);
  MlirToken token = mlir_next(&lexer);
  if (token.kind == TOK_END)
    return false;
  const char *start = token.text.ptr, *last = start;
  for (; token.kind != TOK_END && !mlir_is_punct(token, ','); token = mlir_next(&lexer)) {
    if (mlir_is_opening(token))
      mlir_skip_brackets(&lexer);
    last = lexer.at;
  }
  *item = str_between(start, last);
  *rest = str_between(lexer.at, lexer.end);
  return true;
}

Str mlir_bracketed(Str text) {
  MlirLexer lexer = mlir_lexer(text);
  for (MlirToken token; (token = mlir_next(&lexer)).kind != TOK_END;)
    if (mlir_is_opening(token))
      return mlir_skip_brackets(&lexer) ? str_trim(str_between(token.text.ptr + 1, lexer.at - 1))
                                        : (Str){0};
  return (Str){0};
}

// escape ::= `\\` | `\"` | `\n` | `\t` | `\` hex-digit hex-digit
Str mlir_unquote(Arena *arena, Str text) {
  if (text.len < 2 || text.ptr[0] != '"' || text.ptr[text.len - 1] != '"')
    return text;
  text = (Str){text.ptr + 1, text.len - 2};
  if (str_find_char(text, '\\') == STR_NONE)
    return text;
  char *decoded = arena_bytes(arena, text.len);
  size_t length = 0;
  for (size_t i = 0; i < text.len; i++) {
    char c = text.ptr[i];
    if (c == '\\' && i + 1 < text.len) {
      c = text.ptr[++i];
      int high = char_hex_value(c), low = i + 1 < text.len ? char_hex_value(text.ptr[i + 1]) : -1;
      if (high >= 0 && low >= 0) {
        c = (char)(high << 4 | low);
        i++;
      } else if (c == 'n' || c == 't') {
        c = c == 'n' ? '\n' : '\t';
      }
    }
    decoded[length++] = c;
  }
  return (Str){decoded, length};
}
