// Tells what a file is from how it begins.
#pragma once

#include "base/figure.h"
#include "io/blob.h"
#include "model/stage.h"

typedef enum {
  CONTENT_UNKNOWN,
  CONTENT_UNSUPPORTED, // recognised, and not readable as it is: see `advice`
  CONTENT_STAGE,
  CONTENT_METADATA,  // Triton's JSON for one kernel
  CONTENT_FILE_LIST, // its `__grp__` file
  CONTENT_TRACE,
  CONTENT_LOG, // pass dumps or debug records
} ContentKind;

typedef struct {
  ContentKind kind;
  const char *advice;
  bool after_other_text; // the first line that is not blank or a comment gave no sign
  // Of a stage, as far as the head tells:
  Stage stage;
  Str name;
  Target target;
  Figure num_warps, num_ctas;
} Content;

// The result's text is in `arena`, or in `head`.
Content sniff(Arena *arena, Str head);
// The clean text of a file that an option names. The zero Str, after a warning with the cause, if
// it cannot be read as text.
Str sniff_load_text(Arena *arena, const char *path, Warnings *warnings);
