#include "model/model.h"

#include "base/store.h"
#include "model/timings.h"

#include <stdlib.h>

Model *model_new(void) {
  Model *model = xcalloc(1, sizeof *model);
  model->store = store_new();
  return model;
}

void model_free(Model *model) {
  if (!model)
    return;
  store_free(model->store);
  spool_free(&model->spool);
  warnings_free(&model->warnings);
  arena_free(&model->arena);
  free(model);
}

uint32_t model_add_kernel(Model *model, const Kernel *kernel) {
  if (kernel->hash.len) {
    uint32_t *index = map_at(&model->arena, &model->kernel_by_hash, kernel->hash);
    if (*index != NO_INDEX) {
      kernel_merge(&model->kernels.items[*index], kernel);
      return *index;
    }
    *index = model->kernels.count;
  }
  VEC_PUSH(&model->arena, &model->kernels, *kernel);
  return model->kernels.count - 1;
}

bool model_has_reports(const Model *model) {
  return model->logs.count || model->transcripts.count || model->unfinished.count;
}

bool model_has_only_times(const Model *model) {
  bool has_times = false;
  VEC_EACH (const Timings *const, timings, &model->profiles)
    has_times |= (*timings)->launches.count > 0;
  return has_times && !model->kernels.count && !model_has_reports(model);
}

static void list_whole_file(Arena *arena, const Blob *blob, StrVec *paths) {
  if (blob->path && !blob->record)
    VEC_PUSH(arena, paths, str_of(blob->path));
}

void model_list_files(Arena *arena, const Model *model, StrVec *paths) {
  VEC_EACH (TraceFile *const, trace, &model->traces)
    VEC_PUSH(arena, paths, str_of((*trace)->path));
  VEC_EACH (const Timings *const, timings, &model->profiles)
    VEC_PUSH(arena, paths, (*timings)->path);
  VEC_EACH (const Blob, log, &model->logs)
    list_whole_file(arena, log, paths);
  VEC_EACH (const Blob, transcript, &model->transcripts)
    list_whole_file(arena, transcript, paths);
  VEC_EACH (const Kernel, kernel, &model->kernels) {
    list_whole_file(arena, &kernel->metadata, paths);
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
      list_whole_file(arena, &kernel->stages[stage], paths);
  }
}
