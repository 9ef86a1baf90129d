// The two ways to follow values through ops, loops and branches: a search from one value, and a
// fact of all values that is worked out until it settles.
#pragma once

#include "analysis/dataflow/flow.h"

// Real addresses and epilogues are a few dozen values.
enum { MAX_WALKED = 256 };

// The values that a search has met, in that order. The zero Walk has met none.
typedef struct {
  uint32_t count;
  bool has_gap; // it came upon NO_INDEX, or had no room left
  ValueId items[MAX_WALKED];
} Walk;

// Returns whether the value is new to it.
bool walk_add(Walk *walk, ValueId value);

// The values that are still to be visited, each at most once. The earliest goes first, so each loop
// and branch settles before what follows it.
typedef struct {
  uint32_t *heap;
  uint32_t count;
  bool *is_listed;
} Worklist;

Worklist worklist_new(Arena *arena, uint32_t values);
void worklist_add(Worklist *work, ValueId value);
// The list must not be empty.
ValueId worklist_take(Worklist *work);

// Calls `update` for each value in `work`, and whenever that reports a change, for the values that
// are computed from it or that it is passed into.
void flow_settle(Arena *arena, const Flow *flow, Worklist *work,
                 bool (*update)(void *context, ValueId value), void *context);
