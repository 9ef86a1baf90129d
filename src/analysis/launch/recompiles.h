// Why a function was compiled again for one target, beyond what its autotuner tried. Only traces
// and captures tell.
#pragma once

#include "analysis/launch/variants.h"

typedef enum {
  INTENT_MEANT,      // flags, dtypes, None, a few values, powers of two, or the 2 GiB range
  INTENT_INCIDENTAL, // Triton specialised on it unasked, in one of a few ways
  INTENT_UNBOUNDED,  // a constant that takes one number after another
} Intent;

// Some compiles, and the time of those that have one recorded.
typedef struct {
  uint32_t variants;
  Figure microseconds;
} CompileCost;

typedef struct {
  Str text;       // "1008", "*fp16", "not divisible by 16"
  Figure example; // an integer that was passed and is so
  uint32_t variants;
} SeenValue;

// An argument accounts for a variant where its value is new, or is all that differs from an earlier
// one, but for arguments that always change with it. So several may account for the same.
typedef struct {
  Str name; // "N", "strides[1]" or "num_warps"
  bool is_option;
  const bool *changes; // by ArgumentChange
  Intent intent;
  VEC(SeenValue) values; // in order of first appearance
  CompileCost cost;
} RecompileCause;

typedef struct {
  Str name;
  U32Vec kernels;             // every variant, in the order found
  uint32_t cases;             // those that the autotuner's choices do not explain; 2 or more
  CompileCost again;          // of all cases but the first
  CompileCost avoidable;      // of those that would go if only what is meant were left
  bool is_storm;              // many, or without an end
  VEC(RecompileCause) causes; // the least meant first, then the costliest
} Recompiles;

typedef VEC(Recompiles) RecompilesList;

// Of each function that has a variant in the set, storms first. The result is in the set's arena.
// `known` is as for families_of.
RecompilesList recompiles_of(KernelSet set, const Compiled *const *known);

// Whether that is worth a finding. One compile for odd sizes beside one for even ones is not.
static inline bool recompiles_are_needless(const Recompiles *recompiles) {
  return recompiles->is_storm || recompiles->avoidable.variants > 1;
}

// "value", "divisibility", "being_one", "type", "range"
const char *change_key(ArgumentChange change);
// "its value", "its divisibility by 16 and being 1"
Str changes_text(Arena *arena, const RecompileCause *cause);
// "1008, 2032, 3056 and 9 more"
Str seen_values_text(Arena *arena, const RecompileCause *cause, uint32_t limit);
