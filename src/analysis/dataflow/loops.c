#include "analysis/dataflow/loops.h"

#include "base/keyed.h"
#include "ir/typed.h"

static const struct {
  const char *kind;
  bool is_fetch; // it reads global memory
  bool is_async;
} step_roles[ROLE_COUNT] = {
    [ROLE_LOAD] = {"load", true},
    [ROLE_BUFFER_LOAD] = {"buffer load", true},
    [ROLE_DESCRIPTOR_LOAD] = {"descriptor load", true},
    [ROLE_BUFFER_LOAD_TO_LOCAL] = {"buffer load to shared", true, true},
    [ROLE_ASYNC_COPY] = {"async copy", true, true},
    [ROLE_TMA_LOAD] = {"TMA load", true, true},
    [ROLE_TMA_GATHER] = {"TMA gather", true, true},
    [ROLE_PREFETCH] = {"prefetch", true, true},
    [ROLE_STORE] = {"store"},
    [ROLE_BUFFER_STORE] = {"buffer store"},
    [ROLE_DESCRIPTOR_STORE] = {"descriptor store"},
    [ROLE_ASYNC_STORE] = {"async store"},
    [ROLE_TMA_STORE] = {"TMA store"},
    [ROLE_TMA_SCATTER] = {"TMA scatter"},
    [ROLE_ATOMIC] = {"atomic"},
    [ROLE_BUFFER_ATOMIC] = {"buffer atomic"},
    [ROLE_LOCAL_LOAD] = {"shared load"},
    [ROLE_LOCAL_STORE] = {"shared store"},
    [ROLE_WAIT] = {"wait"},
    [ROLE_DOT] = {"dot"},
};

// What a value that is made before a loop does for it: the loop starts with it, or it goes into
// an address or a buffer, in any form.
typedef enum { SERVES_NOTHING, SERVES_AS_IT_IS, SERVES_IN_ANY_FORM } Service;

typedef struct {
  Arena *arena;
  const MlirModule *module;
  const SourceMap *map;
  bool *claimed;     // for each op, whether a loop has it as a step
  Service *services; // for each value
} Scheduler;

// The body's ops of one origin, and the prologue's.
typedef struct {
  uint32_t body_fetches, prologue_fetches;
  uint32_t body_prefetches; // each runs ahead in place of a load, which stays in its own trip
} Origin;

static uint32_t source_id(const Scheduler *s, OpId op) {
  return s->map->lines[s->module->ops.items[op].line - 1].source;
}

static bool is_fetch(const Scheduler *s, OpId op) {
  return step_roles[mlir_role(s->module, op)].is_fetch;
}

// What an op shares with its copies. Without locations that is its name and types, which for a
// plain load would also match unrelated ones.
static Str origin_key(const Scheduler *s, OpId id) {
  const MlirOp *op = &s->module->ops.items[id];
  if (source_id(s, id))
    return arena_printf(s->arena, "%u", source_id(s, id));
  if (is_fetch(s, id) && !step_roles[mlir_role(s->module, id)].is_async)
    return (Str){0};
  return arena_printf(s->arena, "%.*s %.*s", STR_ARG(op->name), STR_ARG(op->types));
}

static bool is_free_step(const Scheduler *s, OpId op) {
  return step_roles[mlir_role(s->module, op)].kind && !s->claimed[op];
}

// 0 for a scalar or no load, 1 for a vector and 2 for a matrix. The pipeliner copies a scalar as a
// tensor of one element.
static unsigned loaded_rank(const Scheduler *s, OpId op) {
  const Access *access = typed_op(s->module, op)->access;
  if (!is_fetch(s, op) || (access && access->form == ADDRESS_SCALAR))
    return 0;
  if (!access || !access->tile.rank)
    return 2;
  unsigned rank = 0;
  for (uint32_t dim = 0; dim < access->tile.rank; dim++)
    rank += access->tile.shape[dim] != 1;
  return MIN(rank, 2);
}

static void claim(Scheduler *s, LoopSteps *steps, OpId op) {
  s->claimed[op] = true;
  LoopStep step = {op, step_roles[mlir_role(s->module, op)].kind,
                   s->map->sources.items[source_id(s, op)], loaded_rank(s, op) > 0};
  VEC_PUSH(s->arena, steps, step);
}

// Without locations, a store to shared memory stands in for the plain load that feeds it.
static bool counts_as_fetch(const Scheduler *s, OpId op) {
  return is_fetch(s, op) || (!source_id(s, op) && mlir_role(s->module, op) == ROLE_LOCAL_STORE);
}

// Returns each Origin, by its key.
static Keyed take_body(Scheduler *s, Loop *loop) {
  Keyed origins = {0};
  const MlirOp *ops = s->module->ops.items;
  for (OpId op = loop->op + 1; op < ops[loop->op].end;
       op = mlir_role(s->module, op) == ROLE_LOOP ? ops[op].end : op + 1) {
    if (!is_free_step(s, op))
      continue;
    claim(s, &loop->body, op);
    Str key = origin_key(s, op);
    if (!key.len)
      continue;
    Origin *origin = keyed_at(s->arena, &origins, key, sizeof *origin);
    origin->body_fetches += counts_as_fetch(s, op);
    origin->body_prefetches += mlir_role(s->module, op) == ROLE_PREFETCH;
  }
  return origins;
}

static Origin *origin_of(const Scheduler *s, const Keyed *origins, OpId op) {
  return is_free_step(s, op) ? keyed_get(origins, origin_key(s, op)) : NULL;
}

// The first op after the previous loop in this block, or the block's first.
static OpId start_of_run(const Scheduler *s, OpId loop, OpId previous_loop) {
  const MlirOp *ops = s->module->ops.items;
  OpId first = s->module->blocks.items[ops[loop].block].first_op;
  if (previous_loop == NO_INDEX || previous_loop < first)
    return first;
  while (ops[previous_loop].block != ops[loop].block)
    previous_loop = ops[previous_loop].parent;
  return ops[previous_loop].end;
}

static Service service_of(const Scheduler *s, OpId op) {
  IdRange results = s->module->ops.items[op].results;
  Service most = SERVES_NOTHING;
  for (uint32_t i = 0; i < results.count; i++)
    most = MAX(most, s->services[results.first + i]);
  return most;
}

// A trip that was peeled off has the body's sources too, but it uses up what it loads. A prologue
// hands that on, or takes the address of another such load from it.
static bool loads_for_later(const Scheduler *s, OpId op) {
  return is_fetch(s, op) && (step_roles[mlir_role(s->module, op)].is_async || service_of(s, op));
}

static void find_services(Scheduler *s, OpId first, OpId loop) {
  for (OpId id = loop + 1; id-- > first;) {
    const MlirOp *op = &s->module->ops.items[id];
    Service service = service_of(s, id);
    if (loads_for_later(s, id) || op->kind == OP_LOCAL_STORE)
      service = SERVES_IN_ANY_FORM;
    else if (id == loop || op->kind == OP_YIELD)
      service = SERVES_AS_IT_IS;
    else if (service == SERVES_AS_IT_IS && op->kind != OP_CONVERT_LAYOUT &&
             op->kind != OP_LOCAL_ALLOC)
      continue;
    for (uint32_t i = 0; service && i < op->operands.count; i++) {
      ValueId operand = mlir_operand(s->module, id, i);
      if (operand != NO_INDEX)
        s->services[operand] = MAX(s->services[operand], service);
    }
  }
}

// It begins at the first fetch: what precedes that ends an earlier copy of the same loop.
static void take_prologue(Scheduler *s, Loop *loop, const Keyed *origins, const Loops *loops,
                          uint32_t before) {
  OpId end = loops->items[before].op;
  OpId first = start_of_run(s, end, before ? loops->items[before - 1].op : NO_INDEX);
  find_services(s, first, end);
  for (OpId op = first; op < end; op++) {
    Origin *origin = is_fetch(s, op) && !loads_for_later(s, op) ? NULL : origin_of(s, origins, op);
    if (!origin || (!loop->prologue.count && !counts_as_fetch(s, op)))
      continue;
    claim(s, &loop->prologue, op);
    origin->prologue_fetches += counts_as_fetch(s, op);
    uint32_t each_trip = origin->body_prefetches ? origin->body_prefetches : origin->body_fetches;
    if (each_trip)
      loop->prefetched = MAX(loop->prefetched, origin->prologue_fetches / each_trip);
  }
  loop->pipelined = loop->prologue.count > 0;
}

// Without locations, a plain load cannot be told from its copies, so it shares the loop's verdict.
static void mark_loads_ahead(const Scheduler *s, Loop *loop, const Keyed *origins) {
  unsigned rank = 0, rank_ahead = 0;
  VEC_EACH (LoopStep, step, &loop->body) {
    const Origin *origin = keyed_get(origins, origin_key(s, step->op));
    step->is_ahead =
        is_fetch(s, step->op) && loop->pipelined && (!origin || origin->prologue_fetches);
    rank = MAX(rank, loaded_rank(s, step->op));
    rank_ahead = MAX(rank_ahead, step->is_ahead ? loaded_rank(s, step->op) : 0);
  }
  loop->pipelined &= rank_ahead == rank;
  loop->prefetched = loop->pipelined ? loop->prefetched : 0;
}

static bool has_async_step(const Scheduler *s, LoopSteps steps) {
  VEC_EACH (const LoopStep, step, &steps)
    if (step_roles[mlir_role(s->module, step->op)].is_async)
      return true;
  return false;
}

// The wait that drains the copies has the location of the loop itself.
static void take_epilogue(Scheduler *s, Loop *loop, const Keyed *origins) {
  const MlirOp *ops = s->module->ops.items;
  OpId end = ops[s->module->blocks.items[ops[loop->op].block].last_op].end;
  for (OpId op = ops[loop->op].end; op < end && mlir_role(s->module, op) != ROLE_LOOP; op++) {
    bool drains = mlir_role(s->module, op) == ROLE_WAIT && !s->claimed[op] &&
                  source_id(s, op) == source_id(s, loop->op);
    if (drains || origin_of(s, origins, op))
      claim(s, &loop->epilogue, op);
  }
}

static Loop describe(const Scheduler *s, const Kernel *kernel, OpId op) {
  Figure own_stages = typed_op(s->module, op)->number;
  own_stages.known &= own_stages.value > 0; // warp specialisation marks its loops with 0
  Loop loop = {.op = op,
               .source = s->map->sources.items[source_id(s, op)],
               .requested_stages = figure_or(own_stages, kernel->num_stages),
               .has_own_stages = own_stages.known};
  const MlirOp *ops = s->module->ops.items;
  for (OpId outer = ops[op].parent; outer != NO_INDEX; outer = ops[outer].parent) {
    loop.depth += mlir_role(s->module, outer) == ROLE_LOOP;
    loop.warp_specialized |= ops[outer].kind == OP_WARP_SPECIALIZE;
  }
  return loop;
}

// Unrolling leaves a second loop behind the first, and gives it one stage.
static bool is_remainder(const Scheduler *s, const Loop *first, const Loop *loop) {
  if (!loop->has_own_stages || loop->requested_stages.value != 1 || !source_id(s, loop->op))
    return false;
  for (const Loop *other = loop; other > first && (--other)->depth >= loop->depth;)
    if (other->depth == loop->depth)
      return source_id(s, other->op) == source_id(s, loop->op) &&
             (!other->has_own_stages || other->requested_stages.value != 1);
  return false;
}

static const void *find_loops(KernelView *view, Stage stage) {
  const MlirModule *module = view_module(view, stage);
  Arena *arena = view_arena(view);
  Loops *loops = ARENA_NEW(arena, Loops, 1);
  if (!module)
    return loops;
  Scheduler s = {arena, module, view_map(view, stage), ARENA_NEW(arena, bool, module->ops.count),
                 ARENA_NEW(arena, Service, module->values.count)};
  for (OpId op = 0; op < module->ops.count; op++)
    if (mlir_role(module, op) == ROLE_LOOP)
      VEC_PUSH(arena, loops, describe(&s, view_kernel(view), op));

  // Backwards, so that an inner loop takes its prologue before the outer one takes its body.
  for (uint32_t i = loops->count; i-- > 0;) {
    Loop *loop = &loops->items[i];
    loop->is_remainder = is_remainder(&s, loops->items, loop);
    Keyed origins = take_body(&s, loop);
    take_prologue(&s, loop, &origins, loops, i);
    // Triton 3.1 and 3.2 go on to move a prologue of async copies out of the enclosing loop.
    if (!loop->pipelined && i && loop[-1].op == mlir_enclosing(module, loop->op, ROLE_LOOP) &&
        has_async_step(&s, loop->body))
      take_prologue(&s, loop, &origins, loops, i - 1);
    if (loop->pipelined)
      take_epilogue(&s, loop, &origins);
    mark_loads_ahead(&s, loop, &origins);
  }
  return loops;
}

Loops loops_of(KernelView *view) {
  return *(const Loops *)view_fact(view, find_loops, STAGE_TTGIR);
}
