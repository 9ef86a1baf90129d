#include "layout/layout.h"

#include "base/keys.h"

#include <assert.h>
#include <string.h>

// Leaves room to count places or elements in an int64_t.
enum { MAX_BITS = 62 };

static const struct {
  const char *name;
  Storage storage;
} inputs[INPUT_COUNT] = {
    [INPUT_REGISTER] = {"register", IN_REGISTERS},
    [INPUT_LANE] = {"lane", IN_REGISTERS},
    [INPUT_WARP] = {"warp", IN_REGISTERS},
    [INPUT_OFFSET] = {"offset", IN_SHARED_MEMORY},
    [INPUT_PARTITION] = {"partition", IN_SHARED_MEMORY},
    [INPUT_ROW] = {"row", IN_TENSOR_MEMORY},
    [INPUT_COL] = {"col", IN_TENSOR_MEMORY},
    [INPUT_BLOCK] = {"block"},
};

const char *input_name(Input input) {
  return inputs[input].name;
}

bool layout_has_input(const Layout *layout, Input input) {
  if (input == INPUT_PARTITION)
    return layout->input_bits[input] > 0;
  return input == INPUT_BLOCK || inputs[input].storage == layout->storage;
}

static unsigned axis_shift(const Layout *layout, unsigned axis) {
  unsigned shift = 0;
  for (unsigned later = axis + 1; later < layout->rank; later++)
    shift += layout->axis_bits[later];
  return shift;
}

static unsigned input_shift(const Layout *layout, Input input) {
  unsigned shift = 0;
  for (Input earlier = 0; earlier < input; earlier++)
    shift += layout->input_bits[earlier];
  return shift;
}

unsigned layout_element_bits(const Layout *layout) {
  return layout->rank ? axis_shift(layout, 0) + layout->axis_bits[0] : 0;
}

uint64_t layout_element(const Layout *layout, unsigned axis, uint64_t coordinate) {
  return coordinate << axis_shift(layout, axis);
}

uint64_t layout_coordinate(const Layout *layout, uint64_t element, unsigned axis) {
  return (element >> axis_shift(layout, axis)) & bits_below(layout->axis_bits[axis]);
}

uint64_t layout_place(const Layout *layout, Input input, uint64_t index) {
  return index << input_shift(layout, input);
}

uint64_t layout_index(const Layout *layout, uint64_t place, Input input) {
  return (place >> input_shift(layout, input)) & bits_below(layout->input_bits[input]);
}

uint64_t layout_thread(const Layout *layout, uint64_t place) {
  return layout_index(layout, place, INPUT_WARP) * layout_size(layout, INPUT_LANE) +
         layout_index(layout, place, INPUT_LANE);
}

uint64_t layout_padded(const Layout *layout, uint64_t offset) {
  uint64_t padded = offset;
  for (unsigned i = 0; i < layout->pad_count; i++)
    padded += (offset >> log2_of(layout->pads[i].interval)) * layout->pads[i].amount;
  return padded;
}

Matrix layout_bases(const Layout *layout, Input input) {
  return matrix_slice(&layout->bases, input_shift(layout, input), layout->input_bits[input]);
}

Matrix layout_invert(const Layout *layout) {
  Matrix inverse;
  bool holds_every_element = matrix_invert(&layout->bases, layout_element_bits(layout), &inverse);
  assert(holds_every_element);
  (void)holds_every_element;
  return inverse;
}

Matrix layout_compose_inverse(const Layout *from, const Layout *to) {
  Layout embedded = *from;
  for (unsigned axis = 0; axis < to->rank; axis++)
    layout_resize(&embedded, axis, to->axis_bits[axis]);
  Matrix inverse = layout_invert(to);
  return matrix_compose(&inverse, &embedded.bases);
}

bool layout_same_shape(const Layout *a, const Layout *b) {
  return a->rank == b->rank && !memcmp(a->axis_bits, b->axis_bits, a->rank);
}

uint64_t layout_hash(const Layout *layout) {
  const Str parts[] = {
      {(const char *)layout->axis_bits, layout->rank},
      {(const char *)layout->input_bits, sizeof layout->input_bits},
      {(const char *)layout->bases.columns, layout->bases.count * sizeof(uint64_t)},
      {(const char *)layout->pads, layout->pad_count * sizeof(Pad)},
  };
  uint64_t hash = 0;
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    hash = key_mix(hash, str_hash(parts[i]));
  return hash;
}

void layout_resize(Layout *layout, unsigned axis, unsigned bits) {
  unsigned before = layout->axis_bits[axis], shift = axis_shift(layout, axis);
  if (bits == before)
    return;
  if (layout_element_bits(layout) - before + bits > MAX_BITS) {
    layout->too_large = true;
    return;
  }
  for (unsigned i = 0; i < layout->bases.count; i++) {
    uint64_t basis = layout->bases.columns[i];
    uint64_t coordinate = (basis >> shift) & bits_below(before);
    if (coordinate >> bits)
      coordinate = 0;
    uint64_t above = basis >> (shift + before);
    layout->bases.columns[i] = (above << bits | coordinate) << shift | (basis & bits_below(shift));
  }
  layout->axis_bits[axis] = (uint8_t)bits;
}

static void append_basis(Layout *layout, Input input, uint64_t basis) {
  if (layout->bases.count >= MAX_BITS || layout->too_large) {
    layout->too_large = true;
    return;
  }
  unsigned index = input_shift(layout, input) + layout->input_bits[input];
  uint64_t *at = &layout->bases.columns[index];
  memmove(at + 1, at, (layout->bases.count - index) * sizeof *at);
  *at = basis;
  layout->bases.count++;
  layout->input_bits[input]++;
}

void layout_set_bases(Layout *layout, Input input, const Matrix *bases) {
  unsigned first = input_shift(layout, input), count = layout->input_bits[input];
  uint64_t *at = &layout->bases.columns[first];
  memmove(at, at + count, (layout->bases.count - first - count) * sizeof *at);
  layout->bases.count -= count;
  layout->input_bits[input] = 0;
  MATRIX_EACH (basis, bases)
    append_basis(layout, input, *basis);
}

void layout_step(Layout *layout, Input input, unsigned axis, uint64_t size) {
  unsigned before = layout->axis_bits[axis], added = log2_of(size);
  layout_resize(layout, axis, before + added);
  for (unsigned i = 0; i < added; i++)
    append_basis(layout, input, layout_element(layout, axis, bit_at(before + i)));
}

static Input fastest_input(const Layout *layout) {
  static const Input fastest[] = {[IN_REGISTERS] = INPUT_REGISTER,
                                  [IN_SHARED_MEMORY] = INPUT_OFFSET,
                                  [IN_TENSOR_MEMORY] = INPUT_COL};
  return fastest[layout->storage];
}

void layout_grow(Layout *layout, unsigned axis, uint64_t size) {
  layout_step(layout, fastest_input(layout), axis, size / layout_extent(layout, axis));
}

void layout_repeat(Layout *layout, Input input, uint64_t size) {
  for (unsigned i = 0; i < log2_of(size); i++)
    append_basis(layout, input, 0);
}

void layout_add_basis(Layout *layout, Input input, const uint64_t *coordinates) {
  for (unsigned axis = 0; axis < layout->rank; axis++)
    layout_resize(layout, axis, MAX(layout->axis_bits[axis], bit_width(coordinates[axis])));
  uint64_t basis = 0;
  for (unsigned axis = 0; axis < layout->rank; axis++)
    basis |= layout_element(layout, axis, coordinates[axis]);
  append_basis(layout, input, basis);
}

void layout_product(Layout *inner, const Layout *outer) {
  Layout tile = *inner;
  inner->too_large |= outer->too_large;
  for (unsigned axis = 0; axis < inner->rank; axis++)
    layout_resize(inner, axis, tile.axis_bits[axis] + outer->axis_bits[axis]);
  for (Input input = 0; input < INPUT_COUNT; input++) {
    Matrix bases = layout_bases(outer, input);
    MATRIX_EACH (basis, &bases) {
      uint64_t scaled = 0;
      for (unsigned axis = 0; axis < inner->rank; axis++)
        scaled |= layout_element(inner, axis,
                                 layout_coordinate(outer, *basis, axis) << tile.axis_bits[axis]);
      append_basis(inner, input, scaled);
    }
  }
}

void layout_drop_repeated_registers(Layout *layout) {
  Matrix registers = layout_bases(layout, INPUT_REGISTER);
  Matrix distinct = matrix_nonzero(&registers);
  layout_set_bases(layout, INPUT_REGISTER, &distinct);
}

AxisOrder layout_order(const Layout *layout) {
  AxisOrder order = {0};
  unsigned count = 0;
  uint64_t listed = 0;
  Matrix bases = layout_bases(layout, fastest_input(layout));
  MATRIX_EACH (basis, &bases) {
    unsigned axis = 0;
    while (axis < layout->rank && !layout_coordinate(layout, *basis, axis))
      axis++;
    if (axis < layout->rank && !(listed & bit_at(axis)))
      order.axes[count++] = axis;
    listed |= bit_at(axis);
  }
  for (unsigned axis = layout->rank; axis--;)
    if (!(listed & bit_at(axis)))
      order.axes[count++] = axis;
  return order;
}

uint64_t layout_contiguity(const Layout *layout, unsigned axis) {
  AxisOrder order = layout_order(layout);
  Matrix bases = layout_bases(layout, fastest_input(layout));
  unsigned used = 0;
  for (unsigned i = 0; i < layout->rank; i++) {
    unsigned along = order.axes[i];
    uint64_t run = 1;
    for (; used < bases.count && run < layout_extent(layout, along) &&
           bases.columns[used] == layout_element(layout, along, run);
         used++)
      run *= 2;
    if (along == axis)
      return run;
  }
  return 1;
}

uint64_t layout_distinct(const Layout *layout, Input input) {
  Matrix bases = layout_bases(layout, input);
  return bit_at(matrix_rank(&bases));
}

uint64_t layout_reach(const Layout *layout, Input input, unsigned axis) {
  Matrix bases = layout_bases(layout, input);
  for (unsigned i = 0; i < bases.count; i++)
    bases.columns[i] = layout_coordinate(layout, bases.columns[i], axis);
  return bit_at(matrix_rank(&bases));
}
