// Buffered terminal output. Text from the input goes through here, where control characters and
// bytes that are not UTF-8 become visible escapes, so that it cannot drive the terminal.
#pragma once

#include "base/buf.h"
#include "base/english.h"
#include "cli/term/ticker.h"

typedef enum {
  STYLE_PLAIN,
  STYLE_BOLD,
  STYLE_DIM,
  STYLE_PLACE,     // file:line
  STYLE_GOOD,      // also an added line
  STYLE_BAD,       // also a removed line
  STYLE_GOOD_MARK, // the changed part of such a line
  STYLE_BAD_MARK,
  STYLE_WARNING,
  STYLE_ERROR,
} Style;

// With `fd` at -1 it only collects, so that tasks can each write a part: see term_part.
typedef struct {
  Buf buf;
  int fd;
  bool color;
  unsigned columns; // 0 unless it is a terminal
  int error;        // errno of the first failed write
  Ticker *ticker;   // stopped before any write; may be NULL
} Term;

// Colour is on for a terminal, unless NO_COLOR is set or TERM is "dumb".
Term term_open(int fd);
static inline Term term_part(const Term *whole) {
  return (Term){.fd = -1, .color = whole->color, .columns = whole->columns};
}
// Adds text that a term_part collected. It takes the Term untyped, to serve as a Sink.
void term_add_part(void *term, Str part);
void term_flush(Term *term);
// Flushes the Term if it is full. False once a write has failed.
bool term_drain(void *term);
// Flushes and frees. False if any write failed.
bool term_close(Term *term);

// Escapes newlines too.
void term_text(Term *term, Style style, Str text);
// The same, and it ends the line.
void term_line(Term *term, Style style, Str text);
// Lets newlines through.
void term_printf(Term *term, Style style, const char *format, ...) PRINTF_LIKE(3, 4);
// Ends a list that shows `limit` items of `count`: "and 3 more, which --full shows", where `rest`
// is all after "more". Nothing if none was left out.
void term_more(Term *term, int indent, size_t count, size_t limit, const char *rest);
void term_spaces(Term *term, size_t count);
void term_newline(Term *term);
// The columns that term_text takes for `text`, counting one for each character.
size_t term_width(Str text);
