// The fragments of NVIDIA's mma.sync (version 2) and wgmma (version 3).
#include "layout/family.h"

static bool is_wgmma(const LayoutAttr *attr) {
  return attr_number(attr, "versionMajor", 0) == 3;
}

// The instruction's M for 0, and its N for 1. Version 2 lists a batch first; version 3 lists K
// last.
static uint64_t instruction(const LayoutAttr *attr, unsigned index) {
  unsigned listed = attr_field(attr, "instrShape")->numbers.count;
  unsigned first = is_wgmma(attr) || listed < 2 ? 0 : listed - 2;
  return attr_item(attr, "instrShape", first + index, index ? 8 : 16);
}

static bool finish(Reporter *reporter, LayoutAttr *attr) {
  if (attr_number(attr, "versionMajor", 0) != 2 && !is_wgmma(attr))
    return report(reporter, attr_field(attr, "versionMajor")->text,
                  "only versions 2 and 3 of nvidia_mma are linear layouts");
  for (unsigned i = 0; i < 2; i++)
    if (!is_power_of_two(instruction(attr, i)) || instruction(attr, i) < 8)
      return report(reporter, attr_field(attr, "instrShape")->text,
                    "M and N of the instruction are powers of two, 8 or more");
  return attr->rank >= 2 || report(reporter, attr->name, "this layout has 2 axes or more");
}

// Four lanes share a run along the first axis of `order`, and eight such groups lie along the
// second.
static void add_fragment(Layout *layout, AxisOrder order, uint64_t per_lane, uint64_t along,
                         uint64_t across) {
  layout_step(layout, INPUT_REGISTER, order.axes[0], per_lane);
  layout_step(layout, INPUT_LANE, order.axes[0], 4);
  layout_step(layout, INPUT_LANE, order.axes[1], 8);
  layout_grow(layout, order.axes[1], across);
  layout_grow(layout, order.axes[0], along);
}

static void add_warps(const Fitting *fitting, const LayoutAttr *attr, AxisOrder order,
                      unsigned shared_axis, Layout *layout) {
  // The four warps of a warpgroup stack along M.
  AxisOrder warp_order = row_major(attr->rank);
  if (is_wgmma(attr)) {
    warp_order.axes[0] = attr->rank - 2;
    warp_order.axes[1] = attr->rank - 1;
  }
  tile_by(layout, INPUT_WARP, attr, "warpsPerCTA", warp_order, shared_axis);
  fit_to_shape(fitting, attr, order, shared_axis, layout);
}

static bool build(const Fitting *fitting, const LayoutAttr *attr, Layout *layout) {
  AxisOrder order = row_major(attr->rank);
  add_fragment(layout, order, 2, instruction(attr, 1), instruction(attr, 0));
  add_warps(fitting, attr, order, NO_AXIS, layout);
  return true;
}

static bool build_operand(const Fitting *fitting, const LayoutAttr *parent, const Operand *operand,
                          Layout *layout) {
  if (is_wgmma(parent) && !operand->is_a)
    return report(fitting->reporter, operand->text, "wgmma reads B from shared memory only");
  // Triton 3.1 leaves kWidth out for wgmma, where it is one 32-bit register.
  uint64_t k_width = operand->k_width;
  if (!k_width && fitting->element_bits)
    k_width = MAX(32 / fitting->element_bits, 1);
  if (!is_power_of_two(k_width))
    return report(fitting->reporter, operand->text, "this operand needs `kWidth`");
  uint64_t m = instruction(parent, 0);
  // The 8 x 8 instruction, for f64, has half the depth.
  add_fragment(layout, operand->order, k_width, k_width * (m == 8 ? 4 : 8), operand->is_a ? m : 8);
  add_warps(fitting, parent, operand->order, operand->k_axis, layout);
  return true;
}

const Family family_nvidia_mma = {
    .dialect = "ttg",
    .name = "nvidia_mma",
    .fields =
        (const FieldSpec[]){
            {"versionMajor", FIELD_NUMBER, .required = true},
            {"versionMinor", FIELD_NUMBER, .shown = "0"},
            {"warpsPerCTA", FIELD_SIZES, .required = true},
            CLUSTER_FIELDS,
            {"instrShape", FIELD_NUMBERS},
            {0},
        },
    .finish = finish,
    .build = build,
    .build_operand = build_operand,
};
