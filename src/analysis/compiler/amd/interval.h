// The values that a machine integer may hold, bounded both as a signed and as an unsigned number.
// The arithmetic is as precise as MLIR's and no more, since a verdict must match the compiler's:
// a result that may wrap around is unbounded.
#pragma once

#include "ir/ops.h"

// Holds any signed or unsigned 64-bit number.
__extension__ typedef __int128 WideInt;

typedef struct {
  WideInt low, high; // both included
} Bounds;

// The zero Interval holds no value, and stands for what is no integer.
typedef struct {
  Bounds as_signed, as_unsigned;
  unsigned bits; // up to 64
} Interval;

Interval interval_any(unsigned bits);
// Unbounded if the bounds do not fit in `bits`.
Interval interval_of(unsigned bits, bool is_signed, Bounds bounds);
static inline Interval interval_signed(unsigned bits, WideInt low, WideInt high) {
  return interval_of(bits, true, (Bounds){low, high});
}

bool interval_eq(Interval a, Interval b);
Interval interval_union(Interval a, Interval b);
Interval interval_intersect(Interval a, Interval b);

static inline bool interval_is_nonnegative(Interval a) {
  return a.bits && a.as_signed.low >= 0 && a.as_signed.high >= 0;
}
// Whether it stops short of the type's signed limit, below and above.
bool interval_has_floor(Interval a);
bool interval_has_ceiling(Interval a);

// Of an arith op with two operands. Unbounded for any other kind.
Interval interval_binary(OpKind kind, Interval a, Interval b);
// Widens by sign or with zeros, or truncates.
Interval interval_resize(Interval a, unsigned bits, bool is_signed);
