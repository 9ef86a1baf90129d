// Each thread holds a small block; threads tile a warp's share, and warps tile the CTA's.
#include "layout/family.h"

// Lanes and warps that differ along `shared_axis` hold the same data.
static void add_threads(const Fitting *fitting, const LayoutAttr *attr, unsigned shared_axis,
                        Layout *layout) {
  AxisOrder order = attr_order(attr, "order");
  tile_by(layout, INPUT_LANE, attr, "threadsPerWarp", order, shared_axis);
  tile_by(layout, INPUT_WARP, attr, "warpsPerCTA", order, shared_axis);
  fit_to_shape(fitting, attr, order, shared_axis, layout);
}

static bool build(const Fitting *fitting, const LayoutAttr *attr, Layout *layout) {
  tile_by(layout, INPUT_REGISTER, attr, "sizePerThread", attr_order(attr, "order"), NO_AXIS);
  add_threads(fitting, attr, NO_AXIS, layout);
  return true;
}

// A dot without matrix cores: each thread holds all of K.
static bool build_operand(const Fitting *fitting, const LayoutAttr *parent, const Operand *operand,
                          Layout *layout) {
  AxisOrder order = attr_order(parent, "order");
  for (unsigned i = 0; i < layout->rank; i++) {
    unsigned axis = order.axes[i];
    layout_step(layout, INPUT_REGISTER, axis,
                axis == operand->k_axis ? fitting->shape[axis]
                                        : attr_item(parent, "sizePerThread", axis, 1));
  }
  add_threads(fitting, parent, operand->k_axis, layout);
  return true;
}

const Family family_blocked = {
    .dialect = "ttg",
    .name = "blocked",
    .fields =
        (const FieldSpec[]){
            {"sizePerThread", FIELD_SIZES, .required = true},
            {"threadsPerWarp", FIELD_SIZES, .required = true},
            {"warpsPerCTA", FIELD_SIZES, .required = true},
            {"order", FIELD_ORDER, .required = true},
            CLUSTER_FIELDS,
            {0},
        },
    .build = build,
    .build_operand = build_operand,
};
