// Divides Triton's MLIR that holds several kernels, as a test file does, so that each is weighed
// and named on its own.
#pragma once

#include "model/sniff/pieces.h"

// `text` is clean. Each piece has one kernel with its module, its aliases and the functions that
// are called, on their own line numbers. All other lines are empty. There are no pieces if the text
// is one kernel's or, after a warning, too large.
Pieces kernels_apart(Arena *arena, const char *path, Str text, Warnings *warnings);
