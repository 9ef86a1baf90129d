// What a reduction leaves: the parent's layout without one axis.
#include "layout/family.h"

static bool finish(Reporter *reporter, LayoutAttr *attr) {
  const LayoutAttr *parent = attr->parent;
  attr->may_add_batch = parent->may_add_batch;
  if (parent->family->storage != IN_REGISTERS || parent->rank < 2)
    return report(reporter, attr_field(attr, "parent")->text,
                  "the parent of a slice is a distributed layout with 2 axes or more");
  attr->rank = parent->rank - 1;
  return attr_number(attr, "dim", 0) < parent->rank ||
         report(reporter, attr_field(attr, "dim")->text, "the parent has axes 0 to %u", attr->rank);
}

static bool build(const Fitting *fitting, const LayoutAttr *attr, Layout *layout) {
  unsigned removed = (unsigned)attr_number(attr, "dim", 0);
  Fitting wider = *fitting;
  wider.rank++;
  for (unsigned axis = 0; axis < wider.rank; axis++)
    wider.shape[axis] = axis == removed ? 1 : fitting->shape[axis - (axis > removed)];
  if (!build_attr(&wider, attr->parent, layout))
    return false;
  // An axis of extent 1 has no bits, so the bases stay as they are.
  layout->rank--;
  memmove(&layout->axis_bits[removed], &layout->axis_bits[removed + 1], layout->rank - removed);
  layout_drop_repeated_registers(layout);
  return true;
}

const Family family_slice = {
    .dialect = "ttg",
    .name = "slice",
    .fields =
        (const FieldSpec[]){
            {"dim", FIELD_NUMBER, .required = true},
            {"parent", FIELD_PARENT, .required = true},
            {0},
        },
    .finish = finish,
    .build = build,
};
