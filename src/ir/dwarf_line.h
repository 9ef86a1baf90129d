// DWARF line tables, versions 2 to 4, as ptxas writes them into a cubin.
#pragma once

#include "base/vec.h"

typedef struct {
  uint64_t address;
  Str file; // empty if the table names none
  uint32_t line;
} LineRow;

typedef VEC(LineRow) LineRows;

// The rows of the section's first sequence, by rising address. Each holds until the next.
LineRows dwarf_line_rows(Arena *arena, Str section);
