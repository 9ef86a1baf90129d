// What irlens reads from the text of LLVM's IR and machine code.
#pragma once

#include "ir/source.h"

// The source of each instruction, from its !dbg location and that location's inlinedAt chain.
SourceMap *llvm_source_map(Arena *arena, Str text);
// Machine code notes its place in a comment.
SourceMap *machine_source_map(Arena *arena, Str text);

// Whether a line may stand outside a module's functions.
bool llvm_is_module_line(Str line);
bool llvm_is_label_line(Str line);
// Up to the attribute groups and the metadata, which a module prints last.
Str llvm_without_metadata(Str text);
// The name on a `define` or `declare` line, without its `@` and quotes.
Str llvm_function_name(Str line);
// The name on the line that begins a function's machine code; empty for any other line.
Str machine_function_name(Str line);
