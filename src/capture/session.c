#include "capture/session.h"

#include "capture/hook.h"
#include "io/file.h"
#include "io/json_writer.h"
#include "model/capture.h"
#include "model/capture_log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static bool remove_capture(Arena *arena, Str folder) {
  static const char *const parts[] = {CAPTURE_PROCESSES, CAPTURE_SOURCES, CAPTURE_SCRATCH,
                                      CAPTURE_REPORT};
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    if (!file_remove_tree(path_join(arena, folder, str_of(parts[i])).ptr))
      return false;
  return true;
}

static bool write_manifest(Arena *arena, Str folder, const CaptureOptions *options) {
  Buf buf = {0};
  JsonWriter json = {.out = &buf};
  json_begin_object(&json, NULL);
  json_int(&json, CAPTURE_VERSION_KEY, CAPTURE_VERSION);
  json_cstring(&json, "irlens_version", IRLENS_VERSION);
  json_strings(&json, "command", options->command);
  json_string_or_null(&json, "target", options->target);
  json_strings(&json, "debug", options->channels);
  json_bool(&json, "passes", options->dumps_passes);
  json_int(&json, "max_launches", options->max_launches);
  json_end_object(&json);
  buf_add_char(&buf, '\n');
  Str text = buf_finish(&buf, arena);
  return file_replace(path_join(arena, folder, S(CAPTURE_MANIFEST)).ptr, &text, 1);
}

static const char *system_error(Arena *arena) {
  return arena_printf(arena, "cannot be written: %s", strerror(errno)).ptr;
}

static const char *prepare(Arena *arena, const CaptureSession *session,
                           const CaptureOptions *options) {
  Str folder = session->folder;
  StrVec names = {0};
  if (str_find_char(folder, ':') != STR_NONE)
    return "has a colon in its path, which PYTHONPATH cannot hold";
  // Some network file systems have no locks, and fail in other ways.
  if (flock(session->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return "is being written by another `irlens run`";
  if (!folder_list(arena, folder.ptr, &names))
    return system_error(arena);
  if (names.count && !capture_version(arena, folder).known)
    return "is not empty, and is not a capture";
  bool done = remove_capture(arena, folder) && write_manifest(arena, folder, options) &&
              hook_install(arena, folder, options->target.len);
  return done ? NULL : system_error(arena);
}

CaptureSession capture_begin(Arena *arena, const char *path, const CaptureOptions *options) {
  char *absolute = folder_make(arena, str_of(path)) ? realpath(path, NULL) : NULL;
  if (!absolute)
    return (CaptureSession){.error = system_error(arena)};
  CaptureSession session = {.folder = arena_str(arena, str_of(absolute))};
  free(absolute);
  session.lock = open(session.folder.ptr, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (session.lock < 0)
    return (CaptureSession){.error = system_error(arena)};
  session.error = prepare(arena, &session, options);
  if (session.error)
    close(session.lock);
  return session;
}

static StrVec paths_in(Arena *arena, Str folder) {
  StrVec paths = {0};
  folder_list(arena, folder.ptr, &paths);
  VEC_EACH (Str, path, &paths)
    *path = path_join(arena, folder, *path);
  return paths;
}

StrVec capture_last_words(Arena *arena, const CaptureSession *session, Warnings *warnings) {
  StrVec all = {0};
  StrVec processes = paths_in(arena, path_join(arena, session->folder, S(CAPTURE_PROCESSES)));
  VEC_EACH (Str, process, &processes) {
    StrVec compiles = paths_in(arena, *process);
    VEC_EACH (Str, compile, &compiles) {
      struct stat status;
      if (stat(path_join(arena, *compile, S(CAPTURE_FAILURE)).ptr, &status) != 0 || status.st_size)
        continue;
      Str words = capture_log_end(arena, *compile, warnings).last_words;
      if (words.len)
        VEC_PUSH(arena, &all, words);
    }
  }
  return all;
}

bool capture_end(Arena *arena, const CaptureSession *session) {
  enum { PROBE_BYTES = 64 << 10 }; // more than the hook gives back when a launch does not fit
  Str scratch = path_join(arena, session->folder, S(CAPTURE_SCRATCH));
  Str probe = {ARENA_NEW(arena, char, PROBE_BYTES), PROBE_BYTES};
  bool has_room = file_replace(path_join(arena, scratch, S("probe")).ptr, &probe, 1) ||
                  !file_is_out_of_room(errno);
  file_remove_tree(scratch.ptr);
  close(session->lock);
  return has_room;
}
