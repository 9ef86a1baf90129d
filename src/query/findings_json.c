#include "query/findings_json.h"

#include "query/explain_json.h"
#include "query/source_json.h"

#include <stdio.h>

static void write_place(JsonWriter *json, const FindingPlace *place, Str own_file) {
  const Frame *frame = source_user_frame(place->source);
  bool has_stage = place->stage != STAGE_COUNT;
  json_begin_object(json, NULL);
  json_cstring(json, "what", place->noun);
  json_source(json, "source", place->source);
  json_string_or_null(json, "file", frame ? frame->file : (Str){0});
  json_figure(json, "line", frame ? figure_of(frame->line) : (Figure){0});
  json_string_or_null(json, "text", place->text);
  json_bool(json, "in_kernel_file", frame && str_eq(frame->file, own_file));
  json_cstring(json, "stage", has_stage ? stage_info(place->stage)->name : NULL);
  json_figure(json, "stage_line", (Figure){place->stage_line, has_stage});
  json_end_object(json);
}

static void write_finding(JsonWriter *json, const Model *model, const RankedFinding *ranked) {
  const Finding *finding = &ranked->finding;
  const Kernel *kernel = &model->kernels.items[ranked->kernel];
  char impact[32];
  snprintf(impact, sizeof impact, "%.3g", MIN(finding->impact, 1e9));
  json_begin_object(json, NULL);
  json_cstring(json, "kind", finding_kind_name(finding->kind));
  json_cstring(json, "severity", severity_name(finding_severity(finding)));
  json_string(json, "title", finding->title);
  json_bool(json, "estimated", finding->estimated);
  json_raw(json, "impact", str_of(impact));
  json_int(json, "loop_depth", finding->loop_depth);
  json_string(json, "kernel", kernel->name);
  json_int(json, "kernel_id", ranked->kernel);
  json_string_or_null(json, "hash", kernel->hash);
  json_string_or_null(json, "target", kernel->target.arch);
  json_int(json, "variants", ranked->variants);
  json_string_or_null(json, "layout", finding->layout);
  json_string(json, "pass", finding->pass);
  json_figure(json, "pipeline", finding->pipeline);
  json_figure(json, "pass_run", finding->pass_run);
  json_figure(json, "fixed_bits", finding->fixed_bits);
  json_source(json, "source", finding->places.items[0].source);
  json_begin_array(json, "places");
  VEC_EACH (const FindingPlace, place, &finding->places)
    write_place(json, place, ranked->own_file);
  json_end_array(json);
  json_causes(json, "causes", &finding->causes);
  json_end_object(json);
}

void json_findings(JsonWriter *json, const Model *model, const Ranking *ranking) {
  json_begin_array(json, "findings");
  VEC_EACH (const RankedFinding, ranked, &ranking->findings)
    write_finding(json, model, ranked);
  json_end_array(json);
  json_int(json, "judged_kernels", ranking->judged);
}
