#include "cli/print/prose.h"

enum { INDENT = 2, LABEL_WIDTH = 5, MARGIN = INDENT + LABEL_WIDTH };
// Longer lines are hard to read, however wide the window.
enum { MAX_COLUMNS = 110 };

static Str take_word(Str *rest) {
  size_t length = 0;
  for (bool in_code = false; length < rest->len && (in_code || rest->ptr[length] != ' '); length++)
    in_code ^= rest->ptr[length] == '`';
  Str word = str_head(*rest, length);
  *rest = str_drop(*rest, length + 1);
  return word;
}

static void put_word(Term *term, size_t *column, size_t gap, Style style, Str word) {
  size_t width = term_width(word);
  if (*column == MARGIN) {
    gap = 0;
  } else if (term->columns && *column + gap + width > MIN(term->columns, MAX_COLUMNS)) {
    term_newline(term);
    *column = 0;
    gap = MARGIN;
  }
  term_spaces(term, gap);
  term_text(term, style, word);
  *column += gap + width;
}

void prose_print(Term *term, const char *label, Style style, Str text, Style tail_style, Str tail) {
  term_spaces(term, INDENT);
  term_printf(term, STYLE_DIM, "%-*s", LABEL_WIDTH, label);
  size_t column = MARGIN;
  while (text.len)
    put_word(term, &column, 1, style, take_word(&text));
  if (tail.len)
    put_word(term, &column, 2, tail_style, tail);
  term_newline(term);
}
