#include "model/sniff/pasted.h"

#include "base/chars.h"
#include "io/lines.h"
#include "io/text.h"
#include "model/sniff/signs.h"

#include <stdlib.h>

enum { LONGEST_LABEL = 200, LONGEST_CLOSER = 20 };

typedef struct {
  PastedKind kind;
  bool is_changed;
  bool has_margin;      // the next two are known
  size_t marks, indent; // each `>`, `E` or the like, and the blanks that follow the last one's own
  Buf closer;           // of the long string that is open, such as `)mlir"`
  bool in_f_string;
  bool follows_label;        // and no sign has come since
  bool has_log, is_past_log; // the log has begun; the long string that held it has ended
  uint64_t lines;
  Buf label; // the last, for as long as each line repeats it
  Buf cleaned;
} Filter;

static void filter_free(Filter *filter) {
  buf_free(&filter->closer);
  buf_free(&filter->label);
  buf_free(&filter->cleaned);
}

static Str without_blanks(Str line, size_t most) {
  Str head = str_head(line, most);
  return str_drop(line, str_take_while(&head, char_is_blank).len);
}

// Margins

// A launcher's tag may come before, between or after the marks.
static bool eat_mark(Str *line) {
  Str s = without_blanks(*line, SIZE_MAX), numbered = s;
  if (str_eat(&s, S(">")))
    s = without_blanks(s, 1);
  else if (str_starts(s, S("+"))) // as a diff adds a file
    s = str_drop(s, 1);
  else if (str_take_while(&numbered, char_is_digit).len && str_eat(&numbered, S("\t"))) // cat -n
    s = numbered;
  else if (str_starts(s, S("E")) && str_starts(S("E   "), str_head(s, 4)))
    s = str_drop(s, 4);
  else
    return false;
  Str indented = without_blanks(s, SIZE_MAX), untagged = text_untag(indented);
  *line = untagged.len < indented.len ? untagged : s;
  return true;
}

static size_t eat_marks(Str *line, size_t most) {
  size_t count = 0;
  while (count < most && eat_mark(line))
    count++;
  return count;
}

typedef enum { SIGN_NONE, SIGN_INDENTED, SIGN_FLUSH } Sign; // as the compiler prints that line

static bool is_dump_header(Str line) {
  return str_contains(str_head(line, LONGEST_LABEL), S(" IR Dump "));
}

static Sign sign_of(Str line, PastedKind kind) {
  if (is_dump_header(line) || sign_of_debug_record(line))
    return SIGN_FLUSH;
  if (sign_of_event(line))
    return str_starts(line, S("{")) ? SIGN_FLUSH : SIGN_INDENTED;
  Stage stage = sign_of_stage(line);
  if (stage == STAGE_COUNT)
    return SIGN_NONE;
  bool is_flush = stage == STAGE_LLIR || stage == STAGE_PTX || str_starts(line, S("#")) ||
                  str_starts(line, S("!")) || sign_of_module(line);
  return is_flush && kind == PASTED_STAGES ? SIGN_FLUSH : SIGN_INDENTED;
}

// A sign with other marks, or further left, begins other output. One further right may be nested.
static Str without_margin(Filter *filter, Str line) {
  Str marked = line;
  size_t marks = eat_marks(&marked, SIZE_MAX);
  Str bare = without_blanks(marked, SIZE_MAX);
  size_t indent = marked.len - bare.len;
  bool fits = filter->has_margin && marks == filter->marks && indent >= filter->indent;
  Sign sign = fits || !bare.len ? SIGN_NONE
                                : sign_of(str_trim_left(bare),
                                          filter->follows_label ? PASTED_STAGES : filter->kind);
  if (sign) {
    filter->has_margin = true;
    filter->follows_label = false;
    filter->marks = marks;
    filter->indent = sign == SIGN_FLUSH ? indent : 0;
    filter->is_changed |= marks || filter->indent;
  }
  if (!filter->has_margin)
    return marked;
  if (marks > filter->marks) {
    marked = line;
    eat_marks(&marked, filter->marks);
  }
  return without_blanks(marked, filter->indent);
}

// Labels

static bool begins_stage(Str text) {
  if (text.ptr[0] == '#' || text.ptr[0] == '!')
    return sign_of_stage(text) == STAGE_MLIR;
  if (sign_of_module(text))
    return sign_of_stage(text) == STAGE_MLIR && str_ends(str_trim(text), S("{"));
  bool is_indented = str_eat(&text, S("\t"));
  return sign_of_lower_stage(text) || (is_indented && str_eq(text, S(".text")));
}

// Comments and diagnostics quote IR as well, and stay as they are.
static bool is_label(Str label) {
  static const Str quoting[] = {S_INIT("//"),      S_INIT("%"),          S_INIT(" error: "),
                                S_INIT(" note: "), S_INIT(" warning: "), S_INIT(" remark: ")};
  label = str_trim(label);
  return label.len && str_find_char(S("#;*!"), label.ptr[0]) == STR_NONE &&
         !str_contains_any(label, quoting, COUNT_OF(quoting));
}

static bool may_end_label(Str label) {
  char last = label.ptr[label.len - 1];
  return last == ' ' || last == ':' || last == '=' || last == '`' ||
         (last == '(' && str_contains(label, S("R\""))) || str_ends(label, S("\"\"\"")) ||
         str_ends(label, S("'''"));
}

static size_t stage_label_length(Str line) {
  Str bare = str_trim_left(line);
  if (!bare.len || bare.ptr[0] == '%' || bare.ptr[0] == '#' || bare.ptr[0] == '!')
    return 0;
  if ((str_ends(line, S(": //")) || str_ends(line, S("] //"))) &&
      is_label(str_head(line, line.len - 2))) // as PTX begins
    return line.len - 2;
  for (size_t at = line.len - bare.len + 1; at < MIN(line.len, LONGEST_LABEL); at++)
    if (line.ptr[at] != ' ' && may_end_label(str_head(line, at)) &&
        begins_stage(str_drop(line, at)))
      return is_label(str_head(line, at)) && !str_contains(line, S("\\n")) ? at : 0;
  return 0;
}

static bool is_label_char(char c) {
  return char_is_word(c) || c == ' ';
}

// Whatever precedes a dump's header may be a tag that its lines repeat, which is for the log's
// reader to find. An exception's name is not.
static size_t record_label_length(Str line, bool is_first) {
  Str rest = line, label = str_take_while(&rest, is_label_char);
  if (!label.len || !str_eat(&rest, S(":")))
    return 0;
  rest = str_trim_left(rest);
  bool is_exception =
      str_ends(label, S("Error")) || str_ends(label, S("Exception")) || str_eq(label, S("Failed"));
  bool is_label = (is_exception && is_dump_header(rest)) ||
                  ((is_exception || is_first) && sign_of_debug_record(rest));
  return is_label ? line.len - rest.len : 0;
}

// A logger puts its label before every line, with another time in it.
static bool repeats_label(Str line, Str label) {
  for (size_t i = 0; i < MIN(label.len, line.len); i++)
    if (line.ptr[i] != label.ptr[i] && !(char_is_digit(line.ptr[i]) && char_is_digit(label.ptr[i])))
      return false;
  return label.len && line.len >= str_trim_right(label).len;
}

static Str without_label(Filter *filter, Str line) {
  if (repeats_label(line, buf_str(&filter->label)))
    return str_drop(line, filter->label.len);
  size_t length = filter->kind == PASTED_STAGES ? stage_label_length(line)
                                                : record_label_length(line, filter->lines == 1);
  filter->label.len = 0;
  if (length) {
    filter->is_changed = filter->follows_label = true;
    filter->has_margin = false;
    buf_add(&filter->label, str_head(line, length));
  }
  return str_drop(line, length);
}

// Long string literals, and Markdown's blocks

static void note_raw_string(Filter *filter, Str line) {
  Str rest = str_after(str_drop(line, str_find_char(line, 'R')), S("R\""));
  Str delimiter = str_take_while(&rest, char_is_word);
  if (!str_starts(rest, S("(")) || delimiter.len + 2 > LONGEST_CLOSER)
    return;
  filter->closer.len = 0;
  buf_printf(&filter->closer, ")%.*s\"", STR_ARG(delimiter));
  if (str_contains(rest, buf_str(&filter->closer)))
    filter->closer.len = 0;
}

static void note_opener(Filter *filter, Str line) {
  note_raw_string(filter, line);
  for (size_t at; !filter->closer.len && (at = fence_in(line)) != STR_NONE;) {
    Str fence = str_head(str_drop(line, at), FENCE_BYTES);
    if (!(line = str_after(str_drop(line, at + FENCE_BYTES), fence)).ptr)
      buf_add(&filter->closer, fence);
  }
}

// Where in `line` the open string ends, or STR_NONE.
static size_t close_string(Filter *filter, Str line) {
  size_t at = filter->closer.len ? str_find(line, buf_str(&filter->closer)) : STR_NONE;
  if (at != STR_NONE)
    filter->closer.len = 0;
  return at;
}

// MLIR and LLVM IR end with a brace, an alias or metadata.
static Str without_closer(Filter *filter, Str line) {
  Str bare = str_trim_left(line);
  size_t at = close_string(filter, line);
  if (at == STR_NONE && bare.len && str_find_char(S("}#!"), bare.ptr[0]) != STR_NONE)
    at = fence_in(line);
  filter->is_changed |= at != STR_NONE;
  return str_head(line, at);
}

// Neither a debug record nor a dump that was cut marks its end, so the quotes around a log have to.
// Those that open within a log are a traceback's.
static Str without_host(Filter *filter, Str line) {
  if (str_starts(line, S("{\"")) ||
      (filter->has_log && !filter->is_past_log && !filter->closer.len))
    return line;
  bool is_sign = is_dump_header(line) || sign_of_debug_record(line);
  filter->has_log |= is_sign;
  filter->is_past_log &= !is_sign;
  if (!filter->closer.len) {
    note_opener(filter, line);
    return filter->is_past_log ? str_head(line, 0) : line;
  }
  filter->is_changed |= filter->has_log;
  size_t at = close_string(filter, line);
  if (at != STR_NONE)
    filter->is_past_log = filter->has_log;
  return filter->has_log ? str_head(line, at) : line;
}

// Lines

static Str clean(Filter *filter, Str raw) {
  if (!text_has_controls(raw))
    return text_untag(raw);
  filter->cleaned.len = 0;
  buf_add(&filter->cleaned, raw);
  return (Str){filter->cleaned.ptr, text_clean(filter->cleaned.ptr, raw.len)};
}

// An f-string doubles its braces.
static void add_undoubled(Buf *out, Str text) {
  for (size_t at = 0; at < text.len; at++) {
    buf_add_char(out, text.ptr[at]);
    at += str_starts(str_drop(text, at), S("{{")) || str_starts(str_drop(text, at), S("}}"));
  }
}

// Whether some of `line` is in one.
static bool follow_f_string(Filter *filter, Str line) {
  bool was_inside = filter->in_f_string;
  for (size_t at; (at = fence_in(line)) != STR_NONE; line = str_drop(line, at + FENCE_BYTES))
    filter->in_f_string = !filter->in_f_string && at && line.ptr[at - 1] == 'f';
  return was_inside || filter->in_f_string;
}

static void add_line(Filter *filter, Buf *out, Str raw) {
  filter->lines++;
  Str line = without_margin(filter, clean(filter, raw)), body = without_label(filter, line);
  if (filter->kind == PASTED_STAGES) {
    body = without_closer(filter, body);
    note_raw_string(filter, line);
  } else {
    body = without_host(filter, body);
  }
  // A trace's records are read in place, and not cleaned.
  filter->is_changed |= str_starts(body, S("{")) && text_has_no_break_space(raw);
  bool is_doubled = filter->kind == PASTED_STAGES && follow_f_string(filter, line);
  filter->is_changed |= is_doubled;
  (is_doubled ? add_undoubled : buf_add)(out, body);
}

// On a terminal, what follows a CR replaces what stood before it. No program does that to IR.
static bool has_lines_ended_by_cr(Filter *filter, Str raw) {
  for (Str rest = str_trim_right(raw), piece; str_next(&rest, '\r', &piece) && rest.len;) {
    Str line = clean(filter, piece);
    eat_marks(&line, SIZE_MAX);
    if (sign_of(str_trim_left(line), filter->kind) && !text_is_progress_bar(str_before(rest, '\r')))
      return true;
  }
  return false;
}

static void add_raw_line(Filter *filter, Buf *out, Str raw, bool has_newline) {
  if (str_find_char(raw, '\r') != STR_NONE && has_lines_ended_by_cr(filter, raw)) {
    filter->is_changed = true;
    for (size_t at; (at = str_find_char(raw, '\r')) != STR_NONE; raw = str_drop(raw, at + 1)) {
      add_line(filter, out, str_head(raw, at));
      buf_add_char(out, '\n');
    }
  }
  add_line(filter, out, raw);
  if (has_newline)
    buf_add_char(out, '\n');
}

bool pasted_may_begin(Str raw) {
  Str first = str_before(str_trim_left(raw), '\n');
  bool is_indented = first.len && first.ptr != raw.ptr && first.ptr[-1] != '\t'; // as listings are
  return is_indented || text_has_controls(str_trim_right(first)) ||
         text_untag(first).len != first.len || eat_mark(&first) || record_label_length(first, true);
}

Pasted pasted_undo(Arena *arena, Str raw, PastedKind kind) {
  Filter filter = {.kind = kind};
  Buf out = {0};
  buf_reserve(&out, raw.len);
  for (Str rest = raw, line; str_next_line(&rest, &line);)
    add_raw_line(&filter, &out, line, line.ptr + line.len != str_end(raw));
  filter_free(&filter);
  return (Pasted){buf_finish(&out, arena), filter.is_changed};
}

static void filter_lines(Stream *stream, size_t wanted) {
  size_t end = stream->window.len + wanted;
  for (Line line; stream->window.len < end && lines_next(stream->below, &line);)
    add_raw_line(stream->state, &stream->window, line.text, line.has_newline);
}

static void close_filter(void *filter) {
  filter_free(filter);
  free(filter);
}

Stream *pasted_stream(Stream *below) {
  static const StreamKind kind = {filter_lines, close_filter};
  Filter *filter = xmalloc(sizeof *filter);
  *filter = (Filter){.kind = PASTED_RECORDS};
  return stream_above(below, &kind, filter);
}
