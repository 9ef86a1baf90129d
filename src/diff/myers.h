// Myers, "An O(ND) Difference Algorithm and Its Variations" (1986), with a cap on D.
#pragma once

#include "base/vec.h"

// Two runs of ids: a[a_begin] up to a[a_end], and likewise b.
typedef struct {
  uint32_t a_begin, a_end, b_begin, b_end;
} Window;

typedef struct {
  Arena *arena;
  const uint32_t *a, *b;
  uint32_t *partner; // for each item of `a`
  uint32_t *reach;   // work space, made when first needed
  uint32_t reach_cost;
} Alignment;

// Sets the partners within the window. The edits are the fewest possible up to the cap; past it,
// the search keeps its best start and begins again, so that its time stays linear.
void myers_align(Alignment *alignment, Window window);
