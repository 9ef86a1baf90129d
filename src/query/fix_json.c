#include "query/fix_json.h"

#include "query/cost_json.h"
#include "query/source_json.h"

static void write_places(JsonWriter *json, Frames places) {
  JSON_OBJECTS (json, "places", const Frame, place, &places) {
    json_string(json, "file", place->file);
    json_int(json, "line", place->line);
  }
}

static void write_complaint(JsonWriter *json, const Model *model, const Complaint *complaint) {
  const Kernel *kernel = &model->kernels.items[complaint->kernel];
  json_string(json, "kernel", kernel->name);
  json_variant_fields(json, kernel);
  json_cstring(json, "kind", finding_kind_name(complaint->kind));
  json_cstring(json, "severity", severity_name(complaint->severity));
  json_string(json, "title", complaint->title);
  json_estimate(json, "gain", complaint->gain);
  json_estimate(json, "saved_us", complaint->saved_us);
  write_places(json, complaint->places);
  json_string_or_null(json, "advice", complaint->advice);
}

static void write_standing(JsonWriter *json, const char *key, Standings standings, Frames places) {
  const Standing *standing = standings_heaviest(standings);
  if (!json_begin_object_if(json, key, standing))
    return;
  json_string_or_null(json, "hash", standing->hash);
  json_estimate(json, "estimated_us", standings_mean_us(standings));
  json_figure(json, "narrowest_bits", standing_bits(standing, places));
  json_figure(json, "buffer_ops", standing->buffer_ops);
  json_figure(json, "registers", standing->registers);
  json_figure(json, "spills", standing->spills);
  json_figure(json, "shared_bytes", standing->shared_bytes);
  json_figure(json, "blocks", standing->blocks);
  json_figure(json, "warps", standing->warps);
  json_int(json, "pipelined_loads", standing->loads_ahead);
  json_end_object(json);
}

static void write_patch(JsonWriter *json, const Model *model, const Patch *patch) {
  Arena scratch = {0};
  Frames places = patch_places(&scratch, patch);
  write_complaint(json, model, patch->complaints.items);
  json_strings(json, "change", changes_in_words(&scratch, patch->changes));
  json_string_or_null(json, "patch", patch->diff);
  json_cstring(json, "safety", safety_name(patch->safety));
  json_string_or_null(json, "promise", changes_promise(&scratch, patch->changes));
  json_bool(json, "verified", patch->is_verified);
  json_bool(json, "selected", patch->is_selected);
  json_string_or_null(json, "why_not", patch->why_not);
  json_int(json, "variants", patch->variants);
  write_standing(json, "before", (Standings){patch->before, 1, 1}, places);
  write_standing(json, "after", patch->after, places);
  JSON_OBJECTS (json, "findings", const Complaint, complaint, &patch->complaints)
    write_complaint(json, model, complaint);
  arena_free(&scratch);
}

void json_patches(JsonWriter *json, const Model *model, const Patches *patches, bool is_applied) {
  JSON_OBJECTS (json, "fixes", const Patch, patch, &patches->patches)
    write_patch(json, model, patch);
  JSON_OBJECTS (json, "advice", const Advised, each, &patches->advice) {
    write_complaint(json, model, &each->complaint);
    json_string_or_null(json, "why_no_patch", each->why_no_patch);
  }
  json_string(json, "diff", patches->diff);
  json_bool(json, "applied", is_applied);
  json_string_or_null(json, "root", patches->root);
  json_strings(json, "changed_files", patches->changed_files.texts);
  json_string_or_null(json, "triton_version", patches->triton);
}
