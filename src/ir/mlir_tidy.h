// MLIR that a person wrote, arranged as MLIR's printer would, so that it can be compared with
// dumps. The diff itself sees through differences of spelling.
#pragma once

#include "base/arena.h"

// Puts a module around ops that have none, sorts attributes and respells floats. The zero Str if
// the text holds no op.
Str mlir_tidy(Arena *arena, Str text);
