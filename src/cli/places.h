// Python lines as an editor opens them.
#pragma once

#include "model/view.h"

// "FILE:LINE" with the path that the file has here: relative if it is below the working folder. A
// file that is not on this machine goes by its name. The zero Str for NULL.
Str place_to_open(Arena *arena, const Model *model, const Frame *frame);
// The same for a table's cell, where an absolute path would crowd out the rest, and so is cut to
// the file's name. "?" for an empty source.
Str place_in_table(KernelView *view, Source source);
// The same, but an op without a source goes by its line in the stage: "TTGIR line 12".
Str place_or_line(KernelView *view, Source source, Stage stage, uint32_t line);
// The reverse: what a path that the user gives has in common with the one that was compiled.
Str place_as_compiled(Arena *arena, StrVec source_roots, Str path);
