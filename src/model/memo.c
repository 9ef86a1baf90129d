#include "model/memo.h"

#include "base/keys.h"
#include "io/file.h"
#include "model/timings.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

// A trace only grows, so a record stays the same for as long as the start of its file does. This
// much holds the first record's time and process.
enum { TRACE_HEAD_BYTES = 64 << 10 };

typedef struct Result {
  struct Result *next;
  KernelAnalysis *analysis;
  const void *value;
  Warnings warnings; // in the entry's arena
} Result;

typedef struct {
  uint64_t mark; // changes when the kernel does
  uint32_t since;
  Arena arena;
  Result *results;
} Entry;

struct Memo {
  Entry *entries; // in step with the model's kernels
  uint32_t count, turns;
};

typedef struct {
  Arena arena;
  Interner traces;
  VEC(uint64_t) heads; // in step with `traces`
  const Watch *watch;
  uint64_t cards; // of the profiles, which choose the card that a kernel is timed on
} Marker;

static uint64_t trace_head(Marker *marker, const char *path) {
  uint32_t index = intern(&marker->arena, &marker->traces, str_of(path));
  if (index == marker->heads.count) {
    char head[TRACE_HEAD_BYTES];
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t length = fd < 0 ? 0 : read(fd, head, sizeof head);
    if (fd >= 0)
      close(fd);
    VEC_PUSH(&marker->arena, &marker->heads, str_hash((Str){head, (size_t)MAX(length, 0)}));
  }
  return marker->heads.items[index];
}

static uint64_t blob_mark(Marker *marker, const Blob *blob) {
  if (!blob->path)
    return 0;
  struct stat status = {0};
  uint64_t stamp = blob->record ? trace_head(marker, blob->path)
                                : watch_stamp(marker->watch, path_folder(str_of(blob->path)));
  if (!stamp)
    stat(blob->path, &status);
  uint64_t facts[] = {str_hash(str_of(blob->path)),
                      blob->record,
                      blob->length,
                      stamp ? stamp : status.st_ino,
                      (uint64_t)status.st_ctim.tv_sec,
                      (uint64_t)status.st_ctim.tv_nsec};
  return str_hash(BYTES_OF(facts));
}

static uint64_t mark_of(Marker *marker, const Kernel *kernel) {
  const KernelEvents *events = kernel_events(kernel);
  Blob launch = events->launches.count ? record_blob(VEC_LAST(&events->launches)) : (Blob){0};
  uint64_t facts[] = {str_hash(kernel->hash), str_hash(kernel->origin), events->compiles.count,
                      events->launches.count, kernel->launches_traced,  kernel->pick,
                      marker->cards};
  uint64_t mark = key_mix(str_hash(BYTES_OF(facts)), blob_mark(marker, &launch));
  for (uint32_t i = 0; kernel->roles && i < events->launches.count; i++)
    mark = key_mix(mark, kernel->roles[i].calls);
  for (Stage stage = 0; stage < STAGE_COUNT; stage++)
    mark = key_mix(mark, blob_mark(marker, &kernel->stages[stage]));
  mark = key_mix(mark, blob_mark(marker, &kernel->metadata));
  return key_mix(mark, blob_mark(marker, &kernel->python.code));
}

Memo *memo_new(void) {
  return xcalloc(1, sizeof(Memo));
}

Memo *memo_for(const Model *model) {
  Memo *memo = memo_new();
  *memo = (Memo){xcalloc(model->kernels.count, sizeof(Entry)), model->kernels.count};
  return memo;
}

static void free_entries(Memo *memo) {
  for (uint32_t i = 0; i < memo->count; i++)
    arena_free(&memo->entries[i].arena);
  free(memo->entries);
}

void memo_free(Memo *memo) {
  if (memo)
    free_entries(memo);
  free(memo);
}

void memo_turn_to(Memo *memo, const Model *model, const Watch *watch) {
  Marker marker = {.watch = watch};
  VEC_EACH (const Timings *const, profile, &model->profiles)
    marker.cards = key_mix(marker.cards, str_hash((*profile)->device.card));
  Map by_mark = {0};
  for (uint32_t i = 0; i < memo->count; i++)
    *map_at(&marker.arena, &by_mark, BYTES_OF(memo->entries[i].mark)) = i;
  Memo fresh = {xcalloc(model->kernels.count, sizeof(Entry)), model->kernels.count,
                memo->turns + 1};
  for (uint32_t i = 0; i < fresh.count; i++) {
    uint64_t mark = mark_of(&marker, &model->kernels.items[i]);
    fresh.entries[i] = (Entry){mark, fresh.turns};
    uint32_t old = map_get(&by_mark, BYTES_OF(mark));
    if (old != NO_INDEX) {
      fresh.entries[i] = memo->entries[old];
      memo->entries[old] = (Entry){mark, fresh.turns};
    }
  }
  free_entries(memo);
  *memo = fresh;
  arena_free(&marker.arena);
}

uint32_t memo_unchanged_since(const Memo *memo, uint32_t kernel) {
  return memo->entries[kernel].since;
}

typedef struct {
  KernelAnalysis *analysis;
  const void *context;
  const void **values;
  Memo *memo;
} Job;

static void analyse(void *context, KernelView *view, const Task *task) {
  const Job *job = context;
  job->values[task->index] = job->analysis(job->context, view, task->results, task->warnings);
}

static const Result *find_result(const Memo *memo, uint32_t kernel, KernelAnalysis *analysis) {
  const Result *result = memo->entries[kernel].results;
  while (result && result->analysis != analysis)
    result = result->next;
  return result;
}

const void *memo_keep(Memo *memo, KernelView *view, KernelAnalysis *analysis, const void *context) {
  uint32_t kernel = (uint32_t)(view_kernel(view) - view_model(view)->kernels.items);
  const Result *known = find_result(memo, kernel, analysis);
  if (known)
    return known->value;
  Entry *entry = &memo->entries[kernel];
  Arena *arena = &entry->arena;
  Warnings *warnings = view_warnings(view);
  Result *result = ARENA_NEW(arena, Result, 1);
  *result = (Result){entry->results, analysis, analysis(context, view, arena, warnings)};
  warnings_append(&result->warnings, warnings);
  arena_adopt(arena, &result->warnings.arena);
  entry->results = result;
  return result->value;
}

static void analyse_and_keep(void *context, KernelView *view, const Task *task) {
  (void)task;
  const Job *job = context;
  memo_keep(job->memo, view, job->analysis, job->context);
}

const void **kernels_analyse(KernelSet set, Memo *memo, KernelAnalysis *analysis,
                             const void *context) {
  Job job = {analysis, context, ARENA_NEW(set.arena, const void *, set.kernels.count), memo};
  if (!memo) {
    kernels_each(set, analyse, &job);
    return job.values;
  }
  U32Vec missing = {0};
  VEC_EACH (const uint32_t, kernel, &set.kernels)
    if (!find_result(memo, *kernel, analysis))
      VEC_PUSH(set.arena, &missing, *kernel);
  Warnings kept = {0};
  kernels_each((KernelSet){set.model, missing, set.jobs, set.arena, &kept}, analyse_and_keep, &job);
  warnings_free(&kept);
  for (uint32_t i = 0; i < set.kernels.count; i++) {
    const Result *result = find_result(memo, set.kernels.items[i], analysis);
    job.values[i] = result->value;
    warnings_append(set.warnings, &result->warnings);
  }
  return job.values;
}
