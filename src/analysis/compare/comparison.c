#include "analysis/compare/comparison.h"

static bool shows_any_result(const PipelineDiff *diff) {
  for (uint32_t i = 0; i < diff->passes.count; i++)
    if (diff->passes.items[i].agree != ANSWER_UNKNOWN)
      return true;
  return diff->inputs_agree == ANSWER_NO;
}

void comparison_begin(Comparison *c) {
  Arena *arena = c->sets[BEFORE].arena;
  Warnings *warnings = c->sets[BEFORE].warnings;
  c->first_loss = warnings->losses.texts.count;
  if (c->of_kernels)
    c->pairs = pair_kernels(c->sets, c->scored);
  VEC_EACH (const KernelPair, pair, &c->pairs) {
    bool has_both = pair->kernel[BEFORE] != NO_INDEX && pair->kernel[AFTER] != NO_INDEX;
    KernelPairs *list = has_both ? &c->paired : &c->unpaired;
    VEC_PUSH(arena, list, *pair);
  }
  if (c->of_logs)
    c->pipelines = compare_pipelines(arena, c->logs, c->chosen_pipelines, c->paired, warnings);
  c->pipelines_by_kernel = no_indices(arena, c->sets[AFTER].model->kernels.count);
  VEC_EACH (const PipelineDiff, diff, &c->pipelines) {
    c->divergence = c->divergence.len ? c->divergence : first_divergence(diff);
    if (pipelines_are_paired(diff) && diff->pipelines[AFTER]->joined_kernel != NO_INDEX)
      c->pipelines_by_kernel[diff->pipelines[AFTER]->joined_kernel] =
          (uint32_t)(diff - c->pipelines.items);
    if (pipelines_are_paired(diff) && !shows_any_result(diff))
      warn(warnings, "%s: there is no pass whose result both logs show", c->paths[AFTER]);
  }
}

typedef struct {
  Comparison *comparison;
  PairRender *render;
  const void *context;
  Sink sink;
} Run;

typedef struct {
  Str text;
  DiffTableRow row;
} Outcome;

// The two that made a pair's kernels, or NULL.
static const PipelineDiff *pipelines_of(const Comparison *c, KernelPair pair) {
  uint32_t index = c->pipelines_by_kernel[pair.kernel[AFTER]];
  const PipelineDiff *diff = index == NO_INDEX ? NULL : &c->pipelines.items[index];
  return diff && diff->pipelines[BEFORE]->joined_kernel == pair.kernel[BEFORE] ? diff : NULL;
}

static const KernelDiff *open_pair(const Comparison *c, KernelPair pair, const Task *task) {
  KernelView *views[SIDE_COUNT];
  for (Side side = BEFORE; side < SIDE_COUNT; side++)
    views[side] =
        view_open(task->scratch, c->sets[side].model, pair_kernel(c, pair, side), task->warnings);
  return compare_kernels(views[BEFORE], views[AFTER], c->stage);
}

static const Outcome *render_pair(const Run *run, const KernelDiff *diff, const DiffTableRow *row,
                                  const Task *task) {
  Buf text = {0};
  if (run->render)
    run->render(run->context, diff, row, &text);
  Outcome *outcome = ARENA_NEW(task->results, Outcome, 1);
  *outcome = (Outcome){buf_finish(&text, task->results), table_row_copy(task->results, row)};
  return outcome;
}

static const void *judge_pair(void *context, const Task *task) {
  const Comparison *c = ((const Run *)context)->comparison;
  KernelPair pair = c->paired.items[task->index];
  const KernelDiff *diff = open_pair(c, pair, task);
  const Scorecard *cards[SIDE_COUNT];
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    const Kernel *kernel = pair_kernel(c, pair, side);
    cards[side] = c->scored[side][pair.kernel[side]];
    if (diff->lacks[side] != STAGE_COUNT)
      warn(task->warnings, "%.*s: the %s of %.*s is missing", STR_ARG(kernel->origin),
           stage_info(diff->lacks[side])->title, STR_ARG(kernel->name));
  }
  DiffTableRow row = table_row_of(diff, cards, pipelines_of(c, pair));
  return render_pair(context, diff, &row, task);
}

static const void *revisit_pair(void *context, const Task *task) {
  const Comparison *c = ((const Run *)context)->comparison;
  const DiffTableRow *row = &c->table.items[task->index];
  return row->same ? NULL : render_pair(context, open_pair(c, row->pair, task), row, task);
}

static void take_text(void *context, const void *result) {
  const Run *run = context;
  if (run->render)
    run->sink.add(run->sink.to, ((const Outcome *)result)->text);
}

static void take_outcome(void *context, const void *result) {
  Comparison *c = ((const Run *)context)->comparison;
  const DiffTableRow *row = &((const Outcome *)result)->row;
  c->differing += row->differs;
  VEC_PUSH(c->sets[BEFORE].arena, &c->table, table_row_copy(c->sets[BEFORE].arena, row));
  take_text(context, result);
}

void comparison_run(Comparison *c, PairRender *render, const void *context, Sink sink) {
  pool_stream(c->sets[BEFORE].jobs, c->paired.count, c->sets[BEFORE].warnings, judge_pair,
              take_outcome, &(Run){c, render, context, sink});
  diff_table_sort(&c->table);
}

void comparison_revisit(Comparison *c, PairRender *render, const void *context, Sink sink) {
  pool_stream(c->sets[BEFORE].jobs, c->table.count, c->sets[BEFORE].warnings, revisit_pair,
              take_text, &(Run){c, render, context, sink});
}

void comparison_end(Comparison *c) {
  gaps_add_warnings(c->sets[BEFORE].arena, &c->sets[BEFORE].warnings->losses.texts, c->first_loss,
                    &c->gaps);
}

bool comparison_is_same(const Comparison *c) {
  VEC_EACH (const PipelineDiff, diff, &c->pipelines)
    if (!pipelines_are_paired(diff) || !pipelines_are_same(diff))
      return false;
  return !c->differing && !c->unpaired.count;
}
