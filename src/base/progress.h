// How far long work has come, for another thread to show. All take NULL, for work nobody watches.
#pragma once

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
  _Atomic uint64_t bytes_read;
  _Atomic uint64_t done, total; // of the current step after reading
  uint64_t byte_limit;          // reading stops here, to give a preview; 0 for no limit
} Progress;

static inline bool progress_is_cut(const Progress *progress) {
  return progress && progress->byte_limit && progress->bytes_read > progress->byte_limit;
}

// Call before each record or file. False if it should be left unread.
static inline bool progress_read(Progress *progress, uint64_t bytes) {
  if (progress_is_cut(progress))
    return false;
  if (progress)
    atomic_fetch_add_explicit(&progress->bytes_read, bytes, memory_order_relaxed);
  return true;
}

static inline void progress_begin(Progress *progress, uint64_t total) {
  if (progress) {
    progress->done = 0;
    progress->total = total;
  }
}

static inline void progress_step(Progress *progress) {
  if (progress)
    progress->done++;
}
