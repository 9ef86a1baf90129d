// A product that can be bought: so many multiprocessors of one architecture, at a clock, with a
// memory. A figure of 0 is unknown.
#pragma once

#include "target/architecture.h"

typedef struct {
  const char *name; // "H100 SXM"
  Str arch;
  int64_t multiprocessors;
  double clock_hz; // its boost
  double dram_bytes_per_second;
  int64_t memory_bytes, l2_bytes;
  double matrix_flops; // in a second, of dense 16-bit inputs that add up in f32
  int64_t l2_parts;    // if set, each of so many dies has, and sees, only its own part of the L2
  int64_t l3_bytes;    // AMD's Infinity Cache
  // A GeForce multiplies tf32, 16-bit and 8-bit floats at half its architecture's rate where they
  // add up in f32.
  bool halves_f32_sums;
  double matrix_reached; // the share of `matrix_flops` that its fastest large matmul reaches
  // Whether its estimates were compared with published times, in bench/cost_accuracy.py.
  bool is_checked;
  const char *names; // its driver's, then others, with a '|' between them
  bool is_scaled;    // then it is not of the table, and its address does not tell which it is
} Card;

// NULL past the last.
const Card *card_at(size_t index);
// The commonest one of that GPU, else of its architecture. May be NULL.
const Card *card_of(Gpu gpu);
// Takes its own name, or what nvidia-smi, rocm-smi or torch prints. Case, punctuation and brand
// names do not matter. NULL for any other card, however alike its name is.
const Card *card_named(Str name);

// One that the table lacks, or a slice of one: `like`, with its rates and caches in proportion.
Card card_scaled(const Card *like, const char *name, int64_t multiprocessors);
// One that lasts as long as `arena`. It takes NULL.
const Card *card_kept(Arena *arena, const Card *card);

Gpu card_gpu(const Card *card);
const Architecture *card_architecture(const Card *card);
// "NVIDIA H100 80GB HBM3"
Str card_driver_name(const Card *card);
// Whether its clock and its bandwidth are known, without which nothing can be timed on it.
bool card_has_rates(const Card *card);

// The clock at which the matrix units reach the data sheet's peak. It may be below the boost.
double card_matrix_clock(const Card *card);
// What the card keeps of its architecture's rate for that input: 1, or a half.
double card_matrix_share(const Card *card, MatrixInput input, bool sums_in_f32);

// Its architecture's. Where nobody has published a figure, that of the vendor's nearest
// architecture stands in; one that none of them has stays 0. `*is_borrowed` tells whether a
// bandwidth or a latency did.
FarMemory card_far_memory(const Card *card, bool *is_borrowed);
