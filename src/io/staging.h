// Fills a folder out of sight, so that it appears whole or not at all.
//
// While one is open, the signals that would end the program wait. Long work asks
// staging_is_interrupted, and they take effect once the staged files are gone.
#pragma once

#include "base/arena.h"

#include <signal.h>

typedef struct {
  Str target;
  Str path; // write here
  sigset_t before;
} Staging;

// Makes the folders above `target`. These two return false, with errno set, on failure.
bool staging_open(Arena *arena, Staging *staging, Str target);
// Puts the folder in place. Unless `replaces`, the target must be absent or an empty folder.
bool staging_commit(Staging *staging, bool replaces);
// Removes what is left at `path`, and lets the signals through.
void staging_close(Staging *staging);
bool staging_is_interrupted(void);

// Makes a folder and those above it. False, with errno set, on failure.
bool folder_make(Arena *arena, Str path);
