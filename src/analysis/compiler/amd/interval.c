#include "analysis/compiler/amd/interval.h"

#include "base/alloc.h"

static WideInt power_of_two(unsigned exponent) {
  return (WideInt)1 << exponent;
}

Interval interval_any(unsigned bits) {
  if (!bits || bits > 64)
    return (Interval){0};
  WideInt half = power_of_two(bits - 1);
  return (Interval){{-half, half - 1}, {0, 2 * half - 1}, bits};
}

static bool contains(Bounds outer, Bounds inner) {
  return outer.low <= inner.low && inner.high <= outer.high;
}

Interval interval_of(unsigned bits, bool is_signed, Bounds bounds) {
  Interval result = interval_any(bits);
  Bounds *own = is_signed ? &result.as_signed : &result.as_unsigned;
  Bounds *other = is_signed ? &result.as_unsigned : &result.as_signed;
  if (!result.bits || !contains(*own, bounds))
    return result;
  *own = bounds;
  WideInt shift = bounds.low < other->low    ? power_of_two(bits)
                  : bounds.low > other->high ? -power_of_two(bits)
                                             : 0;
  if (bounds.high + shift <= other->high)
    *other = (Bounds){bounds.low + shift, bounds.high + shift};
  return result;
}

bool interval_eq(Interval a, Interval b) {
  return a.bits == b.bits && a.as_signed.low == b.as_signed.low &&
         a.as_signed.high == b.as_signed.high && a.as_unsigned.low == b.as_unsigned.low &&
         a.as_unsigned.high == b.as_unsigned.high;
}

static Bounds hull(Bounds a, Bounds b) {
  return (Bounds){MIN(a.low, b.low), MAX(a.high, b.high)};
}

static Bounds overlap(Bounds a, Bounds b) {
  return (Bounds){MAX(a.low, b.low), MIN(a.high, b.high)};
}

Interval interval_union(Interval a, Interval b) {
  if (!a.bits || !b.bits)
    return a.bits ? a : b;
  if (a.bits != b.bits)
    return interval_any(a.bits);
  return (Interval){hull(a.as_signed, b.as_signed), hull(a.as_unsigned, b.as_unsigned), a.bits};
}

Interval interval_intersect(Interval a, Interval b) {
  if (a.bits != b.bits)
    return a;
  return (Interval){overlap(a.as_signed, b.as_signed), overlap(a.as_unsigned, b.as_unsigned),
                    a.bits};
}

bool interval_has_floor(Interval a) {
  return a.as_signed.low > interval_any(a.bits).as_signed.low;
}

bool interval_has_ceiling(Interval a) {
  return a.as_signed.high < interval_any(a.bits).as_signed.high;
}

// Exact arithmetic on two bounds. False where the result is undefined or far too large.
static bool apply(OpKind kind, unsigned bits, WideInt a, WideInt b, WideInt *result) {
  bool shifts = kind == OP_SHLI || kind == OP_SHRSI || kind == OP_SHRUI;
  bool divides = kind == OP_DIVSI || kind == OP_DIVUI || kind == OP_CEILDIVSI;
  if ((shifts && (b < 0 || b >= bits)) || (divides && b == 0))
    return false;
  if (divides)
    *result = a / b + (kind == OP_CEILDIVSI && a % b != 0 && (a < 0) == (b < 0));
  else if (kind == OP_MULI || kind == OP_SHLI)
    return !__builtin_mul_overflow(a, shifts ? power_of_two((unsigned)b) : b, result);
  else if (shifts)
    *result = a >> (unsigned)b;
  else if (kind == OP_ADDI || kind == OP_SUBI)
    *result = kind == OP_ADDI ? a + b : a - b;
  else if (kind == OP_ANDI || kind == OP_ORI)
    *result = kind == OP_ANDI ? a & b : a | b;
  else
    *result = kind == OP_MAXSI || kind == OP_MAXUI ? MAX(a, b) : MIN(a, b);
  return true;
}

// For an op that is monotonic in each operand, whose extremes are therefore at the corners.
static Interval at_corners(OpKind kind, unsigned bits, Bounds a, Bounds b, bool is_signed) {
  Bounds all = {0};
  for (unsigned corner = 0; corner < 4; corner++) {
    WideInt value;
    if (!apply(kind, bits, corner & 1 ? a.high : a.low, corner & 2 ? b.high : b.low, &value))
      return interval_any(bits);
    all = corner ? hull(all, (Bounds){value, value}) : (Bounds){value, value};
  }
  return interval_of(bits, is_signed, all);
}

static bool excludes_zero(Bounds bounds) {
  return bounds.low > 0 || bounds.high < 0;
}

// Dividends that all lie within one period of a constant divisor keep their order.
static Bounds remainders(Bounds a, Bounds b, Bounds otherwise) {
  WideInt divisor = b.low < 0 ? -b.low : b.low;
  if (b.low != b.high || a.high - a.low >= divisor || divisor == 0)
    return otherwise;
  Bounds exact = {a.low % divisor, a.high % divisor};
  return exact.low <= exact.high ? exact : otherwise;
}

static Interval signed_remainder(unsigned bits, Bounds a, Bounds b) {
  if (!excludes_zero(b))
    return interval_any(bits);
  WideInt largest = (b.low > 0 ? b.high : -b.low) - 1;
  Bounds widest = {a.low < 0 ? -largest : 0, a.high > 0 ? largest : 0};
  return interval_of(bits, true, remainders(a, b, widest));
}

static Interval unsigned_remainder(unsigned bits, Bounds a, Bounds b) {
  Bounds widest = {0, b.high ? MIN(b.high - 1, a.high) : a.high};
  return interval_of(bits, false, remainders(a, b, widest));
}

// The low bits in which the members of `bounds` can differ.
static WideInt varying_bits(Bounds bounds) {
  uint64_t differing = (uint64_t)(bounds.low ^ bounds.high);
  return differing ? power_of_two(64 - (unsigned)__builtin_clzll(differing)) - 1 : 0;
}

static Bounds with_any_bits(WideInt value, WideInt free_bits) {
  return (Bounds){value & ~free_bits, value | free_bits};
}

static Interval bitwise(OpKind kind, unsigned bits, Bounds a, Bounds b) {
  if (kind != OP_XORI)
    return at_corners(kind, bits, with_any_bits(a.low, varying_bits(a)),
                      with_any_bits(b.low, varying_bits(b)), false);
  return interval_of(bits, false, with_any_bits(a.low ^ b.low, varying_bits(a) | varying_bits(b)));
}

Interval interval_binary(OpKind kind, Interval a, Interval b) {
  unsigned bits = a.bits;
  if (!bits || bits != b.bits)
    return interval_any(bits);
  Bounds signed_b = kind == OP_SHLI || kind == OP_SHRSI ? b.as_unsigned : b.as_signed;
  switch (kind) {
  case OP_ADDI:
  case OP_SUBI:
  case OP_MULI:
  case OP_SHLI:
    return interval_intersect(at_corners(kind, bits, a.as_signed, signed_b, true),
                              at_corners(kind, bits, a.as_unsigned, b.as_unsigned, false));
  case OP_DIVSI:
  case OP_CEILDIVSI:
    return excludes_zero(signed_b) ? at_corners(kind, bits, a.as_signed, signed_b, true)
                                   : interval_any(bits);
  case OP_DIVUI:
    b.as_unsigned = (Bounds){MAX(b.as_unsigned.low, 1), MAX(b.as_unsigned.high, 1)};
    return at_corners(kind, bits, a.as_unsigned, b.as_unsigned, false);
  case OP_SHRSI:
  case OP_MAXSI:
  case OP_MINSI:
    return at_corners(kind, bits, a.as_signed, signed_b, true);
  case OP_SHRUI:
  case OP_MAXUI:
  case OP_MINUI:
    return at_corners(kind, bits, a.as_unsigned, b.as_unsigned, false);
  case OP_REMSI:
    return signed_remainder(bits, a.as_signed, signed_b);
  case OP_REMUI:
    return unsigned_remainder(bits, a.as_unsigned, b.as_unsigned);
  case OP_ANDI:
  case OP_ORI:
  case OP_XORI:
    return bitwise(kind, bits, a.as_unsigned, b.as_unsigned);
  default:
    return interval_any(bits);
  }
}

// Moves `bounds` by whole periods into `window`, or gives all of it if they straddle its edge.
static Bounds wrap_into(Bounds bounds, Bounds window, unsigned bits) {
  WideInt shift = ((bounds.low - window.low) >> bits) * power_of_two(bits);
  Bounds moved = {bounds.low - shift, bounds.high - shift};
  return contains(window, moved) ? moved : window;
}

Interval interval_resize(Interval a, unsigned bits, bool is_signed) {
  Interval any = interval_any(bits);
  if (!a.bits || !any.bits)
    return any;
  if (bits <= a.bits)
    return (Interval){wrap_into(a.as_signed, any.as_signed, bits),
                      wrap_into(a.as_unsigned, any.as_unsigned, bits), bits};
  return interval_of(bits, is_signed, is_signed ? a.as_signed : a.as_unsigned);
}
