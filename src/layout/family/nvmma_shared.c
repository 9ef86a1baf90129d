// The shared memory that NVIDIA's TMA writes and its tensor cores read: boxes of rows, each row
// one swizzle wide, with its 16-byte groups permuted over every 8 rows.
#include "layout/family.h"

#include <inttypes.h>

enum { MAX_BOX_EXTENT = 256, GROUP_BITS = 128 };

static bool finish(Reporter *reporter, LayoutAttr *attr) {
  uint64_t bytes = attr_number(attr, "swizzlingByteWidth", 0);
  if (bytes != 0 && bytes != 32 && bytes != 64 && bytes != 128)
    return report(reporter, attr_field(attr, "swizzlingByteWidth")->text,
                  "`swizzlingByteWidth` is 0, 32, 64 or 128");
  if (attr_number(attr, "elementBitWidth", 0) > GROUP_BITS)
    return report(reporter, attr_field(attr, "elementBitWidth")->text,
                  "`elementBitWidth` is at most 128");
  Field *rank = attr_field(attr, "rank");
  uint64_t stated = attr_number(attr, "rank", attr->rank ? attr->rank : 2);
  if (stated > LAYOUT_MAX_RANK || (attr->rank && stated != attr->rank))
    return report(reporter, rank->text, "this cannot be the layout's rank");
  rank->present &= !attr->rank;
  attr->rank = (unsigned)stated;
  attr->shows_ctas = stated != 2;
  return true;
}

// Padded fp4 leaves 8 of every 16 bytes unused.
static uint64_t column_at(NvmmaFormat format, uint64_t position) {
  return format.fp4_padded ? position / 16 * 8 + position % 8 : position;
}

// Offset -> row * columns + column. Each strip of `width` columns is stored whole.
static Matrix swizzle_box(NvmmaFormat format, uint64_t width, uint64_t rows, uint64_t columns) {
  uint64_t positions = 8 * format.swizzle_bytes / format.element_bits;
  uint64_t group = GROUP_BITS / format.element_bits, phases = format.swizzle_bytes / 16;
  Matrix box = {0};
  for (uint64_t position = 1; position < positions; position *= 2)
    matrix_push(&box, column_at(format, position));
  for (uint64_t row = 1; row < rows; row *= 2) {
    uint64_t phase = row * phases / NVMMA_SWIZZLE_ROWS % phases;
    matrix_push(&box, row * columns + column_at(format, group * phase));
  }
  for (uint64_t strip = width; strip < columns; strip *= 2)
    matrix_push(&box, strip);
  return box;
}

static bool add_swizzle(const Fitting *fitting, const LayoutAttr *attr, NvmmaFormat format,
                        uint64_t width, Layout *layout) {
  // Triton views the box as a matrix. Transposed, it has as many rows as the last axis is long.
  uint64_t size = bit_at(layout_element_bits(layout));
  uint64_t rows = format.transposed && layout->rank > 1 ? layout_extent(layout, layout->rank - 1)
                                                        : size / width;
  if (rows < NVMMA_SWIZZLE_ROWS)
    return report(fitting->reporter, attr->name,
                  "this swizzle needs %d rows in each CTA, and there are %" PRIu64,
                  NVMMA_SWIZZLE_ROWS, rows);
  Matrix box = swizzle_box(format, width, rows, size / rows);
  Matrix swizzled = matrix_compose(&layout->bases, &box);
  layout_set_bases(layout, INPUT_OFFSET, &swizzled);
  return true;
}

bool build_nvmma(const Fitting *fitting, const LayoutAttr *attr, NvmmaFormat format,
                 Layout *layout) {
  Fitting cta = cta_part(fitting, attr);
  unsigned contiguous = format.transposed ? 0 : attr->rank - 1;
  uint64_t packing = format.fp4_padded ? 2 : 1, extent = cta.shape[contiguous];
  uint64_t width = format.swizzle_bytes ? 8 * format.swizzle_bytes / format.element_bits / packing
                                        : MIN(extent, MAX_BOX_EXTENT / packing);
  if (!width || extent < width)
    return report(fitting->reporter, attr->name,
                  "this swizzle needs %" PRIu64
                  " elements along axis %u in each CTA, and there are %" PRIu64,
                  width, contiguous, extent);

  layout_grow(layout, contiguous, width);
  for (unsigned axis = attr->rank; axis--;)
    if (axis != contiguous)
      layout_grow(layout, axis, MIN(cta.shape[axis], MAX_BOX_EXTENT));
  if (format.swizzle_bytes && !add_swizzle(fitting, attr, format, width, layout))
    return false;
  AxisOrder boxes = {0};
  for (unsigned axis = 0; axis < attr->rank; axis++)
    boxes.axes[axis] = axis;
  fit_to_shape(fitting, attr, boxes, NO_AXIS, layout);
  return true;
}

static bool build(const Fitting *fitting, const LayoutAttr *attr, Layout *layout) {
  NvmmaFormat format = {.swizzle_bytes = attr_number(attr, "swizzlingByteWidth", 0),
                        .element_bits = attr_number(attr, "elementBitWidth", 0),
                        .transposed = attr_number(attr, "transposed", 0),
                        .fp4_padded = attr_number(attr, "fp4Padded", 0)};
  return build_nvmma(fitting, attr, format, layout);
}

const Family family_nvmma_shared = {
    .dialect = "ttg",
    .name = "nvmma_shared",
    .storage = IN_SHARED_MEMORY,
    .fields =
        (const FieldSpec[]){
            {"swizzlingByteWidth", FIELD_NUMBER, .required = true},
            {"transposed", FIELD_FLAG, .shown = "false"},
            {"elementBitWidth", FIELD_SIZE, .required = true},
            {"fp4Padded", FIELD_FLAG, .hides_trivial = true},
            {"rank", FIELD_COUNT, .assumed = "2"},
            CLUSTER_FIELDS,
            {0},
        },
    .finish = finish,
    .build = build,
};
