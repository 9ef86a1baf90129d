#include "query/cost_json.h"

#include "analysis/cost/choice.h"
#include "analysis/cost/limit_text.h"
#include "analysis/launch/units.h"
#include "analysis/launch/variant_labels.h"
#include "query/dots_json.h"
#include "query/measured_json.h"
#include "query/mix_json.h"
#include "query/occupancy_json.h"
#include "query/registers_json.h"
#include "query/source_json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

void json_estimate(JsonWriter *json, const char *key, double value) {
  char digits[32];
  snprintf(digits, sizeof digits, "%.5g", value);
  if (isfinite(value) && !strchr(digits, 'e'))
    json_raw(json, key, str_of(digits));
  else
    json_real(json, key, strtod(digits, NULL));
}

static void write_count(JsonWriter *json, const char *key, double count, bool is_known) {
  json_figure(json, key, is_known ? figure_near(count) : (Figure){0});
}

static void write_access(JsonWriter *json, KernelView *view, const Traffic *traffic,
                         const AccessTraffic *each) {
  const Explanation *explanation = explain_kernel(view);
  const Access *access = each->explained->access;
  const Touch *touch = &each->touch;
  json_site_fields(json, view, access->source);
  json_cstring(json, "stage", stage_info(explanation_stage(explanation))->name);
  json_int(json, "ir_line", explanation_op(explanation, access)->line);
  json_cstring(json, "kind", access_kind_name(access->kind));
  json_string_or_null(json, "tensor",
                      traffic->tensors.items[traffic->streams.items[each->stream].tensor].name);
  write_count(json, "requests", touch->requests, !each->is_unknown);
  write_count(json, "sectors", touch->sectors, !each->is_unknown);
  write_count(json, "ideal_sectors", touch->ideal_sectors, !each->is_unknown);
  write_count(json, "bytes", touch->bytes, !each->is_unknown);
  if (access_has_range(each)) {
    json_begin_array(json, "sectors_range");
    write_count(json, NULL, each->least_sectors, true);
    write_count(json, NULL, touch->sectors, true);
    json_end_array(json);
  } else {
    json_null(json, "sectors_range");
  }
}

static void write_time(JsonWriter *json, KernelView *view, const LaunchCost *launch) {
  Arena *arena = view_arena(view);
  const Estimate *estimate = &launch->estimate;
  const Work *work = launch->work;
  json_estimate(json, "waves", work ? estimate->waves : NAN);
  json_estimate(json, "estimated_us", work ? estimate->us : NAN);
  json_bool(json, "lower_bound", work && work->is_lower_bound);
  json_cstring(json, "bound", work ? bound_key(estimate->bound) : NULL);
  write_count(json, "bytes", estimate->needs[NEED_DRAM], work != NULL);
  write_count(json, "flops", work ? work->flops : 0, work != NULL);
  json_begin_array(json, "limits");
  for (Limit limit = 0; work && limit < LIMIT_COUNT; limit++)
    if (estimate->limits[limit] > 0) {
      json_begin_object(json, NULL);
      json_cstring(json, "limit", limit_key(limit));
      json_estimate(json, "us", estimate->limits[limit]);
      json_string(json, "because", limit_reason(arena, work, estimate, limit));
      json_end_object(json);
    }
  json_end_array(json);
  LineShares lines = work ? estimate_by_line(arena, work, estimate) : (LineShares){0};
  JSON_OBJECTS (json, "lines", const LineShare, line, &lines) {
    json_site_fields(json, view, line->source);
    json_estimate(json, "share", line->share);
    json_cstring(json, "bound", bound_key(line->mostly));
  }
  json_mix(json, "instructions", view, work ? &work->mix : &(Mix){STAGE_COUNT});
}

static void write_launch(JsonWriter *json, KernelView *view, const LaunchCost *launch,
                         const Measured *measured) {
  const DistinctLaunch *distinct = launch->launch;
  const Traffic *traffic = launch->traffic;
  json_int(json, "id", distinct->id);
  json_int(json, "count", distinct->count);
  json_int(json, "benchmarks", distinct->benchmarks);
  json_copy(json, "grid", distinct->launch.grid);
  write_time(json, view, launch);
  json_measured_time(json, measured_launch(measured, &distinct->launch));
  json_bool(json, "sampled", traffic && traffic->is_sampled);
  json_figure(json, "programs_followed",
              (Figure){traffic ? traffic->programs_followed : 0, traffic != NULL});
  if (!traffic) {
    json_null(json, "accesses");
    return;
  }
  JSON_OBJECTS (json, "accesses", const AccessTraffic, each, &traffic->accesses)
    write_access(json, view, traffic, each);
}

void json_cost_fields(JsonWriter *json, KernelView *view, const Measurements *measurements) {
  static const char *const choices[] = {[CARD_USUAL] = "usual",
                                        [CARD_RECORDED] = "recorded",
                                        [CARD_SCALED] = "scaled",
                                        [CARD_ASKED] = "option"};
  const Kernel *kernel = view_kernel(view);
  const KernelCost *cost = cost_of(view);
  uint32_t id = (uint32_t)(kernel - view_model(view)->kernels.items);
  const Measured *measured = measurements ? measured_kernel(measurements, id) : NULL;
  json_int(json, "id", id);
  json_string(json, "name", kernel->name);
  json_variant_fields(json, kernel);
  json_cstring(json, "gpu", cost->card ? cost->card->name : NULL);
  json_cstring(json, "gpu_from", cost->card ? choices[cost->card_from] : NULL);
  json_bool(json, "gpu_checked", cost->card && cost->card->is_checked);
  json_occupancy(json, view);
  json_dots(json, view);
  json_live_registers(json, "live_registers", view);
  write_count(json, "calls", cost->calls, kernel->launches_traced);
  json_bool(json, "only_tried", cost->is_only_tried);
  json_cstring(json, "chosen_by", pick_key(kernel->pick));
  json_estimate(json, "estimated_us", cost->total_us);
  json_bool(json, "lower_bound", cost->is_lower_bound);
  json_string_or_null(json, "not_estimated", cost->why_unknown);
  json_measured(json, measured);
  json_int(json, "launches_left_out", distinct_launches(view)->left_out);
  JSON_OBJECTS (json, "launches", const LaunchCost, launch, &cost->launches)
    write_launch(json, view, launch, measured);
}

typedef struct {
  const Measurements *measurements;
  KernelTime *times;
  Str *fields; // by the kernel's index in the model
} Job;

static void describe(void *context, KernelView *view, const Task *task) {
  const Job *job = context;
  uint32_t id = (uint32_t)(view_kernel(view) - view_model(view)->kernels.items);
  Buf text = {0};
  json_cost_fields(&(JsonWriter){.out = &text}, view, job->measurements);
  job->fields[id] = buf_finish(&text, task->results);
  job->times[task->index] = kernel_time(task->results, view);
}

void json_costs(JsonWriter *json, KernelSet set, const Measurements *measurements) {
  Job job = {measurements, ARENA_NEW(set.arena, KernelTime, set.kernels.count),
             ARENA_NEW(set.arena, Str, set.model->kernels.count)};
  kernels_each(set, describe, &job);
  RunTimes run = run_times(set.arena, set.model, (KernelTimes){job.times, set.kernels.count},
                           measurements, false);
  const Str *labels = variant_labels(set);
  JSON_OBJECTS (json, "kernels", const RunRow, row, &run.rows) {
    json_raw(json, NULL, job.fields[row->estimated->kernel]);
    json_estimate(json, "share", row->share);
    json_string_or_null(json, "variant", labels[row->estimated->kernel]);
    json_estimate(json, "slowdown", row->slowdown);
  }
  json_measurements(json, set.arena, set.model, measurements);
}

void json_run_times(JsonWriter *json, const Model *model, const RunTimes *run) {
  JSON_OBJECTS (json, "times", const RunRow, row, &run->rows) {
    const KernelTime *time = row->estimated;
    const Kernel *kernel = time ? &model->kernels.items[time->kernel] : NULL;
    json_string(json, "name", kernel ? kernel->name : row->measured->name);
    json_index(json, "kernel_id", time ? time->kernel : NO_INDEX);
    json_variant_fields(json, kernel);
    json_cstring(json, "gpu", time && time->card ? time->card->name : NULL);
    write_count(json, "calls", row->measured ? (double)row->measured->time.calls : time->calls,
                true);
    json_bool(json, "only_tried", time && time->is_only_tried);
    json_cstring(json, "chosen_by", kernel ? pick_key(kernel->pick) : NULL);
    json_estimate(json, "total_us", row->total_us);
    json_estimate(json, "share", row->share);
    json_bool(json, "measured", row->measured != NULL);
    json_estimate(json, "estimated_us", time ? time->each_us : NAN);
    json_bool(json, "lower_bound", !row->measured && time->is_lower_bound);
    json_cstring(json, "bound", time && time->bound != LIMIT_COUNT ? bound_key(time->bound) : NULL);
    json_string_or_null(json, "not_estimated", time ? time->why_unknown : (Str){0});
  }
}
