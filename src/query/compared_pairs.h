// The pairs of kernels that a report compares. Each costs about as much as both kernels, so it
// cannot hold them all.
#pragma once

#include "analysis/compare/row.h"
#include "query/route.h"

// What one document of a report leaves for a later one. A server leaves nothing.
typedef struct {
  bool is_in_pair;
  Arena arena;           // of the rest
  const Scorecard *card; // from its own view; may be NULL
  DiffTableRow row;      // of the pair that `irlens diff` gave it, if it is the second
} ComparedKernel;

typedef struct {
  // First and second in turn: those that `irlens diff` paired, or else variants of one kernel, up
  // to a limit.
  U32Vec pairs;
  VEC(ComparedKernel) kernels; // in step with the model's
} ComparedPairs;

// The state of route "compare".
void *compared_pairs_new(const Page *page, Arena *arena, Warnings *warnings);
void compared_pairs_free(void *state);

static inline const ComparedPairs *compared_pairs(const Page *page) {
  extern const Route route_compare;
  return route_state(page, &route_compare);
}
