// The source of each SASS instruction.
#pragma once

#include "ir/source.h"

// nvdisasm's listing notes a Python line and a PTX line before each run of instructions. Triton's
// own listing notes nothing, and the cubin's line tables give the same two. The PTX line adds the
// column and the callers. `ptx` may be NULL, and `cubin` empty.
SourceMap *sass_source_map(Arena *arena, Str text, const SourceMap *ptx, Str cubin);
