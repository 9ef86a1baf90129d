// A distributed layout that lists its bases. It stretches or shrinks to any shape of its rank.
#include "layout/family.h"

// A register that falls outside the shape is dropped, where a lane or a warp repeats the data.
static void shrink_to_shape(const Fitting *fitting, Layout *layout) {
  Matrix before = layout_bases(layout, INPUT_REGISTER), kept = {0};
  for (unsigned axis = 0; axis < layout->rank; axis++)
    layout_resize(layout, axis, log2_of(fitting->shape[axis]));
  Matrix after = layout_bases(layout, INPUT_REGISTER);
  for (unsigned i = 0; i < after.count; i++)
    if (after.columns[i] || !before.columns[i])
      matrix_push(&kept, after.columns[i]);
  layout_set_bases(layout, INPUT_REGISTER, &kept);
}

static bool build(const Fitting *fitting, const LayoutAttr *attr, Layout *layout) {
  attr_add_bases(attr, layout);
  AxisOrder order = layout_order(layout);
  for (unsigned i = 0; i < layout->rank; i++)
    layout_grow(layout, order.axes[i], fitting->shape[order.axes[i]]);
  shrink_to_shape(fitting, layout);
  return true;
}

static const FieldSpec fields[] = {
    {"register", FIELD_BASES, .required = true},
    {"lane", FIELD_BASES, .required = true},
    {"warp", FIELD_BASES, .required = true},
    {"block", FIELD_BASES, .shown = "[]"},
    {0},
};

const Family family_linear = {.dialect = "ttg", .name = "linear", .fields = fields, .build = build};

// The same, where a warp's basis may move along several axes.
const Family family_generic_linear = {
    .dialect = "ttg", .name = "generic_linear", .fields = fields, .build = build};
