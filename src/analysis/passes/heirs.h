// The ops that one pass made at one location, and words for them. In an unrolled loop thousands of
// erased ops ask about the same thousands of heirs, so each answer is worked out once.
#pragma once

#include "base/map.h"

typedef struct NameCount NameCount;

// The zero Heirs holds no ops. `scratch` is the same arena in every call.
typedef struct {
  uint32_t first, count; // `first` is a line of the text after the pass
  VEC(NameCount) names;
  Map by_name;
  StrVec phrases;
  Map phrase_by_erased;
} Heirs;

// `name` must outlive `heirs`. All ops come before the first question.
void heirs_add(Arena *scratch, Heirs *heirs, uint32_t line, Str name);
// "16 llvm.load, 8 llvm.add and 212 other ops", in `arena`: first those most like `erased`.
Str heirs_describe(Arena *arena, Arena *scratch, Heirs *heirs, Str erased);
