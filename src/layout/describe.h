// A layout in plain words.
#pragma once

#include "base/arena.h"
#include "layout/layout.h"

// Such as "each thread holds 8 consecutive elements of a row; a warp covers 4 x 64; the data is
// held twice".
Str layout_describe(Arena *arena, const Layout *layout);
// Such as "(3, 17)".
Str layout_element_text(Arena *arena, const Layout *layout, uint64_t element);
// Such as "warp 1, lane 5, register 2" or "offset 136", which counts padding.
Str layout_place_text(Arena *arena, const Layout *layout, uint64_t place);
