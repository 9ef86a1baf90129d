#include "support.h"

#include "io/file.h"

Arena *test_arena(void) {
  static Arena arena;
  return &arena;
}

Str test_read(const char *path) {
  Str text = file_read(test_arena(), path, 1 << 30);
  if (!text.ptr)
    fail_msg("cannot read %s", path);
  return text;
}

uint64_t test_random(uint64_t *state) {
  *state ^= *state << 13;
  *state ^= *state >> 7;
  *state ^= *state << 17;
  return *state;
}
