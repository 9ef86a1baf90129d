#include "analysis/passes/history_walk.h"

// Leaves the walk at its last state, until walk_end.
static void walk_pipeline(Walk *walk, const Pipeline *pipeline) {
  History *history = walk->history = ARENA_NEW(walk->arena, History, 1);
  history->pipeline = pipeline;
  history->pass_texts =
      (void *)no_indices(walk->arena, (size_t)pipeline->passes.count * SIDE_COUNT);
  VEC_EACH (const Pass, pass, &pipeline->passes)
    walk->ignores_metadata |= pass->focus.after != pass->whole.after &&
                              pass->focus.after != NO_INDEX &&
                              snapshot_syntax(walk->log, pass->focus.after) == DIFF_LLVM;
  walk->sources = source_map_new(walk->arena, (Str){0});
  walk->now = &walk->states[0];
  walk->next = &walk->states[1];
  walk->now->snapshot = NO_INDEX;

  for (uint32_t i = 0; i < pipeline->passes.count && !walk_is_at_goal(walk); i++) {
    const Pass *pass = &pipeline->passes.items[i];
    if (pass->parent != NO_INDEX || pass->is_on_loop)
      continue;
    walk_advance(walk, pass->whole.before, PASS_UNSEEN);
    uint32_t end = walk->goal ? i : walk_stretch(walk, i);
    if (end > i)
      i = end - 1;
    else
      walk_pass(walk, i, pass->whole);
  }
}

static void walk_end(Walk *walk) {
  arena_free(&walk->scratch);
  arena_free(&walk->line_arena);
  arena_free(&walk->now->arena);
  arena_free(&walk->next->arena);
}

History *history_of(Arena *arena, const PassLog *log, uint32_t pipeline, HistoryOptions options,
                    Warnings *warnings) {
  Walk walk = {.arena = arena, .log = log, .warnings = warnings, .options = options};
  walk_pipeline(&walk, &log->pipelines.items[pipeline]);
  walk_end(&walk);
  return walk.history;
}

uint32_t history_op_at(const History *history, uint32_t pass, Side side, uint32_t line) {
  uint32_t text = history->pass_texts[pass][side];
  LineOps ops = text == NO_INDEX ? (LineOps){0} : history->texts.items[text];
  return line && line <= ops.count ? ops.items[line - 1] : NO_INDEX;
}

StageHistory history_of_stage(const PassLog *log, KernelView *view, Stage stage,
                              Warnings *warnings) {
  uint32_t kernel = (uint32_t)(view_kernel(view) - log->model->kernels.items);
  const Pipeline *pipeline = NULL;
  VEC_EACH (const Pipeline, candidate, &log->pipelines)
    if (!pipeline && candidate->joined_kernel == kernel)
      pipeline = candidate;
  const MlirModule *module = pipeline ? view_module(view, stage) : NULL;
  if (!module)
    return (StageHistory){0};

  Walk walk = {.arena = view_arena(view), .log = log, .warnings = warnings};
  const DiffText *goal = walk.goal = diff_prepare_module(walk.arena, module);
  walk.options.only = S("\n"); // which no name holds
  walk_pipeline(&walk, pipeline);
  StageHistory result = {0};
  if (walk_is_at_goal(&walk)) {
    uint32_t *ops = no_indices(walk.arena, module->ops.count);
    for (uint32_t line = 0; line < MIN(goal->code_count, walk.now->text->code_count); line++)
      if (goal->lines.items[line].op != NO_INDEX)
        ops[goal->lines.items[line].op] = walk.now->ops[line];
    result = (StageHistory){walk.history, ops};
  }
  walk_end(&walk);
  return result;
}

Str history_pass_label(const History *history, uint32_t pass) {
  return pass < PASS_UNSEEN ? pass_label(&history->pipeline->passes.items[pass]) : (Str){0};
}
