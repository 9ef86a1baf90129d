#include "analysis/launch/compiles.h"

static void add_phase(Arena *arena, CompileSummary *summary, Str name, const Json *time) {
  Figure taken = json_integer(time);
  if (!taken.known || taken.value < 0 || taken.value > INT64_MAX - summary->microseconds.value)
    return;
  VEC_PUSH(arena, &summary->phases, (CompilePhase){arena_str(arena, name), taken.value});
  summary->microseconds = figure_of(summary->microseconds.value + taken.value);
}

// Before TritonParse 0.2 the times lie beside the metadata.
static void read_times(Arena *arena, CompileSummary *summary, const Json *payload) {
  const Json *times = json_get(json_get(payload, "metadata"), "times");
  times = times ? times : json_get(payload, "times");
  add_phase(arena, summary, S("frontend"), json_get(times, "ir_initialization"));
  JSON_EACH (pair, json_get(times, "lowering_stages"))
    if (pair->first)
      add_phase(arena, summary, json_text(arena, pair->first), pair->first->next);
  add_phase(arena, summary, S("cache"), json_get(times, "store_results"));
}

static CompileSummary *summarize(KernelView *view, const TorchLogs *logs) {
  static const char *const skipped[] = {"\"stack\"", "\"source_mappings\"", NULL};
  Arena *arena = view_arena(view), scratch = {0};
  const TraceRecords *compiles = &kernel_events(view_kernel(view))->compiles;
  CompileSummary *summary = ARENA_NEW(arena, CompileSummary, 1);
  summary->ranks = count_by_rank(arena, compiles);
  VEC_EACH (const TraceRecord, record, compiles) {
    arena_reset(&scratch);
    const Json *event =
        record_read_without_stages(&scratch, record, skipped, view_warnings(view)).root;
    const Json *payload = json_get(event, "payload"), *stack = json_get(event, "stack");
    bool is_hit = json_is_true(json_get(json_get(payload, "metadata"), "cache_hit"));
    bool is_first_miss = !is_hit && summary->count == summary->cache_hits;
    if (is_first_miss)
      read_times(arena, summary, payload);
    if (stack && (is_first_miss || !summary->count))
      summary->stack = arena_str(arena, stack->raw);
    if (!torch_frame_is_known(summary->frame))
      summary->frame = torch_frame_of(&scratch, event, record->file, logs);
    summary->count++;
    summary->cache_hits += is_hit;
  }
  arena_free(&scratch);
  return summary;
}

static const void *find_summary(KernelView *view, Stage stage) {
  (void)stage;
  return summarize(view, &(TorchLogs){0});
}

const CompileSummary *summarize_compiles(KernelView *view, const TorchLogs *logs) {
  return logs->frames.count ? summarize(view, logs) : view_fact(view, find_summary, STAGE_COUNT);
}
