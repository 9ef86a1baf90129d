#include "layout/describe.h"

#include "base/buf.h"

#include <inttypes.h>

// What follows "consecutive elements".
static void add_direction(Buf *out, const Layout *layout, unsigned axis) {
  if (layout->rank < 2)
    return;
  if (axis + 2 < layout->rank)
    buf_printf(out, " along axis %u", axis);
  else
    buf_add(out, axis + 1 == layout->rank ? S(" of a row") : S(" of a column"));
}

static void describe_thread(Buf *out, const Layout *layout) {
  Layout distinct = *layout;
  layout_drop_repeated_registers(&distinct);
  unsigned axis = layout_order(&distinct).axes[0];
  uint64_t held = layout_size(&distinct, INPUT_REGISTER), run = layout_contiguity(&distinct, axis);
  buf_add(out, S("each thread holds "));
  if (run == 1) {
    buf_printf(out, "%" PRIu64 " %s", held, held == 1 ? "element" : "separate elements");
  } else {
    if (held > run)
      buf_printf(out, "%" PRIu64 " runs of ", held / run);
    buf_printf(out, "%" PRIu64 " consecutive elements", run);
    add_direction(out, layout, axis);
  }
  uint64_t copies = layout_size(layout, INPUT_REGISTER) / held;
  if (copies > 1)
    buf_printf(out, ", %s in %" PRIu64 " registers", held == 1 ? "repeated" : "each", copies);
}

// The block that a warp's lanes and registers fill without gaps, from the tensor's corner.
static void describe_warp(Buf *out, const Layout *layout) {
  unsigned bits = layout->input_bits[INPUT_REGISTER] + layout->input_bits[INPUT_LANE];
  Matrix held = matrix_slice(&layout->bases, 0, bits);
  Buf extents = {0};
  unsigned filled = 0;
  for (unsigned axis = 0; axis < layout->rank; axis++) {
    unsigned along = 0;
    while (along < layout->axis_bits[axis] &&
           matrix_has(&held, layout_element(layout, axis, bit_at(along))))
      along++;
    buf_printf(&extents, "%s%" PRIu64, axis ? " x " : "", bit_at(along));
    filled += along;
  }
  buf_add(out, S("; a warp covers "));
  if (matrix_rank(&held) > filled)
    buf_printf(out, "%" PRIu64 " blocks of ", bit_at(matrix_rank(&held) - filled));
  buf_add(out, buf_str(&extents));
  if (layout->rank == 1)
    buf_add(out, filled ? S(" elements") : S(" element"));
  buf_free(&extents);
}

// Finds the rows whose bases also move along the row.
static void describe_swizzle(Buf *out, const Layout *layout, unsigned axis) {
  Matrix offsets = layout_bases(layout, INPUT_OFFSET), shifts = {0};
  MATRIX_EACH (basis, &offsets) {
    uint64_t along = layout_coordinate(layout, *basis, axis);
    if (along && *basis != layout_element(layout, axis, along))
      matrix_push(&shifts, along);
  }
  uint64_t moved = matrix_support(&shifts), group = moved & -moved;
  if (group == 1)
    buf_printf(out, "; elements are swizzled in %" PRIu64 " phases", bit_at(matrix_rank(&shifts)));
  else if (group)
    buf_printf(out, "; groups of %" PRIu64 " elements are swizzled in %" PRIu64 " phases", group,
               bit_at(matrix_rank(&shifts)));
  else if (!layout->pad_count)
    buf_add(out, S(", with no swizzle"));
}

static void describe_shared(Buf *out, const Layout *layout) {
  unsigned axis = layout_order(layout).axes[0];
  uint64_t run = layout_contiguity(layout, axis);
  if (run < layout_extent(layout, axis)) {
    buf_printf(out, "stored in strips of %" PRIu64 " element%s", run, run == 1 ? "" : "s");
    add_direction(out, layout, axis);
  } else if (axis + 2 < layout->rank) {
    buf_printf(out, "stored along axis %u first", axis);
  } else {
    buf_add(out, layout->rank == 1          ? S("stored in order")
                 : axis + 1 == layout->rank ? S("stored row by row")
                                            : S("stored column by column"));
  }
  describe_swizzle(out, layout, axis);
  for (unsigned i = 0; i < layout->pad_count; i++)
    buf_printf(out, "; every %u elements are followed by %u of padding", layout->pads[i].interval,
               layout->pads[i].amount);
  if (layout->input_bits[INPUT_PARTITION])
    buf_printf(out, "; it lies in %" PRIu64 " partitions", layout_size(layout, INPUT_PARTITION));
}

// Copies in other threads or CTAs. Zero offsets and columns are only unused room.
static void describe_copies(Buf *out, const Layout *layout) {
  uint64_t parts = layout_distinct(layout, INPUT_BLOCK);
  if (parts > 1)
    buf_printf(out, "; it is split between %" PRIu64 " CTAs", parts);
  Layout distinct = *layout;
  layout_drop_repeated_registers(&distinct);
  uint64_t copies = layout->storage == IN_REGISTERS
                        ? bit_at(distinct.bases.count - layout_element_bits(layout))
                        : layout_size(layout, INPUT_BLOCK) / parts;
  if (copies == 2)
    buf_add(out, S("; the data is held twice"));
  else if (copies > 2)
    buf_printf(out, "; the data is held %" PRIu64 " times", copies);
}

Str layout_describe(Arena *arena, const Layout *layout) {
  Buf out = {0};
  switch (layout->storage) {
  case IN_REGISTERS:
    describe_thread(&out, layout);
    describe_warp(&out, layout);
    break;
  case IN_SHARED_MEMORY:
    describe_shared(&out, layout);
    break;
  case IN_TENSOR_MEMORY:
    buf_printf(&out, "takes %" PRIu64 " rows of tensor memory, each %" PRIu64 " elements long",
               layout_size(layout, INPUT_ROW), layout_size(layout, INPUT_COL));
    break;
  }
  describe_copies(&out, layout);
  return buf_finish(&out, arena);
}

Str layout_element_text(Arena *arena, const Layout *layout, uint64_t element) {
  Buf out = {0};
  for (unsigned axis = 0; axis < layout->rank; axis++)
    buf_printf(&out, "%s%" PRIu64, axis ? ", " : "(", layout_coordinate(layout, element, axis));
  buf_add_char(&out, ')');
  return buf_finish(&out, arena);
}

Str layout_place_text(Arena *arena, const Layout *layout, uint64_t place) {
  static const Input widest_first[] = {INPUT_BLOCK,     INPUT_WARP,   INPUT_LANE, INPUT_REGISTER,
                                       INPUT_PARTITION, INPUT_OFFSET, INPUT_ROW,  INPUT_COL};
  Buf out = {0};
  for (size_t i = 0; i < COUNT_OF(widest_first); i++) {
    Input input = widest_first[i];
    uint64_t index = layout_index(layout, place, input);
    if (layout_has_input(layout, input) && (input != INPUT_BLOCK || layout->input_bits[input]))
      buf_printf(&out, "%s%s %" PRIu64, out.len ? ", " : "", input_name(input),
                 input == INPUT_OFFSET ? layout_padded(layout, index) : index);
  }
  return buf_finish(&out, arena);
}
