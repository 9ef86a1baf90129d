#include "fuzz.h"

#include "analysis/passes/log_records.h"
#include "analysis/passes/timeline.h"
#include "ir/mlir_tidy.h"

static void ignore(void *context, const LogGap *gap, const LogRecords *records) {
  (void)context, (void)gap, (void)records;
}

static void fuzz(Arena *arena, Str input) {
  Model *model = model_new();
  Warnings *warnings = &model->warnings;
  VEC_PUSH(&model->arena, &model->logs,
           blob_spool(&model->spool, "log", input, BLOB_TEXT, warnings));
  const PassLog *log = pass_log_read(arena, model, (Str){0}, 1, warnings);
  for (SnapshotId snapshot = 0; snapshot < log->snapshots.count; snapshot++)
    snapshot_load(arena, log, snapshot, warnings);
  for (uint32_t pipeline = 0; pipeline < log->pipelines.count; pipeline++) {
    Timeline timeline = timeline_of(arena, log, pipeline, (TimelineOptions){.fold_cleanup = true});
    changes_measure(&(Comparer){log, 1, warnings}, timeline.changes.items, timeline.changes.count);
  }
  log_records_each(log, (IdRange){0, log->gaps.count}, (U32Vec){0}, warnings, ignore, NULL);
  mlir_tidy(arena, input);
  model_free(model);
}
