// Blackwell's tensor memory: 128 rows, whose columns are counted here in elements.
#include "layout/family.h"

#include <inttypes.h>

static bool finish_matrix(Reporter *reporter, LayoutAttr *attr) {
  if (attr->rank && attr->rank != 2)
    return report(reporter, attr_field(attr, "CGALayout")->text, "tensor memory has 2 axes");
  attr->rank = 2;
  return true;
}

static bool finish(Reporter *reporter, LayoutAttr *attr) {
  uint64_t m = attr_number(attr, "blockM", 0);
  if (m != 64 && m != 128)
    return report(reporter, attr_field(attr, "blockM")->text, "`blockM` is 64 or 128");
  return finish_matrix(reporter, attr);
}

// Before Triton 3.6, `unpacked` gave each element a 32-bit cell of its own.
static uint64_t column_stride(const Fitting *fitting, const LayoutAttr *attr) {
  bool spreads = attr_number(attr, "unpacked", 0) && fitting->element_bits;
  return attr_number(attr, "colStride", spreads ? 32 / fitting->element_bits : 1);
}

// A block of 64 rows takes half of each warp's 32; the next block, if any, takes the other half.
static void add_half_rows(uint64_t rows, uint64_t columns, uint64_t block_columns, Layout *layout) {
  layout_step(layout, INPUT_ROW, 0, 16);
  uint64_t next_block[2] = {0};
  if (rows > 64)
    next_block[0] = 64;
  else if (columns > block_columns)
    next_block[1] = block_columns;
  layout_add_basis(layout, INPUT_ROW, next_block);
  layout_add_basis(layout, INPUT_ROW, (const uint64_t[]){16, 0});
  layout_add_basis(layout, INPUT_ROW, (const uint64_t[]){32, 0});
}

// With two CTAs, a block of 64 rows keeps its right half in the other 64.
static void fold_columns(Layout *layout) {
  Matrix rows = layout_bases(layout, INPUT_ROW), columns = layout_bases(layout, INPUT_COL);
  matrix_push(&rows, columns.count ? columns.columns[--columns.count] : 0);
  layout_set_bases(layout, INPUT_COL, &columns);
  layout_set_bases(layout, INPUT_ROW, &rows);
}

static bool build(const Fitting *fitting, const LayoutAttr *attr, Layout *layout) {
  Fitting cta = cta_part(fitting, attr);
  uint64_t rows = cta.shape[0], columns = cta.shape[1];
  uint64_t m = attr_number(attr, "blockM", 0), n = MIN(attr_number(attr, "blockN", 0), columns);
  if (rows < m)
    return report(fitting->reporter, attr_field(attr, "blockM")->text,
                  "each CTA has only %" PRIu64 " rows", rows);

  bool folds = m == 64 && attr_number(attr, "twoCTAs", 0);
  layout_repeat(layout, INPUT_COL, column_stride(fitting, attr));
  layout_repeat(layout, INPUT_COL, attr_number(attr, "fp4Padded", 0) ? 2 : 1);
  layout_step(layout, INPUT_COL, 1, n);
  if (m == 64 && !folds)
    add_half_rows(rows, columns, n, layout);
  else
    layout_step(layout, INPUT_ROW, 0, m);
  if (folds)
    fold_columns(layout);
  fit_to_shape(fitting, attr, (AxisOrder){{0, 1}}, NO_AXIS, layout);
  return true;
}

// Scales come in blocks of 128 x 4, folded into 32 rows of which each warp has a copy.
static bool build_scales(const Fitting *fitting, const LayoutAttr *attr, Layout *layout) {
  Fitting cta = cta_part(fitting, attr);
  layout_step(layout, INPUT_ROW, 0, 32);
  layout_repeat(layout, INPUT_ROW, 4);
  layout_step(layout, INPUT_COL, 1, 4);
  layout_step(layout, INPUT_COL, 0, cta.shape[0] > 64 ? 4 : 2);
  bool k_first = str_eq(attr_field(attr, "blockRepOrder")->text, S("kThenMn"));
  fit_to_shape(fitting, attr, (AxisOrder){{k_first, !k_first}}, NO_AXIS, layout);
  return true;
}

const Family family_tensor_memory = {
    .dialect = "ttng",
    .name = "tensor_memory_encoding",
    .storage = IN_TENSOR_MEMORY,
    .no_braces = true,
    .fields =
        (const FieldSpec[]){
            {"blockM", FIELD_SIZE, .required = true},
            {"blockN", FIELD_SIZE, .required = true},
            {"unpacked", FIELD_FLAG},
            {"colStride", FIELD_SIZE},
            {"CTASplitM", FIELD_SIZE, .assumed = "1"},
            {"CTASplitN", FIELD_SIZE, .assumed = "1"},
            {"CGALayout", FIELD_BASES, .hides_trivial = true},
            {"twoCTAs", FIELD_FLAG, .hides_trivial = true},
            {"fp4Padded", FIELD_FLAG, .hides_trivial = true},
            {0},
        },
    .finish = finish,
    .build = build,
};

const Family family_tensor_memory_scales = {
    .dialect = "ttng",
    .name = "tensor_memory_scales_encoding",
    .storage = IN_TENSOR_MEMORY,
    .no_braces = true,
    .fields =
        (const FieldSpec[]){
            {"CTASplitM", FIELD_SIZE, .assumed = "1"},
            {"CTASplitN", FIELD_SIZE, .assumed = "1"},
            {"CGALayout", FIELD_BASES, .hides_trivial = true},
            {"blockRepOrder", FIELD_WORD, .assumed = "mnThenK"},
            {0},
        },
    .finish = finish_matrix,
    .build = build_scales,
};
