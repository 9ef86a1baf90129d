#include "query/compare_json.h"

#include "query/source_json.h"

static void write_highlight(JsonWriter *json, KernelView *view, const Highlight *highlight) {
  json_begin_object(json, NULL);
  json_cstring(json, "what", highlight->what);
  json_string(json, "message", highlight->text);
  json_figure(json, "before", highlight->from);
  json_figure(json, "after", highlight->to);
  json_cstring(json, "effect", effect_name(highlight->effect));
  json_site_fields(json, view, highlight->source);
  json_end_object(json);
}

void json_kernel_diff_fields(JsonWriter *json, const KernelDiff *diff,
                             const DiffJsonOptions *options) {
  json_bool(json, "same", diff->same);
  json_begin_array(json, "highlights");
  VEC_EACH (const Highlight, highlight, &diff->highlights)
    write_highlight(json, diff->views[AFTER], highlight);
  json_end_array(json);
  json_begin_array(json, "stages");
  VEC_EACH (const StageDiff, stage, &diff->stages) {
    json_begin_object(json, NULL);
    json_cstring(json, "stage", stage_info(stage->stage[AFTER])->name);
    json_diff_fields(json, stage->diff, options ? *options : diff_page_options(stage->diff));
    json_end_object(json);
  }
  json_end_array(json);
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    json_begin_array(json, side == BEFORE ? "only_before" : "only_after");
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
      if (diff->only_in[side][stage])
        json_cstring(json, NULL, stage_info(stage)->name);
    json_end_array(json);
  }
}

static void write_answer(JsonWriter *json, const char *key, Answer answer) {
  if (answer == ANSWER_UNKNOWN)
    json_null(json, key);
  else
    json_bool(json, key, answer == ANSWER_YES);
}

void json_pipeline_diff_fields(JsonWriter *json, const PipelineDiff *diff, DiffJsonOptions options,
                               Warnings *warnings) {
  json_string_or_null(json, "kernel", diff->pipelines[AFTER]->kernel);
  json_bool(json, "same", !first_divergence(diff).len);
  write_answer(json, "same_input", diff->inputs_agree);
  json_string_or_null(json, "first_divergence", first_divergence(diff));
  json_string_or_null(json, "rejoined_after", aligned_label(diff, diff->rejoined));
  json_string_or_null(json, "diverged_again_after", aligned_label(diff, diff->diverged_again));
  json_begin_array(json, "passes");
  for (uint32_t i = 0; i < diff->passes.count; i++) {
    const AlignedPass *pass = &diff->passes.items[i];
    json_begin_object(json, NULL);
    json_string(json, "argument", aligned_label(diff, i));
    json_figure(json, "before", (Figure){pass->pass[BEFORE], pass->pass[BEFORE] != NO_INDEX});
    json_figure(json, "after", (Figure){pass->pass[AFTER], pass->pass[AFTER] != NO_INDEX});
    write_answer(json, "same", pass->agree);
    json_end_object(json);
  }
  json_end_array(json);
  Arena arena = {0};
  const Diff *difference = divergence_diff(&arena, diff, warnings);
  if (difference)
    json_diff(json, "diff", difference, options);
  else
    json_null(json, "diff");
  arena_free(&arena);
}
