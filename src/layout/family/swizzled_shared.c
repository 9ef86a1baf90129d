// Rows stored one after another, each with its groups of `vec` elements permuted: group g of a row
// in phase p is stored at g XOR p. The phase advances every `perPhase` rows, up to `maxPhase`.
#include "layout/family.h"

static uint64_t phase_of(const LayoutAttr *attr, uint64_t row) {
  uint64_t step = row / attr_number(attr, "perPhase", 1), phases = attr_number(attr, "maxPhase", 1);
  // AMD's variant also counts how often the phases have come round.
  uint64_t turn = attr->family == &family_amd_rotating_shared ? step / phases % phases : 0;
  return (step % phases) ^ turn;
}

static void add_swizzled(const LayoutAttr *attr, const uint64_t *extents, Layout *layout) {
  AxisOrder order = attr_order(attr, "order");
  unsigned columns = order.axes[0], rows = order.axes[1];
  layout_grow(layout, columns, extents[columns]);
  for (uint64_t row = 1; attr->rank > 1 && row < extents[rows]; row *= 2) {
    uint64_t basis[LAYOUT_MAX_RANK] = {0};
    basis[rows] = row;
    basis[columns] = attr_number(attr, "vec", 1) * phase_of(attr, row) % extents[columns];
    layout_add_basis(layout, INPUT_OFFSET, basis);
  }
  for (unsigned i = 2; i < attr->rank; i++)
    layout_grow(layout, order.axes[i], extents[order.axes[i]]);
}

// To Triton 3.2, hasLeadingOffset marked what became nvmma_shared.
static bool build_old_nvmma(const Fitting *fitting, const LayoutAttr *attr, Layout *layout) {
  uint64_t phases = attr_number(attr, "maxPhase", 1), vec = attr_number(attr, "vec", 1);
  if (attr_number(attr, "perPhase", 1) * phases != 8 || vec > 128 || !is_power_of_two(vec))
    return report(fitting->reporter, attr_field(attr, "hasLeadingOffset")->text,
                  "with hasLeadingOffset, `vec` is 128 bits and perPhase x maxPhase is 8");
  NvmmaFormat format = {.swizzle_bytes = phases > 1 ? 16 * phases : 0,
                        .element_bits = 128 / vec,
                        .transposed = attr_order(attr, "order").axes[0] != attr->rank - 1};
  return build_nvmma(fitting, attr, format, layout);
}

static bool build(const Fitting *fitting, const LayoutAttr *attr, Layout *layout) {
  if (attr_number(attr, "hasLeadingOffset", 0))
    return build_old_nvmma(fitting, attr, layout);
  // Triton lays AMD's variant out for the whole tensor, and then cuts it down to one CTA's part.
  bool is_whole = attr->family == &family_amd_rotating_shared && attr->rank > 1;
  Fitting laid_out = is_whole ? *fitting : cta_part(fitting, attr);
  add_swizzled(attr, laid_out.shape, layout);
  fit_to_shape(fitting, attr, attr_order(attr, "order"), NO_AXIS, layout);
  return true;
}

static const FieldSpec fields[] = {
    {"vec", FIELD_COUNT, .required = true},
    {"perPhase", FIELD_COUNT, .required = true},
    {"maxPhase", FIELD_COUNT, .required = true},
    {"order", FIELD_ORDER, .required = true},
    CLUSTER_FIELDS,
    {"hasLeadingOffset", FIELD_FLAG},
    {0},
};

const Family family_swizzled_shared = {
    .dialect = "ttg",
    .name = "swizzled_shared",
    .old_name = "shared",
    .storage = IN_SHARED_MEMORY,
    .fields = fields,
    .build = build,
};

const Family family_amd_rotating_shared = {
    .dialect = "ttg",
    .name = "amd_rotating_shared",
    .storage = IN_SHARED_MEMORY,
    .fields = fields,
    .build = build,
};
