// Reads a stream line by line, in memory that follows the longest line.
#pragma once

#include "io/stream.h"

// A longer line is skipped with a warning. TritonParse's records stay under 100 MiB.
enum { LINE_MAX_BYTES = 256 << 20 };

typedef struct {
  Str text; // without its newline; good until the next line, and followed by JSON_PADDING bytes
  uint64_t offset;
  uint64_t number; // from 1
  bool has_newline;
} Line;

bool lines_next(Stream *stream, Line *line);
// Some of what follows the last line, and all of it in a small file. Good until the next line.
Str lines_ahead(Stream *stream);
