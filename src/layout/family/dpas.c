// The fragments of the systolic arrays of Intel's Xe GPUs.
#include "layout/family.h"

// Triton prints the shapes of one warp's A, B and C, and works them out again when it reads them.
static void derive_shape(Arena *arena, LayoutAttr *attr, const char *name, uint64_t rows,
                         uint64_t columns) {
  const uint64_t shape[] = {1, rows, columns};
  *attr_field(attr, name) = (Field){0};
  for (size_t i = COUNT_OF(shape) - attr->rank; i < COUNT_OF(shape); i++)
    attr_add(arena, attr, name, shape[i]);
}

static bool finish(Reporter *reporter, LayoutAttr *attr) {
  if (!attr_is_matrix(reporter, attr))
    return false;
  uint64_t m =
      attr_number(attr, "repeatCount", 1) * attr_item(attr, "repCluster", attr->rank - 2, 1);
  uint64_t n =
      attr_number(attr, "executionSize", 1) * attr_item(attr, "repCluster", attr->rank - 1, 1);
  uint64_t k = attr_number(attr, "systolicDepth", 1) * attr_number(attr, "opsPerChan", 1);
  derive_shape(reporter->arena, attr, "A", m, k);
  derive_shape(reporter->arena, attr, "B", k, n);
  derive_shape(reporter->arena, attr, "C", m, n);
  return true;
}

// Lanes fill a row of `width`, then wrap to the next rows; registers hold the rest of `height`.
static void add_rows(const LayoutAttr *attr, uint64_t width, uint64_t height, Layout *layout) {
  unsigned rows = attr->rank - 2, columns = attr->rank - 1;
  layout_step(layout, INPUT_LANE, columns, width);
  layout_step(layout, INPUT_LANE, rows, attr_number(attr, "threadsPerWarp", 16) / width);
  layout_grow(layout, rows, height);
}

static void add_cluster_of_tiles(const LayoutAttr *attr, unsigned axis, Layout *layout) {
  layout_step(layout, INPUT_REGISTER, axis, attr_item(attr, "repCluster", axis, 1));
}

static void add_warps(const Fitting *fitting, const LayoutAttr *attr, AxisOrder order,
                      unsigned shared_axis, Layout *layout) {
  tile_by(layout, INPUT_WARP, attr, "warpsPerCTA", row_major(attr->rank), shared_axis);
  fit_to_shape(fitting, attr, order, NO_AXIS, layout);
}

static bool build(const Fitting *fitting, const LayoutAttr *attr, Layout *layout) {
  add_rows(attr, attr_number(attr, "executionSize", 1), attr_number(attr, "repeatCount", 1),
           layout);
  add_cluster_of_tiles(attr, attr->rank - 1, layout);
  add_cluster_of_tiles(attr, attr->rank - 2, layout);
  add_warps(fitting, attr, row_major(attr->rank), NO_AXIS, layout);
  return true;
}

static bool build_operand(const Fitting *fitting, const LayoutAttr *parent, const Operand *operand,
                          Layout *layout) {
  uint64_t per_channel = attr_number(parent, "opsPerChan", 1);
  uint64_t depth = attr_number(parent, "systolicDepth", 1) * per_channel;
  // A lane holds 16 bits of A, or one wider element, and 32 bits of B.
  uint64_t packed = operand->is_a ? MAX(per_channel / 2, 1) : per_channel;
  layout_step(layout, INPUT_REGISTER, operand->k_axis, packed);
  if (operand->is_a)
    add_rows(parent, depth / packed, attr_number(parent, "repeatCount", 1), layout);
  else
    add_rows(parent, attr_number(parent, "executionSize", 1), depth, layout);
  add_cluster_of_tiles(parent, operand->other_axis, layout);
  add_warps(fitting, parent, operand->order, operand->k_axis, layout);
  return true;
}

const Family family_dpas = {
    .dialect = "ttig",
    .name = "dpas",
    .fields =
        (const FieldSpec[]){
            {"repeatCount", FIELD_SIZE, .required = true},
            {"systolicDepth", FIELD_SIZE, .required = true},
            {"executionSize", FIELD_SIZE, .required = true},
            {"opsPerChan", FIELD_SIZE, .required = true},
            {"fp4KPack", FIELD_SIZE},
            {"threadsPerWarp", FIELD_SIZE, .required = true},
            {"warpsPerCTA", FIELD_SIZES, .required = true},
            {"repCluster", FIELD_SIZES},
            {"A", FIELD_NUMBERS},
            {"B", FIELD_NUMBERS},
            {"C", FIELD_NUMBERS},
            {0},
        },
    .finish = finish,
    .build = build,
    .build_operand = build_operand,
};
