#include "fuzz.h"

#include "ir/llvm.h"

static void fuzz(Arena *arena, Str input) {
  llvm_source_map(arena, input);
}
