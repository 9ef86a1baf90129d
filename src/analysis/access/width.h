// How many elements Triton moves with one instruction, from the facts of an access's operands.
#pragma once

#include "analysis/access/subject.h"
#include "analysis/compiler/axis/trial.h"
#include "layout/layout.h"

// Triton chooses layouts for vectors of this many bits.
enum { FULL_WIDTH_BITS = 128 };

// What can go straight from a thread's tile into a buffer in shared memory.
typedef struct {
  int64_t elements;   // that are consecutive in both
  bool is_transposed; // the buffer has another fastest dimension
} SharedRun;

// Zero unless they are a tensor and a buffer of one shape.
SharedRun shared_run(const Layout *tile, const Layout *buffer, unsigned element_bits);

// One access through a tensor of addresses, in one stage.
typedef struct {
  const Subject *subject;
  const SubjectStage *stage;
  const Access *access;
  int64_t num_warps;
  // How many consecutive elements a thread holds, and along which dimension. Where `run` is 0,
  // the layout is the one that the coalescer would choose.
  int64_t run;
  uint32_t dim;
  Str layout_family; // such as "amd_mfma"
  SharedRun shared;  // of an async copy; zero where shared memory sets no limit
} Site;

// In elements. The width is the least of them.
typedef struct {
  int64_t contiguity, alignment, mask;
  int64_t layout;      // the elements that one thread holds
  int64_t instruction; // the most that the target's instruction takes
  int64_t shared;      // what a copy can store at once
  int64_t at_least;    // what the lowering reaches whatever the others say
  int64_t skipped;     // a count that no instruction moves, or 0
  uint32_t dim;        // the fastest dimension
} Limits;

// Reads the layout from TTGIR, and foresees it for TTIR. False if it cannot be read.
bool site_open(Site *site, const Subject *subject, const SubjectStage *stage, const Access *access);
// foresee.c: sets `run`, `dim` and `layout_family` where later passes give an access of the TTIR
// another layout than the coalescer's own.
void site_foresee_layout(Site *site);
// The tensor whose runs count: a buffer op's offsets, else the pointers.
ValueId site_addresses(const Site *site);
static inline const AxisNode *site_node(const Site *site, const AxisFacts *facts) {
  return axis_node(facts, site_addresses(site));
}
// The elements of the whole tile.
int64_t site_elements(const Site *site, const AxisFacts *facts);
// What each thread holds of `tiles` such tiles, spread evenly; at least 1.
int64_t site_share(const Site *site, const AxisFacts *facts, int64_t tiles);

// Whether the GPU has no instruction for this atomic, so that it retries a compare-and-swap.
bool access_loops_on_cas(const Target *target, const Access *access);

Limits site_limits(const Site *site, const AxisFacts *facts);
int64_t limits_least(Limits limits);
// The facts of the addresses, as if a buffer op's base and offsets were added.
AxisInfo site_address_info(const Site *site);
// Records how the limits come about, as the coalescer does.
void site_trace(const Site *site, DebugTrace *trace);
