#include "analysis/launch/stage_head.h"

#include "ir/mlir_lexer.h"
#include "ir/mlir_read.h"

// Nearly every head is shorter, and a stage is ten times as long.
enum { FIRST_BYTES = 6 << 10 };

// The zero Str if the text ends too soon.
static Str head_in(Str text, HeadPart part) {
  for (Str rest = text, line; str_next_line(&rest, &line) && rest.len;) {
    Str word = str_starts(line, S("#")) ? (Str){0} : mlir_peek(mlir_lexer(line)).text;
    if (part == HEAD_OF_MODULE && str_eq(word, S("module")))
      return line;
    if (word.len && op_info(op_kind(word))->role == ROLE_FUNCTION)
      return str_between(text.ptr, str_end(line));
  }
  return (Str){0};
}

const MlirModule *stage_head(KernelView *view, Stage stage, HeadPart part) {
  Blob start = view_kernel(view)->stages[stage];
  start.length = MIN(start.length, FIRST_BYTES);
  Warnings unheard = {0}; // the cut may split an escape
  Str head = head_in(blob_load(view_arena(view), &start, &unheard), part);
  warnings_free(&unheard);
  head = head.ptr ? head : head_in(view_text(view, stage), part);
  return head.ptr ? mlir_read(view_arena(view), head) : view_module(view, stage);
}
