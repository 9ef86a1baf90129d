// "times": the run's kernels, the longest first. TimesDocument in web/src/data/cost.ts.
#include "analysis/cost/choice.h"
#include "analysis/launch/short_name.h"
#include "query/cost_json.h"
#include "query/route_findings.h"

#include <math.h>

static void write_best_change(JsonWriter *json, const Ranking *own) {
  const Finding *best = NULL;
  for (uint32_t i = 0; own && i < own->findings.count; i++) {
    const Finding *finding = &own->findings.items[i].finding;
    if (finding_is_worth_telling(finding) && (!best || finding_compare(finding, best) < 0))
      best = finding;
  }
  if (!best) {
    json_null(json, "change");
    return;
  }
  json_begin_object(json, "change");
  json_string(json, "title", best->title);
  json_bool(json, "defect", finding_is_defect(best));
  json_estimate(json, "gain", best->gain);
  json_end_object(json);
}

static void write_row(JsonWriter *json, const Request *request, const RunRow *row) {
  const KernelTime *time = row->estimated;
  const Measured *measured = row->measured;
  const Kernel *kernel = time ? &request->page->model->kernels.items[time->kernel] : NULL;
  json_index(json, "kernel_id", time ? time->kernel : NO_INDEX);
  json_string(json, "name",
              kernel ? kernel->name : kernel_short_name(request->arena, measured->name));
  json_int(json, "candidates", time ? 0 : measured->kernels.count);
  json_bool(json, "measured", measured);
  json_string_or_null(json, "caveat", measured ? measured->caveat : (Str){0});
  json_estimate(json, "share", row->share);
  json_estimate(json, "total_us", row->total_us);
  json_real(json, "calls", measured ? (double)measured->time.calls : time->calls);
  json_estimate(json, "median_us", measured ? measured->time.median_us : NAN);
  json_estimate(json, "estimated_us", time ? time->each_us : NAN);
  json_bool(json, "lower_bound", time && time->is_lower_bound);
  json_cstring(json, "gpu", time && time->card ? time->card->name : NULL);
  json_bool(json, "gpu_checked", time && time->card && time->card->is_checked);
  json_bool(json, "only_tried", time && time->is_only_tried);
  json_cstring(json, "chosen_by", kernel ? pick_key(kernel->pick) : NULL);
  json_estimate(json, "slowdown", row->slowdown);
  json_cstring(json, "bound", time && time->bound != LIMIT_COUNT ? bound_label(time->bound) : NULL);
  json_string_or_null(json, "not_estimated", time ? time->why_unknown : (Str){0});
}

static void fields(const Request *request, JsonWriter *json) {
  const Page *page = request->page;
  const Measurements *measurements = page_measurements(page);
  const Ranking *const *each = findings_of_each(route_kernels(request), page_rank_options(page));
  KernelTimes times = {0};
  for (uint32_t i = 0; i < page->kernels.count; i++) {
    VEC_PUSH(request->arena, &times, each[i]->times.items[0]);
    VEC_LAST(&times)->kernel = page->kernels.items[i];
  }
  RunTimes run = run_times(request->arena, page->model, times, measurements, true);
  json_estimate(json, "total_us", run.total_us);
  if (json_begin_object_if(json, "profile", run.is_measured)) {
    const ProfileUse *use = measurements->profiles.items;
    json_string(json, "path", use->timings->path);
    json_cstring(json, "tool", use->timings->tool);
    json_string(json, "device", device_text(request->arena, &use->device));
    json_end_object(json);
  }
  JSON_OBJECTS (json, "rows", const RunRow, row, &run.rows) {
    write_row(json, request, row);
    write_best_change(json, row->estimated ? each[row->estimated - times.items] : NULL);
  }
}

const Route route_times = {.name = "times", .fields = fields};
