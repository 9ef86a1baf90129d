// Tells what a file is from how it begins.
#pragma once

#include "io/literal.h"
#include "model/kernel.h"
#include "model/sniff/pasted.h"

typedef enum {
  CONTENT_UNKNOWN,     // text that gave no sign
  CONTENT_OTHER,       // and surely of no use
  CONTENT_UNSUPPORTED, // recognised, and not readable as it is: see `advice`
  CONTENT_STAGE,
  CONTENT_METADATA,  // Triton's JSON for one kernel
  CONTENT_FILE_LIST, // its `__grp__` file
  CONTENT_TRACE,
  CONTENT_LOG,      // pass dumps or debug records
  CONTENT_PROFILE,  // a profiler's times, which only identify.h tells
  CONTENT_BASELINE, // of `irlens check`; likewise
  CONTENT_LITERALS, // text that holds stages, logs or traces as string literals
  CONTENT_NOTEBOOK,
  CONTENT_MESSAGES, // the compiler's errors or remarks, without any IR
} ContentKind;

typedef struct {
  ContentKind kind;
  const char *advice;    // what is wrong with it, to follow its name
  bool is_pasted;        // it needs what pasted.h does
  bool is_partial;       // told from somewhere past the head
  bool after_other_text; // the first line that is not blank or a comment gave no sign
  // Of a stage, as far as the head tells:
  Stage stage;
  bool may_be_either; // TTIR or TTGIR: it has `ttg` in it, but shows no tensor with a layout
  Str name;
  Gpu target;
  Figure num_warps, num_ctas;
} Content;

// The result's text is in `arena`.
Content sniff(Arena *arena, Str head);
// The same for what a literal holds, which goes to *text. Unknown unless that is a whole stage, a
// log or a trace.
Content sniff_literal(Arena *arena, const Literal *literal, Str *text);
// The kernel that has only this stage, at `blob`. Its text is copied into `arena`.
Kernel content_kernel(Arena *arena, Content stage, Blob blob);

static inline bool content_is_input(Content content) {
  return content.kind >= CONTENT_STAGE;
}
