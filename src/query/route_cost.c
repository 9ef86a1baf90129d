// "kernel/N/cost": where one kernel's time goes. CostDocument in web/src/data/cost.ts.
#include "analysis/cost/ceilings.h"
#include "analysis/cost/limit_text.h"
#include "analysis/cost/occupancy_text.h"
#include "analysis/cost/registers.h"
#include "analysis/cost/warp_sample.h"
#include "query/cost_json.h"
#include "query/dots_json.h"
#include "query/measured_json.h"
#include "query/route_findings.h"
#include "query/source_json.h"

#include <math.h>

static void write_count(JsonWriter *json, const char *key, double count) {
  json_real(json, key, round(count));
}

static void write_occupancy(JsonWriter *json, KernelView *view) {
  Arena *arena = view_arena(view);
  const Architecture *arch = view_target(view)->arch;
  const Occupancy *occupancy = occupancy_of(view);
  json_begin_object(json, "occupancy");
  json_string_or_null(json, "text", occupancy_text(arena, arch, occupancy));
  json_string_or_null(json, "next_block", next_block_text(arena, occupancy));
  json_end_object(json);
}

static void write_registers(JsonWriter *json, KernelView *view) {
  const LiveRegisters *live = live_registers_of(view);
  if (!json_begin_object_if(json, "registers", live->peak))
    return;
  json_bool(json, "estimated", !live->most_live.known);
  json_figure(json, "most", figure_or(live->most_live, live->most_needed));
  json_string_or_null(json, "held", held_values_text(view_arena(view), live));
  json_begin_object(json, "peak");
  json_site_fields(json, view, live->peak->source);
  json_end_object(json);
  JSON_OBJECTS (json, "lines", const RegisterLine, line, &live->lines) {
    const Frame *frame = source_user_frame(line->source);
    json_string_or_null(json, "file", frame ? frame->file : (Str){0});
    json_index(json, "line", frame ? frame->line : NO_INDEX);
    json_figure(json, "count", figure_or(line->live, line->needed));
  }
  json_end_object(json);
}

static void write_roofline(JsonWriter *json, Ceilings ceilings) {
  json_begin_object(json, "roofline");
  json_estimate(json, "bytes", ceilings.bytes);
  json_estimate(json, "bytes_per_second", ceilings.bytes_per_second);
  json_bool(json, "dots", ceilings.is_of_dots);
  json_estimate(json, "operations", ceilings.operations > 0 ? ceilings.operations : NAN);
  json_estimate(json, "operations_per_second",
                ceilings.operations_per_second > 0 ? ceilings.operations_per_second : NAN);
  json_string_or_null(json, "ceiling", ceilings.ceiling);
  json_end_object(json);
}

static void write_estimate(JsonWriter *json, KernelView *view, const LaunchCost *launch) {
  Arena *arena = view_arena(view);
  const Estimate *estimate = &launch->estimate;
  if (!json_begin_object_if(json, "estimate", launch->work))
    return;
  json_estimate(json, "us", estimate->us);
  json_bool(json, "lower_bound", launch->work->is_lower_bound);
  json_cstring(json, "bound", bound_label(estimate->bound));
  json_estimate(json, "waves", estimate->waves);
  json_begin_array(json, "limits");
  for (Limit limit = 0; limit < LIMIT_COUNT; limit++)
    if (limit == estimate->bound || estimate->limits[limit] >= estimate->us / 20) {
      json_begin_object(json, NULL);
      json_cstring(json, "limit", limit_label(limit));
      json_bool(json, "binds", limit == estimate->bound);
      json_estimate(json, "us", estimate->limits[limit]);
      json_string(json, "because", limit_reason(arena, launch->work, estimate, limit));
      json_end_object(json);
    }
  json_end_array(json);
  LineShares lines = estimate_by_line(arena, launch->work, estimate);
  JSON_OBJECTS (json, "lines", const LineShare, line, &lines) {
    json_site_fields(json, view, line->source);
    json_estimate(json, "share", line->share);
    json_cstring(json, "bound", bound_label(line->mostly));
  }
  write_roofline(json, ceilings_of(view, launch));
  json_end_object(json);
}

static void write_sample(JsonWriter *json, const WarpSample *sample) {
  if (!json_begin_object_if(json, "warp", sample->lanes))
    return;
  json_int(json, "lanes", sample->lanes);
  json_int(json, "lane_bytes", sample->lane_bytes);
  json_begin_array(json, "sectors");
  VEC_EACH (const SampledSector, sector, &sample->sectors) {
    json_begin_array(json, NULL);
    json_int(json, NULL, sector->number);
    json_int(json, NULL, sector->used);
    json_end_array(json);
  }
  json_end_array(json);
  json_end_object(json);
}

static void write_accesses(JsonWriter *json, KernelView *view, const LaunchCost *launch) {
  const Traffic *traffic = launch ? launch->traffic : NULL;
  const WarpSample *samples =
      traffic ? warp_samples_of(view_arena(view), view, &launch->launch->launch) : NULL;
  JSON_OBJECTS_BY_INDEX (json, "accesses", i, traffic ? traffic->accesses.count : 0) {
    const AccessTraffic *each = &traffic->accesses.items[i];
    write_count(json, "requests", each->is_unknown ? NAN : each->touch.requests);
    write_count(json, "sectors", each->is_unknown ? NAN : each->touch.sectors);
    write_count(json, "least_sectors", access_has_range(each) ? each->least_sectors : NAN);
    write_count(json, "ideal_sectors", each->is_unknown ? NAN : each->touch.ideal_sectors);
    json_bool(json, "from_data", each->is_scattered);
    write_sample(json, &samples[i]);
  }
  json_bool(json, "sampled", traffic && traffic->is_sampled);
}

static void fields(const Request *request, JsonWriter *json) {
  KernelView *view = request->view;
  const KernelCost *cost = cost_of(view);
  const Measured *measured = measured_kernel(page_measurements(request->page), request->kernel);
  const LaunchCost *main =
      cost->heaviest || !cost->launches.count ? cost->heaviest : cost->launches.items;
  json_cstring(json, "gpu", cost->card ? cost->card->name : NULL);
  json_bool(json, "gpu_checked", cost->card && cost->card->is_checked);
  json_bool(json, "gpu_assumed", cost->card_from == CARD_USUAL);
  json_string_or_null(json, "not_estimated", cost->why_unknown);
  json_measured(json, measured);
  write_occupancy(json, view);
  write_registers(json, view);
  json_dots(json, view);
  json_index(json, "main_launch", main ? main->launch->id : NO_INDEX);
  json_int(json, "launches_left_out", distinct_launches(view)->left_out);
  JSON_OBJECTS (json, "launches", const LaunchCost, launch, &cost->launches) {
    const DistinctLaunch *distinct = launch->launch;
    json_int(json, "id", distinct->id);
    json_int(json, "count", distinct->count);
    json_string_or_null(json, "grid", launch_grid_text(request->arena, &distinct->launch));
    json_measured_time(json, measured_launch(measured, &distinct->launch));
    write_estimate(json, view, launch);
  }
  write_accesses(json, view, main);
}

const Route route_cost = {.name = "cost", .per_kernel = true, .fields = fields};
