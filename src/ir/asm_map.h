// The source of each PTX or AMDGCN instruction, from the `.loc` before it.
#pragma once

#include "ir/asm.h"
#include "ir/source.h"

SourceMap *asm_source_map(Arena *arena, Isa isa, Str text);
