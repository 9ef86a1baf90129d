// What people write one way and MLIR prints another.
#pragma once

#include "base/arena.h"

// The first number in `text` that has a decimal point, or the empty Str.
Str spelling_find_float(Str text);
// One spelling for `0.5`, `0.50` and `5.000000e-01`.
Str spelling_of_float(Arena *arena, Str number);

// Takes what follows `affine_map<` or `affine_set<`, and names its dimensions d0, d1... and its
// symbols s0, s1...
Str spelling_of_affine(Arena *arena, Str text);
// IREE prints `layout(#alias)` in a module, and `layout(<...>)` in a dump of one function. Given
// the text before such a parenthesis, returns it with the attribute's name; else the zero Str.
Str spelling_of_stripped(Str before);

// White space is one blank, and none where a line breaks just inside a bracket. Some text must
// precede it, and `after` is what follows.
Str spelling_of_space(Str space, Str after);
// These two return `text` itself where they have nothing to do.
Str spelling_on_one_line(Arena *arena, Str text);
// The printer numbers each `distinct[N]` in order, so one more renumbers those after it.
Str spelling_without_distinct_ids(Arena *arena, Str text);
