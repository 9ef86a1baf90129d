#include "model/capture.h"

#include "io/file.h"
#include "io/text.h"
#include "model/capture_log.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/stat.h>

// The manifest holds a command line, and a failure a few lines of source.
enum { MAX_SMALL_FILE = 4 << 20 };
// processes/PROCESS/COMPILE/FILE
enum { MAX_DEPTH = 4 };

static Str read_small(Arena *arena, Str path) {
  return text_unix_copy(arena, file_read(arena, path.ptr, MAX_SMALL_FILE));
}

Figure capture_version(Arena *arena, Str folder) {
  Str text = read_small(arena, path_join(arena, folder, S(CAPTURE_MANIFEST)));
  return json_integer(json_get(json_parse(arena, text).root, CAPTURE_VERSION_KEY));
}

bool capture_open(Model *model, Str folder) {
  Arena scratch = {0};
  Figure version = capture_version(&scratch, folder);
  arena_free(&scratch);
  if (version.value > CAPTURE_VERSION)
    warn(&model->warnings,
         "%.*s is a capture of version %" PRId64 ", and this irlens knows version %d: some of it "
         "may be missed. Upgrade irlens",
         STR_ARG(folder), version.value, CAPTURE_VERSION);
  if (version.known)
    VEC_PUSH(&model->arena, &model->python.copies,
             path_join(&model->arena, folder, S(CAPTURE_SOURCES)));
  return version.known;
}

bool capture_open_around(Model *model, Str path) {
  char *absolute = realpath(path.ptr, NULL);
  Str folder = str_of(absolute);
  bool found = false;
  for (unsigned depth = 0; depth < MAX_DEPTH && folder.len > 1 && !found; depth++) {
    bool may_be_top = str_eq(path_base(folder), S(CAPTURE_PROCESSES));
    folder = path_folder(folder);
    found = may_be_top && capture_open(model, folder);
  }
  free(absolute);
  return found;
}

bool capture_skips(Str name) {
  return str_eq(name, S(CAPTURE_MANIFEST)) || str_eq(name, S(CAPTURE_SOURCES)) ||
         str_eq(name, S(CAPTURE_REPORT)) || str_eq(name, S(CAPTURE_SCRATCH));
}

// A front-end error quotes the source between its position and its cause.
static Str brief_error(Arena *arena, Str text) {
  text = str_trim(text);
  Str first = str_before(text, '\n');
  if (first.len == text.len)
    return text.len ? text : S("its process ended");
  Str last = str_trim(str_drop(text, str_find_last_char(text, '\n')));
  return arena_printf(arena, "%.*s ... %.*s", STR_ARG(first), STR_ARG(last));
}

static void warn_of_failure(Model *model, Arena *scratch, Str folder, Str text) {
  LogEnd end = capture_log_end(scratch, folder, &model->warnings);
  Str where = !end.pass.len ? S("")
              : end.failed  ? arena_printf(scratch, "; the pass %s failed", end.pass.ptr)
                           : arena_printf(scratch, "; the last pass to start was %s", end.pass.ptr);
  warn(&model->warnings, "%.*s did not compile: %.*s%s", STR_ARG(folder),
       STR_ARG(brief_error(scratch, text)), where.ptr);
}

bool capture_read_note(Model *model, Str path) {
  bool is_failure = str_eq(path_base(path), S(CAPTURE_FAILURE));
  if (!is_failure && !str_eq(path_base(path), S("warnings.txt")))
    return false;
  struct stat status;
  if (lstat(path.ptr, &status) != 0 || S_ISLNK(status.st_mode))
    return true;
  Arena scratch = {0};
  Str text = read_small(&scratch, path);
  if (is_failure)
    warn_of_failure(model, &scratch, path_folder(path), text);
  else if (!text.len)
    warn(&model->warnings, "%.*s is incomplete: its disk was full", STR_ARG(path_folder(path)));
  else
    for (Str line; str_next_line(&text, &line);)
      warn(&model->warnings, "%.*s: %.*s", STR_ARG(path_folder(path)), STR_ARG(line));
  arena_free(&scratch);
  return true;
}
