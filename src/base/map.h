// A hash map from text to an index, in an arena. The zero Map is empty. Keys are not copied.
#pragma once

#include "base/vec.h"

typedef struct MapSlot MapSlot;

typedef struct {
  MapSlot *slots;
  uint32_t count, capacity;
} Map;

// NO_INDEX if the key is absent.
uint32_t map_get(const Map *map, Str key);
// The key's value, added as NO_INDEX if it is new. The pointer is good until the next map_at.
uint32_t *map_at(Arena *arena, Map *map, Str key);
// Replaces each value N by `numbers[N]`.
void map_renumber(Map *map, const uint32_t *numbers);

// Numbers distinct texts from 0, in order of first appearance. The zero Interner is empty.
typedef struct {
  Map ids;
  StrVec texts;
} Interner;

// Keeps a copy of a new text in `arena`.
uint32_t intern(Arena *arena, Interner *interner, Str text);
// The same, but it tells whether the text is new.
static inline bool intern_is_new(Arena *arena, Interner *interner, Str text) {
  uint32_t known = interner->texts.count;
  return intern(arena, interner, text) == known;
}
