#include "analysis/launch/spread.h"

static uint32_t value_id(Arena *arena, Spread *spread, Str text) {
  uint32_t id = map_get(&spread->ids, text);
  if (id != NO_INDEX || spread->values.count == SPREAD_MAX_VALUES)
    return id;
  text = arena_str(arena, text);
  VEC_PUSH(arena, &spread->values, (SpreadValue){text, 0, 0, NO_INDEX, NO_INDEX});
  return *map_at(arena, &spread->ids, text) = spread->values.count - 1;
}

static void add_to_runs(Arena *arena, Spread *spread, SpreadValue *value, uint32_t launch) {
  SpreadRun *last = value->last_run == NO_INDEX ? NULL : &spread->runs.items[value->last_run];
  if (last && last->last + 1 == launch) {
    last->last = launch;
  } else if (spread->runs.count == SPREAD_MAX_RUNS) {
    spread->lacks_runs = true;
  } else {
    *(last ? &last->next : &value->first_run) = value->last_run = spread->runs.count;
    VEC_PUSH(arena, &spread->runs, (SpreadRun){launch, launch, NO_INDEX});
  }
}

bool spread_add(Arena *arena, Spread *spread, uint32_t launch, Str text) {
  bool repeats = spread->latest < spread->values.count &&
                 str_eq(spread->values.items[spread->latest].text, text);
  if (!repeats)
    spread->latest = value_id(arena, spread, text);
  if (spread->latest == NO_INDEX) {
    spread->lacks_values = spread->lacks_runs = true;
    return true;
  }
  SpreadValue *value = &spread->values.items[spread->latest];
  if (!value->count++)
    value->first = launch;
  add_to_runs(arena, spread, value, launch);
  return !repeats;
}

Spread *spread_named(Arena *arena, Spreads *spreads, Str name) {
  uint32_t id = map_get(&spreads->by_name, name);
  if (id == NO_INDEX) {
    name = arena_str(arena, name);
    id = *map_at(arena, &spreads->by_name, name) = spreads->all.count;
    VEC_PUSH(arena, &spreads->all, (Spread){name});
  }
  return &spreads->all.items[id];
}
