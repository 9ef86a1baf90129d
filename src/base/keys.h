// 64-bit keys that are already well mixed: how to combine them, and a table that numbers them.
#pragma once

#include "base/vec.h"

// The order matters. The multiplier is SplitMix64's.
static inline uint64_t key_mix(uint64_t first, uint64_t second) {
  uint64_t mixed =
      ((first << 23 | first >> 41) ^ second ^ 0x9e3779b97f4a7c15U) * 0xbf58476d1ce4e5b9U;
  return mixed ^ mixed >> 31;
}

// Numbers distinct keys from 0, in order of first appearance.
typedef struct {
  uint32_t *slots; // a number plus one; 0 in an empty slot
  uint64_t *keys;
  size_t mask;
  uint32_t count;
} KeyTable;

// It holds up to `capacity` keys, and does not grow.
static inline KeyTable key_table(Arena *arena, uint32_t capacity) {
  size_t size = 4;
  while (size < 2 * (size_t)capacity)
    size *= 2;
  return (KeyTable){.slots = ARENA_NEW(arena, uint32_t, size),
                    .keys = arena_bytes(arena, capacity * sizeof(uint64_t)),
                    .mask = size - 1};
}

static inline uint32_t *key_slot(const KeyTable *table, uint64_t key) {
  size_t at = key_mix(key, 0) & table->mask;
  while (table->slots[at] && table->keys[table->slots[at] - 1] != key)
    at = (at + 1) & table->mask;
  return &table->slots[at];
}

// NO_INDEX if it is absent.
static inline uint32_t key_find(const KeyTable *table, uint64_t key) {
  return *key_slot(table, key) - 1;
}

static inline uint32_t key_add(KeyTable *table, uint64_t key) {
  uint32_t *slot = key_slot(table, key);
  if (!*slot) {
    table->keys[table->count] = key;
    *slot = ++table->count;
  }
  return *slot - 1;
}

// The same, but it tells whether the key is new.
static inline bool key_is_new(KeyTable *table, uint64_t key) {
  uint32_t known = table->count;
  return key_add(table, key) == known;
}
