// A row of a diff as people read it: without locations, with long constants shortened, and with
// the tokens that changed marked.
#pragma once

#include "diff/diff.h"

typedef struct {
  // For each side, the text in pieces: unmarked and marked in turn, from an unmarked one that may
  // be empty. None on the side that has no line.
  StrVec pieces[SIDE_COUNT];
} ShownRow;

ShownRow diff_show_row(Arena *arena, const Diff *diff, const DiffRow *row);
// One line, with nothing to mark it against.
Str diff_show_line(Arena *arena, const DiffText *text, uint32_t line);
