// Decides how far into a file to look for compiler output, and which files are only bystanders.
#pragma once

#include "model/sniff/sniff.h"

// Nearly every file shows its kind and its kernel's name in this much.
enum { IDENTIFY_HEAD = 16 << 10, LONG_HEAD = 64 << 20 };

typedef enum {
  PATIENCE_FOUND,  // in a folder
  PATIENCE_PACKED, // in an archive, which cannot be read a second time
  PATIENCE_NAMED,  // by the user
} Patience;

// Leaves the stream unread. The result lasts until `scratch` is next used. A document
// or a program that quotes IR is CONTENT_OTHER unless it was named.
Content identify(Arena *scratch, Stream *stream, Patience patience);
// For text that `identify` left unknown: reads on to the first sign, or to the end.
Content identify_further(Arena *scratch, Stream *stream, Content unknown);

// Whether its name promises input, so that finding none deserves a warning.
bool identify_is_named_like_input(Str path);
// After `identify`: whether it is some other program's lines of JSON, such as a run's metrics.
bool identify_is_other_records(Arena *scratch, Stream *stream, Content content);
