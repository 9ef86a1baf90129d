// The values that one thing takes over a series of launches, and where it takes each.
#pragma once

#include "base/map.h"

// Past either, a spread only says that it varies. That bounds memory for any number of launches.
enum { SPREAD_MAX_VALUES = 10000, SPREAD_MAX_RUNS = 50000 };

// Consecutive launches with one value.
typedef struct {
  uint32_t first, last;
  uint32_t next; // the value's next run
} SpreadRun;

typedef struct {
  Str text;
  uint32_t count;
  uint32_t first; // launch
  uint32_t first_run, last_run;
} SpreadValue;

// The zero Spread is empty.
typedef struct {
  Str name;
  VEC(SpreadValue) values; // in order of first appearance
  VEC(SpreadRun) runs;
  bool lacks_values, lacks_runs; // a limit was passed
  Map ids;
  uint32_t latest;
} Spread;

// `launch` must rise from call to call. True if `text` is not what the call before gave.
bool spread_add(Arena *arena, Spread *spread, uint32_t launch, Str text);

// Several, in order of first appearance. The zero Spreads is empty.
typedef struct {
  VEC(Spread) all;
  Map by_name;
} Spreads;

// Adds it if it is new. The pointer is good until the next call.
Spread *spread_named(Arena *arena, Spreads *spreads, Str name);

static inline bool spread_varies(const Spread *spread) {
  return spread->values.count > 1;
}
