// Makes a launch lead Triton to assume of each argument what it did then, no more and no less.
#pragma once

#include "reproduce/definitions.h"

typedef struct {
  bool is_unspecialized;    // it belongs in do_not_specialize
  bool is_unaligned;        // or in do_not_specialize_on_alignment
  bool needs_large_storage; // its tensor must lie in more than 2 GiB
  const Json *constant;     // that the compiler made of it, or NULL
  uint64_t constant_items;  // of a tuple, one bit for each that was one
} Assumed;

// Of one of the kernel's parameters. `info` is what the launch recorded, and may be NULL.
Assumed assumed_of(const Definitions *all, uint32_t position, const Json *info);
// Whether a launch makes this a constant only if it is wrapped in tl.constexpr.
bool constant_is_forced(const Json *constant);
