// Which kernel of one input answers to which of another.
#pragma once

#include "diff/diff.h"
#include "model/each.h"

// Indices into each side's model. One of them is NO_INDEX for a kernel that has no partner.
typedef struct {
  uint32_t kernel[SIDE_COUNT];
} KernelPair;

typedef VEC(KernelPair) KernelPairs;

// Pairs by hash, then by name, target and configuration. The only kernels of a name and target
// pair up whatever their configuration, and the only kernels of both sides whatever they are.
// Every kernel is listed once. The result is in the first set's arena.
KernelPairs pair_kernels(const KernelSet sets[SIDE_COUNT]);

// "sm90, 4 warps, 3 stages, 64x64x32", with what is known of these.
Str kernel_setting(Arena *arena, KernelView *view);
