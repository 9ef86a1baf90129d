#include "analysis/access/width.h"

#include "analysis/compiler/axis/arithmetic.h"
#include "ir/mlir_attr.h"
#include "layout/attr.h"
#include "layout/banks.h"

#include <inttypes.h>

ValueId site_addresses(const Site *site) {
  return site->access->form == ADDRESS_BUFFER ? site->access->offsets : site->access->pointer;
}

int64_t site_elements(const Site *site, const AxisFacts *facts) {
  const AxisNode *node = site_node(site, facts);
  int64_t elements = 1;
  for (uint32_t dim = 0; dim < node->rank; dim++)
    if (__builtin_mul_overflow(elements, node->shape[dim], &elements))
      return AXIS_UNBOUNDED;
  return elements;
}

int64_t site_share(const Site *site, const AxisFacts *facts, int64_t tiles) {
  int64_t threads =
      site->num_warps * site->subject->target->warp_size * site->subject->target->num_ctas;
  return MAX(axis_times(site_elements(site, facts), tiles) / threads, 1);
}

SharedRun shared_run(const Layout *tile, const Layout *buffer, unsigned element_bits) {
  if (tile->storage != IN_REGISTERS || buffer->storage != IN_SHARED_MEMORY ||
      !layout_same_shape(tile, buffer))
    return (SharedRun){0};
  Transfer transfer = {tile, buffer, element_bits, .is_store = true};
  return (SharedRun){banks_plain_bits(&transfer) / element_bits,
                     layout_order(tile).axes[0] != layout_order(buffer).axes[0]};
}

// NULL if it cannot be read.
static const LayoutAttr *read_layout(Arena *scratch, const MlirModule *module, const MlirType *type,
                                     Layout *layout) {
  const LayoutAttr *attr = layout_attr_parse(scratch, module, type->encoding, NULL);
  return attr && layout_build(scratch, attr, type, layout, NULL) ? attr : NULL;
}

bool site_open(Site *site, const Subject *subject, const SubjectStage *stage,
               const Access *access) {
  *site = (Site){subject, stage, access, subject->target->num_warps};
  if (!access->tile.encoding.len) {
    site_foresee_layout(site);
    return true;
  }
  const MlirModule *module = stage->module;
  Arena scratch = {0};
  Layout tile, buffer;
  const LayoutAttr *attr = read_layout(&scratch, module, &access->tile, &tile);
  if (attr) {
    site->dim = layout_order(&tile).axes[0];
    site->run = (int64_t)layout_contiguity(&tile, site->dim);
    site->layout_family = str_of(layout_attr_family(attr));
    unsigned bits = banks_element_bits(access->element_bits);
    // AMD's copies keep the order of the lanes, and swizzle the global addresses instead.
    if (mlir_role(module, access->op) == ROLE_ASYNC_COPY && bits &&
        subject->target->gpu.vendor == VENDOR_NVIDIA &&
        read_layout(&scratch, module, mlir_type_of(module, mlir_operand(module, access->op, 1)),
                    &buffer))
      site->shared = shared_run(&tile, &buffer, bits);
  }
  arena_free(&scratch);
  return attr != NULL;
}

// The most contiguous, and the last on a tie. Without any run, all give one element, and the one
// to explain is the last along which the address changes.
static uint32_t fastest_dim(const AxisFacts *facts, ValueId addresses) {
  const AxisInfo *info = axis_info(facts, addresses);
  const int64_t *shape = axis_node(facts, addresses)->shape;
  uint32_t best = info->rank - 1;
  for (uint32_t dim = best; dim-- > 0;) {
    int64_t run = info->dims[dim].of[CONTIGUITY], best_run = info->dims[best].of[CONTIGUITY];
    bool best_is_uniform = info->dims[best].of[CONSTANCY] >= shape[best];
    if (run > best_run || (best_run == 1 && best_is_uniform))
      best = dim;
  }
  return best;
}

bool access_loops_on_cas(const Target *target, const Access *access) {
  return access->atomic == ATOMIC_FADD && str_eq(access->tile.element, S("bf16")) &&
         !target->arch->has_bf16_atomic_add;
}

static int64_t atomic_elements(const Target *target, const Access *access) {
  Str element = access->tile.element;
  bool is_half = str_eq(element, S("f16")) || str_eq(element, S("bf16"));
  bool is_nvidia = target->gpu.vendor == VENDOR_NVIDIA;
  if (access->atomic == ATOMIC_LOAD || access->atomic == ATOMIC_STORE)
    return is_nvidia ? FULL_WIDTH_BITS / access->element_bits : 1;
  if (access->atomic != ATOMIC_FADD || (is_nvidia && access_loops_on_cas(target, access)))
    return 1;
  if (target->arch->has_vector_atomics && target->rules->vectorizes_atomics &&
      (is_half || str_eq(element, S("f32"))))
    return FULL_WIDTH_BITS / access->element_bits;
  return is_half ? 2 : 1;
}

static int64_t instruction_elements(const Site *site) {
  const Target *target = site->subject->target;
  const Access *access = site->access;
  if (access->kind == ACCESS_ATOMIC || access->atomic)
    return atomic_elements(target, access);
  // Only a layout written by hand, or shared with a neighbour, reaches Blackwell's 256 bits.
  bool doubles = site->run && target->arch->has_256_bit_accesses && target->rules->moves_256_bits &&
                 mlir_role(site->stage->module, access->op) != ROLE_ASYNC_COPY;
  return (FULL_WIDTH_BITS << doubles) / (int64_t)access->element_bits;
}

static int64_t aligned_elements(const Site *site, const AxisFacts *facts, uint32_t dim) {
  const Access *access = site->access;
  int64_t bytes = access->element_bits / 8;
  if (access->form != ADDRESS_BUFFER)
    return MAX(axis_fact(facts, access->pointer, DIVISIBILITY, dim) / bytes, 1);
  int64_t offsets = axis_fact(facts, access->offsets, DIVISIBILITY, dim);
  if (!site->subject->target->rules->buffer_offsets_in_elements)
    offsets /= bytes;
  return MAX(MIN(axis_fact(facts, access->pointer, DIVISIBILITY, 0) / bytes, offsets), 1);
}

// A pass may record a width on the op.
static int64_t assured_elements(const Site *site) {
  const Target *target = site->subject->target;
  if (site->access->kind == ACCESS_ATOMIC && target->arch->pairs_half_atomics &&
      target->rules->pairs_half_atomics)
    return atomic_elements(target, site->access);
  return mlir_attr_int(mlir_op_attr(site->stage->module, site->access->op, S("contiguity"))).value;
}

// gfx950 copies 32 or 128 bits straight into LDS, and nothing between.
static bool skips_64_bits(const Site *site) {
  OpRole role = mlir_role(site->stage->module, site->access->op);
  return (role == ROLE_ASYNC_COPY || role == ROLE_BUFFER_LOAD_TO_LOCAL) &&
         site->subject->target->arch->lds_copies_skip_64_bits && site->access->element_bits < 64;
}

Limits site_limits(const Site *site, const AxisFacts *facts) {
  const Access *access = site->access;
  const Subject *subject = site->subject;
  ValueId addresses = site_addresses(site);
  uint32_t dim = site->run ? site->dim : fastest_dim(facts, addresses);
  bool atomics_heed_mask =
      subject->target->gpu.vendor != VENDOR_AMD && subject->target->rules->atomics_heed_the_mask;
  bool heeds_mask =
      access->mask != NO_INDEX && (access->kind != ACCESS_ATOMIC || atomics_heed_mask);
  return (Limits){
      .contiguity =
          MIN(axis_fact(facts, addresses, CONTIGUITY, dim), site_node(site, facts)->shape[dim]),
      .alignment = aligned_elements(site, facts, dim),
      .mask = heeds_mask ? axis_fact(facts, access->mask, CONSTANCY, dim) : AXIS_UNBOUNDED,
      .layout = site->run ? site->run : site_share(site, facts, 1),
      .instruction = instruction_elements(site),
      .shared = site->shared.elements ? site->shared.elements : AXIS_UNBOUNDED,
      .at_least = assured_elements(site),
      .skipped = skips_64_bits(site) ? 64 / access->element_bits : 0,
      .dim = dim,
  };
}

int64_t limits_least(Limits limits) {
  int64_t least = MIN(MIN(limits.contiguity, limits.alignment), limits.mask);
  least = MIN(MAX(MIN(least, limits.layout), limits.at_least), limits.shared);
  return MIN(least == limits.skipped ? least / 2 : least, limits.instruction);
}

AxisInfo site_address_info(const Site *site) {
  const Access *access = site->access;
  const AxisFacts *facts = site->stage->facts;
  AxisInfo info = *axis_info(facts, site_addresses(site));
  if (access->form != ADDRESS_BUFFER)
    return info;
  AxisInfo sum = {info.rank, ARENA_NEW(site->subject->arena, AxisDim, info.rank)};
  int64_t base = axis_fact(facts, access->pointer, DIVISIBILITY, 0);
  for (uint32_t dim = 0; dim < info.rank; dim++) {
    sum.dims[dim] = info.dims[dim];
    sum.dims[dim].of[DIVISIBILITY] =
        axis_gcd(base, axis_times(info.dims[dim].of[DIVISIBILITY], access->element_bits / 8));
  }
  return sum;
}

void site_trace(const Site *site, DebugTrace *trace) {
  if (!debug_is_on(trace, CHANNEL_COALESCE))
    return;
  const Access *access = site->access;
  Arena *arena = site->subject->arena;
  Limits limits = site_limits(site, site->stage->facts);
  AxisInfo address = site_address_info(site);
  debug_op(trace, CHANNEL_COALESCE, "Considering op: ", site->stage->module, access->op);
  debug_record(trace, CHANNEL_COALESCE, "axis info of pointer: %s",
               axis_describe(arena, &address).ptr);
  if (access->mask != NO_INDEX)
    debug_record(trace, CHANNEL_COALESCE, "axis info of mask: %s",
                 axis_describe(arena, axis_info(site->stage->facts, access->mask)).ptr);
  debug_record(trace, CHANNEL_COALESCE,
               "order[0]: %u, contig: %" PRId64 ", alignment: %" PRId64
               ", held by a thread: %" PRId64 ", maximum: %" PRId64,
               limits.dim, limits.contiguity, limits.alignment, limits.layout, limits.instruction);
  debug_record(trace, CHANNEL_COALESCE, "vec = %" PRId64 " (%" PRId64 " bits)",
               limits_least(limits), limits_least(limits) * access->element_bits);
}
