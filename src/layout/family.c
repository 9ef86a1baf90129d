#include "layout/family.h"

#include <assert.h>
#include <inttypes.h>

static const Family *const families[] = {
    &family_blocked,
    &family_slice,
    &family_dot_op,
    &family_nvidia_mma,
    &family_amd_mfma,
    &family_amd_wmma,
    &family_dpas,
    &family_subgroup_2d_block,
    &family_linear,
    &family_generic_linear,
    &family_swizzled_shared,
    &family_amd_rotating_shared,
    &family_nvmma_shared,
    &family_padded_shared,
    &family_shared_linear,
    &family_partitioned_shared,
    &family_tensor_memory,
    &family_tensor_memory_scales,
};

const Family *family_named(Str name) {
  DialectName split = dialect_split(str_drop(name, 1));
  for (size_t i = 0; i < COUNT_OF(families); i++) {
    const Family *family = families[i];
    if (str_eq(split.dialect, str_of(family->dialect)) &&
        (str_eq(split.rest, str_of(family->name)) ||
         (family->old_name && str_eq(split.rest, str_of(family->old_name)))))
      return family;
  }
  return NULL;
}

LayoutAttr *attr_new(Arena *arena, Str name) {
  LayoutAttr *attr = ARENA_NEW(arena, LayoutAttr, 1);
  *attr = (LayoutAttr){family_named(name), name};
  size_t count = 0;
  while (attr->family->fields[count].name)
    count++;
  attr->fields = ARENA_NEW(arena, Field, count);
  return attr;
}

bool report(Reporter *reporter, Str at, const char *format, ...) {
  if (!reporter->error)
    return false;
  va_list args;
  va_start(args, format);
  *reporter->error = (LayoutError){arena_vprintf(reporter->arena, format, args), at};
  va_end(args);
  return false;
}

Field *attr_field(const LayoutAttr *attr, const char *name) {
  for (size_t i = 0; attr->family->fields[i].name; i++)
    if (!strcmp(attr->family->fields[i].name, name))
      return &attr->fields[i];
  return NULL;
}

uint64_t attr_item(const LayoutAttr *attr, const char *name, unsigned index, uint64_t fallback) {
  const Field *field = attr_field(attr, name);
  assert(field);
  return index < field->numbers.count ? field->numbers.items[index] : fallback;
}

uint64_t attr_number(const LayoutAttr *attr, const char *name, uint64_t fallback) {
  return attr_item(attr, name, 0, fallback);
}

void attr_add(Arena *arena, LayoutAttr *attr, const char *name, uint64_t number) {
  Field *field = attr_field(attr, name);
  field->present = true;
  VEC_PUSH(arena, &field->numbers, number);
}

AxisOrder attr_order(const LayoutAttr *attr, const char *name) {
  AxisOrder order = row_major(attr->rank);
  for (unsigned i = 0; i < attr->rank; i++)
    order.axes[i] = (unsigned)attr_item(attr, name, i, order.axes[i]);
  return order;
}

// `field` may be NULL.
static void add_bases(const Field *field, unsigned rank, Input input, Layout *layout) {
  for (uint32_t first = 0; field && first < field->numbers.count; first += rank)
    layout_add_basis(layout, input, &field->numbers.items[first]);
}

void attr_add_bases(const LayoutAttr *attr, Layout *layout) {
  for (Input input = 0; input < INPUT_COUNT; input++)
    add_bases(attr_field(attr, input_name(input)), attr->rank, input, layout);
}

bool attr_is_matrix(Reporter *reporter, const LayoutAttr *attr) {
  return attr->rank == 2 || attr->rank == 3 ||
         report(reporter, attr->name, "this layout has 2 axes, or 3 with a batch, not %u",
                attr->rank);
}

AxisOrder row_major(unsigned rank) {
  AxisOrder order = {0};
  for (unsigned i = 0; i < rank; i++)
    order.axes[i] = rank - 1 - i;
  return order;
}

void tile_by(Layout *layout, Input input, const LayoutAttr *attr, const char *sizes,
             AxisOrder order, unsigned shared_axis) {
  for (unsigned i = 0; i < layout->rank; i++) {
    unsigned axis = order.axes[i];
    if (axis == shared_axis)
      layout_repeat(layout, input, attr_item(attr, sizes, axis, 1));
    else
      layout_step(layout, input, axis, attr_item(attr, sizes, axis, 1));
  }
}

static void add_old_cluster(const LayoutAttr *attr, Layout *cluster) {
  if (attr->family->storage == IN_TENSOR_MEMORY) {
    layout_step(cluster, INPUT_BLOCK, 0, attr_number(attr, "CTASplitM", 1));
    layout_step(cluster, INPUT_BLOCK, 1, attr_number(attr, "CTASplitN", 1));
    return;
  }
  AxisOrder order = attr_order(attr, "CTAOrder");
  for (unsigned i = 0; i < attr->rank; i++) {
    uint64_t parts = attr_item(attr, "CTASplitNum", order.axes[i], 1);
    layout_step(cluster, INPUT_BLOCK, order.axes[i], parts);
    layout_repeat(cluster, INPUT_BLOCK, attr_item(attr, "CTAsPerCGA", order.axes[i], 1) / parts);
  }
}

// Its `block` input, cut down to the shape.
static Layout cluster_of(const Fitting *fitting, const LayoutAttr *attr, unsigned shared_axis) {
  Layout cluster = {.rank = fitting->rank};
  const Field *listed = attr_field(attr, "CGALayout");
  add_bases(listed, attr->rank, INPUT_BLOCK, &cluster);
  if (listed && !cluster.bases.count)
    add_old_cluster(attr, &cluster);
  for (unsigned axis = 0; axis < cluster.rank; axis++) {
    unsigned most = axis == shared_axis ? 0 : log2_of(fitting->shape[axis]);
    layout_resize(&cluster, axis, MIN(cluster.axis_bits[axis], most));
  }
  return cluster;
}

Fitting cta_part(const Fitting *fitting, const LayoutAttr *attr) {
  Layout cluster = cluster_of(fitting, attr, NO_AXIS);
  Fitting part = *fitting;
  for (unsigned axis = 0; axis < part.rank; axis++)
    part.shape[axis] /= layout_extent(&cluster, axis);
  return part;
}

void fit_to_shape(const Fitting *fitting, const LayoutAttr *attr, AxisOrder order,
                  unsigned shared_axis, Layout *layout) {
  Layout cluster = cluster_of(fitting, attr, shared_axis);
  for (unsigned i = 0; i < layout->rank; i++) {
    unsigned axis = order.axes[i];
    uint64_t extent = fitting->shape[axis] / layout_extent(&cluster, axis);
    layout_grow(layout, axis, extent);
    layout_resize(layout, axis, log2_of(extent));
  }
  layout_product(layout, &cluster);
}

bool build_attr(const Fitting *fitting, const LayoutAttr *attr, Layout *layout) {
  *layout = (Layout){.storage = attr->family->storage, .rank = fitting->rank};
  if (!attr->family->build(fitting, attr, layout))
    return false;
  if (layout->too_large)
    return report(fitting->reporter, attr->name,
                  "this layout is too large: the limit is 2^62 places or elements");
  for (unsigned axis = 0; axis < layout->rank; axis++)
    if (layout_extent(layout, axis) != fitting->shape[axis])
      return report(fitting->reporter, attr->name,
                    "this layout covers %" PRIu64
                    " elements along axis %u, and the tensor has %" PRIu64,
                    layout_extent(layout, axis), axis, fitting->shape[axis]);
  return matrix_rank(&layout->bases) == layout_element_bits(layout) ||
         report(fitting->reporter, attr->name, "this layout leaves some elements without a place");
}
