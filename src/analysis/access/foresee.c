#include "analysis/access/width.h"

static bool has_fewer_than_threads(const Site *site, const MlirType *tile) {
  return mlir_element_count(tile).value < site->num_warps * site->subject->target->warp_size;
}

// The dot or the load whose layout elementwise ops pass on to `value`, or NO_INDEX. A dot wins.
static OpId anchor_of(const Site *site, ValueId value, Walk *met) {
  const MlirModule *module = site->stage->module;
  if (!walk_add(met, value))
    return NO_INDEX;
  OpId id = mlir_defining_op(module, value), found = NO_INDEX;
  if (id != NO_INDEX && mlir_role(module, id) == ROLE_DOT)
    return id;
  if (value_made_by(module, value) == OP_LOAD)
    return has_fewer_than_threads(site, mlir_type_of(module, value)) ? NO_INDEX : id;
  const U32Vec *inflows = &site->stage->flow->inflows[value];
  bool is_elementwise = id != NO_INDEX && op_is_elementwise(&module->ops.items[id]);
  uint32_t count = is_elementwise ? module->ops.items[id].operands.count : inflows->count;
  for (uint32_t i = 0; i < count; i++) {
    OpId anchor = anchor_of(
        site, is_elementwise ? mlir_operand(module, id, i) : inflows->items[count - 1 - i], met);
    if (anchor != NO_INDEX && mlir_role(module, anchor) == ROLE_DOT)
      return anchor;
    found = found == NO_INDEX ? anchor : found;
  }
  return found;
}

// A tile with a side under 32 takes the 16x16 instruction, and warps then split its columns.
static bool warp_holds_32_columns(const Site *site) {
  const MlirType *tile = &site->access->tile;
  return tile->rank >= 2 && tile->shape[tile->rank - 1] >= 32 &&
         (tile->shape[tile->rank - 2] >= 32 || site->num_warps == 1);
}

// AMD stores a dot's result straight from the matrix core's registers.
static void foresee_store(Site *site) {
  const Access *access = site->access;
  const MlirModule *module = site->stage->module;
  const DotResult *matrix = &site->subject->target->arch->dot;
  OpId anchor =
      matrix->family ? anchor_of(site, mlir_operand(module, access->op, 1), &(Walk){0}) : NO_INDEX;
  if (anchor == NO_INDEX || mlir_role(module, anchor) != ROLE_DOT)
    return;
  bool swaps = matrix->run_of_halves && access->element_bits == 16 && warp_holds_32_columns(site);
  site->run = swaps ? matrix->run_of_halves : matrix->run;
  site->dim = access->tile.rank - 1;
  site->layout_family = str_of(matrix->family);
}

// The consecutive elements that a thread holds along `dim` of the tile of a dot, load or store.
static int64_t run_at(const Site *site, OpId anchor, uint32_t dim, uint32_t rank) {
  const SubjectStage *stage = site->stage;
  if (mlir_role(stage->module, anchor) == ROLE_DOT)
    return dim + 1 < rank ? 1 : site->subject->target->arch->dot.run;
  const Access *access = typed_op(stage->module, anchor)->access;
  if (!access || access->form != ADDRESS_POINTERS || !access->element_bits ||
      access->pointer == NO_INDEX)
    return 1;
  Limits limits = site_limits(&(Site){site->subject, stage, access, site->num_warps}, stage->facts);
  limits.mask = AXIS_UNBOUNDED; // the coalescer does not look at it
  return limits.dim == dim ? limits_least(limits) : 1;
}

// A load with fewer elements than threads, such as a bias, is repeated in the layout of the larger
// tile that it is broadcast to.
static void foresee_small_load(Site *site) {
  const MlirModule *module = site->stage->module;
  const U32Vec *users = site->stage->flow->users;
  uint32_t fastest = site_limits(site, site->stage->facts).dim, dim = fastest;
  Walk met = {0};
  OpId anchor = NO_INDEX;
  bool is_broadcast = false;
  ValueId value = NO_INDEX, next = op_result(module, site->access->op);
  for (int step = 0; anchor == NO_INDEX; step++) {
    value = next;
    if (value == NO_INDEX || !users[value].count || step == MAX_WALKED)
      return;
    OpId id = users[value].items[0];
    const MlirOp *op = &module->ops.items[id];
    next = op->results.count == 1 ? op->results.first : NO_INDEX;
    if (op->kind == OP_EXPAND_DIMS)
      dim += typed_op(module, id)->number.value <= dim;
    else if (op->kind == OP_BROADCAST)
      is_broadcast = true;
    else if (op->kind == OP_STORE && is_broadcast && mlir_operand(module, id, 1) == value)
      anchor = id;
    else if (!op_is_elementwise(op))
      return;
    else if (is_broadcast)
      anchor = anchor_of(site, next, &met);
  }
  int64_t run = run_at(site, anchor, dim, axis_node(site->stage->facts, value)->rank);
  if (run == 1)
    return;
  site->run = run;
  site->dim = fastest;
  site->layout_family = S("slice");
}

void site_foresee_layout(Site *site) {
  if (site->access->kind == ACCESS_STORE)
    foresee_store(site);
  else if (site->access->kind == ACCESS_LOAD && has_fewer_than_threads(site, &site->access->tile))
    foresee_small_load(site);
}
