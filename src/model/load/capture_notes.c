#include "model/load/capture_notes.h"

#include "io/file.h"
#include "model/capture.h"
#include "model/load/capture_log.h"
#include "model/messages/captured.h"

static Str brief_error(Arena *arena, Str note) {
  Failure failure;
  if (captured_failure_read(arena, note, &failure))
    return failure.errors.items[0];
  return str_trim(note).len ? S("it was interrupted") : S("its process ended");
}

// The folder is named NNNN-KERNEL.
static void add_unfinished(Model *model, Arena *scratch, Str folder, Str note) {
  LogEnd end = capture_log_end(scratch, &model->members, folder, &model->warnings);
  Str where = !end.pass.len ? S("")
              : end.failed  ? arena_printf(scratch, "; the pass %s failed", end.pass.ptr)
                           : arena_printf(scratch, "; the last pass to start was %s", end.pass.ptr);
  Arena *arena = &model->arena;
  UnfinishedCompile compile = {arena_str(arena, folder),
                               arena_str(arena, str_after(path_base(folder), S("-"))),
                               arena_str(arena, note),
                               arena_printf(arena, "%.*s did not compile: %.*s%s", STR_ARG(folder),
                                            STR_ARG(brief_error(scratch, note)), where.ptr)};
  warn(&model->warnings, "%s", compile.warning.ptr);
  VEC_PUSH(arena, &model->unfinished, compile);
}

bool capture_read_note(Model *model, Str path) {
  bool is_failure = str_eq(path_base(path), S(CAPTURE_FAILURE));
  if (!is_failure && !str_eq(path_base(path), S(CAPTURE_WARNINGS)))
    return false;
  if (!members_is_regular(&model->members, path))
    return true;
  Arena scratch = {0};
  Str text = capture_read_small(&scratch, &model->members, path);
  if (is_failure)
    add_unfinished(model, &scratch, path_folder(path), text);
  else if (!text.len)
    warn(&model->warnings, "%.*s is incomplete: its disk was full", STR_ARG(path_folder(path)));
  else
    for (Str line; str_next_line(&text, &line);)
      (str_ends(line, S("are here (--max-launches)")) ? warn_harmless : warn)(
          &model->warnings, "%.*s: %.*s", STR_ARG(path_folder(path)), STR_ARG(line));
  arena_free(&scratch);
  return true;
}
