#include "query/baseline_json.h"
#include "query/compare_json.h"
#include "query/cost_json.h"
#include "query/source_json.h"

#include <math.h>

static void write_delta(JsonWriter *json, const Delta *delta) {
  const Cause *cause = delta->grounds.causes.items;
  json_cstring(json, "kind", delta->kind);
  json_cstring(json, "effect", effect_name(delta->effect));
  json_string(json, "message", delta->text);
  json_string_or_null(json, "why", cause ? cause->why : (Str){0});
  json_figure(json, "before", delta->from);
  json_figure(json, "after", delta->to);
  json_position_fields(json, delta->grounds.source);
}

static void write_line(JsonWriter *json, const GrownLine *line) {
  json_cstring(json, "what", line->what);
  json_string(json, "message", line->text);
  json_int(json, "before", line->from);
  json_int(json, "after", line->to);
  json_string(json, "file", line->frame.file);
  json_int(json, "line", line->frame.line);
  json_string_or_null(json, "text", line->python);
}

void json_table_row_fields(JsonWriter *json, const DiffTableRow *row) {
  const Verdict *verdict = &row->verdict;
  json_string_or_null(json, "name", row->kernels[AFTER]->name);
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    json_begin_object(json, side == BEFORE ? "before" : "after");
    json_int(json, "kernel_id", row->pair.kernel[side]);
    json_variant_fields(json, row->kernels[side]);
    json_estimate(json, "estimated_us", verdict->us[side]);
    json_end_object(json);
  }
  json_cstring(json, "effect", effect_name(verdict->effect));
  json_estimate(json, "added_us", isnan(verdict->us[AFTER]) ? NAN : verdict->added_us);
  json_string_or_null(json, "settings", verdict->settings);
  JSON_OBJECTS (json, "changes", const Delta, delta, &verdict->deltas)
    write_delta(json, delta);
  JSON_OBJECTS (json, "lines", const GrownLine, line, &row->lines)
    write_line(json, line);
  if (json_begin_object_if(json, "begins", row->beginning.where != BEGINS_UNKNOWN)) {
    Arena scratch = {0};
    json_cstring(json, "in", where_key(row->beginning.where));
    json_string_or_null(json, "pass", row->beginning.pass);
    json_string(json, "message", beginning_text(&scratch, row->beginning));
    json_end_object(json);
    arena_free(&scratch);
  }
}

void json_diff_table(JsonWriter *json, const DiffTable *table) {
  uint32_t count = 0;
  while (count < table->count && table->items[count].verdict.effect != EFFECT_NEUTRAL)
    count++;
  JSON_OBJECTS_BY_INDEX (json, "table", i, count)
    json_table_row_fields(json, &table->items[i]);
  Arena scratch = {0};
  U32Vec rows = diff_table_toolchains(&scratch, table);
  JSON_OBJECTS (json, "toolchain_changes", const uint32_t, index, &rows)
    for (Side side = BEFORE; side < SIDE_COUNT; side++)
      json_toolchain(json, side == BEFORE ? "before" : "after",
                     table->items[*index].toolchains[side]);
  arena_free(&scratch);
}
