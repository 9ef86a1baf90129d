// Pairs the lines of two texts, wherever they stand.
#pragma once

#include "diff/diff.h"

// Fills `line_partner` for the code, which must hold NO_INDEX throughout.
void match_lines(Diff *diff);
