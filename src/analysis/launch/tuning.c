#include "analysis/launch/tuning.h"

#include "analysis/launch/tuned_config.h"
#include "base/keys.h"
#include "base/order.h"

typedef struct {
  TunedConfig config;
  uint32_t won; // the latest tuning that it has won, or NO_INDEX
} Candidate;

typedef struct {
  Arena *arena;
  const Model *model;
  Warnings *warnings;
  SiteTunings site;
  KeyTable kernels;
  Candidate *candidates; // in step with `kernels`
  bool is_searching;     // the last tuning has no winner yet
} Replay;

U32Vec tuning_sites_of(Arena *arena, const Model *model, U32Vec kernels) {
  bool *is_used = ARENA_NEW(arena, bool, model->tuning_sites.count);
  VEC_EACH (const uint32_t, index, &kernels) {
    const KernelEvents *events = kernel_events(&model->kernels.items[*index]);
    const TraceRecords *lists[] = {&events->compiles, &events->launches};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
      VEC_EACH (const TraceRecord, record, lists[i])
        if (record->site != NO_INDEX)
          is_used[record->site] = true;
  }
  U32Vec sites = {0};
  for (uint32_t i = 0; i < model->tuning_sites.count; i++) {
    const TuningSite *site = &model->tuning_sites.items[i];
    if (is_used[i] && (site->kernels.count > 1 || site->results.count))
      VEC_PUSH(arena, &sites, i);
  }
  return sites;
}

static void add_events(Arena *arena, SiteEvents *events, const TraceRecords *records, uint32_t site,
                       SiteEvent event) {
  VEC_EACH (const TraceRecord, record, records)
    if (record->site == site) {
      event.record = record;
      VEC_PUSH(arena, events, event);
    }
}

int record_order(const TraceRecord *first, const TraceRecord *second) {
  int order = ORDER(first->order, second->order);
  return order ? order : ORDER(first->line, second->line);
}

static int compare_events(const void *a, const void *b) {
  return record_order(((const SiteEvent *)a)->record, ((const SiteEvent *)b)->record);
}

SiteEvents tuning_events(Arena *arena, const Model *model, uint32_t index) {
  const TuningSite *site = &model->tuning_sites.items[index];
  SiteEvents events = {0};
  VEC_EACH (const uint32_t, id, &site->kernels) {
    const Kernel *kernel = &model->kernels.items[*id];
    const KernelEvents *seen = site->is_parsed ? &kernel->parsed : &kernel->raw;
    add_events(arena, &events, &seen->compiles, index, (SiteEvent){NULL, *id, EVENT_COMPILE});
    add_events(arena, &events, &seen->launches, index, (SiteEvent){NULL, *id, EVENT_LAUNCH});
  }
  add_events(arena, &events, &site->results, index, (SiteEvent){NULL, NO_INDEX, EVENT_RESULT});
  VEC_SORT(&events, compare_events);
  return events;
}

static Candidate *candidate_of(Replay *r, uint32_t kernel) {
  if (key_is_new(&r->kernels, kernel))
    r->candidates[r->kernels.count - 1] =
        (Candidate){tuned_config(r->arena, r->model, kernel, r->warnings), NO_INDEX};
  return &r->candidates[key_find(&r->kernels, kernel)];
}

static Tuning *current_search(Replay *r) {
  if (!r->is_searching)
    VEC_PUSH(r->arena, &r->site.tunings, (Tuning){.winner = NO_INDEX});
  r->is_searching = true;
  return VEC_LAST(&r->site.tunings);
}

static uint32_t config_of(Arena *arena, Tuning *tuning, const Candidate *candidate) {
  for (uint32_t i = tuning->configs.count; i-- > 0;)
    if (tuning->configs.items[i].kernel == candidate->config.kernel)
      return i;
  VEC_PUSH(arena, &tuning->configs, candidate->config);
  return tuning->configs.count - 1;
}

static void replay_kernel_event(Replay *r, const SiteEvent *event) {
  Candidate *candidate = candidate_of(r, event->kernel);
  if (event->record->is_benchmark) {
    // A result ends a search, even where no launch of the winner is recorded.
    r->is_searching = r->is_searching && !VEC_LAST(&r->site.tunings)->result;
    Tuning *tuning = current_search(r);
    uint32_t config = config_of(r->arena, tuning, candidate);
    tuning->configs.items[config].benchmarks += event->kind == EVENT_LAUNCH;
    return;
  }
  if (r->is_searching || candidate->won >= r->site.tunings.count) {
    Tuning *tuning = current_search(r);
    tuning->winner = config_of(r->arena, tuning, candidate);
    candidate->won = r->site.tunings.count - 1;
    r->is_searching = false;
  }
  r->site.tunings.items[candidate->won].runs += event->kind == EVENT_LAUNCH;
}

// A result comes just before its winner's launch, or just after. TritonParse's `parse` keeps a
// site's last result, and moves it to the end.
static void replay_result(Replay *r, const SiteEvent *event) {
  const Json *result = tuning_result(r->arena, event->record, r->warnings);
  bool is_moved = result && json_key_is(result, "autotune_result");
  Tuning *tuning = r->site.tunings.count ? VEC_LAST(&r->site.tunings) : NULL;
  while (is_moved && tuning != r->site.tunings.items && tuning->configs.count < 2)
    tuning--;
  if (!tuning || tuning->result || (!is_moved && json_is_true(json_get(result, "cache_hit")))) {
    r->is_searching = false;
    tuning = current_search(r);
  }
  tuning->result = result;
}

Stack tuning_caller(Arena *arena, const TraceRecord *record, Warnings *warnings) {
  static const char *const skipped[] = {"\"stack\"", "\"payload\"", NULL};
  Arena scratch = {0};
  Stack stack = stack_of_event(arena, record_read(&scratch, record, skipped, warnings).root);
  stack.count = stack_tuner_call(stack).depth;
  arena_free(&scratch);
  return stack;
}

SiteTunings tunings_at(Arena *arena, const Model *model, uint32_t index, Warnings *warnings) {
  Arena scratch = {0};
  uint32_t count = model->tuning_sites.items[index].kernels.count, kept = 0;
  Replay r = {arena, model, warnings, .kernels = key_table(&scratch, count),
              ARENA_NEW(&scratch, Candidate, count)};
  SiteEvents events = tuning_events(&scratch, model, index);
  VEC_EACH (const SiteEvent, event, &events) {
    if (event->kind == EVENT_RESULT) {
      replay_result(&r, event);
      continue;
    }
    if (!r.kernels.count) {
      r.site.name = model->kernels.items[event->kernel].name;
      r.site.caller = tuning_caller(arena, event->record, warnings);
      r.site.rank = event->record->file->rank;
    }
    replay_kernel_event(&r, event);
  }
  arena_free(&scratch);

  // A launch of what an earlier search chose, elsewhere, is no search.
  VEC_EACH (Tuning, tuning, &r.site.tunings) {
    tuning_finish(arena, tuning);
    if (tuning->configs.count > 1)
      r.site.tunings.items[kept++] = *tuning;
  }
  r.site.tunings.count = kept;
  return r.site;
}
