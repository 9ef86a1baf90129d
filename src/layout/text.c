#include "layout/text.h"

// Room for the text of one place: its coordinates or its indices, with their punctuation.
enum { MAX_CELL_BYTES = 24 * LAYOUT_MAX_RANK };

static unsigned digits_of(uint64_t number) {
  unsigned digits = 1;
  for (; number >= 10; number /= 10)
    digits++;
  return digits;
}

// These write into reserved room and return the end, as the grids have millions of cells.

static char *put_number(char *at, uint64_t number, unsigned width) {
  char *end = at + MAX(width, digits_of(number)), *digit = end;
  do
    *--digit = (char)('0' + number % 10);
  while (number /= 10);
  while (digit > at)
    *--digit = ' ';
  return end;
}

static char *put_repeated(char *at, char c, unsigned count) {
  while (count--)
    *at++ = c;
  return at;
}

// Part of a place or of an element, as it is printed.
typedef struct {
  unsigned shift, width;
  uint64_t mask;
  char prefix; // 0 for none
} Part;

typedef struct {
  Part items[LAYOUT_MAX_RANK];
  unsigned count;
} Parts;

static Part part_of(uint64_t unit, unsigned bits, char prefix) {
  return (Part){log2_of(unit), digits_of(bit_at(bits)), bits_below(bits), prefix};
}

static Parts coordinate_parts(const Layout *layout) {
  Parts parts = {.count = layout->rank};
  for (unsigned axis = 0; axis < layout->rank; axis++)
    parts.items[axis] = part_of(layout_element(layout, axis, 1), layout->axis_bits[axis], 0);
  return parts;
}

// B1:T37:4 for block, thread and register; in tensor memory, B1:R37:4 for block, row and column.
static Parts owner_parts(const Layout *layout) {
  const uint8_t *bits = layout->input_bits;
  bool in_registers = layout->storage == IN_REGISTERS;
  Input outer = in_registers ? INPUT_LANE : INPUT_ROW;
  Input inner = in_registers ? INPUT_REGISTER : INPUT_COL;
  Parts parts = {0};
  if (bits[INPUT_BLOCK])
    parts.items[parts.count++] =
        part_of(layout_place(layout, INPUT_BLOCK, 1), bits[INPUT_BLOCK], 'B');
  parts.items[parts.count++] = part_of(layout_place(layout, outer, 1),
                                       bits[outer] + bits[INPUT_WARP], in_registers ? 'T' : 'R');
  parts.items[parts.count++] = part_of(layout_place(layout, inner, 1), bits[inner], 0);
  return parts;
}

static void add_element(Buf *out, const Parts *coordinates, uint64_t element, char separator) {
  char *at = buf_reserve(out, MAX_CELL_BYTES);
  for (unsigned i = 0; i < coordinates->count; i++) {
    const Part *part = &coordinates->items[i];
    *at++ = (char)(i ? separator : '(');
    at = put_number(at, element >> part->shift & part->mask, part->width);
  }
  *at++ = ')';
  out->len = (size_t)(at - out->ptr);
}

// The padding of all its numbers goes in front.
static void add_owner(Buf *out, const Parts *parts, uint64_t place) {
  char *at = buf_reserve(out, MAX_CELL_BYTES);
  for (const Part *part = parts->items; part < parts->items + parts->count; part++)
    at = put_repeated(at, ' ', part->width - digits_of(place >> part->shift & part->mask));
  for (const Part *part = parts->items; part < parts->items + parts->count; part++) {
    at = put_repeated(at, ':', part > parts->items);
    at = put_repeated(at, part->prefix, part->prefix != 0);
    at = put_number(at, place >> part->shift & part->mask, 0);
  }
  out->len = (size_t)(at - out->ptr);
}

static void add_owners(Buf *out, const Parts *parts, uint64_t first, const Matrix *copies) {
  for (uint64_t copy = 0; copy < bit_at(copies->count); copy++) {
    buf_add(out, copy ? S("|") : S(""));
    add_owner(out, parts, first ^ matrix_apply(copies, copy));
  }
}

// How many trailing coordinates of a position are 0. The end of the tensor counts as its start.
static unsigned trailing_zeros(const Layout *layout, uint64_t position) {
  unsigned count = 0;
  while (count < layout->rank && !layout_coordinate(layout, position, layout->rank - 1 - count))
    count++;
  return count;
}

// A cell has all the owners of an element; in shared memory, the element at a place.
static void add_grid(Buf *out, const Layout *layout) {
  bool is_shared = layout->storage == IN_SHARED_MEMORY;
  Matrix contents = is_shared ? layout->bases : layout_invert(layout);
  Matrix copies = matrix_kernel(&layout->bases);
  Parts parts = is_shared ? coordinate_parts(layout) : owner_parts(layout);
  uint64_t row = layout_extent(layout, layout->rank - 1), end = bit_at(layout_element_bits(layout));
  for (uint64_t start = 0; start < end; start += row) {
    buf_repeat(out, '[', trailing_zeros(layout, start));
    buf_repeat(out, ' ', layout->rank - trailing_zeros(layout, start));
    for (uint64_t cell = start; cell < start + row; cell++) {
      buf_add(out, cell == start ? S("") : is_shared ? S(",") : S(", "));
      if (is_shared)
        add_element(out, &parts, matrix_apply(&contents, cell), ':');
      else
        add_owners(out, &parts, matrix_apply(&contents, cell), &copies);
    }
    buf_repeat(out, ']', trailing_zeros(layout, start + row));
    buf_add_char(out, '\n');
  }
}

static void add_heading(Buf *out, Str word, uint64_t number, Str end) {
  buf_add(out, word);
  buf_add_int(out, (int64_t)number);
  buf_add(out, end);
}

// A line for each index of `down`, with the element at each index of `across`.
static void add_table(Buf *out, const Layout *layout, uint64_t start, Input down, Input across) {
  Parts coordinates = coordinate_parts(layout);
  Matrix steps = layout_bases(layout, across);
  for (uint64_t line = 0; line < layout_size(layout, down); line++) {
    uint64_t first = layout_apply(layout, start | layout_place(layout, down, line));
    if (down == INPUT_ROW)
      add_heading(out, S("Row"), line, S(": "));
    for (uint64_t cell = 0; cell < layout_size(layout, across); cell++) {
      buf_add(out, cell ? S(", ") : S(""));
      add_element(out, &coordinates, first ^ matrix_apply(&steps, cell), ',');
    }
    buf_add_char(out, '\n');
  }
}

static void add_tables(Buf *out, const Layout *layout) {
  for (uint64_t block = 0; block < layout_size(layout, INPUT_BLOCK); block++) {
    uint64_t start = layout_place(layout, INPUT_BLOCK, block);
    if (layout->input_bits[INPUT_BLOCK])
      add_heading(out, S("Block"), block, S(":\n"));
    if (layout->storage == IN_TENSOR_MEMORY) {
      add_table(out, layout, start, INPUT_ROW, INPUT_COL);
      continue;
    }
    for (uint64_t warp = 0; warp < layout_size(layout, INPUT_WARP); warp++) {
      add_heading(out, S("Warp"), warp, S(":\n"));
      add_table(out, layout, start | layout_place(layout, INPUT_WARP, warp), INPUT_REGISTER,
                INPUT_LANE);
    }
  }
}

// Triton shows one position for each element, shared equally between the blocks, even where a
// layout that repeats data has more. This keeps only those places.
static Layout shown_places(const Layout *layout) {
  Layout shown = *layout;
  unsigned bits = layout_element_bits(layout);
  for (Input input = INPUT_COUNT; input--;) {
    Matrix bases = layout_bases(layout, input);
    matrix_truncate(&bases, bits);
    layout_set_bases(&shown, input, &bases);
    bits -= bases.count;
  }
  return shown;
}

static void add_offsets(Buf *out, const Layout *layout) {
  Parts coordinates = coordinate_parts(layout);
  for (uint64_t place = 0; place < bit_at(layout->bases.count); place++) {
    uint64_t offset = layout_index(layout, place, INPUT_OFFSET);
    uint64_t partition = layout_index(layout, place, INPUT_PARTITION);
    if (!offset && !partition)
      add_heading(out, S("Block: "), layout_index(layout, place, INPUT_BLOCK), S(":\n"));
    if (!offset && layout->input_bits[INPUT_PARTITION])
      add_heading(out, S("Partition: "), partition, S(":\n"));
    add_heading(out, S("Offset: "), layout_padded(layout, offset), S(" -> "));
    add_element(out, &coordinates, layout_apply(layout, place), ',');
    buf_add_char(out, '\n');
  }
}

void layout_text(Buf *out, const Layout *layout, TextView view) {
  bool is_shared = layout->storage == IN_SHARED_MEMORY;
  Layout shown = is_shared ? shown_places(layout) : *layout;
  if (view == VIEW_TENSOR)
    add_grid(out, &shown);
  else
    (is_shared ? add_offsets : add_tables)(out, &shown);
}
