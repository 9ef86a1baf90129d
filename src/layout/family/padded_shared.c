// Shared memory with gaps at fixed intervals. The bases give offsets before the gaps are counted.
#include "layout/family.h"

static void add_listed_bases(const LayoutAttr *attr, Layout *layout) {
  attr_add_bases(attr, INPUT_OFFSET, layout);
  attr_add_bases(attr, INPUT_BLOCK, layout);
}

// Triton prints bases that only count through the axes as an order and a shape.
static void abbreviate(Arena *arena, LayoutAttr *attr) {
  Layout listed = {.storage = IN_SHARED_MEMORY, .rank = attr->rank}, plain = listed;
  add_listed_bases(attr, &listed);
  AxisOrder order = layout_order(&listed);
  uint64_t axes[LAYOUT_MAX_RANK] = {0}, shape[LAYOUT_MAX_RANK] = {0};
  for (unsigned i = 0; i < attr->rank; i++) {
    axes[i] = order.axes[i];
    shape[i] = layout_extent(&listed, i);
    grow_to(&plain, order.axes[i], layout_extent(&listed, order.axes[i]));
  }
  if (listed.too_large || !layout_eq(&listed, &plain))
    return;
  attr_set_list(arena, attr, "order", axes, attr->rank);
  attr_set_list(arena, attr, "shape", shape, attr->rank);
  *attr_field(attr, "offset") = *attr_field(attr, "block") = (Field){0};
}

static bool finish(Reporter *reporter, LayoutAttr *attr) {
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
    add_listed_bases(attr, layout);
  } else if (attr_field(attr, "shape")->present) {
    tile_by(layout, INPUT_OFFSET, attr, "shape", attr_order(attr, "order"), NO_AXIS);
  } else {
    Layout cluster = cluster_of(fitting, attr, NO_AXIS);
    fit_to_shape(fitting, attr_order(attr, "order"), &cluster, layout);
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
