// The global memory traffic of one launch, from the real addresses and masks of its accesses.
//
// A small launch is followed in full. Of a larger one, some programs and trips stand for the rest,
// and those at the edges for themselves.
#pragma once

#include "analysis/cost/sectors.h"
#include "analysis/explain/explain.h"
#include "analysis/launch/distinct.h"
#include "analysis/launch/extent.h"

typedef enum { MISS_NONE, MISS_OUT_OF_BOUNDS, MISS_OVERFLOW } MissKind;

// Where an access is sure to miss its tensor.
typedef struct {
  MissKind kind;
  ValueId base; // the parameter, in the access's stage
  Extent tensor;
  Figure program[GRID_AXES];
  // The farthest byte, from the tensor's start: that it touches, or that it would without the
  // overflow.
  int64_t offset;
  ValueId wrap; // what overflows, in the access's stage
  Figure index; // where that comes from memory: the one that was supposed
} Miss;

typedef struct {
  const ExplainedAccess *explained;
  uint32_t stream;
  Touch touch;       // summed over the launch
  double executions; // by a program, summed likewise
  // Where addresses or masks come from memory, `touch` is for scattered data with every lane on,
  // and this is the other end of the range. Else it equals the sectors.
  double least_sectors;
  bool is_scattered; // its addresses come from memory
  bool is_unknown;   // its addresses cannot be worked out at all, and `touch` is a guess
  bool wraps;        // 32-bit arithmetic on the way to them does: a hash, or an overflow
  Miss miss;
} AccessTraffic;

static inline bool access_has_range(const AccessTraffic *access) {
  return !access->is_unknown && access->least_sectors < access->touch.sectors * (1 - 1e-9);
}

// How many sizes of a first wave `TensorStream.distinct` has: 1 program, 2, 4 and so on.
enum { WAVE_SIZES = 10 };

// The accesses of one kind to one tensor, in one outermost loop or outside all. A program's cache
// serves what they repeat.
typedef struct {
  uint32_t tensor;
  AccessKind kind;
  OpId loop;
  double bytes;      // that each program needs from DRAM if it is alone, summed over the programs
  double most_bytes; // of any one program, times the programs
  double useful;     // of `bytes`, what the lanes asked for
  Touch touch;
  bool is_scattered;
  // The share of a wave's programs that do not repeat another's addresses.
  double distinct[WAVE_SIZES];
} TensorStream;

typedef struct {
  Str name;
  Extent extent;
} TensorUse;

typedef struct {
  VEC(AccessTraffic) accesses; // in step with the explanation's
  VEC(TensorStream) streams;
  VEC(TensorUse) tensors;
  int64_t programs_followed;
  bool is_sampled;
  bool is_lower_bound; // a loop whose trips are unknown was counted once
  bool is_cut;         // the kernel is too large to follow, and the rest means nothing
} Traffic;

// The launch's grid must be known, and the kernel must have TTIR or TTGIR.
Traffic traffic_of(Arena *arena, KernelView *view, const DistinctLaunch *distinct);
// What the launch reads from a tensor, or writes to it, if the caches lose nothing.
double traffic_compulsory(const Traffic *traffic, uint32_t tensor, AccessKind kind);
