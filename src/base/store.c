#include "base/store.h"

#include "base/map.h"

#include <pthread.h>
#include <stdlib.h>

enum { MAX_BYTES = 16 << 20 };

struct Store {
  pthread_mutex_t lock;
  Arena arena;
  Interner keys;
  StrVec values; // in step with `keys`
};

Store *store_new(void) {
  Store *store = xcalloc(1, sizeof *store);
  pthread_mutex_init(&store->lock, NULL);
  return store;
}

void store_free(Store *store) {
  pthread_mutex_destroy(&store->lock);
  arena_free(&store->arena);
  free(store);
}

Str store_get(Store *store, Str key) {
  if (!store)
    return (Str){0};
  pthread_mutex_lock(&store->lock);
  uint32_t index = map_get(&store->keys.ids, key);
  Str bytes = index == NO_INDEX ? (Str){0} : store->values.items[index];
  pthread_mutex_unlock(&store->lock);
  return bytes;
}

void store_put(Store *store, Str key, Str bytes) {
  if (!store)
    return;
  pthread_mutex_lock(&store->lock);
  if (store->arena.reserved + bytes.len < MAX_BYTES &&
      intern_is_new(&store->arena, &store->keys, key))
    VEC_PUSH(&store->arena, &store->values, arena_str(&store->arena, bytes));
  pthread_mutex_unlock(&store->lock);
}
