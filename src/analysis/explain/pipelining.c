#include "analysis/explain/pipelining.h"

#include "analysis/explain/width/advice.h"
#include "analysis/layouts/types.h"

// NVIDIA's asynchronous copies move at least this much for each thread.
enum { MIN_ASYNC_BITS = 32 };

// The best that a value reaches.
typedef enum { FEEDS_NO_DOT, FEEDS_CONDITIONAL_DOT, FEEDS_DOT } Feeds;

typedef struct {
  KernelView *view;
  Arena *arena;
  const MlirModule *module;
  const Subject *subject;
  const ExplainedAccess **explained; // by op
  Feeds *feeds;                      // by value
} Judge;

// What a loop holds outside its inner loops.
typedef struct {
  bool has_loop, has_call, has_dot;
  bool is_by_hand; // it starts its own asynchronous copies
  OpId obstacle;   // a barrier, print or assert
} Body;

static bool is_obstacle(const Rules *rules, OpKind kind) {
  return kind == OP_BARRIER || kind == OP_GPU_BARRIER ||
         ((kind == OP_PRINT || kind == OP_ASSERT) && !rules->pipelines_past_asserts);
}

// The pipeliner would load ahead of such a store, so one stage is what keeps the loop right.
static bool rewrites_its_input(const Judge *j, const LoopVerdict *verdict) {
  const SubjectStage *stage = &j->subject->ttgir;
  VEC_EACH (const Access, write, &stage->accesses) {
    if (write->kind == ACCESS_LOAD ||
        mlir_enclosing(j->module, write->op, ROLE_LOOP) != verdict->loop->op)
      continue;
    ValueId tensor = flow_base_pointer(stage->flow, write->pointer);
    VEC_EACH (const WaitingLoad, load, &verdict->waiting)
      if (load->explained &&
          flow_base_pointer(stage->flow, load->explained->lowered->pointer) == tensor)
        return true;
  }
  return false;
}

static Body read_body(const Judge *j, OpId loop) {
  const MlirModule *module = j->module;
  Body body = {.obstacle = NO_INDEX};
  const MlirOp *ops = module->ops.items;
  for (OpId op = loop + 1; op < ops[loop].end;) {
    OpRole role = mlir_role(module, op);
    body.has_loop |= role == ROLE_LOOP;
    body.has_call |= ops[op].kind == OP_CALL;
    body.has_dot |= role == ROLE_DOT;
    body.is_by_hand |= role == ROLE_ASYNC_COPY || role == ROLE_BUFFER_LOAD_TO_LOCAL;
    if (is_obstacle(j->subject->target->rules, ops[op].kind))
      body.obstacle = op;
    op = role == ROLE_LOOP ? ops[op].end : op + 1;
  }
  return body;
}

// The pipeliner follows a dot's matrices and scales back to their loads, and not its accumulator.
// It looks for dots in the loop's own block alone.
static Feeds *values_feeding_dots(Arena *arena, const MlirModule *module) {
  Feeds *feeds = ARENA_NEW(arena, Feeds, module->values.count);
  for (OpId id = module->ops.count; id-- > 0;) {
    const MlirOp *op = &module->ops.items[id];
    const Dot *dot = typed_op(module, id)->dot;
    Feeds reached = FEEDS_NO_DOT;
    if (dot && op->parent != NO_INDEX)
      reached = module->ops.items[op->parent].kind == OP_IF ? FEEDS_CONDITIONAL_DOT : FEEDS_DOT;
    for (uint32_t i = 0; i < op->results.count; i++)
      reached = MAX(reached, feeds[op->results.first + i]);
    for (uint32_t i = 0; reached && i < op->operands.count; i++) {
      bool is_accumulator = dot && i == op->operands.count - 1 && i > dot->b;
      ValueId operand = mlir_operand(module, id, i);
      if (!is_accumulator && operand != NO_INDEX)
        feeds[operand] = MAX(feeds[operand], reached);
    }
  }
  return feeds;
}

static Cause cause_of(const Judge *j, const char *name, const char *why, Fix fix) {
  return sole_cause(j->arena, name, str_of(why), fix).items[0];
}

// The bits that a copy of the load into its buffer in shared memory could move at once; 0 if the
// load has no such buffer.
static int64_t bits_into_buffer(const Judge *j, ValueId loaded, bool *is_transposed) {
  KernelLayouts *layouts = kernel_layouts(j->view);
  VEC_EACH (const uint32_t, user, &j->subject->ttgir.flow->users[loaded]) {
    if (mlir_role(j->module, *user) != ROLE_LOCAL_ALLOC)
      continue;
    const LaidType *from = laid_value(layouts, loaded),
                   *to = laid_value(layouts, op_result(j->module, *user));
    if (from && to && from->layout && to->layout && from->element_bits) {
      SharedRun run = shared_run(from->layout, to->layout, from->element_bits);
      *is_transposed = run.is_transposed;
      return run.elements * from->element_bits;
    }
  }
  return 0;
}

static Cause why_waiting(const Judge *j, const Loop *loop, const WaitingLoad *load) {
  const Target *target = j->subject->target;
  const MlirOp *op = &j->module->ops.items[load->op];
  bool is_nvidia = target->gpu.vendor == VENDOR_NVIDIA, is_transposed = false;
  int64_t bits = load->explained ? load->explained->bits.value : 0;
  if (op->parent != loop->op)
    return cause_of(j, "conditional_load", "loads under an `if` stay in their own trip",
                    (Fix){FIX_MASK_FOR_BRANCH});
  Feeds feeds = op->results.count ? j->feeds[op->results.first] : FEEDS_DOT;
  if (!loop->has_own_stages && feeds != FEEDS_DOT)
    return cause_of(j, "no_dot",
                    feeds ? "the kernel's `num_stages` is not for a dot under an `if`"
                          : "the kernel's `num_stages` is only for loads that feed a dot",
                    (Fix){FIX_LOOP_STAGES, .amount = loop->requested_stages.value});
  if (target->gpu.vendor == VENDOR_INTEL && !(load->explained && load->explained->block_io))
    return cause_of(j, "no_block_io", "the pipeliner prefetches only for 2D block IO",
                    (Fix){FIX_USE_BLOCK_IO});
  bool skips_narrow =
      !target->arch->pipelines_narrow_loads && (is_nvidia || !target->rules->has_stream_pipeliner);
  if (skips_narrow && bits && bits < MIN_ASYNC_BITS)
    return cause_of(
        j, "narrow_load",
        arena_printf(j->arena, "a thread loads %lld bits at a time, and %s 32", (long long)bits,
                     is_nvidia ? "an asynchronous copy needs" : "the pipeliner takes none under")
            .ptr,
        (Fix){FIX_WIDEN_ACCESS, .amount = MIN_ASYNC_BITS});
  bits =
      is_nvidia && op->results.count ? bits_into_buffer(j, op->results.first, &is_transposed) : 0;
  if (bits && bits < MIN_ASYNC_BITS && load->explained)
    return shared_layout_cause(j->subject, load->explained->lowered, bits, is_transposed);
  return cause_of(j, "unknown",
                  "the pipeliner did not take it; an address that depends on an earlier trip's "
                  "result is one reason",
                  (Fix){0});
}

static Cause obstacle_cause(const Judge *j, const MlirOp *obstacle) {
  Cause cause =
      cause_of(j, "side_effect",
               arena_printf(j->arena, "loads cannot be moved across the `%.*s` in the loop",
                            STR_ARG(obstacle->name))
                   .ptr,
               (Fix){FIX_MOVE_OUT_OF_LOOP, obstacle->name});
  cause.value = obstacle->name;
  if (obstacle->kind == OP_ASSERT)
    cause_offer(j->arena, &cause, (Fix){FIX_DROP_DEBUG});
  return cause;
}

// What keeps the pipeliner from the loop as a whole. Its name is NULL if nothing does.
static Cause why_not_tried(const Judge *j, const LoopVerdict *verdict, const Body *body) {
  const Loop *loop = verdict->loop;
  const MlirOp *ops = j->module->ops.items;
  if (view_is_gluon(j->view) || body->is_by_hand)
    return cause_of(j, "by_hand", "the kernel orders its loads itself", (Fix){0});
  if (!j->subject->target->arch->has_pipeliner)
    return cause_of(j, "target", "Triton pipelines no loop for this GPU", (Fix){0});
  if (!verdict->waiting.count)
    return cause_of(j, "no_loads",
                    body->has_loop ? "only its inner loops load tensors"
                    : body->has_call
                        ? "it loads no tensor itself, and the pipeliner does not enter calls"
                        : "it loads no tensor",
                    (Fix){0});
  if (loop->is_remainder)
    return cause_of(j, "remainder", "it only runs the trips that `loop_unroll_factor` leaves over",
                    (Fix){0});
  if (loop->requested_stages.known && loop->requested_stages.value <= 1) {
    bool takes_more = body->has_dot && !body->has_loop && ops[loop->op].kind == OP_FOR &&
                      !loop->has_own_stages && !rewrites_its_input(j, verdict);
    Fix more = {FIX_NUM_STAGES, S("num_stages"),
                j->subject->target->gpu.vendor == VENDOR_AMD ? 2 : 3, 1};
    return cause_of(j, "one_stage", "it was given one stage", takes_more ? more : (Fix){0});
  }
  if (ops[loop->op].kind == OP_WHILE)
    return cause_of(j, "while_loop", "only `for` loops are pipelined",
                    (Fix){FIX_COUNT_TRIPS_FIRST});
  if (body->has_loop)
    return cause_of(j, "outer_loop", "only innermost loops are pipelined", (Fix){FIX_UNROLL_INNER});
  if (!loop->has_own_stages && !body->has_dot)
    return cause_of(j, "no_dot", "the kernel's `num_stages` is only for loops with a dot",
                    (Fix){FIX_LOOP_STAGES, .amount = MAX(loop->requested_stages.value, 2)});
  return body->obstacle == NO_INDEX ? (Cause){0} : obstacle_cause(j, &ops[body->obstacle]);
}

static void add_distinct(Arena *arena, CauseVec *causes, Cause cause) {
  VEC_EACH (const Cause, known, causes)
    if (cause_is(known, cause.name))
      return;
  VEC_PUSH(arena, causes, cause);
}

static LoopVerdict judge(const Judge *j, const Loop *loop) {
  LoopVerdict verdict = {loop};
  if (loop->warp_specialized)
    return verdict;
  VEC_EACH (const LoopStep, step, &loop->body)
    if (step->loads_tensor && !step->is_ahead)
      VEC_PUSH(j->arena, &verdict.waiting,
               (WaitingLoad){step->op, step->source, j->explained[step->op]});
  Body body = read_body(j, loop->op);
  body.is_by_hand &= !loop->prologue.count;
  bool is_automatic = j->subject->target->arch->has_pipeliner && !view_is_gluon(j->view);
  verdict.is_asked = is_automatic && loop->requested_stages.value > 1 &&
                     (loop->pipelined || (verdict.waiting.count && !body.is_by_hand)) &&
                     (loop->has_own_stages || (body.has_dot && !body.has_loop));
  Cause whole = loop->pipelined && is_automatic ? (Cause){0} : why_not_tried(j, &verdict, &body);
  VEC_EACH (WaitingLoad, load, &verdict.waiting) {
    load->cause = whole.name ? whole : why_waiting(j, loop, load);
    if (!loop->pipelined)
      add_distinct(j->arena, &verdict.causes, load->cause);
  }
  if (!loop->pipelined && whole.name)
    add_distinct(j->arena, &verdict.causes, whole);
  return verdict;
}

static const void *find_verdicts(KernelView *view, Stage stage) {
  Arena *arena = view_arena(view);
  LoopVerdicts *verdicts = ARENA_NEW(arena, LoopVerdicts, 1);
  Loops loops = loops_of(view);
  if (!loops.count)
    return verdicts;
  const MlirModule *module = view_module(view, stage);
  const Explanation *explanation = explain_kernel(view);
  Judge j = {view,
             arena,
             module,
             &explanation->subject,
             .explained = explanation->of_lowered,
             values_feeding_dots(arena, module)};
  // Under options that it was not compiled with, the TTGIR is another compile's.
  VEC_EACH (const Loop, loop, &loops)
    VEC_PUSH(arena, verdicts, j.subject->ttgir.module ? judge(&j, loop) : (LoopVerdict){loop});
  return verdicts;
}

LoopVerdicts loop_verdicts(KernelView *view) {
  return *(const LoopVerdicts *)view_fact(view, find_verdicts, STAGE_TTGIR);
}
