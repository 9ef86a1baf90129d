// MLIR that a person wrote, respelled as MLIR's printer would, so that it can be compared with
// dumps. Text that the printer wrote is left as it is.
#pragma once

#include "base/arena.h"

// Puts a module around ops that have none and each op on one line, drops comments, sorts
// attributes, and respells floats, the variables of affine maps and the ops of the `func` dialect.
// The zero Str if the text holds no op.
Str mlir_tidy(Arena *arena, Str text);
