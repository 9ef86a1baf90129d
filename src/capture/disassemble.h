// Gives a capture's NVIDIA kernels their SASS. nvdisasm takes longer than most compiles, so this
// waits until the program has ended, and then uses every core.
#pragma once

#include "base/warnings.h"

typedef struct {
  const char *tool;
  StrVec cubins;
} Disassembly;

// The cubins in `folder` that have no SASS beside them.
StrVec disassemble_pending(Arena *arena, Str folder);
// Warns of those on which the tool fails.
void disassemble(Arena *arena, Disassembly work, unsigned jobs, Warnings *warnings);
