// One execution of one access, at the evaluator's program and trips. Only traffic.c and misses.c
// need this.
#pragma once

#include "analysis/cost/traffic.h"
#include "analysis/launch/program.h"

// An access of the stage closest to the Python, with the layout that it ends up in.
typedef struct {
  const Access *access;
  uint32_t explained; // its index in the explanation
  Placement placement;
  Placement singly; // each element by itself, which takes no width on trust
} Probe;

typedef struct {
  VEC(Probe) all;   // in text order
  U32Vec *of_block; // by BlockId
  Evaluator *e;     // of that stage
  Toucher *toucher;
} Probes;

// Kept on the view.
const Probes *probes_of(KernelView *view);

typedef struct {
  Touch touch;
  double least_sectors;
  bool is_scattered, is_unknown;
  Touch certain; // the lanes that are known to be on, at addresses that are known
} Reading;

Reading probe_read(const Probes *probes, const Probe *probe, const LaunchBinding *binding);
// The first 32-bit value that wrapped on the way to the addresses just read, or NO_INDEX.
ValueId probe_wrap(const Probe *probe, const Evaluator *e);
// The bounds of the elements that are on, as touch_of takes that, for a tensor of pointers or a
// buffer op. Empty unless all addresses are known.
Touch probe_bounds(const Probes *probes, const Probe *probe, Supposing supposing, bool must_be_on);
// For each of the programs that `e` follows abreast, a key. Those of two are equal if their first
// addresses are known to share a pair of sectors.
void probe_identities(const Probe *probe, Evaluator *e, uint64_t *keys, uint32_t count);
