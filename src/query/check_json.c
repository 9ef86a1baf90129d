#include "query/check_json.h"

#include "query/source_json.h"

static void write_violation(JsonWriter *json, const Violation *violation) {
  Frame position = violation->position;
  json_cstring(json, "rule", violation->rule);
  json_cstring(json, "kind", violation->kind);
  json_string(json, "message", violation->message);
  json_string(json, "file", position.file);
  json_figure(json, "line", (Figure){position.line, position.line != 0});
  json_source(json, "source", violation->source);
  json_string_or_null(json, "kernel", violation->name);
  json_variant_fields(json, violation->kernel);
  json_bool(json, "evaluated", !violation->unevaluated);
  json_figure(json, "value", violation->value);
  json_figure(json, "limit", violation->limit);
}

void json_check(JsonWriter *json, const Check *check) {
  json_bool(json, "passed", !check->violations.count);
  json_int(json, "checked_kernels", check->set.kernels.count);
  json_figure(json, "new_kernels", (Figure){check->unmatched, check->has_baseline});
  JSON_OBJECTS (json, "violations", const Violation, violation, &check->violations)
    write_violation(json, violation);
  JSON_OBJECTS (json, "unused_waivers", const Exemption, unused, &check->unused) {
    Frame written = unused->written;
    json_string(json, "waiver", unused->text);
    json_string_or_null(
        json, "file", written.file.len ? checkout_path(check->set.arena, written.file) : (Str){0});
    json_figure(json, "line", (Figure){written.line, written.line != 0});
  }
  json_strings(json, "notes", check->notes);
}
