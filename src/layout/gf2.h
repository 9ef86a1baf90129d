// Linear algebra over GF(2). A vector is the bits of a uint64_t, and addition is XOR.
#pragma once

#include <stdbool.h>
#include <stdint.h>

enum { GF2_MAX_COLUMNS = 64 };

// A list of vectors. As a map, it sends input bit i to column i. The zero Matrix is empty.
typedef struct {
  uint64_t columns[GF2_MAX_COLUMNS];
  unsigned count;
} Matrix;

#define MATRIX_EACH(column, matrix)                                                                \
  for (const uint64_t *column = (matrix)->columns; column < (matrix)->columns + (matrix)->count;   \
       column++)

// `index` is below 64.
static inline uint64_t bit_at(unsigned index) {
  return UINT64_C(1) << (index & 63);
}
static inline uint64_t bits_below(unsigned count) {
  return count >= 64 ? UINT64_MAX : bit_at(count) - 1;
}
static inline bool is_power_of_two(uint64_t value) {
  return value && !(value & (value - 1));
}
// The bits that it takes to write `value`: 0 for 0, 3 for 4 to 7.
static inline unsigned bit_width(uint64_t value) {
  return value ? 64 - (unsigned)__builtin_clzll(value) : 0;
}
// Rounds down, and gives 0 for 0.
static inline unsigned log2_of(uint64_t value) {
  return bit_width(value >> 1);
}

// The matrix must have room.
void matrix_push(Matrix *matrix, uint64_t column);
// A column for each bit that is set, from the lowest.
Matrix matrix_of_bits(uint64_t bits);
// Both clamp to the columns that there are.
Matrix matrix_slice(const Matrix *matrix, unsigned first, unsigned count);
void matrix_truncate(Matrix *matrix, unsigned count);
Matrix matrix_nonzero(const Matrix *matrix);
// The index of the first such column, or -1.
int matrix_find(const Matrix *matrix, uint64_t column);
static inline bool matrix_has(const Matrix *matrix, uint64_t column) {
  return matrix_find(matrix, column) >= 0;
}
bool matrix_eq(const Matrix *a, const Matrix *b);
// Every bit that some column sets.
uint64_t matrix_support(const Matrix *matrix);

// Input bits past the last column are ignored.
uint64_t matrix_apply(const Matrix *matrix, uint64_t input);
// `inner`, then `outer`.
Matrix matrix_compose(const Matrix *outer, const Matrix *inner);
unsigned matrix_rank(const Matrix *matrix);
// A right inverse over outputs of `bits` bits: of the inputs that give an output, it picks the
// least. False if some output is never reached.
bool matrix_invert(const Matrix *matrix, unsigned bits, Matrix *inverse);
// A basis of the inputs that give 0. Added to the least input for an output in counting order,
// its combinations list all the others in rising order.
Matrix matrix_kernel(const Matrix *matrix);
// The least input that gives `output`. False if there is none.
bool matrix_solve(const Matrix *matrix, uint64_t output, uint64_t *input);
// Those of `vectors` that neither `matrix` nor the ones before them span.
Matrix matrix_beyond(const Matrix *matrix, const Matrix *vectors);
// Appends those.
void matrix_extend(Matrix *matrix, const Matrix *vectors);
