// Rising orders of plain values, for vec_sort.
#pragma once

#include "base/str.h"

// -1, 0 or 1, for numbers of any type.
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

static inline int order_strs(const void *a, const void *b) {
  return str_compare(*(const Str *)a, *(const Str *)b);
}
static inline int order_i64s(const void *a, const void *b) {
  return ORDER(*(const int64_t *)a, *(const int64_t *)b);
}
