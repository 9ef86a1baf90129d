#include "analysis/passes/history_walk.h"

static bool is_at(const Walk *walk, const DiffText *goal) {
  return goal && walk->now->text && walk->now->text->meaning == goal->meaning;
}

// Stops at the first state that means the same as `goal`, which may be NULL.
static void walk_passes(Walk *walk, const DiffText *goal) {
  const Pipeline *pipeline = walk->history->pipeline;
  for (uint32_t i = 0; i < pipeline->passes.count && !is_at(walk, goal); i++) {
    const Pass *pass = &pipeline->passes.items[i];
    Transition ir = pass->whole, *texts = &walk->history->pass_texts[i];
    if (pass->parent != NO_INDEX || pass->is_on_loop)
      continue;
    walk_advance(walk, ir.before, PASS_UNSEEN);
    uint32_t end = goal ? i : walk_stretch(walk, i);
    if (end > i) {
      i = end - 1;
      continue;
    }
    texts->before = walk_map_lines(walk, ir.before, pass->focus.before);
    bool leaves_mlir = transition_is_known(ir) &&
                       snapshot_syntax(walk->log, ir.before) == SYNTAX_MLIR &&
                       snapshot_syntax(walk->log, ir.after) != SYNTAX_MLIR;
    if (leaves_mlir || is_at(walk, goal))
      continue;
    walk_advance(walk, ir.after, walk_author(walk, i, ir));
    texts->after = walk_map_lines(walk, ir.after, pass->focus.after);
  }
}

History *history_of(Arena *arena, const PassLog *log, uint32_t pipeline, HistoryOptions options,
                    Warnings *warnings) {
  Walk walk = {.arena = arena, .log = log, .warnings = warnings, .options = options};
  walk_begin(&walk, &log->pipelines.items[pipeline]);
  walk_passes(&walk, NULL);
  walk_end(&walk);
  return walk.history;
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
  const DiffText *goal = diff_prepare_module(walk.arena, module);
  walk_begin(&walk, pipeline);
  walk_passes(&walk, goal);
  StageHistory result = {0};
  if (is_at(&walk, goal)) {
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
