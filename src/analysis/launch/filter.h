// Chooses launches by their arguments and options, as in "count=1000,x.shape[0]=8,num_warps=4".
#pragma once

#include "model/each.h"
#include "model/stack.h"

typedef struct {
  Str path, value; // "x.shape[0]" and "8"
} Condition;

typedef VEC(Condition) LaunchFilter;

// Takes the text up to the next of the separators that is outside brackets, and drops that.
Str take_term(Str *rest, const char *separators);
// Returns the first term that is no condition, or the zero Str.
Str filter_parse(Arena *arena, Str text, LaunchFilter *filter);

typedef struct {
  LaunchFilter arguments; // spaces, case and a dtype's "torch." make no difference
  bool by_rank;
  Figure rank; // unknown for the processes that have none
} LaunchChoice;

typedef struct {
  KernelView *view;
  Arena *scratch; // holds the rest until the next launch
  uint32_t id;
  const TraceRecord *record;
  Launch launch;
  Stack stack;
} ChosenLaunch;

// Calls `visit` with each launch that is chosen, until it returns false. Returns the next id.
uint32_t launches_each(KernelSet set, const LaunchChoice *choice,
                       bool (*visit)(void *context, ChosenLaunch *chosen), void *context);
