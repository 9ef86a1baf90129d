// Lines up the Python lines of two kernels. An edit moves lines, so one is known by its tokens.
#pragma once

#include "diff/diff.h"
#include "diff/sequence.h"
#include "python/module.h"

uint64_t statement_key(const PyLine *statement);

// Two lines that are alike, or all that lie between two such pairs.
typedef struct {
  uint32_t first[SIDE_COUNT], count[SIDE_COUNT];
  bool is_alike;
} LineSpan;

typedef VEC(LineSpan) LineSpans;

// They cover both sequences, in order.
LineSpans spans_between(Arena *arena, Sequence before, Sequence after);
