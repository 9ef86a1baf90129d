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

typedef struct {
  Arena *arena;
  const MlirModule *module;
  const SourceMap *map;
  bool *claimed; // for each op, whether a loop has it as a step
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

static bool loads_tensor(const Scheduler *s, OpId op) {
  const Access *access = typed_op(s->module, op)->access;
  // The pipeliner copies a scalar as a tensor of one element.
  return is_fetch(s, op) && !(access && (access->form == ADDRESS_SCALAR ||
                                         mlir_element_count(&access->tile).value == 1));
}

static void claim(Scheduler *s, LoopSteps *steps, OpId op) {
  s->claimed[op] = true;
  LoopStep step = {op, step_roles[mlir_role(s->module, op)].kind,
                   s->map->sources.items[source_id(s, op)], loads_tensor(s, op)};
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

// It begins at the first fetch: what precedes that ends an earlier copy of the same loop.
static void take_prologue(Scheduler *s, Loop *loop, const Keyed *origins, const Loops *loops,
                          uint32_t before) {
  OpId end = loops->items[before].op;
  for (OpId op = start_of_run(s, end, before ? loops->items[before - 1].op : NO_INDEX); op < end;
       op++) {
    Origin *origin = origin_of(s, origins, op);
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
  bool has_tensor = false, has_tensor_ahead = false;
  VEC_EACH (LoopStep, step, &loop->body) {
    const Origin *origin = keyed_get(origins, origin_key(s, step->op));
    step->is_ahead =
        is_fetch(s, step->op) && loop->pipelined && (!origin || origin->prologue_fetches);
    has_tensor |= step->loads_tensor;
    has_tensor_ahead |= step->loads_tensor && step->is_ahead;
  }
  loop->pipelined &= has_tensor_ahead || !has_tensor;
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

static const void *find_loops(KernelView *view, Stage stage) {
  const MlirModule *module = view_module(view, stage);
  Arena *arena = view_arena(view);
  Loops *loops = ARENA_NEW(arena, Loops, 1);
  if (!module)
    return loops;
  Scheduler s = {arena, module, view_map(view, stage), ARENA_NEW(arena, bool, module->ops.count)};
  for (OpId op = 0; op < module->ops.count; op++)
    if (mlir_role(module, op) == ROLE_LOOP)
      VEC_PUSH(arena, loops, describe(&s, view_kernel(view), op));

  // Backwards, so that an inner loop takes its prologue before the outer one takes its body.
  for (uint32_t i = loops->count; i-- > 0;) {
    Loop *loop = &loops->items[i];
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
