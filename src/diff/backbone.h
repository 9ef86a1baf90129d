// The heaviest set of paired lines that keeps the order of both texts. The other pairs moved.
#pragma once

#include "diff/diff.h"

// As rising lines of the first text.
U32Vec diff_backbone(Arena *arena, const Diff *diff);
