// The functions in a prepared text.
#pragma once

#include "diff/text.h"

// The symbol of the function that begins on a line, and in *count how many lines it has. For an
// MLIR op with regions that is no function, its symbol and 0; else the empty Str and 0.
Str diff_function_at(Arena *arena, const DiffText *text, uint32_t line, uint32_t *count);
