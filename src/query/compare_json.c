#include "query/compare_json.h"

#include "analysis/compare/highlights.h"
#include "query/findings_json.h"
#include "query/source_json.h"
#include "query/timeline_json.h"

static void write_highlight(JsonWriter *json, KernelView *view, const Highlight *highlight) {
  json_cstring(json, "what", highlight->what);
  json_string(json, "message", highlight->text);
  json_figure(json, "before", highlight->from);
  json_figure(json, "after", highlight->to);
  json_cstring(json, "effect", effect_name(highlight->effect));
  json_site_fields(json, view, highlight->source);
}

void json_kernel_diff_fields(JsonWriter *json, const KernelDiff *diff,
                             const DiffJsonOptions *options) {
  json_bool(json, "same", diff->same);
  Highlights highlights = highlights_of(diff);
  JSON_OBJECTS (json, "highlights", const Highlight, highlight, &highlights)
    write_highlight(json, diff->views[AFTER], highlight);
  JSON_OBJECTS (json, "stages", const StageDiff, stage, &diff->stages) {
    json_cstring(json, "stage", stage_info(stage->stage[AFTER])->name);
    const Diff *lines = stage_diff(diff, stage);
    json_diff_fields(json, lines, options ? *options : diff_page_options(lines));
  }
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    json_begin_array(json, side == BEFORE ? "only_before" : "only_after");
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
      if (diff->only_in[side][stage])
        json_cstring(json, NULL, stage_info(stage)->name);
    json_end_array(json);
  }
}

static void write_passes(JsonWriter *json, const PipelineDiff *diff) {
  JSON_OBJECTS_BY_INDEX (json, "passes", i, diff->passes.count) {
    const AlignedPass *pass = &diff->passes.items[i];
    json_string(json, "argument", aligned_label(diff, i));
    json_index(json, "before", pass->pass[BEFORE]);
    json_index(json, "after", pass->pass[AFTER]);
    json_cstring(json, "run", run_kind_name(pass->kind));
    json_yes_or_no(json, "same", pass->agree);
  }
}

static void write_pipeline(JsonWriter *json, const PipelineDiff *diff, DiffJsonOptions options,
                           bool has_passes, Warnings *warnings) {
  json_begin_object(json, NULL);
  json_string_or_null(json, "kernel", diff->pipelines[AFTER]->kernel);
  json_bool(json, "same", pipelines_are_same(diff));
  json_yes_or_no(json, "same_input", diff->inputs_agree);
  json_string_or_null(json, "first_divergence", first_divergence(diff));
  json_string_or_null(json, "rejoined_after", aligned_label(diff, diff->rejoined));
  json_string_or_null(json, "diverged_again_after", aligned_label(diff, diff->diverged_again));
  if (!json_null_if(json, "passes", !has_passes))
    write_passes(json, diff);
  Arena arena = {0};
  const Diff *difference = divergence_diff(&arena, diff, warnings);
  if (!json_null_if(json, "diff", !difference))
    json_diff(json, "diff", difference, options);
  arena_free(&arena);
  json_end_object(json);
}

static const char *const side_names[] = {[BEFORE] = "before", [AFTER] = "after"};

static void write_pipelines(JsonWriter *json, const Comparison *c, CompareJsonOptions options) {
  json_string_or_null(json, "first_divergence", c->divergence);
  json_begin_array(json, "pipelines");
  VEC_EACH (const PipelineDiff, diff, &c->pipelines)
    if (pipelines_are_paired(diff))
      write_pipeline(json, diff, options.diffs, !options.is_brief || !c->of_kernels,
                     c->sets[BEFORE].warnings);
  json_end_array(json);
  json_begin_array(json, "unpaired_pipelines");
  VEC_EACH (const PipelineDiff, diff, &c->pipelines)
    if (!pipelines_are_paired(diff)) {
      Side side = diff->pipelines[BEFORE] ? BEFORE : AFTER;
      json_begin_object(json, NULL);
      json_cstring(json, "side", side_names[side]);
      json_string_or_null(json, "kernel", diff->pipelines[side]->kernel);
      json_end_object(json);
    }
  json_end_array(json);
}

static void write_identity(JsonWriter *json, const Kernel *kernel) {
  json_string_or_null(json, "name", kernel->name);
  json_variant_fields(json, kernel);
  json_string(json, "origin", kernel->origin);
}

static void render_pair(const void *context, const KernelDiff *diff, const DiffTableRow *row,
                        Buf *out) {
  const CompareJsonOptions *options = context;
  JsonWriter json = {.out = out};
  json_begin_object(&json, NULL);
  json_string_or_null(&json, "name", view_kernel(diff->views[AFTER])->name);
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    json_begin_object(&json, side_names[side]);
    write_identity(&json, view_kernel(diff->views[side]));
    json_end_object(&json);
  }
  json_cstring(&json, "effect",
               row->is_judged || row->same ? effect_name(row->verdict.effect) : NULL);
  json_kernel_diff_fields(&json, diff, &options->diffs);
  if (!options->is_brief)
    json_growth(&json, diff);
  json_end_object(&json);
}

static void write_kernels(JsonWriter *json, Comparison *c, CompareJsonOptions options) {
  json_begin_array(json, "kernels");
  comparison_run(c, render_pair, &options, (Sink){json_item, json});
  json_end_array(json);
  json_diff_table(json, &c->table);
  JSON_OBJECTS (json, "unpaired", const KernelPair, pair, &c->unpaired) {
    json_cstring(json, "side", side_names[unpaired_side(*pair)]);
    write_identity(json, pair_kernel(c, *pair, unpaired_side(*pair)));
  }
}

void json_comparison(JsonWriter *json, Comparison *c, CompareJsonOptions options) {
  if (c->of_kernels)
    write_kernels(json, c, options);
  if (c->of_logs)
    write_pipelines(json, c, options);
  comparison_end(c);
  json_bool(json, "same", comparison_is_same(c) && !c->gaps.count);
  json_gaps(json, NULL, &c->gaps);
}
