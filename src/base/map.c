#include "base/map.h"

struct MapSlot {
  Str key;
  uint32_t hash; // 0 in an empty slot
  uint32_t value;
};

static uint32_t hash_of(Str key) {
  return (uint32_t)str_hash(key) | 0x80000000U;
}

static MapSlot *probe(const Map *map, Str key, uint32_t hash) {
  uint32_t mask = map->capacity - 1;
  for (uint32_t i = hash & mask;; i = (i + 1) & mask) {
    MapSlot *slot = &map->slots[i];
    if (!slot->hash || (slot->hash == hash && str_eq(slot->key, key)))
      return slot;
  }
}

static void grow(Arena *arena, Map *map) {
  if (map->capacity > UINT32_MAX / 4)
    out_of_memory();
  Map old = *map;
  map->capacity = MAX(old.capacity * 2, 16);
  map->slots = ARENA_NEW(arena, MapSlot, map->capacity);
  for (uint32_t i = 0; i < old.capacity; i++)
    if (old.slots[i].hash)
      *probe(map, old.slots[i].key, old.slots[i].hash) = old.slots[i];
}

uint32_t map_get(const Map *map, Str key) {
  if (!map->count)
    return NO_INDEX;
  const MapSlot *slot = probe(map, key, hash_of(key));
  return slot->hash ? slot->value : NO_INDEX;
}

static MapSlot *slot_for(Arena *arena, Map *map, Str key) {
  if (map->count >= map->capacity / 4 * 3)
    grow(arena, map);
  uint32_t hash = hash_of(key);
  MapSlot *slot = probe(map, key, hash);
  if (!slot->hash) {
    *slot = (MapSlot){.key = key, .hash = hash, .value = NO_INDEX};
    map->count++;
  }
  return slot;
}

uint32_t *map_at(Arena *arena, Map *map, Str key) {
  return &slot_for(arena, map, key)->value;
}

void map_renumber(Map *map, const uint32_t *numbers) {
  for (uint32_t i = 0; i < map->capacity; i++)
    if (map->slots[i].hash && map->slots[i].value != NO_INDEX)
      map->slots[i].value = numbers[map->slots[i].value];
}

uint32_t intern(Arena *arena, Interner *interner, Str text) {
  MapSlot *slot = slot_for(arena, &interner->ids, text);
  if (slot->value == NO_INDEX) {
    slot->key = arena_str(arena, text);
    slot->value = interner->texts.count;
    VEC_PUSH(arena, &interner->texts, slot->key);
  }
  return slot->value;
}
