// Finds the JSON records in a trace, however it was saved, and reports those that are damaged.
#pragma once

#include "base/progress.h"
#include "io/json.h"
#include "io/lines.h"

// Set the first five, and leave the rest zero.
typedef struct {
  Stream *stream;
  Progress *progress;         // may be NULL
  const char *const *skipped; // as for json_parse_padded
  void (*visit)(void *context, const Json *record);
  void *context;

  Arena scratch; // emptied after each line
  Line line;
  bool in_place; // the record lies in `line`, so it has an offset in the stream
  bool stops;    // `visit` sets it to leave the rest unread
  uint64_t warned, non_finite;
} RecordReader;

// Visits every record, to the end of the stream.
void reader_run(RecordReader *reader);
// Warns of the current line.
void reader_warn(RecordReader *reader, const char *format, ...) PRINTF_LIKE(2, 3);
