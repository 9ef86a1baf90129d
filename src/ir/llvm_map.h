// The source of each LLVM instruction, from its !dbg location and that location's inlinedAt chain.
#pragma once

#include "ir/source.h"

SourceMap *llvm_source_map(Arena *arena, Str text);
