#include "analysis/launch/summary.h"

#include "base/keys.h"
#include "base/order.h"

typedef struct {
  KernelView *view;
  LaunchSummary *summary;
  Spread stacks; // as JSON
  KeyTable rooflines;
  uint32_t latest_roofline;
} Summarizer;

static int compare_ranks(const void *a, const void *b) {
  return rank_compare(((const RankCount *)a)->rank, ((const RankCount *)b)->rank);
}

RankCounts count_by_rank(Arena *arena, const TraceRecords *records) {
  RankCounts files = {0}, ranks = {0};
  VEC_EACH (const TraceRecord, record, records) {
    if (record == records->items || record->file != record[-1].file)
      VEC_PUSH(arena, &files, (RankCount){record->file->rank});
    VEC_LAST(&files)->count++;
  }
  VEC_SORT(&files, compare_ranks);
  VEC_EACH (const RankCount, file, &files) {
    if (ranks.count && !compare_ranks(file, VEC_LAST(&ranks)))
      VEC_LAST(&ranks)->count += file->count;
    else
      VEC_PUSH(arena, &ranks, *file);
  }
  return ranks;
}

static uint32_t roofline_id(Summarizer *s, const Launch *launch, uint32_t index) {
  Roofline r = roofline_of(s->view, launch, LOOPS_COUNTED);
  int64_t parts[] = {r.programs.value, r.requested_bytes.value, r.tensor_bytes.value,
                     r.flops.value};
  uint64_t key = str_hash((Str){(const char *)parts, sizeof parts});
  uint32_t id = key_find(&s->rooflines, key);
  if (id != NO_INDEX || !r.bytes.known || s->rooflines.count == SPREAD_MAX_VALUES)
    return id;
  VEC_PUSH(view_arena(s->view), &s->summary->rooflines, (RooflineGroup){r, index});
  return key_add(&s->rooflines, key);
}

static void add_launch(Summarizer *s, Arena *scratch, const Launch *launch, uint32_t index) {
  Arena *arena = view_arena(s->view);
  LaunchSummary *summary = s->summary;
  const Json *stream = json_get(launch->record, "stream");
  const Json *stack = json_get(launch->record, "stack");
  bool changed = spread_add(arena, &summary->grid, index, launch_grid_text(scratch, launch));
  VEC_EACH (const Argument, argument, &launch->arguments)
    changed |= spread_add(arena, spread_named(arena, &summary->arguments, argument->name), index,
                          argument_text(scratch, argument->info));
  const Json *executed = json_get(launch->record, "executed");
  summary->never_ran |= executed && !json_is_true(executed);
  if (stream)
    spread_add(arena, &summary->stream, index, stream->raw);
  if (stack)
    spread_add(arena, &s->stacks, index, stack->raw);
  if (launch->note.len && !summary->note.len)
    summary->note = arena_str(arena, launch->note);
  if (changed || summary->note.len)
    s->latest_roofline = roofline_id(s, launch, index);
  if (s->latest_roofline != NO_INDEX)
    summary->rooflines.items[s->latest_roofline].count++;
}

static int compare_callers(const void *a, const void *b) {
  const CallSite *first = a, *second = b;
  int order = ORDER(second->count, first->count);
  return order ? order : ORDER(stack_hash(first->stack), stack_hash(second->stack));
}

// Stacks that differ only inside Triton or PyTorch are one call site.
static void find_callers(Arena *arena, LaunchSummary *summary, const Spread *stacks) {
  KeyTable seen = key_table(arena, stacks->values.count);
  VEC_EACH (const SpreadValue, value, &stacks->values) {
    Stack stack = stack_of_user(stack_parse(arena, value->text));
    if (!stack.count)
      continue;
    uint32_t id = key_add(&seen, stack_hash(stack));
    if (id == summary->callers.count)
      VEC_PUSH(arena, &summary->callers, (CallSite){stack});
    summary->callers.items[id].count += value->count;
  }
  VEC_SORT(&summary->callers, compare_callers);
}

LaunchSummary *summarize_launches(KernelView *view, uint32_t limit) {
  Arena *arena = view_arena(view), scratch = {0};
  const TraceRecords *launches = &kernel_events(view_kernel(view))->launches;
  LaunchSummary *summary = ARENA_NEW(arena, LaunchSummary, 1);
  *summary = (LaunchSummary){launches->count, .ranks = count_by_rank(arena, launches),
                             .read = MIN(launches->count, limit), .grid = {S("grid")},
                             .stream = {S("stream")}};
  VEC_EACH (const TraceRecord, record, launches)
    summary->benchmarks += record->is_benchmark;

  Summarizer s = {view, summary,
                  .rooflines = key_table(arena, MIN(summary->read, SPREAD_MAX_VALUES))};
  for (uint32_t i = 0; i < summary->read; i++, arena_reset(&scratch)) {
    uint32_t index = sample_index(i, summary->read, launches->count);
    Launch launch = launch_read(&scratch, &launches->items[index], view_warnings(view));
    if (launch.record)
      add_launch(&s, &scratch, &launch, index);
  }
  arena_free(&scratch);
  find_callers(arena, summary, &s.stacks);
  return summary;
}
