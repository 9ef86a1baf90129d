#include "cli/term/term.h"

#include "base/chars.h"
#include "io/file.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { FLUSH_BYTES = 64 << 10, ESCAPE_WIDTH = sizeof "\\x1b" - 1 };

#define SGR(code) S_INIT("\x1b[" code "m")
static const Str style_codes[] = {
    [STYLE_PLAIN] = SGR("0"),        [STYLE_BOLD] = SGR("1"),        [STYLE_DIM] = SGR("2"),
    [STYLE_PLACE] = SGR("36"),       [STYLE_GOOD] = SGR("32"),       [STYLE_BAD] = SGR("31"),
    [STYLE_GOOD_MARK] = SGR("7;32"), [STYLE_BAD_MARK] = SGR("7;31"), [STYLE_WARNING] = SGR("1;33"),
    [STYLE_ERROR] = SGR("1;31"),
};

Term term_open(int fd) {
  Term term = {.fd = fd};
  struct winsize size;
  if (isatty(fd)) {
    term.color = !str_of(getenv("NO_COLOR")).len && !str_eq(str_of(getenv("TERM")), S("dumb"));
    term.columns = ioctl(fd, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
  }
  return term;
}

void term_flush(Term *term) {
  if (term->fd < 0)
    return;
  if (term->ticker && term->buf.len)
    ticker_stop(term->ticker);
  if (!term->error && !file_write_all(term->fd, buf_str(&term->buf)))
    term->error = errno;
  term->buf.len = 0;
}

bool term_drain(void *term) {
  Term *out = term;
  if (out->buf.len >= FLUSH_BYTES)
    term_flush(out);
  return !out->error;
}

void term_add_part(void *term, Str part) {
  buf_add(&((Term *)term)->buf, part);
  term_drain(term);
}

bool term_close(Term *term) {
  term_flush(term);
  buf_free(&term->buf);
  return !term->error;
}

// The length of the character that begins `text`; 0 if its first byte must be escaped.
static size_t printable_length(Str text) {
  unsigned char first = (unsigned char)text.ptr[0];
  if (first < 0x80)
    return (first >= ' ' && first != 0x7f) || first == '\t';
  size_t length = str_utf8_length(text);
  bool is_c1_control = length == 2 && first == 0xc2 && (unsigned char)text.ptr[1] < 0xa0;
  return is_c1_control ? 0 : length;
}

void term_text(Term *term, Style style, Str text) {
  bool styled = term->color && style != STYLE_PLAIN && text.len;
  if (styled)
    buf_add(&term->buf, style_codes[style]);
  while (text.len) {
    size_t safe = str_plain_length(text, 0, 0), length;
    while (safe < text.len && (length = printable_length(str_drop(text, safe))))
      safe += length + str_plain_length(str_drop(text, safe + length), 0, 0);
    buf_add(&term->buf, str_head(text, safe));
    if (safe < text.len)
      buf_printf(&term->buf, "\\x%02x", (unsigned char)text.ptr[safe]);
    text = str_drop(text, safe + 1);
  }
  if (styled)
    buf_add(&term->buf, style_codes[STYLE_PLAIN]);
}

void term_line(Term *term, Style style, Str text) {
  term_text(term, style, text);
  term_newline(term);
}

void term_printf(Term *term, Style style, const char *format, ...) {
  Buf text = {0};
  va_list args;
  va_start(args, format);
  buf_vprintf(&text, format, args);
  va_end(args);
  for (Str rest = buf_str(&text); rest.len;) {
    Str line = str_before(rest, '\n');
    (line.len < rest.len ? term_line : term_text)(term, style, line);
    rest = str_drop(rest, line.len + 1);
  }
  buf_free(&text);
}

void term_more(Term *term, int indent, size_t count, size_t limit, const char *rest) {
  if (count > limit)
    term_printf(term, STYLE_DIM, "%*sand %zu more%s\n", indent, "", count - limit, rest);
}

void term_spaces(Term *term, size_t count) {
  buf_repeat(&term->buf, ' ', count);
}

void term_newline(Term *term) {
  buf_add_char(&term->buf, '\n');
  term_drain(term);
}

size_t term_width(Str text) {
  size_t width = str_plain_length(text, 0, 0);
  for (text = str_drop(text, width); text.len;) {
    size_t length = printable_length(text);
    width += length ? 1 : ESCAPE_WIDTH;
    text = str_drop(text, length ? length : 1);
  }
  return width;
}
