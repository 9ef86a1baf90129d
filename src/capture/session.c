#include "capture/session.h"

#include "capture/contents.h"
#include "capture/device.h"
#include "capture/hook.h"
#include "io/file.h"
#include "io/json_writer.h"
#include "io/staging.h"
#include "model/capture.h"
#include "model/load/capture_log.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_tensor_options(JsonWriter *json, const TensorOptions *options) {
  if (!json_begin_object_if(json, "tensors", options->has_stats || options->saves_values))
    return;
  json_bool(json, "stats", options->has_stats);
  json_bool(json, "save", options->saves_values);
  json_int(json, "max_bytes", options->max_bytes);
  json_begin_array(json, "launches");
  if (options->first_launch.known) {
    json_figure(json, NULL, options->first_launch);
    json_figure(json, NULL, options->last_launch);
  }
  json_end_array(json);
  json_end_object(json);
}

// `end` is NULL while the program runs.
static bool write_manifest(Arena *arena, const CaptureSession *session, const ChildEnd *end) {
  const CaptureOptions *options = session->options;
  JsonWriter *json = json_open(arena);
  json_int(json, CAPTURE_VERSION_KEY, CAPTURE_VERSION);
  json_cstring(json, "irlens_version", IRLENS_VERSION);
  json_strings(json, "command", (StrVec){&(Str){options->program.ptr, options->program.len}, 1});
  json_string_or_null(json, "target", options->target.arch);
  device_write(json, arena, options->target);
  json_strings(json, "debug", options->channels);
  json_strings(json, "kernels", options->kernels);
  json_bool(json, "passes", options->dumps_passes);
  json_bool(json, "whole_files", options->keeps_whole_files);
  json_int(json, "max_launches", options->max_launches);
  write_tensor_options(json, &options->tensors);
  if (json_begin_object_if(json, CAPTURE_END_KEY, end)) {
    json_figure(json, "status", (Figure){end->status, !end->signal});
    json_figure(json, "signal", (Figure){end->signal, end->signal != 0});
    json_end_object(json);
  }
  Str parts[] = {json_close(json, arena), S("\n")};
  return file_replace(path_join(arena, session->recording, S(CAPTURE_MANIFEST)).ptr, parts, 2);
}

// A signal in the middle would leave parts of both.
static bool replace_earlier(Arena *arena, Str folder, Str recording) {
  StrVec earlier = capture_own_files(arena, folder);
  sigset_t before;
  signals_hold(&before);
  bool done = folder_move_in(recording, folder, earlier);
  signals_release(&before);
  return done;
}

// After `kill -9`, a run is still where it was recording.
static bool clear_scratch(Arena *arena, Str folder) {
  Str current = capture_current(arena, NULL, folder);
  return (str_eq(current, folder) || replace_earlier(arena, folder, current)) &&
         file_remove_tree(path_join(arena, folder, S(CAPTURE_SCRATCH)).ptr);
}

static const char *system_error(Arena *arena) {
  return arena_printf(arena, "cannot be written: %s", strerror(errno)).ptr;
}

static const char *prepare(Arena *arena, CaptureSession *session) {
  Str folder = session->folder;
  StrVec names = {0};
  if (str_find_char(folder, ':') != STR_NONE)
    return "has a colon in its path, which PYTHONPATH cannot hold";
  // Some network file systems have no locks, and fail in other ways.
  if (flock(session->lock, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    return "is being written by another `irlens run`";
  if (!folder_list(arena, folder.ptr, &names))
    return system_error(arena);
  if (names.count && !capture_version(arena, NULL, folder).known)
    return "is not empty, and is not a capture";
  if (!clear_scratch(arena, folder))
    return system_error(arena);
  bool has_earlier = capture_own_files(arena, folder).count > 1;
  session->recording = has_earlier ? path_join(arena, folder, S(CAPTURE_NEXT)) : folder;
  bool done = folder_make(arena, session->recording) && write_manifest(arena, session, NULL) &&
              hook_install(arena, path_join(arena, folder, S(CAPTURE_SCRATCH)), session->recording,
                           session->options);
  return done ? NULL : system_error(arena);
}

CaptureSession capture_begin(Arena *arena, const char *path, const CaptureOptions *options) {
  bool is_new = access(path, F_OK) != 0;
  char *absolute = folder_make(arena, str_of(path)) ? realpath(path, NULL) : NULL;
  if (!absolute)
    return (CaptureSession){.error = system_error(arena)};
  CaptureSession session = {
      .folder = arena_str(arena, str_of(absolute)), .options = options, .made_folder = is_new};
  free(absolute);
  session.lock = open(session.folder.ptr, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (session.lock < 0)
    return (CaptureSession){.error = system_error(arena)};
  session.error = prepare(arena, &session);
  if (session.error)
    close(session.lock);
  return session;
}

static void read_notes(Arena *arena, Str recording, CaptureOutcome *outcome, Warnings *warnings) {
  Str processes = path_join(arena, recording, S(CAPTURE_PROCESSES));
  StrVec files = folder_files(arena, processes);
  VEC_EACH (const Str, file, &files) {
    Str path = path_join(arena, processes, *file), name = path_base(path);
    if (str_eq(name, S(CAPTURE_FAILURE)) && !capture_read_small(arena, NULL, path).len) {
      Str words = capture_log_end(arena, NULL, path_folder(path), warnings).last_words;
      if (words.len)
        VEC_PUSH(arena, &outcome->last_words, words);
    } else if (str_eq(name, S(CAPTURE_WARNINGS)) && outcome->kept_earlier) {
      for (Str text = capture_read_small(arena, NULL, path), line; str_next_line(&text, &line);)
        warn(warnings, "%.*s", STR_ARG(line));
    }
  }
}

// A compile that fails in a pass is worth having, but not one that Ctrl-C cut short.
static bool displaces_earlier(Arena *arena, const CaptureSession *session, ChildEnd end) {
  CaptureProgress progress = capture_progress(arena, NULL, session->recording);
  return progress == CAPTURE_HAS_KERNEL ||
         (!end.was_interrupted &&
          progress >= MIN(MAX(capture_progress(arena, NULL, session->folder), CAPTURE_HAS_NOTES),
                          CAPTURE_HAS_STAGES));
}

static bool has_room(Arena *arena, Str scratch) {
  enum { PROBE_BYTES = 64 << 10 }; // more than the hook gives back when a launch does not fit
  Str probe = {ARENA_NEW(arena, char, PROBE_BYTES), PROBE_BYTES};
  return file_replace(path_join(arena, scratch, S("probe")).ptr, &probe, 1) ||
         !file_is_out_of_room(errno);
}

CaptureOutcome capture_end(Arena *arena, const CaptureSession *session, ChildEnd end,
                           Warnings *warnings) {
  Str scratch = path_join(arena, session->folder, S(CAPTURE_SCRATCH));
  bool has_earlier = !str_eq(session->recording, session->folder);
  CaptureOutcome outcome = {.set_aside = hook_set_aside(arena, scratch),
                            .skipped_checks = hook_notes(arena, scratch, S("check ")),
                            .unknown_reads = hook_notes(arena, scratch, S("read ")),
                            .unread_tensors = hook_notes(arena, scratch, S("tensors ")),
                            .kept_earlier = has_earlier && !displaces_earlier(arena, session, end)};
  StrVec disassemblers = hook_notes(arena, scratch, S("nvdisasm "));
  read_notes(arena, session->recording, &outcome, warnings);
  // On a full disk the manifest goes on saying that the run did not finish.
  if (!has_room(arena, scratch) || !write_manifest(arena, session, &end))
    outcome.error = errno;
  if (has_earlier && !outcome.kept_earlier &&
      !replace_earlier(arena, session->folder, session->recording))
    outcome.error = errno;
  else
    file_remove_tree(scratch.ptr);
  close(session->lock);
  if (disassemblers.count && !outcome.kept_earlier)
    outcome.sass =
        (Disassembly){disassemblers.items->ptr, disassemble_pending(arena, session->folder)};
  return outcome;
}

void capture_abandon(Arena *arena, const CaptureSession *session) {
  Str scratch = path_join(arena, session->folder, S(CAPTURE_SCRATCH));
  Str nothing = path_join(arena, session->folder, S(CAPTURE_NEXT));
  if (str_eq(session->recording, session->folder) && folder_make(arena, nothing))
    replace_earlier(arena, session->folder, nothing);
  file_remove_tree(scratch.ptr);
  if (session->made_folder)
    rmdir(session->folder.ptr);
  close(session->lock);
}
