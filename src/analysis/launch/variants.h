// The variants of each function side by side: what differs between them, and how.
#pragma once

#include "analysis/launch/specialization.h"
#include "model/each.h"

// What tells one compile of a function from the others, and what it took.
typedef struct {
  Specialization specialization;
  Figure microseconds;
  bool is_inductors;
} Compiled;

// In `arena`, with no pointer into the view.
Compiled *compiled_of(Arena *arena, KernelView *view);

// Only a trace says why a kernel was compiled.
static inline bool compile_is_traced(const Kernel *kernel) {
  return kernel->metadata.record != 0;
}

typedef enum {
  DIFFERS_IN_VALUE,        // of a tl.constexpr or an option
  DIFFERS_IN_DIVISIBILITY, // by 16, of an integer or an address
  DIFFERS_IN_BEING_ONE,
  DIFFERS_IN_TYPE,  // also to None, or a tuple's length
  DIFFERS_IN_RANGE, // whether a tensor is within 2 GiB, on AMD
  DIFFERS_COUNT,
} ArgumentChange;

// An argument or an option that is not the same in all of a family.
typedef struct {
  Str name;
  const Trait **traits; // in step with the family's kernels; none is NULL
  bool changes[DIFFERS_COUNT];
  bool is_option;
  bool is_tuned; // its autotuner chooses it
} VariantDifference;

typedef VEC(VariantDifference) VariantDifferences;

// Those of one source, target and release.
typedef struct {
  U32Vec kernels;       // in the order found
  Figure *microseconds; // of each one's compile
  VariantDifferences differences;
} Family;

typedef VEC(Family) Families;

// The families of two or more that hold a kernel of the set, in the set's arena. TorchInductor's
// are left out, since it compiles only to tune. Optional `known` is in step with the set, and
// holds those that the caller has read already.
Families families_of(KernelSet set, const Compiled *const *known);
// With TorchInductor's, and without times or `is_tuned`. Kernels that no trace describes form
// families too, by their name, target and release.
Families all_families_of(KernelSet set);
// Equal for traits that compile alike.
uint64_t trait_key(const Trait *trait);

// Of an item that only a longer tuple has.
static inline bool trait_is_absent(const Trait *trait) {
  return str_eq(trait->type, S("absent"));
}
