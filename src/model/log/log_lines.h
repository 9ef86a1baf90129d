// Reads a part of a log line by line, each cleaned as text.h describes, and says where in the file
// each one lies. Memory follows the longest line.
#pragma once

#include "io/blob.h"

typedef struct {
  Str text;            // cleaned, without blanks at its end; good until the next line is read
  uint64_t begin, end; // in the blob; `end` is past the newline
  uint64_t number;
  bool was_cleaned, lacks_prefix;
} LogLine;

// Set `blob`, `warnings` and `number`, which is that of the line before the first.
typedef struct {
  const Blob *blob;
  Warnings *warnings;
  uint64_t number;
  Buf chunk, cleaned;
  size_t start;    // of the unread part of `chunk`
  uint64_t offset; // of `chunk` in the blob
  bool has_controls, failed;
  bool repeat; // set it to be given the last line once more
  Str prefix;  // set it to have it taken off the lines that follow
  LogLine line;
} LogLines;

// NULL at the end.
const LogLine *log_lines_next(LogLines *lines);
// Where in the blob the current line's text from `column` on begins.
uint64_t log_lines_offset(const LogLines *lines, size_t column);
// Makes the last `length` bytes of the current line the next line.
void log_lines_repeat_end(LogLines *lines, size_t length);
// Makes `line`, which was read before, the next line.
void log_lines_rewind(LogLines *lines, const LogLine *line);
// Takes a launcher's tag off a line, where a blank line may have lost the tag's last blanks too.
bool log_line_eat_prefix(Str *line, Str prefix);
void log_lines_free(LogLines *lines);

// The bytes from `begin` up to `end`.
static inline Blob blob_part(const Blob *blob, uint64_t begin, uint64_t end) {
  Blob part = *blob;
  part.offset += begin;
  part.length = end - begin;
  return part;
}
