// Finds where each stage begins in a file that holds several, as `print(kernel.asm[...])` in a
// loop writes. MLIR test files are left to kernels_apart.h.
#pragma once

#include "base/vec.h"

// `text` is clean. There is at least one part.
StrVec joined_parts(Arena *arena, Str text);
