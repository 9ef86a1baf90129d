// What one execution of an access by one program asks of memory, from its addresses and its mask.
#pragma once

#include "analysis/dataflow/tile.h"
#include "layout/layout.h"

enum { SECTOR_BYTES = 32, LINE_BYTES = 128, MAX_LANES = 64 };

// An element of under 8 bits takes a byte.
static inline int64_t sector_elements(int64_t element_bits) {
  return SECTOR_BYTES * 8 / MAX(element_bits, 8);
}

// Addresses are taken as 48 bits, so that sums of them cannot overflow.
static inline int64_t plausible_address(int64_t address) {
  return integer_wrap((uint64_t)address, 49);
}

// Which elements the instructions of a block move. An element is its row-major index.
typedef struct {
  Matrix requests; // a warp's instruction -> the first element of its lane 0
  Matrix lanes;
  unsigned vector_bytes; // of each lane
  uint64_t key;          // equal for equal placements, which share their answers
} Placement;

// A vector of `elements` is the first registers of a thread. Of the threads that hold the same
// element, all load it, and only one writes it.
Placement placement_of(const Layout *layout, uint64_t elements, unsigned element_bytes,
                       bool writes);
// Each element by itself, in row-major order.
Placement placement_singly(uint64_t elements, unsigned element_bytes);

// A request is one instruction of one warp, with a lane that is not masked off.
typedef struct {
  // Summed over the requests:
  double requests;
  double bytes;         // distinct ones
  double sectors;       // that they touch
  double ideal_sectors; // that their bytes would fill
  double lines;
  double turns; // for each sector, the lanes that want its most wanted address
  // Distinct over all of them, in bytes: by sectors, pairs of sectors, and lines.
  double touched[3];
  int64_t low, high; // the first byte, and the one after the last; equal if there is none
} Touch;

typedef struct Toucher Toucher;

Toucher *toucher_new(Arena *arena);
// `addresses` is whole. A lane counts unless `mask` is known to be off, or with `must_be_on`, only
// if it is known to be on. Equal questions are answered at once, until the tiles' room is emptied
// and toucher_forget is called.
Touch touch_of(Toucher *toucher, const Placement *placement, const Tile *addresses,
               const Tile *mask, bool must_be_on);
void toucher_forget(Toucher *toucher);
// The lanes that it has gone through so far.
uint64_t toucher_spent(const Toucher *toucher);

// Adds `times` of it to a sum, and widens the sum's bounds.
void touch_add(Touch *sum, const Touch *touch, double times);
// Of `rows` runs of `bytes`, each `pitch` after the last, that are moved by one request.
Touch touch_of_rows(int64_t start, int64_t rows, int64_t pitch, int64_t bytes);
