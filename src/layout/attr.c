#include "ir/mlir_lexer.h"
#include "layout/family.h"

#include <inttypes.h>

_Static_assert((int)LAYOUT_MAX_RANK == (int)MLIR_MAX_RANK, "every type's shape fits a layout");

static bool read_shape(const MlirType *tensor, Fitting *fitting) {
  unsigned bits = 0;
  for (unsigned axis = 0; axis < tensor->rank; axis++) {
    int64_t extent = tensor->shape[axis];
    if (extent == MLIR_DYNAMIC)
      return report(fitting->reporter, (Str){0}, "a layout needs every extent to be known");
    if (!is_power_of_two((uint64_t)extent))
      return report(fitting->reporter, (Str){0}, "the extent %" PRId64 " is not a power of two",
                    extent);
    fitting->shape[axis] = (uint64_t)extent;
    bits += log2_of((uint64_t)extent);
  }
  return bits <= LAYOUT_MAX_ELEMENT_BITS ||
         report(fitting->reporter, (Str){0}, "the tensor has 2^%u elements, and the limit is 2^%d",
                bits, LAYOUT_MAX_ELEMENT_BITS);
}

bool layout_build(Arena *arena, const LayoutAttr *attr, const MlirType *tensor, Layout *layout,
                  LayoutError *error) {
  Reporter reporter = {arena, error};
  Fitting fitting = {.reporter = &reporter,
                     .rank = tensor->rank,
                     .element_bits = mlir_element_bits(tensor->element)};
  if (tensor->rank != attr->rank && tensor->rank != attr->rank + attr->may_add_batch)
    return report(&reporter, (Str){0}, "the tensor has rank %u, and the layout has rank %u",
                  tensor->rank, attr->rank);
  return read_shape(tensor, &fitting) && build_attr(&fitting, attr, layout);
}

// A view of part of an allocation prints the whole one's shape last, as in `mutable, 3x64x32`.
static void read_allocated_shape(MlirType *type) {
  Str rest = type->extra, item, last = {0};
  while (mlir_next_item(&rest, &item))
    last = item;
  MlirType whole = {0};
  while (whole.rank < MLIR_MAX_RANK && str_take_i64(&last, &whole.shape[whole.rank])) {
    whole.rank++;
    str_eat(&last, S("x"));
  }
  if (last.len || whole.rank < type->rank)
    return;
  type->rank = whole.rank;
  memcpy(type->shape, whole.shape, sizeof whole.shape);
}

// Each CTA needs a whole swizzle pattern.
static int64_t least_swizzled_rows(const LayoutAttr *attr) {
  Fitting roomy = {.rank = attr->rank};
  for (unsigned axis = 0; axis < attr->rank; axis++)
    roomy.shape[axis] = bit_at(LAYOUT_MAX_ELEMENT_BITS);
  unsigned rows = attr->rank - 2;
  return NVMMA_SWIZZLE_ROWS * (int64_t)(roomy.shape[rows] / cta_part(&roomy, attr).shape[rows]);
}

MlirType layout_attr_tile(const LayoutAttr *attr, const MlirType *type) {
  MlirType tile = *type;
  if (type->kind != TYPE_MEMDESC && type->kind != TYPE_DESCRIPTOR)
    return tile;
  read_allocated_shape(&tile);
  if (tile.rank > attr->rank) {
    memmove(tile.shape, tile.shape + (tile.rank - attr->rank), attr->rank * sizeof *tile.shape);
    tile.rank = attr->rank;
  }
  // The descriptor of a gather or scatter has one row, and its layout is for many of those.
  if (type->kind == TYPE_DESCRIPTOR && attr->family == &family_nvmma_shared &&
      tile.rank == attr->rank && tile.rank >= 2 && attr_number(attr, "swizzlingByteWidth", 0) &&
      tile.shape[tile.rank - 2] == 1 &&
      mlir_element_count(&tile).value == tile.shape[tile.rank - 1])
    tile.shape[tile.rank - 2] = least_swizzled_rows(attr);
  return tile;
}

bool layout_of_type(Arena *arena, const LayoutAttr *attr, const MlirType *type, const Rules *rules,
                    Layout *layout, LayoutError *error) {
  MlirType tile = layout_attr_tile(attr, type);
  if (!layout_build(arena, attr, &tile, layout, error))
    return false;
  if (rules->drops_repeated_registers && attr->family == &family_blocked)
    layout_drop_repeated_registers(layout);
  return true;
}

const char *layout_attr_family(const LayoutAttr *attr) {
  bool is_old_nvmma =
      attr->family == &family_swizzled_shared && attr_number(attr, "hasLeadingOffset", 0);
  return is_old_nvmma ? family_nvmma_shared.name : attr->family->name;
}

bool layout_family_is_dot_result(Str family) {
  return str_ends(family, S("mma")) || str_ends(family, S("mfma")) || str_eq(family, S("dpas"));
}

Storage layout_attr_storage(const LayoutAttr *attr) {
  return attr->family->storage;
}

const LayoutAttr *layout_attr_parent(const LayoutAttr *attr) {
  return attr->parent;
}

Figure layout_attr_number(const LayoutAttr *attr, const char *field, unsigned index) {
  const Field *found = attr_field(attr, field);
  return found && index < found->numbers.count ? figure_of((int64_t)found->numbers.items[index])
                                               : (Figure){0};
}
