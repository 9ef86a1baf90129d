#include "layout/advice.h"

#include "layout/family.h"

// Rows further apart than this never meet in a wave of a real layout.
enum { MAX_ROWS_PER_PHASE = 32 };
enum { MAX_PAD_BYTES = 64 };
enum { COPIED_BITS = 128 };

typedef struct {
  unsigned ways;
  uint64_t triton_conflicts, passes;
  uint64_t pad_elements;
  bool is_misaligned;
} Cost;

typedef struct {
  Arena *arena, scratch;
  const Transfer *transfers;
  unsigned count;
  const BankModel *model;
  BufferUse use;
  const Rules *rules;
  const Layout *current;
  Cost current_cost;
  Fitting fitting;
  LayoutAttr *candidate;             // in `scratch`
  uint64_t row_elements;             // that fill the banks once
  uint64_t extents[LAYOUT_MAX_RANK]; // of one CTA's part
} Search;

typedef struct {
  Proposal proposal;
  Cost cost;
  bool is_found;
} Best;

static Cost cost_of(const Search *search, const Layout *shared) {
  uint64_t size = layout_size(shared, INPUT_OFFSET);
  Cost cost = {.pad_elements = layout_padded(shared, size) - size};
  for (unsigned i = 0; i < search->count; i++) {
    Transfer transfer = search->transfers[i];
    transfer.shared = shared;
    BankSimulation simulation = banks_simulate(&transfer, search->model, search->use.moves);
    cost.ways = MAX(cost.ways, simulation.ways);
    cost.is_misaligned |= simulation.is_misaligned;
    cost.passes += simulation.passes;
    if (simulation.kind == MOVE_PLAIN)
      cost.triton_conflicts += (uint64_t)simulation.triton_conflicts.value;
  }
  return cost;
}

static bool improves(const Search *search, const Layout *shared, Cost cost) {
  Cost now = search->current_cost;
  if (cost.is_misaligned || cost.ways > now.ways || cost.passes > now.passes)
    return false;
  if (shared->pad_count || search->current->pad_count)
    return cost.ways < now.ways;
  // With 64 lanes, Triton counts a conflict in some layouts that have none.
  return cost.triton_conflicts < now.triton_conflicts ||
         (cost.ways < now.ways &&
          (cost.triton_conflicts == now.triton_conflicts || cost.ways == 1));
}

static bool is_cheaper(Cost a, Cost b) {
  if (a.passes != b.passes)
    return a.passes < b.passes;
  if (a.ways != b.ways)
    return a.ways < b.ways;
  if (a.triton_conflicts != b.triton_conflicts)
    return a.triton_conflicts < b.triton_conflicts;
  return a.pad_elements < b.pad_elements;
}

// It replaces the last one, and `add` gives it its fields.
static void begin_candidate(Search *search, Str name) {
  arena_reset(&search->scratch);
  search->candidate = attr_new(&search->scratch, name);
  search->candidate->rank = search->current->rank;
}

static void add(Search *search, const char *field, uint64_t number) {
  attr_add(&search->scratch, search->candidate, field, number);
}

static void add_order(Search *search, const char *field, AxisOrder order) {
  for (unsigned i = 0; i < search->current->rank; i++)
    add(search, field, order.axes[i]);
}

// `scale` divides each axis's coordinates; it may be NULL.
static void add_bases(Search *search, const char *field, const Matrix *bases,
                      const uint64_t *scale) {
  MATRIX_EACH (basis, bases)
    for (unsigned axis = 0; axis < search->current->rank; axis++)
      add(search, field,
          layout_coordinate(search->current, *basis, axis) / (scale ? scale[axis] : 1));
}

static void consider(Search *search, Best *best) {
  Layout shared;
  if (!build_attr(&search->fitting, search->candidate, &shared))
    return;
  Cost cost = cost_of(search, &shared);
  if (improves(search, &shared, cost) && (!best->is_found || is_cheaper(cost, best->cost)))
    *best =
        (Best){{layout_attr_text(search->arena, search->candidate), shared, cost.ways, cost.passes},
               cost,
               true};
}

// Before 3.6, CTAs split each axis in turn and then repeat it.
static void add_old_cluster(Search *search, const Matrix *blocks) {
  const Layout *current = search->current;
  Layout cluster = {.rank = current->rank};
  memcpy(cluster.axis_bits, current->axis_bits, sizeof cluster.axis_bits);
  layout_set_bases(&cluster, INPUT_REGISTER, blocks);
  AxisOrder order = layout_order(&cluster);
  unsigned repeated = order.axes[current->rank - 1], copies = blocks->count - matrix_rank(blocks);
  if (!blocks->columns[0]) { // copies come first, so they lie along an axis that is not split
    memmove(order.axes + 1, order.axes, (current->rank - 1) * sizeof *order.axes);
    order.axes[0] = repeated;
  }
  for (unsigned axis = 0; axis < current->rank; axis++) {
    uint64_t parts = layout_extent(current, axis) / search->extents[axis];
    add(search, "CTAsPerCGA", axis == repeated ? parts << copies : parts);
    add(search, "CTASplitNum", parts);
  }
  add_order(search, "CTAOrder", order);
}

static void try_swizzle(Search *search, AxisOrder order, uint64_t vec, uint64_t per_phase,
                        uint64_t phases, Best *best) {
  bool is_old = !search->rules->has_swizzled_shared;
  begin_candidate(search, is_old ? S("#triton_gpu.shared") : S("#ttg.swizzled_shared"));
  add(search, "vec", vec);
  add(search, "perPhase", per_phase);
  add(search, "maxPhase", phases);
  add_order(search, "order", order);
  Matrix blocks = layout_bases(search->current, INPUT_BLOCK);
  if (search->rules->has_shared_linear)
    add_bases(search, "CGALayout", &blocks, search->extents);
  else if (blocks.count)
    add_old_cluster(search, &blocks);
  if (is_old)
    add(search, "hasLeadingOffset", false);
  consider(search, best);
}

// From the simplest up, so that a tie goes to it.
static void search_swizzles(Search *search, AxisOrder order, Best *best) {
  try_swizzle(search, order, 1, 1, 1, best);
  if (search->current->rank < 2)
    return;
  uint64_t span = MIN(search->extents[order.axes[0]], search->row_elements);
  uint64_t rows = search->extents[order.axes[1]];
  uint64_t least =
      search->use.is_copied_into ? MAX(COPIED_BITS / search->transfers->element_bits, 1) : 1;
  for (uint64_t phases = 2; phases <= MIN(span, rows); phases *= 2)
    for (uint64_t per_phase = 1; per_phase <= MIN(rows / phases, MAX_ROWS_PER_PHASE);
         per_phase *= 2)
      for (uint64_t vec = span / phases; vec >= least; vec /= 2)
        try_swizzle(search, order, vec, per_phase, phases, best);
}

static void search_paddings(Search *search, AxisOrder order, Best *best) {
  const Layout *current = search->current;
  if (current->input_bits[INPUT_BLOCK] || !search->rules->has_padded_shared)
    return;
  uint64_t row = search->extents[order.axes[0]];
  uint64_t last = MIN(4 * MAX(row, search->row_elements), bit_at(layout_element_bits(current)) / 2);
  last = MIN(last, MAX_FIELD_NUMBER);
  uint64_t most = 8 * MAX_PAD_BYTES / search->transfers->element_bits;
  for (uint64_t interval = MAX(MIN(row, search->row_elements), last / 16); interval <= last;
       interval *= 2)
    for (uint64_t amount = 1; amount <= MIN(most, interval / 4); amount *= 2) {
      begin_candidate(search, S("#ttg.padded_shared"));
      search->candidate->pads[search->candidate->pad_count++] =
          (Pad){(uint32_t)interval, (uint32_t)amount};
      add_order(search, "order", order);
      for (unsigned axis = 0; search->rules->has_shared_linear && axis < current->rank; axis++)
        add(search, "shape", search->extents[axis]);
      consider(search, best);
    }
}

// Appends those of `bases` that lie in one CTA's part and are not yet spanned.
static void extend_offsets(Matrix *offsets, Matrix bases, const Matrix *local) {
  for (unsigned i = 0; i < bases.count; i++)
    if (!matrix_solve(local, bases.columns[i], &(uint64_t){0}))
      bases.columns[i] = 0;
  matrix_extend(offsets, &bases);
}

// Stores the tensor in the order that one transfer walks it: a vector, then the lanes.
static void try_linear(Search *search, const Transfer *transfer, Best *best) {
  const Layout *current = search->current;
  Layout walker = *transfer->registers;
  for (unsigned axis = 0; axis < walker.rank; axis++)
    layout_resize(&walker, axis, current->axis_bits[axis]);
  Matrix local = layout_bases(current, INPUT_OFFSET), blocks = layout_bases(current, INPUT_BLOCK);
  Matrix offsets = {0};
  extend_offsets(&offsets, layout_bases(&walker, INPUT_REGISTER), &local);
  matrix_truncate(&offsets, log2_of(128 / transfer->element_bits));
  extend_offsets(&offsets, layout_bases(&walker, INPUT_LANE), &local);
  extend_offsets(&offsets, walker.bases, &local);
  matrix_extend(&offsets, &local);

  begin_candidate(search, S("#ttg.shared_linear"));
  add_bases(search, "offset", &offsets, NULL);
  add_bases(search, "block", &blocks, NULL);
  add(search, "alignment", 16);
  consider(search, best);
}

static void measure(Search *search) {
  const Layout *current = search->current;
  Matrix blocks = layout_bases(current, INPUT_BLOCK);
  for (unsigned axis = 0; axis < current->rank; axis++) {
    uint64_t steps = layout_coordinate(current, matrix_support(&blocks), axis);
    search->fitting.shape[axis] = layout_extent(current, axis);
    search->extents[axis] = steps ? steps & -steps : layout_extent(current, axis);
  }
}

static AxisOrder swap_inner_axes(AxisOrder order) {
  AxisOrder swapped = order;
  swapped.axes[0] = order.axes[1];
  swapped.axes[1] = order.axes[0];
  return swapped;
}

LayoutAdvice advise_shared_layout(Arena *arena, const Transfer *transfers, unsigned count,
                                  const BankModel *model, BufferUse use, const Rules *rules) {
  Search search = {.arena = arena,
                   .transfers = transfers,
                   .count = count,
                   .model = model,
                   .use = use,
                   .rules = rules,
                   .current = transfers->shared,
                   .fitting = {&(Reporter){0}, transfers->shared->rank},
                   .row_elements = model->banks * BANK_BYTES * 8 / transfers->element_bits};
  search.current_cost = cost_of(&search, search.current);
  if (search.current_cost.ways == 1 && !search.current_cost.triton_conflicts)
    return (LayoutAdvice){0};
  measure(&search);

  // Another order also changes what writes the buffer, so it comes only after this one has failed.
  Best swizzle = {0}, padding = {0};
  AxisOrder order = layout_order(search.current);
  search_swizzles(&search, order, &swizzle);
  if (!use.is_copied_into) {
    search_paddings(&search, order, &padding);
    if (!swizzle.is_found && search.current->rank > 1)
      search_swizzles(&search, swap_inner_axes(order), &swizzle);
    for (unsigned i = 0; i < count && !swizzle.is_found && rules->has_shared_linear; i++)
      try_linear(&search, &transfers[i], &swizzle);
  }
  arena_free(&search.scratch);
  LayoutAdvice advice = {{swizzle.proposal, padding.proposal}, swizzle.is_found + padding.is_found};
  if (padding.is_found && (!swizzle.is_found || padding.cost.passes < swizzle.cost.passes))
    return (LayoutAdvice){{padding.proposal, swizzle.proposal}, advice.count};
  return advice;
}
