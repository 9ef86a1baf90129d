// Aligns two sequences of keys: by histogram, which anchors on rare keys and so keeps blocks
// whole, and by Myers' algorithm with a cost cap where no key is rare.
#pragma once

#include "base/vec.h"

typedef struct {
  const uint64_t *keys;
  uint32_t count;
} Sequence;

// For each item of `a`, the index of its partner in `b`, or NO_INDEX. Partners have equal keys
// and rise; the other items are the edits. The work space stays in `arena`.
uint32_t *sequence_align(Arena *arena, Sequence a, Sequence b);
