// What a family of GPUs can do. Code tests a field, and never a name.
#pragma once

#include "target/gpu.h"
#include "target/rates.h"
#include "target/release.h"

typedef struct {
  const char *name; // for a user, such as "AMD CDNA 4"
  unsigned banks;
  unsigned narrow_banks;      // if set, stores and loads of under 64 bits see only this many
  uint8_t wide_load_lanes[4]; // if set, these span the first wave of a 128-bit load
  bool has_ldmatrix, has_stmatrix;
  bool has_transposing_load; // which is not simulated
  bool is_guess;             // the tables lack the GPU or the release
} BankModel;

// How a thread holds the result of a dot.
typedef struct {
  const char *family; // of its layout, if it is stored straight from those registers
  int64_t run;        // consecutive columns
  // Of 16-bit values. Lanes may swap them before a store, if a warp holds 32 columns.
  int64_t run_of_halves;
} DotResult;

// What one multiprocessor holds at once. It has four SIMDs, each with its own warps and registers.
typedef struct {
  int warps_per_simd; // 0 if none of this is known
  int blocks;         // on AMD, of those that have several warps, and so take a barrier
  int registers;      // for each lane of a SIMD
  int register_granule, thread_registers;
  int shared_kib, shared_granule;
  int shared_reserved; // by the driver, for each block
  int tensor_columns;  // of tensor memory
  bool shares_sgprs;   // among the warps of a SIMD
} Capacity;

// The kinds of instruction that carry out a dot.
typedef enum { BY_FMA, BY_MMA_SYNC, BY_WGMMA, BY_TCGEN05, BY_MFMA, BY_WMMA, BY_DPAS } DotMeans;

typedef struct {
  DotMeans means; // the best
  // For each input, the K of the fastest 32 x 32 MFMA. That of the 16 x 16 one is twice as large.
  uint8_t mfma_depth[MATRIX_INPUT_COUNT];
  bool has_early_shapes;   // its mma.sync is smaller than those from Ampere on
  bool has_old_mfma_names; // v_mfma_f32_32x32x8f16
  bool takes_scales;       // of tl.dot_scaled
  bool takes_only_fnuz;    // of the 8-bit floats
} MatrixUnit;

typedef struct {
  Vendor vendor;
  Str names; // with a blank between them
  int64_t warp_size;
  int64_t shared_bytes; // the most for one block; 0 if unknown
  BankModel shared;
  DotResult dot;
  MatrixUnit matrix;
  Capacity holds;
  Rates rates;

  bool has_256_bit_accesses;
  bool has_vector_atomics;  // add several floats at once
  bool has_bf16_atomic_add; // without it, that is a compare-and-swap loop
  bool pairs_half_atomics;  // across lanes
  bool emulates_tf32;       // splits an f32 dot into several, as tf32x3 asks
  bool hoists_dot_conversions;
  bool has_pipeliner;
  bool pipelines_narrow_loads; // of under 32 bits

  bool has_buffer_loads_to_lds;
  bool lds_copies_skip_64_bits;
  Release buffer_atomics_since; // 0 if it has none
  bool lacks_bf16_buffer_add, lacks_f64_buffer_add;
} Architecture;

// NULL past the last.
const Architecture *architecture_at(size_t index);
// For a GPU that the table lacks, its vendor's last one before it. NULL without a vendor.
const Architecture *architecture_of(Gpu gpu);
bool architecture_is_known(Gpu gpu);
// What is assumed where only the vendor is known, or nothing.
Gpu usual_gpu(Vendor vendor);
// Any GPU without a name has 32 plain banks.
BankModel gpu_banks(Gpu gpu);
