// An operand of a dot. The family of the result's layout says how it is held.
#include "layout/family.h"

static bool finish(Reporter *reporter, LayoutAttr *attr) {
  const LayoutAttr *parent = attr->parent;
  attr->may_add_batch = parent->may_add_batch;
  attr->rank = parent->rank;
  if (attr_number(attr, "opIdx", 0) > 1)
    return report(reporter, attr_field(attr, "opIdx")->text, "`opIdx` is 0 for A or 1 for B");
  if (!parent->family->build_operand || parent->rank < 2)
    return report(reporter, attr_field(attr, "parent")->text,
                  "a dot's result cannot have this layout");
  uint64_t k_width = attr_number(attr, "kWidth", 0);
  return !k_width || is_power_of_two(k_width) ||
         report(reporter, attr_field(attr, "kWidth")->text, "`kWidth` is not a power of two");
}

static bool build(const Fitting *fitting, const LayoutAttr *attr, Layout *layout) {
  bool is_a = attr_number(attr, "opIdx", 0) == 0;
  Operand operand = {
      .is_a = is_a,
      .k_axis = layout->rank - (is_a ? 1 : 2),
      .other_axis = layout->rank - (is_a ? 2 : 1),
      .k_width = attr_number(attr, "kWidth", 0),
      .order = row_major(layout->rank),
      .text = attr->name,
  };
  operand.order.axes[0] = operand.k_axis;
  operand.order.axes[1] = operand.other_axis;
  return attr->parent->family->build_operand(fitting, attr->parent, &operand, layout);
}

const Family family_dot_op = {
    .dialect = "ttg",
    .name = "dot_op",
    .fields =
        (const FieldSpec[]){
            {"opIdx", FIELD_NUMBER, .required = true},
            {"parent", FIELD_PARENT, .required = true},
            {"kWidth", FIELD_NUMBER, .hides_trivial = true},
            {0},
        },
    .finish = finish,
    .build = build,
};
