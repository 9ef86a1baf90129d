#include "model/log/log_lines.h"

#include "io/text.h"

#include <inttypes.h>

// Small enough that a line is still in the CPU's cache when it is looked at.
enum { READ_SIZE = 256 * 1024 };

static Str unread(const LogLines *lines) {
  return str_drop(buf_str(&lines->chunk), lines->start);
}

static bool read_more(LogLines *lines) {
  Buf *chunk = &lines->chunk;
  uint64_t at = lines->offset + chunk->len;
  size_t count = (size_t)MIN(READ_SIZE, lines->blob->length - at);
  if (!count || lines->failed)
    return false;
  if (unread(lines).len > BLOB_MAX_BYTES) {
    warn(lines->warnings, "%s:%" PRIu64 ": stopped at a line longer than the limit of 1 GiB",
         lines->blob->path, lines->number + 1);
    lines->failed = true;
    return false;
  }
  if (lines->start) {
    chunk->len -= lines->start;
    memmove(chunk->ptr, chunk->ptr + lines->start, chunk->len);
    lines->offset += lines->start;
    lines->start = 0;
    lines->has_controls = text_has_controls(buf_str(chunk));
  }
  char *room = buf_reserve(chunk, count);
  lines->failed = !blob_read(lines->blob, at, room, count, lines->warnings);
  if (lines->failed)
    return false;
  chunk->len += count;
  lines->has_controls |= text_has_controls((Str){room, count});
  return true;
}

bool log_line_eat_prefix(Str *line, Str prefix) {
  if (!prefix.len || str_eat(line, prefix))
    return true;
  if (!str_starts(prefix, *line) || str_trim(str_drop(prefix, line->len)).len)
    return false;
  line->len = 0;
  return true;
}

const LogLine *log_lines_next(LogLines *lines) {
  if (lines->repeat) {
    lines->repeat = false;
    return &lines->line;
  }
  size_t searched = 0, newline;
  while ((newline = str_find_char(str_drop(unread(lines), searched), '\n')) == STR_NONE) {
    searched = unread(lines).len;
    if (!read_more(lines))
      break;
  }
  if (lines->failed || (newline == STR_NONE && !searched))
    return NULL;

  Str text = str_head(unread(lines), searched + (newline == STR_NONE ? 0 : newline));
  uint64_t begin = lines->offset + lines->start;
  lines->start += text.len + (newline != STR_NONE);
  lines->line = (LogLine){text, begin, lines->offset + lines->start, ++lines->number};
  if (lines->has_controls && text.len) {
    lines->cleaned.len = 0;
    buf_add(&lines->cleaned, text);
    lines->line.text = (Str){lines->cleaned.ptr, text_clean(lines->cleaned.ptr, text.len)};
  } else {
    lines->line.text = text_untag(text);
  }
  lines->line.was_cleaned = lines->line.text.len != text.len;
  // A terminal pads the lines that are copied from it.
  Str *shown = &lines->line.text;
  while (shown->len && char_is_space(shown->ptr[shown->len - 1]))
    shown->len--;
  lines->line.lacks_prefix = shown->len && !log_line_eat_prefix(shown, lines->prefix);
  return &lines->line;
}

uint64_t log_lines_offset(const LogLines *lines, size_t column) {
  const LogLine *line = &lines->line;
  Str raw = {lines->chunk.ptr + (line->begin - lines->offset), line->end - line->begin};
  size_t at = str_find(raw, str_drop(line->text, column));
  return at == STR_NONE ? line->end : line->begin + at;
}

void log_lines_repeat_end(LogLines *lines, size_t length) {
  LogLine *line = &lines->line;
  line->begin = log_lines_offset(lines, line->text.len - length);
  line->text = str_drop(line->text, line->text.len - length);
  lines->repeat = true;
}

void log_lines_rewind(LogLines *lines, const LogLine *line) {
  if (line->begin < lines->offset) {
    lines->offset = line->begin;
    lines->chunk.len = 0;
  }
  lines->start = (size_t)(line->begin - lines->offset);
  lines->number = line->number - 1;
  lines->repeat = false;
}

void log_lines_free(LogLines *lines) {
  buf_free(&lines->chunk);
  buf_free(&lines->cleaned);
}
