#include "layout/gf2.h"

#include "base/alloc.h"

#include <assert.h>
#include <string.h>

void matrix_push(Matrix *matrix, uint64_t column) {
  assert(matrix->count < GF2_MAX_COLUMNS);
  matrix->columns[matrix->count++] = column;
}

Matrix matrix_of_bits(uint64_t bits) {
  Matrix matrix = {0};
  for (; bits; bits &= bits - 1)
    matrix_push(&matrix, bits & -bits);
  return matrix;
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

// False if the span holds `output` already. *input is then left with what gives 0.
static bool insert(Echelon *echelon, uint64_t output, uint64_t *input) {
  output = reduce(echelon, output, input);
  if (!output)
    return false;
  echelon->outputs[log2_of(output)] = output;
  echelon->inputs[log2_of(output)] = *input;
  echelon->rank++;
  return true;
}

// `kernel` may be NULL.
static void eliminate(Echelon *echelon, const Matrix *matrix, Matrix *kernel) {
  *echelon = (Echelon){0};
  for (unsigned i = 0; i < matrix->count; i++) {
    uint64_t input = bit_at(i);
    if (!insert(echelon, matrix->columns[i], &input) && kernel)
      matrix_push(kernel, input);
  }
}

unsigned matrix_rank(const Matrix *matrix) {
  Echelon echelon;
  eliminate(&echelon, matrix, NULL);
  return echelon.rank;
}

bool matrix_invert(const Matrix *matrix, unsigned bits, Matrix *inverse) {
  Echelon echelon;
  eliminate(&echelon, matrix, NULL);
  *inverse = (Matrix){.count = bits};
  for (unsigned i = 0; i < bits; i++)
    if (reduce(&echelon, bit_at(i), &inverse->columns[i]))
      return false;
  return true;
}

Matrix matrix_kernel(const Matrix *matrix) {
  Echelon echelon;
  Matrix kernel = {0};
  eliminate(&echelon, matrix, &kernel);
  return kernel;
}

bool matrix_solve(const Matrix *matrix, uint64_t output, uint64_t *input) {
  Echelon echelon;
  eliminate(&echelon, matrix, NULL);
  *input = 0;
  return !reduce(&echelon, output, input);
}

Matrix matrix_beyond(const Matrix *matrix, const Matrix *vectors) {
  Echelon echelon;
  Matrix added = {0};
  eliminate(&echelon, matrix, NULL);
  MATRIX_EACH (vector, vectors)
    if (insert(&echelon, *vector, &(uint64_t){0}))
      matrix_push(&added, *vector);
  return added;
}

void matrix_extend(Matrix *matrix, const Matrix *vectors) {
  Matrix added = matrix_beyond(matrix, vectors);
  MATRIX_EACH (vector, &added)
    matrix_push(matrix, *vector);
}
