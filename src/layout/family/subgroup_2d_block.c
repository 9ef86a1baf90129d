// What one of Intel's 2D block loads leaves in registers.
#include "layout/family.h"

static bool finish(Reporter *reporter, LayoutAttr *attr) {
  return attr->rank == 2 || report(reporter, attr->name, "this layout has 2 axes");
}

static bool build(const Fitting *fitting, const LayoutAttr *attr, Layout *layout) {
  uint64_t lanes = attr_number(attr, "threadsPerWarp", 1);
  uint64_t width = attr_item(attr, "instrShape", 1, 1);
  layout_step(layout, INPUT_REGISTER, 1, width / lanes);
  layout_step(layout, INPUT_LANE, 1, MIN(width, lanes));
  layout_step(layout, INPUT_LANE, 0, lanes / width);
  layout_grow(layout, 0, attr_item(attr, "instrShape", 0, 1));
  layout_step(layout, INPUT_REGISTER, 1, attr_number(attr, "numBlocks", 1));
  tile_by(layout, INPUT_WARP, attr, "warpsPerCTA", row_major(2), attr_order(attr, "order").axes[0]);
  fit_to_shape(fitting, attr, (AxisOrder){{0, 1}}, NO_AXIS, layout);
  return true;
}

const Family family_subgroup_2d_block = {
    .dialect = "ttig",
    .name = "subgroup_2d_block",
    .fields =
        (const FieldSpec[]){
            {"warpsPerCTA", FIELD_SIZES, .required = true},
            CLUSTER_FIELDS,
            {"instrShape", FIELD_SIZES, .required = true},
            {"numBlocks", FIELD_SIZE, .required = true, .tight = true},
            {"order", FIELD_ORDER, .required = true, .tight = true},
            {"kWidth", FIELD_SIZE, .tight = true},
            {"threadsPerWarp", FIELD_SIZE, .required = true, .tight = true},
            {0},
        },
    .finish = finish,
    .build = build,
};
