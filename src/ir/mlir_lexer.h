// MLIR's tokens. The lexer holds no other state than its position, so copy it to look ahead.
#pragma once

#include "base/arena.h"

typedef enum {
  TOK_END,
  TOK_IDENT,  // tt.load, i32, to
  TOK_VALUE,  // %x, %0#1
  TOK_BLOCK,  // ^bb0
  TOK_SYMBOL, // @f, @"f g"
  TOK_ATTR,   // #blocked, #ttg.slice
  TOK_TYPE,   // !tt.ptr
  TOK_STRING, // with its quotes
  TOK_NUMBER, // 3, 1.0e-3, 0xFF, and a shape such as 64x32xf16; a sign is punctuation
  TOK_ARROW,  // ->
  TOK_PUNCT,  // any other single byte
} MlirTokenKind;

typedef struct {
  Str text;
  MlirTokenKind kind;
  uint32_t line;    // from 1
  bool starts_line; // only white space and comments precede it on its line
} MlirToken;

typedef struct {
  const char *at, *end;
  uint32_t line;
  bool at_line_start;
} MlirLexer;

MlirLexer mlir_lexer(Str text);
// Skips white space and comments. A string that is not closed ends with its line.
void mlir_next_into(MlirLexer *lexer, MlirToken *token);
// Likewise. Copying a token just after it was written stalls the CPU, so the parser avoids this.
static inline MlirToken mlir_next(MlirLexer *lexer) {
  MlirToken token;
  mlir_next_into(lexer, &token);
  return token;
}

static inline MlirToken mlir_peek(MlirLexer lexer) {
  return mlir_next(&lexer);
}
static inline bool mlir_is_punct(MlirToken token, char c) {
  return token.kind == TOK_PUNCT && token.text.ptr[0] == c;
}
static inline bool mlir_is_word(MlirToken token, Str word) {
  return token.kind == TOK_IDENT && str_eq(token.text, word);
}
static inline bool mlir_is_opening(MlirToken token) {
  return token.kind == TOK_PUNCT && str_find_char(S("<([{"), token.text.ptr[0]) != STR_NONE;
}
// The name of an op or an attribute, which may be in quotes.
static inline Str mlir_name_of(MlirToken token) {
  return token.kind == TOK_STRING ? str_before(str_drop(token.text, 1), '"') : token.text;
}
// Takes the next token if it is `c`.
bool mlir_skip_punct(MlirLexer *lexer, char c);

// Call just after an opening bracket of any kind. Moves past its partner without making tokens,
// which is what keeps long types and dense constants cheap. Returns false, with the lexer where
// it gave up, at the end of the text or at a value name, which no type or attribute holds.
bool mlir_skip_brackets(MlirLexer *lexer);

// Takes the text up to the next comma outside brackets and strings, trimmed. False at the end.
bool mlir_next_item(Str *rest, Str *item);
// The text inside the first bracket of `text` and its partner: "a, b" for "#x<a, b>".
Str mlir_bracketed(Str text);
// The contents of a string token with its escapes decoded; any other text is returned as it is.
Str mlir_unquote(Arena *arena, Str text);
