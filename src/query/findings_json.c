#include "query/findings_json.h"

#include "analysis/cost/choice.h"
#include "query/cost_json.h"
#include "query/explain_json.h"
#include "query/source_json.h"

#include <stdio.h>

static void write_place(JsonWriter *json, const FindingPlace *place, Str own_file) {
  const Frame *frame = source_user_frame(place->source);
  bool has_stage = place->stage != STAGE_COUNT;
  json_cstring(json, "what", place->noun);
  json_position_fields(json, place->source);
  json_string_or_null(json, "label", place->label);
  json_string_or_null(json, "text", place->text);
  json_bool(json, "in_kernel_file", frame && str_eq(frame->file, own_file));
  json_cstring(json, "stage", has_stage ? stage_info(place->stage)->name : NULL);
  json_figure(json, "stage_line", (Figure){place->stage_line, has_stage});
}

static void write_kernel(JsonWriter *json, const Model *model, Str name, uint32_t index) {
  json_string_or_null(json, "kernel", name);
  json_index(json, "kernel_id", index);
  json_variant_fields(json, index == NO_INDEX ? NULL : &model->kernels.items[index]);
}

static void write_finding(JsonWriter *json, const Model *model, const RankedFinding *ranked) {
  const Finding *finding = &ranked->finding;
  char impact[32];
  snprintf(impact, sizeof impact, "%.3g", MIN(finding->impact, MAX_IMPACT));
  json_cstring(json, "kind", finding_kind_name(finding->kind));
  json_cstring(json, "severity", severity_name(finding_severity(finding)));
  json_bool(json, "defect", finding_is_defect(finding));
  json_string(json, "title", finding->title);
  json_bool(json, "estimated", finding->estimated);
  json_raw(json, "impact", str_of(impact));
  json_estimate(json, "gain", finding->gain);
  json_estimate(json, "scaled_gain", finding->scaled_gain);
  json_estimate(json, "saved_us", finding->saved_us);
  json_bool(json, "only_tried", finding->is_only_tried);
  json_cstring(json, "chosen_by",
               ranked->kernel == NO_INDEX ? NULL
                                          : pick_key(model->kernels.items[ranked->kernel].pick));
  json_int(json, "loop_depth", finding->loop_depth);
  write_kernel(json, model, ranked->name, ranked->kernel);
  json_int(json, "parts", MAX(finding->parts, 1));
  json_cstring(json, "restates", finding->restates);
  json_int(json, "variants", ranked->variants);
  json_string_or_null(json, "layout", finding->layout);
  json_string_or_null(json, "pass", finding->pass);
  json_string_or_null(json, "error",
                      finding->kind == FINDING_COMPILE_FAILED ? finding->causes.items[0].why
                                                              : (Str){0});
  json_string_or_null(json, "origin", ranked->origin);
  json_figure(json, "pipeline", finding->pipeline);
  json_figure(json, "pass_run", finding->pass_run);
  json_figure(json, "fixed_bits", finding->fixed_bits);
  json_source(json, "source", finding->places.items[0].source);
  json_source(json, "model_source", (Source){&ranked->model_line, ranked->model_line.file.len > 0});
  JSON_OBJECTS (json, "places", const FindingPlace, place, &finding->places)
    write_place(json, place, ranked->own_file);
  json_causes(json, "causes", &finding->causes);
}

static void write_diagnostic(JsonWriter *json, const Diagnostic *diagnostic) {
  Arena scratch = {0};
  uint32_t spot = spots_user_index(diagnostic->spots);
  json_cstring(json, "level", message_level_name(diagnostic->level));
  json_string(json, "message", diagnostic->message);
  json_string_or_null(json, "kernel", diagnostic->kernel);
  json_position_fields(json, spots_source(&scratch, diagnostic->spots, 0));
  json_string_or_null(json, "text",
                      spot == NO_INDEX ? (Str){0} : diagnostic->spots.items[spot].text);
  arena_free(&scratch);
}

void json_gaps(JsonWriter *json, const Model *model, const Gaps *gaps) {
  JSON_OBJECTS (json, "not_judged", const Gap, gap, gaps) {
    write_kernel(json, model, gap->kernel, gap->index);
    json_string(json, "why", gap->why);
    json_position_fields(json, gap->source);
  }
}

void json_findings(JsonWriter *json, const Model *model, const Ranking *ranking) {
  JSON_OBJECTS (json, "findings", const RankedFinding, ranked, &ranking->findings)
    write_finding(json, model, ranked);
  JSON_OBJECTS (json, "diagnostics", const Diagnostic, diagnostic, &ranking->diagnostics)
    write_diagnostic(json, diagnostic);
  json_gaps(json, model, &ranking->gaps);
  json_int(json, "judged_kernels", ranking->judged);
}
