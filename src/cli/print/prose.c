#include "cli/print/prose.h"

enum { INDENT = 2, LABEL_WIDTH = 5, MARGIN = INDENT + LABEL_WIDTH };
// Longer lines are hard to read, however wide the window.
enum { MAX_COLUMNS = 110 };

typedef struct {
  Term *term;
  size_t margin, column;
} Filler;

static Str take_word(Str *rest) {
  size_t length = 0;
  for (bool in_code = false; length < rest->len && (in_code || rest->ptr[length] != ' '); length++)
    in_code ^= rest->ptr[length] == '`';
  Str word = str_head(*rest, length);
  *rest = str_drop(*rest, length + 1);
  return word;
}

static void put_word(Filler *filler, size_t gap, Style style, Str word) {
  Term *term = filler->term;
  size_t width = term_width(word);
  if (filler->column == filler->margin) {
    gap = 0;
  } else if (term->columns && filler->column + gap + width > MIN(term->columns, MAX_COLUMNS)) {
    term_newline(term);
    filler->column = 0;
    gap = filler->margin;
  }
  term_spaces(term, gap);
  term_text(term, style, word);
  filler->column += gap + width;
}

static Filler fill(Term *term, size_t margin, Style style, Str text) {
  Filler filler = {term, margin, margin};
  while (text.len)
    put_word(&filler, 1, style, take_word(&text));
  return filler;
}

void prose_fill(Term *term, size_t margin, Style style, Str text) {
  fill(term, margin, style, text);
  term_newline(term);
}

void prose_print(Term *term, const char *label, Style style, Str text, Style tail_style, Str tail) {
  term_spaces(term, INDENT);
  term_printf(term, STYLE_DIM, "%-*s", LABEL_WIDTH, label);
  Filler filler = fill(term, MARGIN, style, text);
  if (tail.len)
    put_word(&filler, 2, tail_style, tail);
  term_newline(term);
}

void prose_field(Term *term, const char *label, Style style, Str text) {
  if (text.len)
    prose_print(term, label, style, text, STYLE_PLAIN, (Str){0});
}
