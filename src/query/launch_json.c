#include "query/launch_json.h"

#include "model/memo.h"
#include "query/recompiles_json.h"
#include "query/source_json.h"

#include <math.h>

static void write_stack(JsonWriter *json, const Model *model, Stack stack) {
  JSON_OBJECTS (json, "stack", const StackFrame, frame, &stack) {
    json_string(json, "file", frame->file);
    json_int(json, "line", frame->line);
    json_string(json, "function", frame->function);
    json_string(json, "text", python_shows_callers(&model->python) ? frame->text : (Str){0});
    json_bool(json, "library", stack_frame_is_library(frame));
  }
}

static void write_ranks(JsonWriter *json, const RankCounts *ranks) {
  JSON_OBJECTS (json, "ranks", const RankCount, rank, ranks) {
    json_figure(json, "rank", rank->rank);
    json_int(json, "count", rank->count);
  }
}

static void write_frame(JsonWriter *json, Arena *arena, TorchFrame frame) {
  if (!json_begin_object_if(json, "torch_frame", torch_frame_is_known(frame)))
    return;
  json_string(json, "name", torch_frame_text(arena, frame));
  json_figure(json, "frame_id", frame.frame_id);
  json_figure(json, "frame_compile_id", frame.frame_compile_id);
  json_figure(json, "attempt", frame.attempt);
  json_figure(json, "compiled_autograd_id", frame.compiled_autograd_id);
  json_end_object(json);
}

static void write_compiles(JsonWriter *json, KernelView *view, const CompileSummary *summary) {
  if (!json_begin_object_if(json, "compiles", summary->count))
    return;
  json_int(json, "count", summary->count);
  json_int(json, "cache_hits", summary->cache_hits);
  json_figure(json, "microseconds", summary->microseconds);
  JSON_OBJECTS (json, "phases", const CompilePhase, phase, &summary->phases) {
    json_string(json, "name", phase->name);
    json_int(json, "microseconds", phase->microseconds);
  }
  write_ranks(json, &summary->ranks);
  write_frame(json, view_arena(view), summary->frame);
  write_stack(json, view_model(view), compile_stack(view_arena(view), summary));
  json_end_object(json);
}

static void write_spread(JsonWriter *json, const char *key, const Spread *spread, uint32_t limit) {
  json_begin_object(json, key);
  json_string(json, "name", spread->name);
  json_bool(json, "varies", spread_varies(spread));
  json_figure(json, "distinct", (Figure){spread->values.count, !spread->lacks_values});
  JSON_OBJECTS_BY_INDEX (json, "values", i, MIN(spread->values.count, limit)) {
    json_string(json, "value", spread->values.items[i].text);
    json_int(json, "count", spread->values.items[i].count);
    json_int(json, "first", spread->values.items[i].first);
  }
  json_end_object(json);
}

static void write_roofline(JsonWriter *json, const Roofline *roofline) {
  json_figure(json, "programs", roofline->programs);
  json_figure(json, "requested_bytes", roofline->requested_bytes);
  json_figure(json, "tensor_bytes", roofline->tensor_bytes);
  json_figure(json, "bytes", roofline->bytes);
  json_figure(json, "flops", roofline->flops);
  json_real(json, "intensity", roofline_intensity(roofline));
  json_bool(json, "estimated", true);
  json_bool(json, "lower_bound", roofline->is_lower_bound);
}

static void write_rooflines(JsonWriter *json, const LaunchSummary *summary, uint32_t limit) {
  json_int(json, "roofline_count", summary->rooflines.count);
  JSON_OBJECTS_BY_INDEX (json, "rooflines", i, MIN(summary->rooflines.count, limit)) {
    const RooflineGroup *group = &summary->rooflines.items[i];
    json_int(json, "count", group->count);
    json_int(json, "first", group->first);
    write_roofline(json, &group->roofline);
  }
}

static void write_callers(JsonWriter *json, const Model *model, const LaunchSummary *summary,
                          uint32_t limit) {
  json_int(json, "caller_count", summary->callers.count);
  JSON_OBJECTS_BY_INDEX (json, "callers", i, MIN(summary->callers.count, limit)) {
    json_int(json, "count", summary->callers.items[i].count);
    write_stack(json, model, summary->callers.items[i].stack);
  }
}

void json_history(JsonWriter *json, KernelView *view, const TorchLogs *logs, uint32_t most_read,
                  uint32_t limit) {
  write_compiles(json, view, summarize_compiles(view, logs));
  if (!json_begin_object_if(json, "launches", kernel_launches(view_kernel(view)).known))
    return;
  const LaunchSummary *summary = summarize_launches(view, most_read);
  json_int(json, "count", summary->count);
  json_int(json, "benchmarks", summary->benchmarks);
  write_ranks(json, &summary->ranks);
  json_bool(json, "executed", !summary->never_ran);
  json_int(json, "read", summary->read);
  write_spread(json, "grid", &summary->grid, limit);
  write_spread(json, "stream", &summary->stream, limit);
  json_begin_array(json, "arguments");
  VEC_EACH (const Spread, argument, &summary->arguments.all)
    write_spread(json, NULL, argument, limit);
  json_end_array(json);
  json_string_or_null(json, "note", summary->note);
  write_callers(json, view_model(view), summary, limit);
  write_rooflines(json, summary, limit);
  json_end_object(json);
}

static void write_config(JsonWriter *json, const TunedConfig *config) {
  json_index(json, "id", config->kernel);
  json_string_or_null(json, "hash", config->hash);
  json_begin_object(json, "settings");
  VEC_EACH (const Constant, setting, &config->settings) {
    json_key(json, setting->name);
    json_string(json, NULL, setting->value);
  }
  json_end_object(json);
  json_real(json, "milliseconds", config->milliseconds);
  json_bool(json, "failed", isinf(config->milliseconds));
  json_int(json, "benchmarks", config->benchmarks);
  json_figure(json, "registers", config->registers);
  json_figure(json, "spills", config->spills);
  json_figure(json, "shared_bytes", config->shared_bytes);
}

static void write_tuning(JsonWriter *json, const Tuning *tuning) {
  json_string_or_null(json, "key", tuning->key);
  json_real(json, "seconds", tuning->seconds);
  json_bool(json, "from_cache", tuning->from_cache);
  json_bool(json, "untimed", tuning->untimed);
  json_index(json, "winner", tuning->winner);
  json_int(json, "runs", tuning->runs);
  json_strings(json, "varying", tuning->varying);
  JSON_OBJECTS (json, "configs", const TunedConfig, config, &tuning->configs)
    write_config(json, config);
}

void json_tunings(JsonWriter *json, const Model *model, const SiteTunings *site) {
  json_begin_object(json, NULL);
  json_string(json, "name", site->name);
  json_figure(json, "rank", site->rank);
  write_stack(json, model, stack_of_user(site->caller));
  JSON_OBJECTS (json, "searches", const Tuning, tuning, &site->tunings)
    write_tuning(json, tuning);
  json_end_object(json);
}

// Gives the object as a C string.
static const void *describe(const void *logs, KernelView *view, Arena *arena, Warnings *warnings) {
  (void)warnings;
  JsonWriter *json = json_open(arena);
  json_string(json, "name", view_kernel(view)->name);
  json_variant_fields(json, view_kernel(view));
  json_history(json, view, logs, UINT32_MAX, UINT32_MAX);
  return json_close(json, arena).ptr;
}

void json_kernel_launches(JsonWriter *json, KernelSet set, const TorchLogs *logs) {
  const void **objects = kernels_analyse(set, NULL, describe, logs);
  json_begin_array(json, "kernels");
  for (uint32_t i = 0; i < set.kernels.count; i++)
    json_item(json, str_of(objects[i]));
  json_end_array(json);
  json_begin_array(json, "autotuning");
  U32Vec sites = tuning_sites_of(set.arena, set.model, set.kernels);
  Arena arena = {0};
  for (uint32_t i = 0; i < sites.count; i++, arena_reset(&arena)) {
    SiteTunings site = tunings_at(&arena, set.model, sites.items[i], set.warnings);
    if (site.tunings.count)
      json_tunings(json, set.model, &site);
  }
  arena_free(&arena);
  json_end_array(json);
  RecompilesList recompiles = recompiles_of(set, NULL);
  json_recompiles(json, set.model, &recompiles);
}

static bool write_launch(void *context, ChosenLaunch *chosen) {
  JsonWriter *json = context;
  json_begin_object(json, NULL);
  json_int(json, "id", chosen->id);
  json_string(json, "kernel", view_kernel(chosen->view)->name);
  json_string(json, "hash", view_kernel(chosen->view)->hash);
  json_cstring(json, "file", chosen->record->file->path);
  json_int(json, "line", chosen->record->line);
  json_figure(json, "rank", chosen->record->file->rank);
  json_bool(json, "benchmark", chosen->record->is_benchmark);
  json_copy(json, "grid", chosen->launch.grid);
  json_begin_object(json, "arguments");
  VEC_EACH (const Argument, argument, &chosen->launch.arguments) {
    json_key(json, argument->name);
    json_copy(json, NULL, argument->info);
  }
  json_end_object(json);
  Roofline roofline = roofline_of(chosen->view, &chosen->launch, LOOPS_COUNTED);
  json_begin_object(json, "roofline");
  write_roofline(json, &roofline);
  json_end_object(json);
  write_stack(json, view_model(chosen->view), chosen->stack);
  json_end_object(json);
  return !json->is_cut;
}

void json_launch_list(JsonWriter *json, KernelSet set, const LaunchChoice *choice) {
  json_begin_array(json, "launches");
  launches_each(set, choice, write_launch, json);
  json_end_array(json);
}
