// Makes a capture folder ready for a run, and tidies it afterwards. model/capture.h reads one.
#pragma once

#include "base/warnings.h"

// What the hook is to do. It reads these from the manifest.
typedef struct {
  StrVec command;
  Str target; // empty to use the GPU
  StrVec channels;
  bool dumps_passes;
  int64_t max_launches;
} CaptureOptions;

typedef struct {
  Str folder; // absolute
  int lock;
  const char *error; // why it could not begin, as a phrase that follows the folder's name
} CaptureSession;

// Creates the folder, or takes an empty one, or replaces an earlier capture. It deletes nothing
// that irlens did not write.
CaptureSession capture_begin(Arena *arena, const char *path, const CaptureOptions *options);
// What the compiler printed last in each process that ended during a compile. Its standard error
// was the log then, so nobody has seen it.
StrVec capture_last_words(Arena *arena, const CaptureSession *session, Warnings *warnings);
// Removes the scratch folder, and lets another run have the capture. False if its disk is full, so
// that the hook may have lost something.
bool capture_end(Arena *arena, const CaptureSession *session);
