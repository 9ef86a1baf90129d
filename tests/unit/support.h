// What the C tests share. They run in the project's root folder.
#pragma once

#include "base/arena.h"

// cmocka.h needs these before it.
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

// Lives until the test program ends.
Arena *test_arena(void);
// Fails the test if the file cannot be read.
Str test_read(const char *path);
// xorshift, for seeded property tests. `*state` must not be 0.
uint64_t test_random(uint64_t *state);

#define assert_str(actual, expected)                                                               \
  assert_string_equal(arena_str(test_arena(), actual).ptr, expected)
