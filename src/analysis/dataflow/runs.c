#include "analysis/dataflow/runs.h"

#include "analysis/dataflow/strata.h"

enum { USUAL_FOLLOWED_TRIPS = 256 };
// Bounds calls of calls, and loops in loops.
enum { MAX_LISTED = 1 << 18 };

typedef struct {
  Arena *arena;
  Evaluator *e;
  const Flow *flow;
  const MlirModule *module;
  Runs *runs;
  unsigned depth;
} Walker;

static void walk_region(Walker *w, RegionId region, double times, bool is_certain);

static void walk_regions(Walker *w, OpId op, double times, bool is_certain) {
  for (RegionId at = w->module->ops.items[op].first_region; at != NO_INDEX;
       at = w->module->regions.items[at].next)
    walk_region(w, at, times, is_certain);
}

static void walk_trip(Walker *w, OpId loop, Figure trip, double times, bool is_certain) {
  evaluator_set_trip(w->e, loop, trip);
  walk_regions(w, loop, times, is_certain);
}

static void walk_loop(Walker *w, OpId loop, double times, bool is_certain) {
  Figure trips = evaluate_trips(w->e, loop);
  w->runs->is_lower_bound |= !trips.known;
  if (trips.known && !trips.value)
    return;
  Reliance *reliance = evaluator_reliance(w->e), earlier = *reliance;
  uint32_t first = w->runs->blocks.count;
  *reliance = 0;
  walk_trip(w, loop, figure_of(0), times, is_certain && trips.known);
  if (trips.known && !(*reliance & reliance_on_loop(loop))) {
    for (uint32_t i = first; i < w->runs->blocks.count; i++)
      w->runs->blocks.items[i].times *= (double)trips.value;
  } else if (trips.value > 1) {
    int64_t most = w->runs->followed_trips ? MAX(w->runs->followed_trips, 3) : USUAL_FOLLOWED_TRIPS;
    int64_t followed = MIN(trips.value, most);
    w->runs->is_sampled |= followed < trips.value;
    for (int64_t i = 1; i < followed; i++) {
      Stratum trip = stratum(trips.value, followed, i);
      walk_trip(w, loop, figure_of(trip.at), times * (double)trip.weight, is_certain);
    }
  }
  *reliance |= earlier;
}

static void walk_op(Walker *w, OpId id, double times, bool is_certain) {
  const MlirOp *op = &w->module->ops.items[id];
  Figure test = op->kind == OP_IF ? evaluate(w->e, mlir_operand(w->module, id, 0), 0) : (Figure){0};
  if (mlir_role(w->module, id) == ROLE_LOOP) {
    walk_loop(w, id, times, is_certain);
  } else if (test.known && op->first_region != NO_INDEX) {
    walk_region(w, test.value ? op->first_region : w->module->regions.items[op->first_region].next,
                times, is_certain);
  } else if (w->flow->callees[id] != NO_INDEX) {
    evaluator_set_caller(w->e, id);
    walk_regions(w, w->flow->callees[id], times, is_certain);
  } else {
    walk_regions(w, id, times, is_certain && op->kind != OP_IF);
  }
}

static void reach(Walker *w, U32Vec *reached, BlockId block) {
  VEC_EACH (const BlockId, each, reached)
    if (*each == block)
      return;
  if (block != NO_INDEX)
    VEC_PUSH(w->arena, reached, block);
}

static bool has_one_way_in(const Walker *w, BlockId block) {
  const MlirBlock *blocks = w->module->blocks.items;
  uint32_t ways = 0;
  for (BlockId each = w->module->regions.items[blocks[block].region].first_block; each != NO_INDEX;
       each = blocks[each].next)
    VEC_EACH (const BlockId, next, &w->flow->successors[each])
      ways += *next == block;
  return ways == 1;
}

// Whether `side` only skips the function's work, as for a row of padding: it returns, and is the
// lesser part of what follows the branch at the end of `from`.
static bool is_early_exit(const Walker *w, BlockId from, BlockId side) {
  const MlirBlock *blocks = w->module->blocks.items;
  if (side == NO_INDEX || w->flow->successors[side].count || blocks[side].first_op == NO_INDEX)
    return false;
  uint64_t others = 0;
  for (BlockId each = blocks[from].next; each != NO_INDEX; each = blocks[each].next)
    others += each == side ? 0 : blocks[each].last_op - blocks[each].first_op;
  return blocks[side].last_op - blocks[side].first_op < others && has_one_way_in(w, side);
}

// A region has several blocks where the kernel returns early. Each that can be reached runs once.
static void walk_region(Walker *w, RegionId region, double times, bool is_certain) {
  w->runs->is_cut |= w->depth > 2 * MLIR_MAX_NESTING || w->runs->blocks.count > MAX_LISTED;
  if (region == NO_INDEX || w->runs->is_cut)
    return;
  const MlirOp *ops = w->module->ops.items;
  BlockId room[4] = {w->module->regions.items[region].first_block};
  U32Vec reached = {room, 1, COUNT_OF(room)};
  w->depth++;
  for (uint32_t i = 0; i < reached.count; i++) {
    const MlirBlock *block = &w->module->blocks.items[reached.items[i]];
    VEC_PUSH(w->arena, &w->runs->blocks, (BlockRuns){reached.items[i], times});
    if (w->runs->visit)
      w->runs->visit(w->runs->context, reached.items[i], is_certain);
    for (OpId op = block->first_op; op != NO_INDEX; op = ops[op].next)
      if (ops[op].first_region != NO_INDEX || ops[op].kind == OP_CALL)
        walk_op(w, op, times, is_certain);
    const U32Vec *successors = &w->flow->successors[reached.items[i]];
    Figure test = successors->count > 1
                      ? evaluate(w->e, mlir_operand(w->module, block->last_op, 0), 0)
                      : (Figure){0};
    is_certain &= successors->count <= 1 || test.known;
    bool may_skip = !test.known && successors->count == 2;
    for (uint32_t next = 0; next < successors->count; next++) {
      bool skips = may_skip && is_early_exit(w, reached.items[i], successors->items[next]);
      may_skip &= !skips;
      if (test.known ? next == !test.value : !skips)
        reach(w, &reached, successors->items[next]);
    }
  }
  w->depth--;
}

void runs_count(Arena *arena, Evaluator *e, OpId function, Runs *runs) {
  runs->blocks.count = 0;
  runs->is_lower_bound = runs->is_sampled = runs->is_cut = false;
  const Flow *flow = evaluator_flow(e);
  walk_regions(&(Walker){arena, e, flow, flow->module, runs}, function, 1, true);
}
