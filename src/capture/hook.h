// The Python hook of python/, which is built into the program, and the environment that loads it.
#pragma once

#include "base/arena.h"

// Writes the hook into the scratch folder of the capture at `folder`, an absolute path, and sets
// this process's environment so that every Python started from it records there. False, with errno
// set, on failure.
bool hook_install(Arena *arena, Str folder, bool without_gpu);
