#include "analysis/passes/blame.h"

static bool names_op(Str wanted, Str name) {
  return dialect_name_eq(wanted, name) || str_eq(wanted, dialect_split(name).rest) ||
         str_eq(dialect_split(wanted).rest, name);
}

static bool is_wanted(Blame *blame, const OpHistory *op) {
  blame->has_sources |= op->source.count > 0;
  if (!line_query_admits(blame->line, op->source))
    return false;
  if (!blame->op.len || names_op(blame->op, op->name))
    return true;
  if (blame->line.line || str_contains(op->name, dialect_split(blame->op).rest))
    intern(blame->arena, &blame->similar_names, op->name);
  return false;
}

// NO_INDEX if the log shows none. The inliner erases functions too, but earlier.
static uint32_t lowering_pass(const History *history) {
  uint32_t lowering = NO_INDEX;
  VEC_EACH (const OpHistory, op, &history->ops)
    if (str_eq(op->name, S("tt.func"))) {
      if (op->erased_by >= PASS_UNSEEN)
        return NO_INDEX;
      lowering = lowering == NO_INDEX ? op->erased_by : MAX(lowering, op->erased_by);
    }
  return lowering;
}

static Fate fate_of(const OpHistory *op, uint32_t lowering) {
  bool is_older = op->created_by == NO_INDEX || op->created_by < lowering;
  if (lowering != NO_INDEX && is_older && op->erased_by >= lowering && op->erased_by != PASS_UNSEEN)
    return FATE_LOWERED;
  return op->erased_by == NO_INDEX ? FATE_REMAINS : FATE_ERASED;
}

static void blame_pipeline(Blame *blame, uint32_t pipeline, BlameVisit *visit, void *context) {
  Arena arena = {0};
  const IrLine *at = blame->ir_line;
  // With a Python line, the names of its other ops are wanted too.
  HistoryOptions options = {.only = blame->line.line ? (Str){0} : dialect_split(blame->op).rest,
                            .map_lines = at != NULL};
  const History *history = history_of(&arena, blame->log, pipeline, options, blame->warnings);
  uint32_t only = at ? history_op_at(history, at->pass, at->side, at->line) : NO_INDEX;
  uint32_t lowering = lowering_pass(history);
  U32Vec by_fate[FATE_COUNT] = {0};
  for (uint32_t i = 0; i < history->ops.count; i++)
    if ((!at || i == only) && is_wanted(blame, &history->ops.items[i])) {
      U32Vec *ops = &by_fate[fate_of(&history->ops.items[i], lowering)];
      VEC_PUSH(&arena, ops, i);
    }
  for (Fate fate = 0; fate < FATE_COUNT; fate++)
    VEC_EACH (const uint32_t, op, &by_fate[fate]) {
      blame->found++;
      visit(context, history, &history->ops.items[*op], fate);
    }
  arena_free(&arena);
}

void blame_each(Blame *blame, BlameVisit *visit, void *context) {
  if (blame->ir_line)
    blame_pipeline(blame, blame->ir_line->pipeline, visit, context);
  else
    VEC_EACH (const uint32_t, pipeline, &blame->pipelines)
      blame_pipeline(blame, *pipeline, visit, context);
}
