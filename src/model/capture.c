#include "model/capture.h"

#include "io/file.h"
#include "io/text.h"

#include <inttypes.h>
#include <stdlib.h>

// The manifest holds a few options, and a failure a few lines of source.
enum { MAX_SMALL_FILE = 4 << 20 };
// processes/PROCESS/COMPILE/FILE
enum { COMPILE_DEPTH = 2, MAX_DEPTH = 4 };

Str capture_read_small(Arena *arena, const Members *members, Str path) {
  return text_unix_copy(arena, members_read(arena, members, path, MAX_SMALL_FILE));
}

static const Json *read_manifest(Arena *arena, const Members *members, Str folder) {
  Str text = capture_read_small(arena, members, path_join(arena, folder, S(CAPTURE_MANIFEST)));
  return json_parse(arena, text).root;
}

Figure capture_version(Arena *arena, const Members *members, Str folder) {
  return json_integer(json_get(read_manifest(arena, members, folder), CAPTURE_VERSION_KEY));
}

bool capture_is_trace(Str name) {
  return str_starts(name, S("dedicated_log_triton_trace_irlens_")) && str_ends(name, S(".ndjson"));
}

CaptureProgress capture_progress(Arena *arena, const Members *members, Str folder) {
  StrVec files = members_files(arena, members, path_join(arena, folder, S(CAPTURE_PROCESSES)));
  CaptureProgress progress = CAPTURE_IS_EMPTY;
  VEC_EACH (const Str, file, &files)
    progress =
        MAX(progress, capture_is_trace(path_base(*file))                 ? CAPTURE_HAS_KERNEL
                      : stage_named(path_extension(*file)) < STAGE_COUNT ? CAPTURE_HAS_STAGES
                                                                         : CAPTURE_HAS_NOTES);
  return progress;
}

Str capture_current(Arena *arena, const Members *members, Str folder) {
  Str next = path_join(arena, folder, S(CAPTURE_NEXT));
  return capture_version(arena, members, next).known &&
                 capture_progress(arena, members, next) == CAPTURE_HAS_KERNEL
             ? next
             : folder;
}

static void warn_of_early_end(Model *model, Arena *arena, Str folder, const Json *end) {
  Figure status = json_integer(json_get(end, "status"));
  Figure number = json_integer(json_get(end, "signal"));
  if (!end || (status.known && !status.value))
    return;
  Str how = number.known ? arena_printf(arena, "was ended by signal %" PRId64 " (%s)", number.value,
                                        strsignal((int)number.value))
            : status.known ? arena_printf(arena, "exited with status %" PRId64, status.value)
                           : S("is still running, or was killed along with irlens");
  warn(&model->warnings, "%.*s may lack kernels: its program %s", STR_ARG(folder), how.ptr);
}

// How the program ended is nothing to someone who asks about one compile.
static bool open_part(Model *model, Str folder, Str scope, bool is_one_compile) {
  Arena scratch = {0};
  const Json *manifest = read_manifest(&scratch, &model->members, folder);
  Figure version = json_integer(json_get(manifest, CAPTURE_VERSION_KEY));
  if (version.value > CAPTURE_VERSION)
    warn(&model->warnings,
         "%.*s is a capture of version %" PRId64 ", and this irlens knows version %d: some of it "
         "may be missed. Upgrade irlens",
         STR_ARG(folder), version.value, CAPTURE_VERSION);
  if (version.known && !is_one_compile)
    warn_of_early_end(model, &scratch, folder, json_get(manifest, CAPTURE_END_KEY));
  if (version.known)
    VEC_PUSH(&model->arena, &model->python.copies,
             (PythonCopies){path_join(&model->arena, folder, S(CAPTURE_SOURCES)),
                            arena_str(&model->arena, scope), &model->members});
  arena_free(&scratch);
  return version.known;
}

bool capture_open(Model *model, Str folder) {
  return open_part(model, folder, folder, false);
}

bool capture_open_around(Model *model, Str path) {
  char *absolute = realpath(path.ptr, NULL);
  Str folder = str_of(absolute);
  bool found = false, is_trace = capture_is_trace(path_base(folder));
  for (unsigned depth = 0; depth < MAX_DEPTH && folder.len > 1 && !found; depth++) {
    bool may_be_top = str_eq(path_base(folder), S(CAPTURE_PROCESSES));
    folder = path_folder(folder);
    found = may_be_top && open_part(model, folder, path, depth >= COMPILE_DEPTH && !is_trace);
  }
  free(absolute);
  return found;
}

bool capture_skips(Str name) {
  return str_eq(name, S(CAPTURE_MANIFEST)) || str_eq(name, S(CAPTURE_SOURCES)) ||
         str_eq(name, S(CAPTURE_REPORT)) || str_eq(name, S(CAPTURE_SCRATCH));
}
