// A record for each distinct text, in an arena. The zero Keyed is empty. Keys are not copied.
#pragma once

#include "base/map.h"

typedef struct {
  Map ids;
  VEC(void *) records;
} Keyed;

// NULL if the key is absent.
static inline void *keyed_get(const Keyed *keyed, Str key) {
  uint32_t id = map_get(&keyed->ids, key);
  return id < keyed->records.count ? keyed->records.items[id] : NULL;
}

// The key's record, added as zeros if it is new. It never moves.
static inline void *keyed_at(Arena *arena, Keyed *keyed, Str key, size_t size) {
  uint32_t *id = map_at(arena, &keyed->ids, key);
  if (*id >= keyed->records.count) {
    *id = keyed->records.count;
    VEC_PUSH(arena, &keyed->records, arena_array(arena, 1, size));
  }
  return keyed->records.items[*id];
}
