// Lists and counts in sentences.
#pragma once

#include <stddef.h>
#include <stdint.h>

// The ending of a regular noun that follows `count`.
static inline const char *plural_s(int64_t count) {
  return count == 1 ? "" : "s";
}

// What stands before item `index` of "a, b and c", where `last` is " and ".
static inline const char *list_joint(size_t index, size_t count, const char *last) {
  return !index ? "" : index + 1 < count ? ", " : last;
}
