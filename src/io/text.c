#include "io/text.h"

enum { ESCAPE = 0x1b };

// ECMA-48 control sequence ::= ESC `[` parameter* intermediate* final
static size_t control_sequence_length(Str s) {
  if (!str_starts(s, S("\x1b[")))
    return 0;
  size_t at = 2;
  while (at < s.len && s.ptr[at] >= 0x20 && s.ptr[at] <= 0x3f)
    at++;
  return at < s.len && s.ptr[at] >= 0x40 && s.ptr[at] <= 0x7e ? at + 1 : 0;
}

static size_t remove_colours(char *text, size_t length) {
  size_t kept = str_find_char((Str){text, length}, ESCAPE);
  if (kept == STR_NONE)
    return length;
  for (size_t at = kept; at < length;) {
    size_t skipped = control_sequence_length((Str){text + at, length - at});
    if (!skipped)
      text[kept++] = text[at++];
    at += skipped;
  }
  return kept;
}

// In `pattern`, 0 stands for any digit.
static bool eat_pattern(Str *s, Str pattern) {
  if (s->len < pattern.len)
    return false;
  for (size_t i = 0; i < pattern.len; i++)
    if (pattern.ptr[i] == '0' ? !char_is_digit(s->ptr[i]) : pattern.ptr[i] != s->ptr[i])
      return false;
  *s = str_drop(*s, pattern.len);
  return true;
}

// timestamp ::= `[`? (date (`T` | ` `))? time fraction? zone? `]`? ` `
static bool eat_timestamp(Str *line) {
  Str s = *line;
  bool bracketed = str_eat(&s, S("["));
  if (!eat_pattern(&s, S("0000-00-00T")))
    eat_pattern(&s, S("0000-00-00 "));
  if (!eat_pattern(&s, S("00:00:00")))
    return false;
  if (str_eat(&s, S(".")) || str_eat(&s, S(",")))
    str_take_while(&s, char_is_digit);
  if (!str_eat(&s, S("Z")) && !eat_pattern(&s, S("+00:00")))
    eat_pattern(&s, S("-00:00"));
  if ((bracketed && !str_eat(&s, S("]"))) || (s.len && !str_eat(&s, S(" "))))
    return false;
  *line = s;
  return true;
}

static bool is_blank(char c) {
  return c == ' ';
}

// torchrun writes `[rank0]:` or `[default0]:` straight before the line, and PyTorch adds a space.
// IR is indented by twos, which tells the two apart.
static bool eat_rank(Str *line) {
  Str s = *line;
  if (!str_eat(&s, S("[rank")) && !str_eat(&s, S("[default")))
    return false;
  if (!str_take_while(&s, char_is_digit).len || !str_eat(&s, S("]:")))
    return false;
  Str rest = s;
  *line = str_drop(s, str_take_while(&rest, is_blank).len % 2);
  return true;
}

// Ray and vLLM write `(Worker pid=123) ` or `(Actor pid=123, ip=...) `.
static bool eat_worker(Str *line) {
  enum { LONGEST_TAG = 120 };
  Str tag = str_before(str_head(*line, LONGEST_TAG), ')'), rest = str_drop(*line, tag.len);
  if (!str_starts(tag, S("(")) || !str_contains(tag, S("pid=")) || !str_eat(&rest, S(")")))
    return false;
  str_eat(&rest, S(" "));
  *line = rest;
  return true;
}

size_t text_clean(char *text, size_t length) {
  Str rest = {text, remove_colours(text, length)}, line;
  const char *end = str_end(rest);
  char *out = text;
  while (str_next_line(&rest, &line)) {
    bool has_newline = line.ptr + line.len != end;
    while (line.len && line.ptr[line.len - 1] == '\r')
      line.len--;
    str_eat(&line, S("\xef\xbb\xbf"));
    if (line.len && (line.ptr[0] == '[' || line.ptr[0] == '(' || char_is_digit(line.ptr[0])))
      while (eat_timestamp(&line) || eat_rank(&line) || eat_worker(&line))
        continue;
    if (out != line.ptr)
      memmove(out, line.ptr, line.len);
    out += line.len;
    if (has_newline)
      *out++ = '\n';
  }
  return (size_t)(out - text);
}

Str text_clean_copy(Arena *arena, Str text) {
  Str copy = arena_str(arena, text);
  return (Str){copy.ptr, text_clean((char *)copy.ptr, copy.len)};
}
