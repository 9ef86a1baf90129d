// Makes a capture folder ready for a run, and tidies it afterwards. model/capture.h reads one.
//
// Over an earlier capture, the run records out of the way, and takes its place only if it gets as
// far as a kernel.
#pragma once

#include "base/figure.h"
#include "capture/child.h"
#include "capture/disassemble.h"
#include "target/architecture.h"

// What to record of tensors' contents. The zero value reads none.
typedef struct {
  bool has_stats, saves_values;
  int64_t max_bytes;                // of one tensor, and of all that one process saves
  Figure first_launch, last_launch; // of each kernel; unknown to leave them to the hook
} TensorOptions;

// What the hook is to do. It reads these from the manifest.
typedef struct {
  Str program; // without its arguments, which may hold secrets
  Gpu target;  // the zero Gpu to use the real one
  StrVec channels;
  StrVec kernels; // globs for the names of those to record; none for all
  bool dumps_passes;
  bool keeps_whole_files;
  bool guards_files; // the program cannot replace or delete those that were there
  int64_t max_launches;
  TensorOptions tensors;
} CaptureOptions;

typedef struct {
  Str folder;    // absolute
  Str recording; // where the hook writes
  const CaptureOptions *options;
  int lock;
  bool made_folder;
  const char *error; // why it could not begin, as a phrase that follows the folder's name
} CaptureSession;

// Creates the folder, or takes an empty one or an earlier capture. `options` must outlive the
// session.
CaptureSession capture_begin(Arena *arena, const char *path, const CaptureOptions *options);

typedef struct {
  // What the compiler printed last in each process that ended during a compile. Its standard error
  // was the log then, so nobody has seen it.
  StrVec last_words;
  StrVec set_aside; // the files that the program would have replaced or deleted
  // The program's lines that met values which no kernel computed, as FILE:LINE.
  StrVec skipped_checks, unknown_reads;
  StrVec unread_tensors; // why the contents of some were not recorded
  Disassembly sass;      // that is left to do, with the nvdisasm that a process found
  bool kept_earlier;     // and what this run recorded is gone
  int error;             // an errno if the capture may be incomplete, as when its disk is full
} CaptureOutcome;

// Records how the program ended, and lets another run have the folder. It deletes nothing that
// irlens did not write.
CaptureOutcome capture_end(Arena *arena, const CaptureSession *session, ChildEnd end,
                           Warnings *warnings);
// In place of capture_end: the folder is again as it was before capture_begin.
void capture_abandon(Arena *arena, const CaptureSession *session);
