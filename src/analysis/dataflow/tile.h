// All the elements of a tensor of integers. Its extents are powers of two, so an element's
// row-major index is a row of bits, and a change of shape only moves those bits.
//
// Nearly every index in a kernel is a start plus a step for each bit that is set. Such a tile is
// held, added and scaled as those few numbers. Any other is a table.
#pragma once

#include "analysis/dataflow/integers.h"

// Triton's own limit.
enum { TILE_MAX_BITS = 20 };

// The zero Tile is unknown. What it points to never changes.
typedef struct {
  bool known;           // in some element at least
  uint32_t varies;      // the bits of the index on which it depends
  int64_t start;        // without a table, element 0
  const int64_t *steps; // without a table, for each bit that varies, from the lowest
  const int64_t *table; // for each setting of the bits that vary
  const bool *gaps;     // the unknown elements of the table; may be NULL
} Tile;

// Owns tiles until it is emptied.
typedef struct {
  Arena *arena;
  int64_t *block;
  size_t used, size;
  uint64_t spent; // elements that were written
  uint64_t held;  // those since it was last emptied
} TileRoom;

static inline void tile_room_empty(TileRoom *room) {
  room->used = room->held = 0;
}

static inline Tile tile_of(Figure number) {
  return (Tile){number.known, .start = number.value};
}
static inline bool tile_is_whole(const Tile *tile) {
  return tile->known && !tile->gaps;
}
// Unknown unless all elements are equal.
static inline Figure tile_uniform(const Tile *tile) {
  return tile->known && !tile->varies ? figure_of(tile->start) : (Figure){0};
}
Figure tile_at(const Tile *tile, uint64_t index);

// `start`, `start + 1`, ... for an index of so many bits.
Tile tile_range(TileRoom *room, int64_t start, unsigned index_bits);
// Bit `i` of the index becomes bit `places[i]`.
Tile tile_move(TileRoom *room, Tile tile, const uint8_t *places);
// The elements whose index ends in the bit `half`, and the reverse.
Tile tile_split(TileRoom *room, Tile tile, bool half);
Tile tile_join(TileRoom *room, Tile even, Tile odd);
Tile tile_select(TileRoom *room, Tile test, Tile yes, Tile no);

// An op on each pair of elements. One with a single operand ignores the second.
typedef struct {
  OpKind kind;
  Predicate predicate;  // of OP_CMPI
  unsigned bits;        // of its operands
  unsigned result_bits; // to which a cast, sum, difference, product or left shift wraps
  bool wrapped;         // it is set if one of them did
} TileOp;

Tile tile_apply(TileRoom *room, TileOp *op, Tile a, Tile b);
// `a + b * factor` in one go. Unknown unless both are steps and the result fits in `bits`.
Tile tile_add_scaled(TileRoom *room, Tile a, Tile b, int64_t factor, unsigned bits);
// Numbers from 0 to 2^bits that follow no pattern, and are equal where those of `seeds` are.
Tile tile_scatter(TileRoom *room, Tile seeds, unsigned bits);
