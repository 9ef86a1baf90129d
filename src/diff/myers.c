#include "diff/myers.h"

// The most edits that one search looks ahead. Time grows with it, and memory with its square.
enum { MAX_COST = 256 };

// With `cost` edits, of which `removed` skip an item of `a`, a path reaches this far into `a`.
// NO_INDEX if there is no such path.
static uint32_t *reach_at(const Alignment *alignment, uint32_t cost, uint32_t removed) {
  return &alignment->reach[cost * (cost + 1) / 2 + removed];
}

typedef struct {
  uint32_t cost, removed;
} Path;

// Where in `b` a path is when it is at `x` in `a`.
static uint32_t y_of(Window window, Path path, uint32_t x) {
  return window.b_begin + (x - window.a_begin) + path.cost - 2 * path.removed;
}

// Where a path is just after its last edit, or NO_INDEX. *before is the path without that edit.
static uint32_t after_last_edit(const Alignment *alignment, Window window, Path path,
                                Path *before) {
  if (!path.cost)
    return window.a_begin;
  uint32_t x = NO_INDEX;
  if (path.removed < path.cost) {
    *before = (Path){path.cost - 1, path.removed};
    x = *reach_at(alignment, before->cost, before->removed);
    if (x != NO_INDEX && y_of(window, *before, x) == window.b_end)
      x = NO_INDEX;
  }
  uint32_t other = path.removed ? *reach_at(alignment, path.cost - 1, path.removed - 1) : NO_INDEX;
  if (other < window.a_end && (x == NO_INDEX || other >= x)) {
    *before = (Path){path.cost - 1, path.removed - 1};
    x = other + 1;
  }
  return x;
}

// The path that reaches the window's end, or else the one that gets furthest.
static Path search(const Alignment *alignment, Window window) {
  Path best = {0}, ignored;
  uint64_t best_progress = 0;
  for (uint32_t cost = 0; cost <= alignment->reach_cost; cost++)
    for (Path path = {cost, 0}; path.removed <= cost; path.removed++) {
      uint32_t x = after_last_edit(alignment, window, path, &ignored);
      uint32_t y = x == NO_INDEX ? 0 : y_of(window, path, x);
      for (; x < window.a_end && y < window.b_end && alignment->a[x] == alignment->b[y]; y++)
        x++;
      *reach_at(alignment, cost, path.removed) = x;
      if (x == window.a_end && y == window.b_end)
        return path;
      if (x != NO_INDEX && (uint64_t)x + y > best_progress) {
        best_progress = (uint64_t)x + y;
        best = path;
      }
    }
  return best;
}

static void pair_along(Alignment *alignment, Window window, Path path) {
  for (Path before = path;; path = before) {
    uint32_t end = *reach_at(alignment, path.cost, path.removed);
    for (uint32_t x = after_last_edit(alignment, window, path, &before); x < end; x++)
      alignment->partner[x] = y_of(window, path, x);
    if (!path.cost)
      return;
  }
}

static void reserve(Alignment *alignment, Window window) {
  uint64_t items = (uint64_t)(window.a_end - window.a_begin) + (window.b_end - window.b_begin);
  if (MIN(items, MAX_COST) <= alignment->reach_cost)
    return;
  size_t cost = MIN(2 * items, MAX_COST);
  alignment->reach_cost = (uint32_t)cost;
  alignment->reach = arena_bytes(alignment->arena, (cost + 1) * (cost + 2) / 2 * sizeof(uint32_t));
}

void myers_align(Alignment *alignment, Window window) {
  reserve(alignment, window);
  while (window.a_begin < window.a_end && window.b_begin < window.b_end) {
    Path path = search(alignment, window);
    pair_along(alignment, window, path);
    uint32_t x = *reach_at(alignment, path.cost, path.removed);
    window.b_begin = y_of(window, path, x);
    window.a_begin = x;
  }
}
