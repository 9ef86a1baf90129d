// The functions in a prepared text.
#pragma once

#include "diff/text.h"

// The symbol of the function that begins on a line, and in *count how many lines it has. For an
// MLIR op with regions that is no function, its symbol and 0; else the empty Str and 0.
Str diff_function_at(Arena *arena, const DiffText *text, uint32_t line, uint32_t *count);

// The meaning of one function, or of the whole text if that is not MLIR. 0 unless just one has
// that name.
uint64_t diff_symbol_meaning(const DiffText *text, Str symbol);
