#include "tritonparse/plan.h"

#include "analysis/launch/compiles.h"
#include "analysis/launch/tuning.h"
#include "base/order.h"

#include <stdlib.h>

typedef struct {
  Arena *arena;
  const PlanOptions *options;
  Plan *plan;
  Interner rank_ids;
  TorchFrame *frames; // for each kernel of the model
} Planner;

static bool comes_before(const TraceFile *a, const TraceFile *b) {
  int order = str_compare(a->host, b->host);
  if (order)
    return order < 0;
  return a->pid.value != b->pid.value ? a->pid.value < b->pid.value : strcmp(a->path, b->path) < 0;
}

// NULL if that rank is not wanted. `file` is NULL for a kernel that came from no trace.
static PlannedKernel *place(Planner *planner, const TraceFile *file, uint32_t kernel) {
  const PlanOptions *options = planner->options;
  bool joins = options->joins_ranks && (!options->by_rank || options->rank.known);
  Figure number = !file ? (Figure){0} : joins ? file->rank : file->named_rank;
  int64_t key = number.known ? number.value : -1;
  if (options->by_rank && key != (options->rank.known ? options->rank.value : -1))
    return NULL;
  uint32_t id = intern(planner->arena, &planner->rank_ids, (Str){(const char *)&key, sizeof key});
  if (id == planner->plan->ranks.count)
    VEC_PUSH(planner->arena, &planner->plan->ranks, (PlannedRank){number});
  PlannedRank *rank = &planner->plan->ranks.items[id];
  if (file && file != rank->first_input &&
      (!rank->first_input || comes_before(file, rank->first_input)))
    rank->first_input = file;
  if (!rank->kernels.count || VEC_LAST(&rank->kernels)->kernel != kernel)
    VEC_PUSH(planner->arena, &rank->kernels, (PlannedKernel){kernel, .compile.index = NO_INDEX});
  return VEC_LAST(&rank->kernels);
}

static void place_events(Planner *planner, uint32_t index) {
  const KernelEvents *events = kernel_events(&planner->plan->model->kernels.items[index]);
  if (!events->compiles.count && !events->launches.count)
    place(planner, NULL, index);
  VEC_EACH (const TraceRecord, record, &events->compiles) {
    PlannedKernel *kernel = place(planner, record->file, index);
    if (kernel && !kernel->compile.record)
      kernel->compile.record = record;
  }
  PlannedKernel *kernel = NULL;
  VEC_EACH (const TraceRecord, record, &events->launches) {
    if (record == events->launches.items || record->file != record[-1].file)
      kernel = place(planner, record->file, index);
    if (kernel)
      VEC_PUSH(planner->arena, &kernel->launches, (PlannedEvent){record});
    if (record->is_benchmark && record->site != NO_INDEX)
      planner->plan->first_benchmarks[record->site] =
          MIN(planner->plan->first_benchmarks[record->site], record->order);
  }
}

static int compare_times(const void *a, const void *b) {
  return record_order((*(PlannedEvent *const *)a)->record, (*(PlannedEvent *const *)b)->record);
}

// Returns the next free number.
static uint32_t number_recorded(PlannedRank *rank) {
  Arena scratch = {0};
  VEC(PlannedEvent *) events = {0};
  VEC_EACH (PlannedKernel, kernel, &rank->kernels) {
    if (kernel->compile.record)
      VEC_PUSH(&scratch, &events, &kernel->compile);
    VEC_EACH (PlannedEvent, launch, &kernel->launches)
      VEC_PUSH(&scratch, &events, launch);
  }
  VEC_SORT(&events, compare_times);
  for (uint32_t i = 0, launches = 0; i < events.count; i++) {
    events.items[i]->occurrence = i;
    if (events.items[i]->index != NO_INDEX)
      events.items[i]->index = launches++;
  }
  arena_free(&scratch);
  return events.count;
}

// A rank that only launched a kernel borrows its compilation from another.
static void number_events(const Model *model, PlannedRank *rank) {
  uint32_t next = number_recorded(rank);
  VEC_EACH (PlannedKernel, planned, &rank->kernels) {
    const Kernel *kernel = &model->kernels.items[planned->kernel];
    if (!planned->compile.record)
      planned->compile = (PlannedEvent){kernel_events(kernel)->compiles.items, next++, NO_INDEX};
    planned->next_occurrence = next;
    next += planned->launches.count ? 1U + kernel_has(kernel, STAGE_TTIR) : 0;
  }
  VEC_EACH (PlannedFile, file, &rank->files) {
    file->next_occurrence = next;
    next += file->sites.count + (file->sites.count > 0);
  }
}

static void find_frame(void *context, KernelView *view, const Task *task) {
  const Planner *planner = context;
  const TorchLogs *logs = planner->options->logs;
  const KernelEvents *events = kernel_events(view_kernel(view));
  const TraceRecord *launch = events->compiles.count ? NULL : events->launches.items;
  planner->frames[view_kernel(view) - view_model(view)->kernels.items] =
      launch
          ? torch_frame_of(task->scratch, launch_read(task->scratch, launch, task->warnings).record,
                           launch->file, logs)
          : summarize_compiles(view, logs)->frame;
}

static const char *id_text(Arena *arena, Figure id, const char *otherwise) {
  return id.known ? arena_printf(arena, "%lld", (long long)id.value).ptr : otherwise;
}

static Str file_name(Arena *arena, const PlannedRank *rank, TorchFrame frame) {
  if (torch_frame_is_known(frame))
    return arena_printf(
        arena, "f%s_fc%s_a%s_cai%s.ndjson.gz", id_text(arena, frame.frame_id, "None"),
        id_text(arena, frame.frame_compile_id, "None"), id_text(arena, frame.attempt, "0"),
        id_text(arena, frame.compiled_autograd_id, "-"));
  Str stem = rank->first_input ? trace_file_stem(str_of(rank->first_input->path)) : (Str){0};
  if (!stem.len || str_starts(stem, S("<")))
    stem = S("dedicated_log_triton_trace_");
  return arena_printf(arena, "%.*s%s.ndjson.gz", STR_ARG(stem),
                      str_ends(stem, S("_mapped")) ? "" : "_mapped");
}

static void assign_files(const Planner *planner, PlannedRank *rank) {
  Arena *arena = planner->arena;
  Interner names = {0};
  for (uint32_t i = 0; i < rank->kernels.count; i++) {
    PlannedKernel *kernel = &rank->kernels.items[i];
    TorchFrame frame = planner->frames[kernel->kernel];
    Str name = file_name(arena, rank, frame);
    kernel->file = intern(arena, &names, name);
    if (kernel->file == rank->files.count)
      VEC_PUSH(arena, &rank->files, (PlannedFile){name, !torch_frame_is_known(frame)});
    VEC_PUSH(arena, &rank->files.items[kernel->file].kernels, i);
  }
}

// A site goes with the first kernel that came through it.
static void assign_site(Arena *arena, PlannedRank *rank, uint32_t file, const TraceRecord *record,
                        bool *is_assigned) {
  if (!record || record->site == NO_INDEX || is_assigned[record->site])
    return;
  is_assigned[record->site] = true;
  VEC_PUSH(arena, &rank->files.items[file].sites, record->site);
}

static int compare_ranks(const void *a, const void *b) {
  return rank_compare(((const PlannedRank *)a)->rank, ((const PlannedRank *)b)->rank);
}

Plan plan_output(KernelSet set, const PlanOptions *options) {
  const Model *model = set.model;
  Plan plan = {model, .first_benchmarks = no_indices(set.arena, model->tuning_sites.count)};
  Planner planner = {set.arena, options, &plan,
                     .frames = ARENA_NEW(set.arena, TorchFrame, model->kernels.count)};
  kernels_each(set, find_frame, &planner);
  VEC_EACH (const uint32_t, index, &set.kernels)
    place_events(&planner, *index);
  VEC_SORT(&plan.ranks, compare_ranks);
  bool *is_assigned = ARENA_NEW(set.arena, bool, model->tuning_sites.count);
  VEC_EACH (PlannedRank, rank, &plan.ranks) {
    assign_files(&planner, rank);
    VEC_EACH (const PlannedKernel, kernel, &rank->kernels) {
      assign_site(set.arena, rank, kernel->file, kernel->compile.record, is_assigned);
      VEC_EACH (const PlannedEvent, launch, &kernel->launches)
        assign_site(set.arena, rank, kernel->file, launch->record, is_assigned);
    }
    number_events(model, rank);
  }
  return plan;
}

bool plan_has_site(const Plan *plan, uint32_t site) {
  return !plan->model->tuning_sites.items[site].is_inductor ||
         plan->first_benchmarks[site] != UINT32_MAX;
}

static int compare_kernel(const void *key, const void *item) {
  return ORDER(*(const uint32_t *)key, ((const PlannedKernel *)item)->kernel);
}

const PlannedKernel *planned_kernel(const PlannedRank *rank, uint32_t kernel) {
  return bsearch(&kernel, rank->kernels.items, rank->kernels.count, sizeof(PlannedKernel),
                 compare_kernel);
}

static int compare_launch(const void *key, const void *item) {
  return ORDER((uintptr_t)key, (uintptr_t)((const PlannedEvent *)item)->record);
}

const PlannedEvent *planned_launch(const PlannedKernel *kernel, const TraceRecord *record) {
  return kernel->launches.count ? bsearch(record, kernel->launches.items, kernel->launches.count,
                                          sizeof(PlannedEvent), compare_launch)
                                : NULL;
}
