#include "analysis/cost/probe.h"

#include "analysis/layouts/types.h"
#include "base/keys.h"

// As the coalescer would: a vector, then the lanes, along the fastest dimension first.
static Layout usual_layout(const Target *target, const ExplainedAccess *explained,
                           const MlirType *tile, uint64_t vector) {
  Layout layout = {IN_REGISTERS, MAX(tile->rank, 1)};
  const Input inputs[] = {INPUT_REGISTER, INPUT_LANE, INPUT_WARP, INPUT_REGISTER};
  uint64_t left[] = {vector, (uint64_t)target->warp_size, (uint64_t)target->num_warps,
                     bit_at(TILE_MAX_BITS)};
  for (size_t i = 0; i < COUNT_OF(inputs); i++) {
    for (unsigned turn = 0; turn <= tile->rank && tile->rank; turn++) {
      unsigned dim = turn ? tile->rank - turn : MIN(explained->dim, tile->rank - 1);
      uint64_t size = MIN(left[i], (uint64_t)tile->shape[dim] / layout_extent(&layout, dim));
      layout_step(&layout, inputs[i], dim, size);
      left[i] /= MAX(size, 1);
    }
    if (inputs[i] != INPUT_REGISTER)
      layout_repeat(&layout, inputs[i], left[i]);
  }
  return layout;
}

static bool is_tile(const MlirType *type) {
  uint64_t count = (uint64_t)mlir_element_count(type).value;
  return is_power_of_two(count) && log2_of(count) <= TILE_MAX_BITS;
}

static Placement place(KernelView *view, const ExplainedAccess *explained, const Access *access) {
  const Target *target = explain_kernel(view)->subject.target;
  const Access *lowered = explained->lowered;
  unsigned bytes = MAX(access->element_bits / 8, 1);
  uint64_t vector = MAX((uint64_t)explained->bits.value / 8 / bytes, 1);
  MlirType tile = is_tile(&access->tile) ? access->tile : (MlirType){0};
  bool is_alike = lowered && lowered->tile.rank == tile.rank && tile.rank &&
                  !memcmp(lowered->tile.shape, tile.shape, tile.rank * sizeof *tile.shape);
  const LaidType *laid = is_alike ? laid_type(kernel_layouts(view), &lowered->tile) : NULL;
  Layout layout = laid && laid->layout && laid->layout->storage == IN_REGISTERS
                      ? *laid->layout
                      : usual_layout(target, explained, &tile, vector);
  vector = MIN(vector, layout_contiguity(&layout, layout_order(&layout).axes[0]));
  return placement_of(&layout, MIN(vector, LINE_BYTES / 4 / MIN(bytes, 32)), MIN(bytes, 32),
                      access->kind != ACCESS_LOAD);
}

static Placement place_singly(const Access *access) {
  uint64_t count = is_tile(&access->tile) ? (uint64_t)mlir_element_count(&access->tile).value : 1;
  return placement_singly(count, MIN(MAX(access->element_bits / 8, 1), SECTOR_BYTES));
}

static const void *find_probes(KernelView *view, Stage stage) {
  (void)stage;
  Arena *arena = view_arena(view);
  const Explanation *explanation = explain_kernel(view);
  const SubjectStage *written = subject_written(&explanation->subject);
  Probes *probes = ARENA_NEW(arena, Probes, 1);
  probes->of_block = ARENA_NEW(arena, U32Vec, written->module->blocks.count);
  probes->e = view_evaluator(view, written->stage);
  probes->toucher = toucher_new(arena);
  VEC_RESERVE(arena, &probes->all, written->accesses.count);
  for (uint32_t i = 0; i < written->accesses.count; i++) {
    const Access *access = &written->accesses.items[i];
    Probe probe = {access, explanation->group_of[i], .singly = place_singly(access)};
    if (access->form <= ADDRESS_BUFFER)
      probe.placement = place(view, &explanation->accesses.items[probe.explained], access);
    VEC_PUSH(arena, &probes->of_block[written->module->ops.items[access->op].block], i);
    VEC_PUSH(arena, &probes->all, probe);
  }
  return probes;
}

const Probes *probes_of(KernelView *view) {
  return view_fact(view, find_probes, STAGE_COUNT);
}

// Tensors of pointers

static Tile mask_of(Evaluator *e, const Access *access) {
  return access->mask == NO_INDEX ? tile_of(figure_of(-1)) : evaluate_tile(e, access->mask);
}

// Without any rule for it, the tile is taken to be one run.
static Touch as_one_run(const Access *access) {
  Touch touch = touch_of_rows(0, 1, 0,
                              MIN(mlir_element_count(&access->tile).value, 1 << TILE_MAX_BITS) *
                                  access->element_bits / 8);
  touch.low = touch.high;
  return touch;
}

static Reading read_pointers(const Probes *probes, const Probe *probe) {
  Evaluator *e = probes->e;
  Toucher *toucher = probes->toucher;
  Tile mask = mask_of(e, probe->access), addresses = evaluate_addresses(e, probe->access);
  Reading reading = {.is_scattered = !tile_is_whole(&addresses)};
  if (!reading.is_scattered) {
    reading.touch = touch_of(toucher, &probe->placement, &addresses, &mask, false);
    reading.certain = tile_is_whole(&mask)
                          ? reading.touch
                          : touch_of(toucher, &probe->placement, &addresses, &mask, true);
    reading.least_sectors = reading.certain.sectors;
    return reading;
  }
  evaluator_suppose(e, (Supposing){DATA_ZERO});
  addresses = evaluate_addresses(e, probe->access);
  if (tile_is_whole(&addresses))
    reading.least_sectors = touch_of(toucher, &probe->placement, &addresses, &mask, true).sectors;
  evaluator_suppose(e, (Supposing){DATA_SCATTERED});
  addresses = evaluate_addresses(e, probe->access);
  evaluator_suppose(e, (Supposing){0});
  reading.is_unknown = !tile_is_whole(&addresses);
  reading.touch = reading.is_unknown
                      ? as_one_run(probe->access)
                      : touch_of(toucher, &probe->placement, &addresses, &mask, false);
  return reading;
}

ValueId probe_wrap(const Probe *probe, const Evaluator *e) {
  return MIN(evaluator_wrap_in(e, probe->access->pointer),
             evaluator_wrap_in(e, probe->access->offsets));
}

Touch probe_bounds(const Probes *probes, const Probe *probe, Supposing supposing, bool must_be_on) {
  Evaluator *e = probes->e;
  evaluator_suppose(e, supposing);
  Tile mask = mask_of(e, probe->access), addresses = evaluate_addresses(e, probe->access);
  evaluator_suppose(e, (Supposing){0});
  return tile_is_whole(&addresses)
             ? touch_of(probes->toucher, &probe->singly, &addresses, &mask, must_be_on)
             : (Touch){0};
}

// Descriptors

// Five for NVIDIA's and AMD's.
enum { MAX_SURFACE_RANK = 8 };

typedef struct {
  Figure base, shape[MAX_SURFACE_RANK], strides[MAX_SURFACE_RANK];
} Surface;

static void read_list(const Json *list, Figure *numbers, uint32_t rank) {
  uint32_t dim = 0;
  JSON_EACH (item, list)
    if (dim < rank)
      numbers[dim++] = json_integer(item);
}

static Surface surface_of(const LaunchBinding *binding, Evaluator *e, ValueId descriptor,
                          uint32_t rank) {
  const Flow *flow = evaluator_flow(e);
  for (int hop = 0; hop < MAX_WRAPPERS && descriptor != NO_INDEX && flow->inflows[descriptor].count;
       hop++)
    descriptor = flow->inflows[descriptor].items[0];
  Argument passed = launch_parameter(binding, descriptor);
  Surface surface = {passed.address};
  read_list(json_get(passed.info, "shape"), surface.shape, rank);
  read_list(json_get(passed.info, "strides"), surface.strides, rank);
  if (value_made_by(flow->module, descriptor) != OP_MAKE_TENSOR_DESCRIPTOR)
    return surface;
  OpId maker = mlir_defining_op(flow->module, descriptor);
  surface.base = evaluate(e, mlir_operand(flow->module, maker, 0), 0);
  for (uint32_t dim = 0; dim < rank; dim++) {
    surface.shape[dim] = evaluate(e, mlir_operand(flow->module, maker, 1 + dim), 0);
    surface.strides[dim] = evaluate(e, mlir_operand(flow->module, maker, 1 + rank + dim), 0);
  }
  return surface;
}

static ValueId coordinate(const MlirModule *module, const Access *access, uint32_t dim) {
  return mlir_operand(module, access->op, typed_address_position(module, access->op) + 1 + dim);
}

// Gluon's copies take a flag as their last operand.
static bool is_switched_off(Evaluator *e, const Access *access) {
  const MlirModule *module = evaluator_flow(e)->module;
  ValueId last = mlir_operand(module, access->op, module->ops.items[access->op].operands.count - 1);
  Figure flag =
      str_eq(mlir_type_of(module, last)->element, S("i1")) ? evaluate(e, last, 0) : (Figure){0};
  return flag.known && !flag.value;
}

// The hardware cuts the box at the edges of the tensor. All its dimensions but the last count as
// rows.
static Reading read_descriptor(const LaunchBinding *binding, Evaluator *e, const Access *access) {
  const MlirModule *module = evaluator_flow(e)->module;
  uint32_t rank = access->tile.rank;
  Reading unknown = {as_one_run(access), .is_scattered = true, .is_unknown = true};
  if (!rank || rank > MAX_SURFACE_RANK || !is_tile(&access->tile) ||
      access->form != ADDRESS_DESCRIPTOR)
    return unknown;
  if (is_switched_off(e, access))
    return (Reading){0};
  Surface surface = surface_of(binding, e, access->pointer, rank);
  int64_t size = access->element_bits / 8, rows = 1, length = 0, pitch = 0;
  uint64_t start = (uint64_t)surface.base.value;
  Reading reading = {.is_scattered = !surface.base.known};
  for (uint32_t dim = 0; dim < rank; dim++) {
    ValueId index = coordinate(module, access, dim);
    Figure first = mlir_type_of(module, index)->rank ? (Figure){0} : evaluate(e, index, 0);
    bool is_known = first.known && surface.shape[dim].known && surface.strides[dim].known;
    int64_t from = MAX(integer_wrap((uint64_t)first.value, 32), 0),
            to = integer_wrap((uint64_t)first.value, 32) + access->tile.shape[dim];
    rows *= dim ? length : 1;
    length = is_known ? MAX(MIN(to, MAX(surface.shape[dim].value, 0)) - from, 0)
                      : access->tile.shape[dim];
    pitch = dim + 1 < rank && length > 1
                ? (int64_t)((uint64_t)surface.strides[dim].value * (uint64_t)size)
                : pitch;
    start += (uint64_t)from * (uint64_t)surface.strides[dim].value * (uint64_t)size;
    reading.is_scattered |= !is_known;
  }
  reading.touch = touch_of_rows((int64_t)start, rows, pitch, length * size);
  reading.least_sectors = reading.touch.sectors;
  if (reading.is_scattered)
    reading.touch.low = reading.touch.high;
  return reading;
}

Reading probe_read(const Probes *probes, const Probe *probe, const LaunchBinding *binding) {
  return probe->access->form <= ADDRESS_BUFFER ? read_pointers(probes, probe)
                                               : read_descriptor(binding, probes->e, probe->access);
}

static void mix_in(uint64_t *keys, uint32_t count, Tile part, int64_t unit) {
  for (uint32_t i = 0; i < count; i++) {
    Figure at = tile_at(&part, i);
    keys[i] = key_mix(keys[i], at.known ? (uint64_t)at.value / (uint64_t)unit : ~(uint64_t)i);
  }
}

void probe_identities(const Probe *probe, Evaluator *e, uint64_t *keys, uint32_t count) {
  const Access *access = probe->access;
  const MlirModule *module = evaluator_flow(e)->module;
  memset(keys, 0, count * sizeof *keys);
  if (access->form <= ADDRESS_BUFFER) {
    mix_in(keys, count, evaluate_addresses(e, access), 2L * SECTOR_BYTES);
    return;
  }
  for (uint32_t dim = 0; dim < access->tile.rank; dim++)
    mix_in(keys, count, evaluate_tile(e, coordinate(module, access, dim)), 1);
  if (value_made_by(module, access->pointer) == OP_MAKE_TENSOR_DESCRIPTOR)
    mix_in(keys, count,
           evaluate_tile(e, mlir_operand(module, mlir_defining_op(module, access->pointer), 0)), 1);
}
