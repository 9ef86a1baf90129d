// What a kernel pays to move data between layouts: the bank conflicts of each shared-memory load
// and store, and the class of each conversion.
//
//   KernelLayouts *layouts = kernel_layouts(view);
//   Moves moves = moves_of(view);
//   VEC_EACH (SharedAccess, access, &moves.accesses)
//     if (access_has_conflicts(access))
//       advice = access_advice(layouts, access);
#pragma once

#include "analysis/layouts/buffers.h"
#include "analysis/layouts/types.h"

typedef struct BufferTraffic BufferTraffic;

// A load from shared memory, a store to it, or a local_alloc that is given a value.
typedef struct {
  OpId op;
  Source source;
  bool is_store, is_indexed, in_loop; // see SharedMove
  ValueId memdesc;                    // or NO_INDEX
  Buffer buffer;
  const LaidType *registers, *shared; // either may be NULL
  // With the instruction that Triton would choose for the target. NULL if a layout is unknown.
  const BankSimulation *simulation;
  bool may_transpose;     // the target may use a transposing load instead, which is not simulated
  BufferTraffic *traffic; // the same for accesses that get the same access_advice
} SharedAccess;

typedef struct {
  OpId op;
  Source source;
  bool in_loop;
  const LaidType *from, *to; // either may be NULL
  bool known;                // whether `conversion` is
  Conversion conversion;
} LayoutChange;

// In text order.
typedef struct {
  VEC(SharedAccess) accesses;
  VEC(LayoutChange) conversions;
} Moves;

// Kept on the view.
Moves moves_of(KernelView *view);

// Whether the simulation finds conflicts, and models the instruction that the target will use.
static inline bool access_has_conflicts(const SharedAccess *access) {
  return access->simulation && access->simulation->ways > 1 && !access->may_transpose;
}

// For an access that has conflicts, a better layout, judged on all loads and stores of its buffer
// that see the same layout. It takes about a millisecond. There is none where another op
// dictates the layout.
LayoutAdvice access_advice(const KernelLayouts *layouts, const SharedAccess *access);
// A simulated access, were its buffer to have another layout.
BankSimulation access_simulated_with(const KernelLayouts *layouts, const SharedAccess *access,
                                     const Layout *shared);
