// Follows the whole IR through a series of dumps, some of which show only one function.
//
// Each unit of each dump becomes a node, which a later dump of that unit replaces. A snapshot is
// then a node and a time, and costs the same however large the module is. A log of Before dumps is
// a log of After dumps read backwards, so one algorithm serves both.
#pragma once

#include "model/log/dump.h"

// What one dump changed. `before` comes from the dumps earlier in the series, and `after` includes
// this one.
typedef struct {
  Transition whole, focus;
  bool is_partial; // `focus.before` holds functions that no earlier dump shows
  bool is_shared;  // the change may include that of a dump which could not be spliced
} Sighting;

// Goes through the dumps at the positions in `order`. Returns a Sighting for each position.
Sighting *splice_dumps(Arena *scratch, PassLog *log, Dumps dumps, U32Vec order);
