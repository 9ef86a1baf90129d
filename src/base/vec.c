#include "base/vec.h"

#include <stdlib.h>

void *vec_grow(Arena *arena, const void *items, uint32_t *capacity, size_t item_size) {
  if (*capacity > UINT32_MAX / 2)
    out_of_memory();
  size_t used = *capacity * item_size;
  *capacity = MAX(*capacity * 2, 4);
  void *grown = arena_bytes(arena, *capacity * item_size);
  return items ? memcpy(grown, items, used) : grown;
}

void vec_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *, const void *)) {
  if (count > 1)
    qsort(items, count, item_size, compare);
}
