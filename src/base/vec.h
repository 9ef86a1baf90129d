// A growable array in an arena. The zero value is empty. Growing moves the items, so hold
// indices, not pointers, across a push.
//
//   typedef VEC(Frame) FrameVec;
//   VEC_PUSH(arena, &frames, (Frame){.line = 3});
//   VEC_EACH (Frame, frame, &frames) ...
#pragma once

#include "base/arena.h"

#define VEC(Type)                                                                                  \
  struct {                                                                                         \
    Type *items;                                                                                   \
    uint32_t count, capacity;                                                                      \
  }

typedef VEC(Str) StrVec;
typedef VEC(uint32_t) U32Vec;

// The index that names no item.
#define NO_INDEX UINT32_MAX

// `count` times NO_INDEX.
static inline uint32_t *no_indices(Arena *arena, size_t count) {
  return memset(arena_bytes(arena, count * sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

// The item is evaluated before the count changes, and must not itself push to `vec`.
#define VEC_PUSH(arena, vec, ...)                                                                  \
  do {                                                                                             \
    if (!(vec)->items || (vec)->count == (vec)->capacity)                                          \
      (vec)->items = vec_grow(arena, (vec)->items, &(vec)->capacity, sizeof *(vec)->items);        \
    (vec)->items[(vec)->count] = (__VA_ARGS__);                                                    \
    (vec)->count++;                                                                                \
  } while (0)

// `more` is another vector, of the same type of item.
#define VEC_APPEND(arena, vec, more)                                                               \
  for (uint32_t appended = 0; appended < (more)->count; appended++)                                \
  VEC_PUSH(arena, vec, (more)->items[appended])

// Gives an empty vector room for `wanted` items. Room that is never used costs no resident memory.
#define VEC_RESERVE(arena, vec, wanted)                                                            \
  do {                                                                                             \
    (vec)->capacity = (uint32_t)(wanted);                                                          \
    (vec)->items = arena_bytes(arena, (vec)->capacity * sizeof *(vec)->items);                     \
  } while (0)

#define VEC_LAST(vec) (&(vec)->items[(vec)->count - 1])

#define VEC_EACH(Type, item, vec)                                                                  \
  for (Type *item = (vec)->items; item && item < (vec)->items + (vec)->count; item++)

#define VEC_SORT(vec, compare) vec_sort((vec)->items, (vec)->count, sizeof *(vec)->items, compare)

void *vec_grow(Arena *arena, const void *items, uint32_t *capacity, size_t item_size)
    __attribute__((returns_nonnull));
void vec_sort(void *items, size_t count, size_t item_size,
              int (*compare)(const void *, const void *));
