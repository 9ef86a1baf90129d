#include "layout/gf2.h"

#include "base/alloc.h"

#include <assert.h>
#include <string.h>

void matrix_push(Matrix *matrix, uint64_t column) {
  assert(matrix->count < GF2_MAX_COLUMNS);
  matrix->columns[matrix->count++] = column;
}

Matrix matrix_slice(const Matrix *matrix, unsigned first, unsigned count) {
  Matrix slice = {0};
  for (unsigned i = first; i < matrix->count && slice.count < count; i++)
    matrix_push(&slice, matrix->columns[i]);
  return slice;
}

void matrix_truncate(Matrix *matrix, unsigned count) {
  matrix->count = MIN(matrix->count, count);
}

Matrix matrix_nonzero(const Matrix *matrix) {
  Matrix kept = {0};
  MATRIX_EACH (column, matrix)
    if (*column)
      matrix_push(&kept, *column);
  return kept;
}

int matrix_find(const Matrix *matrix, uint64_t column) {
  for (unsigned i = 0; i < matrix->count; i++)
    if (matrix->columns[i] == column)
      return (int)i;
  return -1;
}

bool matrix_eq(const Matrix *a, const Matrix *b) {
  return a->count == b->count && !memcmp(a->columns, b->columns, a->count * sizeof *a->columns);
}

uint64_t matrix_support(const Matrix *matrix) {
  uint64_t support = 0;
  MATRIX_EACH (column, matrix)
    support |= *column;
  return support;
}

uint64_t matrix_apply(const Matrix *matrix, uint64_t input) {
  uint64_t output = 0;
  for (input &= bits_below(matrix->count); input; input &= input - 1)
    output ^= matrix->columns[__builtin_ctzll(input)];
  return output;
}

Matrix matrix_compose(const Matrix *outer, const Matrix *inner) {
  Matrix composed = {0};
  MATRIX_EACH (column, inner)
    matrix_push(&composed, matrix_apply(outer, *column));
  return composed;
}

// Gaussian elimination, one column at a time. A column is kept only if the earlier ones do not
// span it, so solutions never use a column that they could do without.
typedef struct {
  uint64_t outputs[64]; // by highest bit; 0 for none
  uint64_t inputs[64];  // what gives each
  unsigned rank;
} Echelon;

// Returns the part of `output` that lies outside the span, and adds to *input what gives the rest.
static uint64_t reduce(const Echelon *echelon, uint64_t output, uint64_t *input) {
  for (unsigned top; output && echelon->outputs[top = log2_of(output)];) {
    output ^= echelon->outputs[top];
    *input ^= echelon->inputs[top];
  }
  return output;
}

// `kernel` may be NULL.
static void eliminate(Echelon *echelon, const Matrix *matrix, Matrix *kernel) {
  for (unsigned i = 0; i < matrix->count; i++) {
    uint64_t input = bit_at(i);
    uint64_t output = reduce(echelon, matrix->columns[i], &input);
    if (output) {
      echelon->outputs[log2_of(output)] = output;
      echelon->inputs[log2_of(output)] = input;
      echelon->rank++;
    } else if (kernel) {
      matrix_push(kernel, input);
    }
  }
}

unsigned matrix_rank(const Matrix *matrix) {
  Echelon echelon = {0};
  eliminate(&echelon, matrix, NULL);
  return echelon.rank;
}

bool matrix_invert(const Matrix *matrix, unsigned bits, Matrix *inverse) {
  Echelon echelon = {0};
  eliminate(&echelon, matrix, NULL);
  *inverse = (Matrix){.count = bits};
  for (unsigned i = 0; i < bits; i++)
    if (reduce(&echelon, bit_at(i), &inverse->columns[i]))
      return false;
  return true;
}

Matrix matrix_kernel(const Matrix *matrix) {
  Echelon echelon = {0};
  Matrix kernel = {0};
  eliminate(&echelon, matrix, &kernel);
  return kernel;
}

bool matrix_solve(const Matrix *matrix, uint64_t output, uint64_t *input) {
  Echelon echelon = {0};
  eliminate(&echelon, matrix, NULL);
  *input = 0;
  return !reduce(&echelon, output, input);
}

unsigned matrix_overlap(const Matrix *a, const Matrix *b) {
  Echelon both = {0};
  eliminate(&both, a, NULL);
  unsigned rank_of_a = both.rank;
  eliminate(&both, b, NULL);
  return rank_of_a + matrix_rank(b) - both.rank;
}
