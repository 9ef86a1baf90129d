// The fragments of the matrix cores of AMD's CDNA.
#include "layout/family.h"

enum { LANES = 64 };

static bool finish(Reporter *reporter, LayoutAttr *attr) {
  for (unsigned i = 0; i < 2; i++) {
    uint64_t size = attr_item(attr, "instrShape", i, 0);
    if (!is_power_of_two(size) || size < 4 || size > LANES)
      return report(reporter, attr_field(attr, "instrShape")->text,
                    "M and N of the instruction are powers of two from 4 to 64");
  }
  return attr_is_matrix(reporter, attr);
}

static bool has_f64_result(const LayoutAttr *attr) {
  return attr_number(attr, "elementBitWidth", 32) == 64 ||
         str_eq(attr_field(attr, "elementType")->text, S("f64"));
}

// A lane holds `run` consecutive elements along one axis; `width` lanes lie across the other.
static void add_lanes(Layout *layout, unsigned along, uint64_t run, unsigned across,
                      uint64_t width) {
  layout_step(layout, INPUT_REGISTER, along, run);
  layout_step(layout, INPUT_LANE, across, width);
  layout_step(layout, INPUT_LANE, along, LANES / width);
}

static bool build(const Fitting *fitting, const LayoutAttr *attr, Layout *layout) {
  unsigned m_axis = attr->rank - 2, n_axis = attr->rank - 1;
  uint64_t m = attr_item(attr, "instrShape", 0, 0), n = attr_item(attr, "instrShape", 1, 0);
  uint64_t run = has_f64_result(attr) ? 1 : 4;
  if (attr_number(attr, "isTransposed", 0))
    add_lanes(layout, n_axis, run, m_axis, m);
  else
    add_lanes(layout, m_axis, run, n_axis, n);
  layout_grow(layout, m_axis, m);
  layout_grow(layout, n_axis, n);

  layout_step(layout, INPUT_REGISTER, n_axis, attr_item(attr, "tilesPerWarp", n_axis, 1));
  layout_step(layout, INPUT_WARP, n_axis, attr_item(attr, "warpsPerCTA", n_axis, 1));
  uint64_t covered = n * attr_item(attr, "tilesPerWarp", n_axis, 1);
  layout_step(layout, INPUT_REGISTER, n_axis,
              fitting->shape[n_axis] / covered / attr_item(attr, "warpsPerCTA", n_axis, 1));
  layout_step(layout, INPUT_REGISTER, m_axis, attr_item(attr, "tilesPerWarp", m_axis, 1));
  for (unsigned axis = n_axis; axis--;)
    layout_step(layout, INPUT_WARP, axis, attr_item(attr, "warpsPerCTA", axis, 1));
  fit_to_shape(fitting, attr, row_major(attr->rank), NO_AXIS, layout);
  return true;
}

static bool build_operand(const Fitting *fitting, const LayoutAttr *parent, const Operand *operand,
                          Layout *layout) {
  if (!operand->k_width)
    return report(fitting->reporter, operand->text, "an operand of amd_mfma needs `kWidth`");
  uint64_t width = attr_item(parent, "instrShape", !operand->is_a, 0);
  add_lanes(layout, operand->k_axis, operand->k_width, operand->other_axis, width);
  // A 64 x 4 product is sixteen 4 x 4 instructions, each a step further along K.
  if (width == LANES && attr_item(parent, "instrShape", operand->is_a, 0) == 4)
    layout_step(layout, INPUT_REGISTER, operand->k_axis, 16);
  layout_grow(layout, operand->k_axis, fitting->shape[operand->k_axis]);
  layout_step(layout, INPUT_REGISTER, operand->other_axis,
              attr_item(parent, "tilesPerWarp", operand->other_axis, 1));
  tile_by(layout, INPUT_WARP, parent, "warpsPerCTA", row_major(parent->rank), operand->k_axis);
  // Unlike NVIDIA's, these operands are split between CTAs along K too.
  fit_to_shape(fitting, parent, operand->order, NO_AXIS, layout);
  return true;
}

const Family family_amd_mfma = {
    .dialect = "ttg",
    .name = "amd_mfma",
    .fields =
        (const FieldSpec[]){
            {"version", FIELD_NUMBER},
            {"versionMajor", FIELD_NUMBER},
            {"versionMinor", FIELD_NUMBER},
            {"warpsPerCTA", FIELD_SIZES, .required = true},
            {"instrShape", FIELD_NUMBERS, .required = true},
            {"isTransposed", FIELD_FLAG, .shown = "false"},
            CLUSTER_FIELDS,
            {"tilesPerWarp", FIELD_SIZES, .hides_trivial = true},
            {"elementBitWidth", FIELD_SIZE, .assumed = "32"},
            {"elementType", FIELD_WORD, .assumed = "f32"},
            {0},
        },
    .finish = finish,
    .build = build,
    .build_operand = build_operand,
};
