// Where a kernel's shared memory goes: its allocations, and the scratch buffers of other ops.
//
// TTGIR does not record Triton's placement, so this follows its rules for sizes and lifetimes.
// Buffers that are not live together share room, and alignment can leave gaps.
#pragma once

#include "analysis/layouts/moves.h"

typedef struct {
  OpId op;
  Source source;
  const LaidType *laid; // what is allocated, or the op's input; may be NULL
  bool is_scratch;      // the op needs it only while it runs
  Figure bytes;         // in each CTA
  bool estimated;
  OpId first, last; // it is live from one to the other, in text order
  bool reuses_room; // that of the buffers at its partition's own peak
  bool at_peak;
} SharedBuffer;

typedef struct {
  VEC(SharedBuffer) buffers; // in text order
  uint64_t peak_bytes;       // the most that is live at once
  bool has_unknown;          // some buffer's size is, so the peak may be higher
} SharedMemory;

SharedMemory shared_memory_of(KernelLayouts *layouts);

// One Python line's buffers.
typedef struct {
  OpId first_op;
  Source source; // of that op
  uint64_t bytes, bytes_at_peak;
  bool has_unknown; // some buffer's size is, and the sums leave it out
  uint32_t buffers;
} SharedLine;

typedef VEC(SharedLine) SharedLines;

// The most at the peak first.
SharedLines shared_memory_by_line(Arena *arena, const SharedMemory *memory);
