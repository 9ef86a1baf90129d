// Whether an access is sure to miss its tensor. A false defect is worse than one that goes unseen,
// so only lanes are out of bounds that are known to be on, in code that is known to run. An offset
// that wraps on its way to one of the tensor's own elements is wrong whichever data takes it there.
#pragma once

#include "analysis/cost/probe.h"

// What one launch has shown of one probe so far. It starts as zero.
typedef struct {
  const Probes *probes; // NULL before the first reading
  ValueId base;         // the parameter that all its addresses come from
  Extent tensor;
  bool has_been_near; // to that tensor
  // Where its addresses come from memory:
  unsigned steps_tried;
  IndexReach reach;
  bool is_reach_refuted;
  Miss miss;
} Watch;

// Call it just after reading the probe. `is_certain` says that its block is known to run.
void watch_access(Watch *watch, const LaunchBinding *binding, const Probe *probe,
                  const Reading *reading, bool is_certain, const Figure program[GRID_AXES]);
// An access that never comes near its tensor may be using it only as an origin, with the distance
// to other memory as its offset.
static inline Miss watch_verdict(const Watch *watch) {
  return watch->miss.kind == MISS_OVERFLOW || watch->has_been_near ? watch->miss : (Miss){0};
}
