// A layout says which tensor element each place in the hardware holds. It is linear over GF(2):
// every bit of a place contributes one basis, and the element is their XOR. See Zhou et al.,
// "Linear Layouts" (arXiv:2505.23819).
//
// Both sides are single integers. A *place* is the inputs side by side, in the order of Input from
// the lowest bit. An *element* is its row-major index, so the last axis has the lowest bits.
// attr.h makes a layout from Triton's attribute text.
#pragma once

#include "base/buf.h"
#include "layout/gf2.h"

enum { LAYOUT_MAX_RANK = 16, LAYOUT_MAX_PADS = 8 };
// A tensor has at most 2^40 elements. Triton's own limit is 2^20.
enum { LAYOUT_MAX_ELEMENT_BITS = 40 };

typedef enum { IN_REGISTERS, IN_SHARED_MEMORY, IN_TENSOR_MEMORY } Storage;

typedef enum {
  INPUT_REGISTER, // of a distributed layout
  INPUT_LANE,
  INPUT_WARP,
  INPUT_OFFSET, // of shared memory, in elements and before padding
  INPUT_PARTITION,
  INPUT_ROW, // of tensor memory
  INPUT_COL,
  INPUT_BLOCK, // of all three: the CTA in its cluster
  INPUT_COUNT,
} Input;

// Triton's name for it, such as "lane".
const char *input_name(Input input);

// `amount` unused elements follow every `interval` elements. Both are powers of two.
typedef struct {
  uint32_t interval, amount;
} Pad;

// A plain value: copy it freely. With only `storage` and `rank` set, it has one place and one
// element.
typedef struct {
  Storage storage;
  unsigned rank;
  uint8_t axis_bits[LAYOUT_MAX_RANK]; // log2 of each extent
  uint8_t input_bits[INPUT_COUNT];
  Matrix bases; // place -> element. A zero basis repeats the data
  Pad pads[LAYOUT_MAX_PADS];
  unsigned pad_count;
  bool too_large; // building it ran out of bits, and it means nothing
} Layout;

// Sizes

static inline uint64_t layout_extent(const Layout *layout, unsigned axis) {
  return bit_at(layout->axis_bits[axis]);
}
static inline uint64_t layout_size(const Layout *layout, Input input) {
  return bit_at(layout->input_bits[input]);
}
unsigned layout_element_bits(const Layout *layout);
bool layout_same_shape(const Layout *a, const Layout *b);
// Whether the input is one of its storage's, even if it has no bits.
bool layout_has_input(const Layout *layout, Input input);

// Places and elements

// The element that is at `coordinate` along `axis`, and at 0 along the others. Add these up.
uint64_t layout_element(const Layout *layout, unsigned axis, uint64_t coordinate);
uint64_t layout_coordinate(const Layout *layout, uint64_t element, unsigned axis);
// Likewise for places.
uint64_t layout_place(const Layout *layout, Input input, uint64_t index);
uint64_t layout_index(const Layout *layout, uint64_t place, Input input);
// The thread in its CTA: the warp times the lanes, plus the lane.
uint64_t layout_thread(const Layout *layout, uint64_t place);
// Where an offset lands once padding is counted.
uint64_t layout_padded(const Layout *layout, uint64_t offset);

// Algebra

static inline uint64_t layout_apply(const Layout *layout, uint64_t place) {
  return matrix_apply(&layout->bases, place);
}
// The elements that the bits of one input reach.
Matrix layout_bases(const Layout *layout, Input input);
// Element -> the least place that holds it. matrix_kernel(&layout->bases) gives the other places.
Matrix layout_invert(const Layout *layout);
// Place in `from` -> the least place in `to` that holds the same element. `to` has the same rank,
// and no shorter extent.
Matrix layout_compose_inverse(const Layout *from, const Layout *to);
// Tiles `*inner` by `outer`: along each input and each axis, the bits of `outer` go on top.
void layout_product(Layout *inner, const Layout *outer);
// Of the shape, the bases and the padding.
uint64_t layout_hash(const Layout *layout);

// Building. Sizes are powers of two; one of 0 or 1 adds nothing.

// The product with `size` steps along one axis.
void layout_step(Layout *layout, Input input, unsigned axis, uint64_t size);
// Adds registers, offsets or columns until the extent is `size` or more.
void layout_grow(Layout *layout, unsigned axis, uint64_t size);
// The product with `size` copies.
void layout_repeat(Layout *layout, Input input, uint64_t size);
// One more bit of `input`, which reaches `coordinates`. Extents grow to hold them.
void layout_add_basis(Layout *layout, Input input, const uint64_t *coordinates);
// Replaces the bases of one input.
void layout_set_bases(Layout *layout, Input input, const Matrix *bases);
// Changes an extent. A basis loses a coordinate that no longer fits; new elements have no place.
void layout_resize(Layout *layout, unsigned axis, unsigned bits);
// Drops the registers that repeat another one.
void layout_drop_repeated_registers(Layout *layout);

// What Triton's analyses ask of a distributed layout. The order and the contiguity of a shared one
// are those of its offsets.

typedef struct {
  unsigned axes[LAYOUT_MAX_RANK];
} AxisOrder;

// The axes as a thread's registers first move along them, then the rest from last to first.
AxisOrder layout_order(const Layout *layout);
// How many consecutive elements along `axis` lie in a thread's first consecutive registers.
uint64_t layout_contiguity(const Layout *layout, unsigned axis);
// How many distinct elements one input reaches.
uint64_t layout_distinct(const Layout *layout, Input input);
// How many distinct coordinates along `axis` one input reaches.
uint64_t layout_reach(const Layout *layout, Input input, unsigned axis);
