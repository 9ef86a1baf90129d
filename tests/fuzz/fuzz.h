// libFuzzer's entry point. A fuzzer defines fuzz(), and what it allocates in the arena is freed.
#pragma once

#include "base/arena.h"

static void fuzz(Arena *arena, Str input);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  Arena arena = {0};
  fuzz(&arena, (Str){(const char *)data, size});
  arena_free(&arena);
  return 0;
}
