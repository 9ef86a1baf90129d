// Shared memory with gaps at fixed intervals. The bases give offsets before the gaps are counted.
#include "layout/family.h"

// Triton prints bases that only count through the axes as an order and a shape.
static void abbreviate(Arena *arena, LayoutAttr *attr) {
  Layout listed = {.storage = IN_SHARED_MEMORY, .rank = attr->rank}, plain = listed;
  attr_add_bases(attr, &listed);
  AxisOrder order = layout_order(&listed);
  for (unsigned i = 0; i < attr->rank; i++)
    layout_grow(&plain, order.axes[i], layout_extent(&listed, order.axes[i]));
  if (listed.too_large || listed.input_bits[INPUT_BLOCK] || !matrix_eq(&listed.bases, &plain.bases))
    return;
  *attr_field(attr, "offset") = *attr_field(attr, "block") = *attr_field(attr, "shape") =
      (Field){0};
  for (unsigned i = 0; i < attr->rank; i++) {
    attr_add(arena, attr, "order", order.axes[i]);
    attr_add(arena, attr, "shape", layout_extent(&listed, i));
  }
}

static bool finish(Reporter *reporter, LayoutAttr *attr) {
  if (!attr->pad_count)
    return report(reporter, attr->name, "padded_shared needs a padding, such as [32:+4]");
  bool lists_bases = attr_field(attr, "offset")->present;
  if (lists_bases == attr_field(attr, "order")->present)
    return report(reporter, attr->name, "padded_shared needs either `order` or `offset`");
  if (lists_bases && attr->rank)
    abbreviate(reporter->arena, attr);
  return true;
}

static bool build(const Fitting *fitting, const LayoutAttr *attr, Layout *layout) {
  memcpy(layout->pads, attr->pads, sizeof attr->pads);
  layout->pad_count = attr->pad_count;
  if (attr_field(attr, "offset")->present) {
    attr_add_bases(attr, layout);
  } else if (attr_field(attr, "shape")->present) {
    tile_by(layout, INPUT_OFFSET, attr, "shape", attr_order(attr, "order"), NO_AXIS);
  } else {
    fit_to_shape(fitting, attr, attr_order(attr, "order"), NO_AXIS, layout);
  }
  return true;
}

const Family family_padded_shared = {
    .dialect = "ttg",
    .name = "padded_shared",
    .storage = IN_SHARED_MEMORY,
    .has_pads = true,
    .fields =
        (const FieldSpec[]){
            {"order", FIELD_ORDER},
            {"shape", FIELD_SIZES},
            {"offset", FIELD_BASES},
            {"block", FIELD_BASES},
            CLUSTER_FIELDS,
            {0},
        },
    .finish = finish,
    .build = build,
};
