#include "fuzz.h"

#include "ir/llvm_map.h"

static void fuzz(Arena *arena, Str input) {
  llvm_source_map(arena, input);
}
