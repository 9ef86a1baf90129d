#include "analysis/dataflow/tile.h"

#include "base/keys.h"

__extension__ typedef __int128 Wide;

static unsigned count_bits(uint32_t bits) {
  return (unsigned)__builtin_popcount(bits);
}

static size_t table_size(uint32_t varies) {
  return (size_t)1 << count_bits(varies);
}

// Where a bit stands among those that vary.
static unsigned rank_of(uint32_t varies, uint32_t bit) {
  return count_bits(varies & (bit - 1));
}

#define BITS_EACH(bit, bits)                                                                       \
  for (uint32_t rest_ = (bits), bit; (bit = rest_ & -rest_) != 0; rest_ ^= bit)

static int64_t *take(TileRoom *room, size_t count) {
  enum { FIRST_SIZE = 1024 };
  if (!room->block || room->used + count > room->size) {
    room->size = MAX(MAX(2 * room->size, count), FIRST_SIZE);
    room->block = arena_bytes(room->arena, room->size * sizeof *room->block);
    room->used = 0;
  }
  room->used += count;
  room->held += count;
  room->spent += count;
  return room->block + room->used - count;
}

static bool *take_flags(TileRoom *room, size_t count) {
  return memset(take(room, (count + 7) / 8), 0, count);
}

static int64_t sum(int64_t a, int64_t b) {
  return (int64_t)((uint64_t)a + (uint64_t)b);
}

Figure tile_at(const Tile *tile, uint64_t index) {
  int64_t at = tile->table ? 0 : tile->start;
  unsigned rank = 0;
  BITS_EACH (bit, tile->varies) {
    if (index & bit)
      at = sum(at, tile->table ? (int64_t)1 << rank : tile->steps[rank]);
    rank++;
  }
  if (!tile->table)
    return (Figure){at, tile->known};
  return tile->gaps && tile->gaps[at] ? (Figure){0} : figure_of(tile->table[at]);
}

// Tables

// The start plus each choice of the steps.
static int64_t *sums_of(TileRoom *room, int64_t start, const int64_t *steps, unsigned count) {
  int64_t *table = take(room, (size_t)1 << count);
  table[0] = start;
  for (size_t filled = 1; count--; filled *= 2, steps++)
    for (size_t i = 0; i < filled; i++)
      table[filled + i] = sum(table[i], *steps);
  return table;
}

// As a table over `varies`, which has all the tile's own bits.
static Tile spread(TileRoom *room, Tile tile, uint32_t varies) {
  if (tile.table && tile.varies == varies)
    return tile;
  // The steps of a table are those of its positions.
  int64_t steps[TILE_MAX_BITS];
  unsigned count = 0, rank = 0;
  BITS_EACH (bit, varies)
    steps[count++] = !(tile.varies & bit) ? 0
                     : tile.table         ? (int64_t)1 << rank++
                                          : tile.steps[rank++];
  size_t size = table_size(varies);
  int64_t *table = sums_of(room, tile.table ? 0 : tile.start, steps, count);
  bool *gaps = tile_is_whole(&tile) ? NULL : take_flags(room, size);
  for (size_t i = 0; gaps && i < size; i++)
    gaps[i] = !tile.known || tile.gaps[table[i]];
  for (size_t i = 0; tile.table && i < size; i++)
    table[i] = tile.table[table[i]];
  return (Tile){true, varies, .table = table, .gaps = gaps};
}

static Tile with_steps(TileRoom *room, int64_t start, uint32_t varies, const int64_t *steps) {
  Tile tile = {true, .start = start};
  int64_t *kept = take(room, count_bits(varies)), *next = kept;
  BITS_EACH (bit, varies) {
    if (*steps) {
      tile.varies |= bit;
      *next++ = *steps;
    }
    steps++;
  }
  tile.steps = kept;
  return tile;
}

// Goes back to steps where the table allows it.
static Tile settle(TileRoom *room, uint32_t varies, const int64_t *table, const bool *gaps) {
  size_t size = table_size(varies);
  if (gaps && !memchr(gaps, false, size))
    return (Tile){0};
  if (gaps && memchr(gaps, true, size))
    return (Tile){true, varies, .table = table, .gaps = gaps};
  int64_t steps[TILE_MAX_BITS] = {0}, *next = steps;
  for (size_t half = 1; half < size; half *= 2) {
    int64_t step;
    if (__builtin_sub_overflow(table[half], table[0], &step))
      return (Tile){true, varies, .table = table};
    for (size_t i = 1; i < half; i++)
      if (table[half + i] != (Wide)table[i] + step)
        return (Tile){true, varies, .table = table};
    *next++ = step;
  }
  return with_steps(room, table[0], varies, steps);
}

// Shapes

Tile tile_range(TileRoom *room, int64_t start, unsigned index_bits) {
  int64_t steps[TILE_MAX_BITS] = {0};
  for (unsigned bit = 0; bit < index_bits; bit++)
    steps[bit] = (int64_t)1 << bit;
  return with_steps(room, start, (1U << index_bits) - 1, steps);
}

Tile tile_move(TileRoom *room, Tile tile, const uint8_t *places) {
  uint32_t varies = 0;
  bool keeps_order = true;
  BITS_EACH (bit, tile.varies) {
    uint32_t moved = 1U << places[__builtin_ctz(bit)];
    keeps_order &= moved > varies;
    varies |= moved;
  }
  uint32_t before = tile.varies;
  tile.varies = varies;
  if (keeps_order)
    return tile;
  int64_t *steps = take(room, count_bits(varies));
  BITS_EACH (bit, before)
    steps[rank_of(varies, 1U << places[__builtin_ctz(bit)])] =
        tile.table ? (int64_t)1 << rank_of(before, bit) : tile.steps[rank_of(before, bit)];
  if (!tile.table)
    return (Tile){true, varies, tile.start, steps};
  const int64_t *from = spread(room, (Tile){true, varies, 0, steps}, varies).table;
  size_t size = table_size(varies);
  int64_t *table = take(room, size);
  bool *gaps = take_flags(room, size);
  for (size_t i = 0; i < size; i++) {
    table[i] = tile.table[from[i]];
    gaps[i] = tile.gaps && tile.gaps[from[i]];
  }
  return settle(room, varies, table, gaps);
}

Tile tile_split(TileRoom *room, Tile tile, bool half) {
  Tile whole = spread(room, tile, tile.varies | 1);
  size_t size = table_size(whole.varies) / 2;
  int64_t *table = take(room, size);
  bool *gaps = take_flags(room, size);
  for (size_t i = 0; i < size; i++) {
    table[i] = whole.table[2 * i + half];
    gaps[i] = whole.gaps && whole.gaps[2 * i + half];
  }
  return settle(room, whole.varies >> 1, table, gaps);
}

Tile tile_join(TileRoom *room, Tile even, Tile odd) {
  even.varies <<= 1;
  odd.varies <<= 1;
  return tile_select(room, tile_range(room, 0, 1), odd, even);
}

Tile tile_select(TileRoom *room, Tile test, Tile yes, Tile no) {
  uint32_t varies = test.varies | yes.varies | no.varies;
  const Tile sides[] = {spread(room, no, varies), spread(room, yes, varies)};
  test = spread(room, test, varies);
  size_t size = table_size(varies);
  int64_t *table = take(room, size);
  bool *gaps = take_flags(room, size);
  for (size_t i = 0; i < size; i++) {
    const Tile *side = &sides[test.table[i] != 0];
    table[i] = side->table[i];
    gaps[i] = (test.gaps && test.gaps[i]) || (side->gaps && side->gaps[i]);
  }
  return settle(room, varies, table, gaps);
}

Tile tile_scatter(TileRoom *room, Tile seeds, unsigned bits) {
  seeds = spread(room, seeds, seeds.varies);
  size_t size = table_size(seeds.varies);
  int64_t *table = take(room, size);
  for (size_t i = 0; i < size; i++)
    table[i] = (int64_t)(key_mix(key_mix((uint64_t)seeds.table[i], 0), 0) >> (64 - bits));
  return settle(room, seeds.varies, table, NULL);
}

// Arithmetic on steps. Each gives an unknown tile where it takes the operands' tables.

typedef struct {
  Wide low, high;
} Extremes;

// Of `a * a_factor + b * b_factor`.
static Extremes combine(const Tile *a, int64_t a_factor, const Tile *b, int64_t b_factor,
                        int64_t *start, int64_t *steps) {
  Wide first = (Wide)a->start * a_factor + (Wide)b->start * b_factor;
  Extremes extremes = {first, first};
  *start = (int64_t)first;
  const int64_t *a_steps = a->steps, *b_steps = b->steps;
  BITS_EACH (bit, a->varies | b->varies) {
    Wide step = (a->varies & bit ? (Wide)*a_steps++ * a_factor : 0) +
                (b->varies & bit ? (Wide)*b_steps++ * b_factor : 0);
    // Such a step leaves any type, and many of them would overflow the sum.
    step = step != (int64_t)step ? (step < 0 ? -1 : 1) * ((Wide)1 << 65) : step;
    *(step < 0 ? &extremes.low : &extremes.high) += step;
    *steps++ = (int64_t)step;
  }
  return extremes;
}

static Extremes extremes_of(const Tile *tile) {
  Extremes extremes = {tile->start, tile->start};
  const int64_t *step = tile->steps;
  BITS_EACH (bit, tile->varies) {
    extremes.low += MIN(*step, 0);
    extremes.high += MAX(*step, 0);
    step++;
  }
  return extremes;
}

static bool fits(Extremes extremes, unsigned bits) {
  return extremes.low >= -((Wide)1 << (bits - 1)) && extremes.high < (Wide)1 << (bits - 1);
}

// The usual sum, which keeps the steps that it has.
static Tile raised(const Tile *tile, Wide by, unsigned bits) {
  Extremes extremes = extremes_of(tile);
  return fits((Extremes){extremes.low + by, extremes.high + by}, bits)
             ? (Tile){true, tile->varies, (int64_t)(tile->start + by), tile->steps}
             : (Tile){0};
}

static Tile linear(TileRoom *room, const Tile *a, int64_t a_factor, const Tile *b, int64_t b_factor,
                   unsigned bits) {
  if (a_factor == 1 && !b->varies)
    return raised(a, (Wide)b->start * b_factor, bits);
  if (b_factor == 1 && !a->varies)
    return raised(b, (Wide)a->start * a_factor, bits);
  int64_t start, steps[TILE_MAX_BITS] = {0};
  return fits(combine(a, a_factor, b, b_factor, &start, steps), bits)
             ? with_steps(room, start, a->varies | b->varies, steps)
             : (Tile){0};
}

// By the sign of the difference. Where that is the same throughout, no table is made.
static Tile compared(TileRoom *room, const TileOp *op, const Tile *a, const Tile *b) {
  int64_t start, steps[TILE_MAX_BITS];
  Extremes gap = combine(a, 1, b, -1, &start, steps);
  if (op->predicate > COMPARE_GE && (extremes_of(a).low < 0 || extremes_of(b).low < 0))
    return (Tile){0};
  int64_t by_sign[3];
  for (int sign = -1; sign <= 1; sign++)
    by_sign[sign + 1] = -integer_compare(predicate_signless(op->predicate), sign, 0);
  int64_t at_low = by_sign[(gap.low > 0) + (gap.low >= 0)];
  if (at_low == by_sign[(gap.high > 0) + (gap.high >= 0)] && !(gap.low < 0 && gap.high > 0))
    return tile_of(figure_of(at_low));
  if (gap.low < INT64_MIN || gap.high > INT64_MAX)
    return (Tile){0};
  uint32_t varies = a->varies | b->varies;
  int64_t *table = sums_of(room, start, steps, count_bits(varies));
  for (size_t i = 0, size = table_size(varies); i < size; i++)
    table[i] = by_sign[(table[i] > 0) + (table[i] >= 0)];
  return settle(room, varies, table, NULL);
}

// Within one multiple of the divisor, a quotient is constant and a remainder keeps its steps.
static Tile divided(const TileOp *op, const Tile *a, int64_t divisor) {
  Extremes extremes = extremes_of(a);
  if (divisor <= 0 || extremes.low < 0 || extremes.high > INT64_MAX ||
      (int64_t)extremes.low / divisor != (int64_t)extremes.high / divisor)
    return (Tile){0};
  if (op->kind == OP_DIVSI || op->kind == OP_DIVUI)
    return tile_of(figure_of(a->start / divisor));
  return (Tile){true, a->varies, a->start % divisor, a->steps};
}

static Tile apply_to_steps(TileRoom *room, const TileOp *op, const Tile *a, const Tile *b) {
  static const Tile zero = {true};
  switch (op->kind) {
  case OP_ADDI:
  case OP_SUBI:
    return linear(room, a, 1, b, op->kind == OP_ADDI ? 1 : -1, op->result_bits);
  case OP_MULI:
    if (a->varies && b->varies)
      return (Tile){0};
    return linear(room, b->varies ? b : a, (b->varies ? a : b)->start, &zero, 0, op->result_bits);
  case OP_SHLI:
    if (b->varies || (uint64_t)b->start >= op->bits - 1)
      return (Tile){0};
    return linear(room, a, (int64_t)1 << b->start, &zero, 0, op->result_bits);
  case OP_TRUNCI:
    return linear(room, a, 1, &zero, 0, op->result_bits);
  case OP_EXTUI:
  case OP_ABSI:
    return extremes_of(a).low >= 0 ? linear(room, a, 1, &zero, 0, op->result_bits) : (Tile){0};
  case OP_CMPI:
    return compared(room, op, a, b);
  case OP_DIVSI:
  case OP_DIVUI:
  case OP_REMSI:
  case OP_REMUI:
    return b->varies ? (Tile){0} : divided(op, a, b->start);
  default:
    return (Tile){0};
  }
}

// Arithmetic on elements

static Figure apply_to_pair(TileOp *op, int64_t a, int64_t b) {
  Wide exact;
  switch (op->kind) {
  case OP_ADDI:
    exact = (Wide)a + b;
    break;
  case OP_SUBI:
    exact = (Wide)a - b;
    break;
  case OP_MULI:
    exact = (Wide)a * b;
    break;
  case OP_SHLI:
    if (integer_unsigned(b, op->bits) >= op->bits)
      return (Figure){0};
    exact = (Wide)a * ((Wide)1 << (b & 63));
    break;
  case OP_TRUNCI:
    exact = a;
    break;
  case OP_EXTUI: // an operand that was supposed not to wrap keeps its upper bits
    return figure_of(
        integer_wrap(a < 0 ? integer_unsigned(a, op->bits) : (uint64_t)a, op->result_bits));
  case OP_ABSI:
    return figure_of(integer_wrap(a < 0 ? -(uint64_t)a : (uint64_t)a, op->result_bits));
  case OP_CMPI:
    return figure_of(-integer_compare(op->predicate, a, b));
  default:
    return integer_apply(op->kind, op->bits, a, b);
  }
  int64_t result = integer_wrap((uint64_t)exact, op->result_bits);
  op->wrapped |= result != exact;
  return figure_of(result);
}

static Tile apply_to_tables(TileRoom *room, TileOp *op, Tile a, Tile b) {
  uint32_t varies = a.varies | b.varies;
  a = spread(room, a, varies);
  b = spread(room, b, varies);
  size_t size = table_size(varies);
  int64_t *table = take(room, size);
  if (op->kind == OP_ANDI && !a.gaps && !b.gaps) { // as most masks of two dimensions are made
    for (size_t i = 0; i < size; i++)
      table[i] = a.table[i] & b.table[i];
    return settle(room, varies, table, NULL);
  }
  bool *gaps = take_flags(room, size);
  for (size_t i = 0; i < size; i++) {
    bool has_a = !a.gaps || !a.gaps[i], has_b = !b.gaps || !b.gaps[i];
    // A mask is off wherever one of its parts is, whatever memory holds for the others.
    bool is_off = op->kind == OP_ANDI && ((has_a && !a.table[i]) || (has_b && !b.table[i]));
    Figure result =
        has_a && has_b ? apply_to_pair(op, a.table[i], b.table[i]) : (Figure){0, is_off};
    table[i] = result.value;
    gaps[i] = !result.known;
  }
  return settle(room, varies, table, gaps);
}

Tile tile_add_scaled(TileRoom *room, Tile a, Tile b, int64_t factor, unsigned bits) {
  return a.known && b.known && !a.table && !b.table ? linear(room, &a, 1, &b, factor, bits)
                                                    : (Tile){0};
}

Tile tile_apply(TileRoom *room, TileOp *op, Tile a, Tile b) {
  for (int turn = 0; op->kind == OP_ANDI && turn < 2; turn++) {
    Figure all = tile_uniform(turn ? &b : &a);
    if (all.known && (!all.value || all.value == -1))
      return (all.value != 0) == turn ? a : b;
  }
  if (op->kind == OP_ANDI ? !a.known && !b.known : !a.known || !b.known)
    return (Tile){0};
  if (a.known && b.known && !a.varies && !b.varies)
    return tile_of(apply_to_pair(op, a.start, b.start));
  Tile result =
      a.known && b.known && !a.table && !b.table ? apply_to_steps(room, op, &a, &b) : (Tile){0};
  return result.known ? result : apply_to_tables(room, op, a, b);
}
