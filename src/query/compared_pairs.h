// The pairs of kernels that a report compares. Each costs about as much as both kernels, so it
// cannot hold them all.
#pragma once

#include "query/route.h"

// Kernels, first and second in turn: those that `irlens diff` paired, or else variants of one
// kernel, up to a limit.
U32Vec compared_pairs(Arena *arena, const Page *page);
