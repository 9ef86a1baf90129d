// Bank conflicts when registers are loaded from shared memory, or stored to it.
//
// Shared memory is a row of 4-byte banks. The hardware serves a warp's instruction in *waves*: as
// many lanes at once as fill that row. Lanes of one wave that want different words of one bank wait
// for each other, and each such word costs the wave a *pass*.
#pragma once

#include "base/arena.h"
#include "base/figure.h"
#include "layout/layout.h"
#include "target/architecture.h"

enum { BANK_BYTES = 4, MAX_BANKS = 64, MAX_WAVE_LANES = 64 };

// `shared` has the rank of `registers`, and no shorter extent.
typedef struct {
  const Layout *registers, *shared;
  unsigned element_bits; // a power of two from 8 to 128
  bool is_store;
  unsigned most_bits; // for each lane at once; 0 for no limit but the layouts'
  uint64_t rounds;    // if set, it goes in so many parts, and no instruction spans two
} Transfer;

// The widest plain load or store that the layouts allow.
unsigned banks_plain_bits(const Transfer *transfer);

// MOVE_BEST asks for the matrix instruction that the layouts allow on the target, which Triton
// prefers, and else for plain ones.
typedef enum { MOVE_PLAIN, MOVE_MATRIX, MOVE_MATRIX_TRANSPOSED, MOVE_BEST } MoveKind;

typedef struct {
  uint64_t lane;
  uint64_t address; // in bytes, padding included
} WaveAccess;

// The zero value is unknown.
typedef struct {
  MoveKind kind;
  const char *instruction; // "plain", "ldmatrix", "stmatrix.trans", ...
  uint64_t instructions;   // that each thread executes
  unsigned bits;           // that one of those moves for it; 32 for each matrix
  unsigned vector_bits;    // the most for each lane; for a matrix instruction, one row
  unsigned ways;           // passes of the worst wave: 1 is free of conflicts
  uint64_t waves; // for the whole tensor in one CTA, which would be the passes without conflicts
  uint64_t passes;
  // Triton's own figure, as Gluon's bank_conflicts gives it: extra passes for each wave of plain
  // loads or stores on 32 banks, whatever the target. Unknown with padding, which it does not
  // count.
  Figure triton_conflicts;
  bool is_misaligned; // padding has moved some vectors off their natural boundary
  bool sampled;       // padded, with so many waves that only some were simulated
  bool is_estimate;   // for either reason, or because its BankModel is a guess
  // The first of the worst waves.
  WaveAccess worst[MAX_WAVE_LANES];
  unsigned wave_size, banks;
  uint8_t words_in_bank[MAX_BANKS];
} BankSimulation;

// It assumes the widest vector that the layouts allow, and an allocation that begins at bank 0. A
// matrix instruction that they do not allow becomes plain ones.
BankSimulation banks_simulate(const Transfer *transfer, const BankModel *model, MoveKind kind);

// Whether the worst wave reads or writes this byte.
bool banks_wave_touches(const BankSimulation *simulation, uint64_t address);
// What the simulation takes for granted, as a sentence for the user.
Str banks_assumptions(Arena *arena, const BankSimulation *simulation, const BankModel *model);

// Rounds an element's width to what Transfer takes; 0 if it is unknown or too wide.
unsigned banks_element_bits(unsigned bits);
