// The `autotune_analysis` and `autotune_summary` events.
#include "tritonparse/autotune_session.h"

static Str hash_at(const Emitter *out, uint32_t kernel) {
  return kernel == NO_INDEX ? (Str){0} : out->model->kernels.items[kernel].hash;
}

static void write_caller(Emitter *out, Stack stack) {
  JsonWriter *json = &out->json;
  bool has_text = python_shows_callers(&out->model->python);
  JSON_OBJECTS (json, "session_stack", const StackFrame, frame, &stack) {
    json_int(json, "line", frame->line);
    json_string(json, "name", frame->function);
    json_string(json, "filename", frame->file);
    json_string(json, "loc", has_text ? frame->text : (Str){0});
  }
}

static void write_hashes(JsonWriter *json, const char *key, const SessionConfigs *configs) {
  json_begin_array(json, key);
  VEC_EACH (const SessionConfig, config, configs)
    json_string(json, NULL, config->hash);
  json_end_array(json);
}

static void write_raw_or_null(JsonWriter *json, const char *key, const Json *value) {
  json_raw(json, key, value ? value->raw : S("null"));
}

static void write_compilations(Emitter *out, const Session *session) {
  JsonWriter *json = &out->json;
  if (!json_begin_object_if(json, "compilation_analysis", session->compiled.count))
    return;
  JSON_OBJECTS (json, "configs", const SessionConfig, config, &session->compiled) {
    emit_config_options(json, config);
    json_string(json, "compilation_hash", config->hash);
  }
  write_hashes(json, "compilation_hashes", &session->compiled);
  const Json *first = tidy_record(out->arena, out, session->first_compile, ANY_LENGTH);
  const Json *python = json_get(json_get(first, "payload"), "python_source");
  json_begin_object(json, "common_info");
  write_raw_or_null(json, "stack", json_get(first, "stack"));
  if (!python || !emit_python_source(json, session->compiled.items->view, python))
    json_null(json, "python_source");
  json_end_object(json);
  json_end_object(json);
}

static void write_launch_groups(Emitter *out, const Session *session) {
  JsonWriter *json = &out->json;
  if (!json_begin_object_if(json, "launch_analysis", session->launched.count))
    return;
  json_strings(json, "launch_group_hashes", session->groups.texts);
  json_begin_object(json, "launch_params_diff");
  emit_launch_diff_fields(out, &session->diff, false);
  json_end_object(json);
  json_end_object(json);
  emit_argument_summary(out, session);
}

// "1-71, 80"
static Str ranges_text(Arena *arena, const U32Vec *ids) {
  Buf text = {0};
  for (uint32_t first = 0, last; first < ids->count; first = last + 1) {
    for (last = first; last + 1 < ids->count && ids->items[last + 1] == ids->items[last] + 1;)
      last++;
    buf_item(&text, ", ", "%u", ids->items[first]);
    if (last > first)
      buf_printf(&text, "-%u", ids->items[last]);
  }
  return buf_finish(&text, arena);
}

static void write_occurrences(Emitter *out, const Session *session) {
  JsonWriter *json = &out->json;
  json_bool(json, "cache_usage", !session->benchmarks.count);
  json_begin_object(json, "launch_ranges");
  json_string(json, "benchmark", ranges_text(out->arena, &session->benchmarks));
  json_string(json, "winner", ranges_text(out->arena, &session->runs));
  json_end_object(json);
  json_begin_object(json, "launch_occurrence_ids");
  json_indices(json, "benchmark", &session->benchmarks);
  json_indices(json, "winner", &session->runs);
  json_end_object(json);
}

static void write_result(Emitter *out, const TraceRecord *record) {
  JsonWriter *json = &out->json;
  const Json *result = tidy_record(out->arena, out, record, ANY_LENGTH);
  if (json_get(result, "autotune_result")) {
    emit_member(json, json_get(result, "autotune_result"));
    return;
  }
  json_begin_object(json, "autotune_result");
  write_raw_or_null(json, "best_config", json_get(result, "best_config"));
  write_raw_or_null(json, "configs_timings", json_get(result, "configs_timings"));
  write_raw_or_null(json, "benchmark_duration", json_get(result, "duration"));
  write_raw_or_null(json, "cache_hit", json_get(result, "cache_hit"));
  json_end_object(json);
}

static void write_analysis(Emitter *out, const Session *session, uint32_t site,
                           uint32_t occurrence) {
  JsonWriter *json = &out->json;
  // A search that compiled nothing new tried the kernels that it launched.
  const SessionConfigs *tried = session->compiled.count ? &session->compiled : &session->launched;
  emit_begin(out, "autotune_analysis");
  json_string(json, "session_id",
              hash_text(out->arena, out->model->tuning_sites.items[site].stack_hash));
  write_caller(out, tuning_caller(out->arena, session->first, out->warnings));
  json_string_or_null(json, "name", view_kernel(tried->items->view)->name);
  json_string_or_null(json, "selected_hash", session->winner_group);
  json_string_or_null(json, "winner_compilation_hash", hash_at(out, session->winner));
  json_begin_array(json, "possible_groups");
  write_hashes(json, NULL, tried);
  json_end_array(json);
  write_compilations(out, session);
  write_launch_groups(out, session);
  write_occurrences(out, session);
  if (session->result)
    write_result(out, session->result);
  emit_end(out, occurrence);
}

// For each kernel, the sites that launched it last.
static void write_summary(Emitter *out, const U32Vec *winners, uint32_t occurrence) {
  uint32_t *counts = ARENA_NEW(out->arena, uint32_t, out->model->kernels.count);
  VEC_EACH (const uint32_t, kernel, winners)
    counts[*kernel]++;
  emit_begin(out, "autotune_summary");
  json_begin_object(&out->json, "winner_run_counts");
  VEC_EACH (const uint32_t, kernel, winners)
    if (counts[*kernel]) {
      json_key(&out->json, hash_at(out, *kernel));
      json_int(&out->json, NULL, counts[*kernel]);
      counts[*kernel] = 0;
    }
  json_end_object(&out->json);
  emit_end(out, occurrence);
}

void emit_autotuning(Emitter *out, const PlannedFile *file) {
  Arena *kept = out->arena, scratch = {0};
  uint32_t occurrence = file->next_occurrence;
  U32Vec winners = {0};
  out->arena = &scratch;
  VEC_EACH (const uint32_t, site, &file->sites) {
    if (!plan_has_site(out->plan, *site))
      continue;
    arena_reset(&scratch);
    Session session = session_at(out, *site);
    if (session.winner != NO_INDEX)
      VEC_PUSH(kept, &winners, session.winner);
    if (session.benchmarks.count > 1 || session.compiled.count > 1 ||
        (session.result && (session.compiled.count || session.launched.count)))
      write_analysis(out, &session, *site, occurrence++);
  }
  out->arena = kept;
  arena_free(&scratch);
  if (winners.count && occurrence > file->next_occurrence)
    write_summary(out, &winners, occurrence);
}
