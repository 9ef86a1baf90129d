// Searches for a shared layout with fewer bank conflicts.
#pragma once

#include "base/arena.h"
#include "layout/banks.h"

typedef struct {
  Str attr;
  Layout layout;
  unsigned ways;   // of the worst wave of any transfer
  uint64_t passes; // of all transfers
} Proposal;

// The better first. One is a padding. The other, which wins a tie, is a swizzled_shared, or a
// shared_linear where none of those helps.
typedef struct {
  Proposal items[2];
  unsigned count;
} LayoutAdvice;

// What else is known of a buffer.
typedef struct {
  MoveKind moves;      // with which each transfer is simulated
  bool is_copied_into; // asynchronously, which needs its order, and runs of 16 bytes
} BufferUse;

// The transfers share one shared layout and element width, and a proposal serves them all: it has
// fewer conflicts, by the simulation or by Triton's figure, and takes no more passes. Only what
// the release can spell is proposed.
LayoutAdvice advise_shared_layout(Arena *arena, const Transfer *transfers, unsigned count,
                                  const BankModel *model, BufferUse use, const Rules *rules);
