// The fragments of the matrix cores of AMD's RDNA 3 (version 1), RDNA 4 (2) and gfx1250 (3).
#include "layout/family.h"

// Each half of a warp lies across one side of a 16 x 16 tile.
enum { HALF_WARP = 16 };

// Triton 3.7 replaced warpsPerCTA and tilesPerWarp by a layout of tiles.
static bool has_tile_layout(const LayoutAttr *attr) {
  return attr_field(attr, "ctaLayout")->present;
}

static bool is_transposed(const LayoutAttr *attr) {
  return attr_number(attr, "isTranspose", 0) || attr_number(attr, "isTransposed", 0);
}

// M, N or K.
static uint64_t instruction(const LayoutAttr *attr, unsigned index) {
  return attr_item(attr, "instrShape", index, 16);
}

static bool finish(Reporter *reporter, LayoutAttr *attr) {
  uint64_t version = attr_number(attr, "version", 1);
  if (version < 1 || version > 3)
    return report(reporter, attr_field(attr, "version")->text, "`version` is 1, 2 or 3");
  if (has_tile_layout(attr) == attr_field(attr, "warpsPerCTA")->present)
    return report(reporter, attr->name, "amd_wmma needs either `ctaLayout` or `warpsPerCTA`");
  if ((instruction(attr, 0) != 16 && instruction(attr, 0) != 32) || instruction(attr, 1) != 16 ||
      !is_power_of_two(instruction(attr, 2)))
    return report(reporter, attr_field(attr, "instrShape")->text,
                  "the instruction is 16 x 16 or 32 x 16, and its K is a power of two");
  // One warp with one tile lists no basis, and Triton reads `rank` but does not print it.
  attr->may_add_batch = !attr->rank && !attr_field(attr, "rank")->present;
  attr->rank = attr->rank ? attr->rank : (unsigned)attr_number(attr, "rank", 2);
  attr_field(attr, "rank")->present = false;
  return attr_is_matrix(reporter, attr);
}

static Layout tile_layout(const LayoutAttr *attr, unsigned rank) {
  Layout tiles = {.rank = rank};
  attr_add_bases(attr, &tiles);
  return tiles;
}

static void add_result_tile(const LayoutAttr *attr, Layout *layout) {
  unsigned across = layout->rank - (is_transposed(attr) ? 2 : 1);
  unsigned along = layout->rank - (is_transposed(attr) ? 1 : 2);
  layout_step(layout, INPUT_LANE, across, HALF_WARP);
  // In version 1 the halves of the warp take turns; later each takes eight in a row.
  bool alternates = attr_number(attr, "version", 1) == 1;
  layout_step(layout, INPUT_REGISTER, along, alternates ? 1 : 8);
  layout_step(layout, INPUT_LANE, along, 2);
  layout_grow(layout, along, alternates ? 16 : instruction(attr, 0));
}

static bool build(const Fitting *fitting, const LayoutAttr *attr, Layout *layout) {
  add_result_tile(attr, layout);
  if (has_tile_layout(attr)) {
    Layout tiles = tile_layout(attr, layout->rank);
    layout_product(layout, &tiles);
  } else {
    for (unsigned axis = layout->rank; axis--;) {
      layout_step(layout, INPUT_REGISTER, axis, attr_item(attr, "tilesPerWarp", axis, 1));
      layout_step(layout, INPUT_WARP, axis, attr_item(attr, "warpsPerCTA", axis, 1));
      if (axis == layout->rank - 1)
        layout_grow(layout, axis, fitting->shape[axis]);
    }
  }
  fit_to_shape(fitting, attr, row_major(layout->rank), NO_AXIS, layout);
  return true;
}

// Returns the depth that the lanes and kWidth stand for.
static uint64_t add_operand_tile(const LayoutAttr *parent, const Operand *operand, Layout *layout) {
  bool halves_repeat = attr_number(parent, "version", 1) == 1;
  uint64_t k_width = operand->k_width ? operand->k_width : halves_repeat ? 16 : 8;
  layout_step(layout, INPUT_REGISTER, operand->k_axis, k_width);
  layout_step(layout, INPUT_LANE, operand->other_axis, HALF_WARP);
  if (halves_repeat)
    layout_repeat(layout, INPUT_LANE, 2);
  else
    layout_step(layout, INPUT_LANE, operand->k_axis, 2);
  return 2 * k_width;
}

static bool build_operand(const Fitting *fitting, const LayoutAttr *parent, const Operand *operand,
                          Layout *layout) {
  uint64_t covered = add_operand_tile(parent, operand, layout), depth = instruction(parent, 2);
  uint64_t tiles_across = attr_item(parent, "tilesPerWarp", operand->other_axis, 1);
  if (tiles_across > 1)
    depth = MAX(depth, fitting->shape[operand->k_axis]);
  layout_step(layout, INPUT_REGISTER, operand->k_axis, depth / covered);
  layout_grow(layout, operand->other_axis,
              instruction(parent, operand->is_a == is_transposed(parent)));

  if (has_tile_layout(parent)) {
    Layout tiles = tile_layout(parent, layout->rank);
    layout_resize(&tiles, operand->k_axis, 0);
    layout_drop_repeated_registers(&tiles);
    layout_product(layout, &tiles);
  } else {
    layout_step(layout, INPUT_REGISTER, operand->other_axis, tiles_across);
    tile_by(layout, INPUT_WARP, parent, "warpsPerCTA", row_major(layout->rank), operand->k_axis);
  }
  // The Tritons that spell it with warpsPerCTA split K between CTAs.
  fit_to_shape(fitting, parent, operand->order, has_tile_layout(parent) ? operand->k_axis : NO_AXIS,
               layout);
  return true;
}

const Family family_amd_wmma = {
    .dialect = "ttg",
    .name = "amd_wmma",
    .fields =
        (const FieldSpec[]){
            {"version", FIELD_NUMBER},
            {"isTranspose", FIELD_FLAG},
            {"isTransposed", FIELD_FLAG},
            {"warpsPerCTA", FIELD_SIZES},
            {"ctaLayout", FIELD_GROUP},
            {"register", FIELD_BASES, .grouped = true, .hides_trivial = true},
            {"warp", FIELD_BASES, .grouped = true, .hides_trivial = true},
            CLUSTER_FIELDS,
            {"tilesPerWarp", FIELD_SIZES, .hides_trivial = true},
            {"instrShape", FIELD_NUMBERS, .assumed = "[16, 16, 16]"},
            {"rank", FIELD_COUNT},
            {0},
        },
    .finish = finish,
    .build = build,
    .build_operand = build_operand,
};
