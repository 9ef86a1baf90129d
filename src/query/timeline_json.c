#include "query/timeline_json.h"

#include "query/diff_json.h"
#include "query/source_json.h"

static void write_movements(JsonWriter *json, const Change *change) {
  json_begin_array(json, "movements");
  for (Watched watched = 0; watched < WATCHED_COUNT; watched++) {
    if (!change_moves(change, watched))
      continue;
    json_begin_object(json, NULL);
    json_cstring(json, "kind", watched_key(watched));
    json_cstring(json, "label", watched_label(watched));
    json_int(json, "before", change->size[BEFORE].watched[watched]);
    json_int(json, "after", change->size[AFTER].watched[watched]);
    json_end_object(json);
  }
  json_end_array(json);
}

void json_yes_or_no(JsonWriter *json, const char *key, Answer answer) {
  json_truth(json, key, (Figure){answer == ANSWER_YES, answer != ANSWER_UNKNOWN});
}

static void write_change(JsonWriter *json, const Change *change, const Buf *diff) {
  json_yes_or_no(json, "changed", change->changed);
  json_figure(json, "added", (Figure){change->ops.added, change->counted});
  json_figure(json, "removed", (Figure){change->ops.removed, change->counted});
  json_figure(json, "modified", (Figure){change->ops.modified, change->counted});
  json_figure(json, "moved", (Figure){change->ops.moved, change->counted});
  json_bool(json, "locations_changed", change->locations_differ);
  json_figure(json, "ops", change->size[AFTER].ops);
  json_figure(json, "bytes", change->size[AFTER].bytes);
  write_movements(json, change);
  if (diff)
    json_raw(json, "diff", diff->len ? buf_str(diff) : S("null"));
}

void json_pipeline_fields(JsonWriter *json, const PassLog *log, const Pipeline *pipeline) {
  json_string_or_null(json, "kernel", pipeline->kernel);
  json_variant_fields(json, pipeline_kernel(log, pipeline));
  json_cstring(json, "log", pipeline->passes.items[0].path);
}

void json_entry_fields(JsonWriter *json, const Timeline *timeline, const TimelineEntry *entry,
                       const Buf *diffs) {
  const Pass *pass = entry->pass;
  json_int(json, "number", entry->index + 1);
  json_string(json, "name", pass->name);
  json_string_or_null(json, "argument", pass->argument);
  json_string_or_null(json, "options", pass->options);
  json_string_or_null(json, "symbol", pass->symbol);
  json_figure(json, "parent", pass->parent == NO_INDEX ? (Figure){0} : figure_of(pass->parent + 1));
  json_int(json, "log_line", (int64_t)pass->line);
  Change change = timeline_change(timeline, entry);
  write_change(json, &change, diffs ? &diffs[entry->change] : NULL);
  json_bool(json, "estimated", entry->inexact && change.changed == ANSWER_YES);
  json_bool(json, "failed", pass->failed);
  json_string_or_null(json, "diagnostic", pass->diagnostic);

  json_begin_array(json, "folded");
  VEC_EACH (const uint32_t, index, &entry->folded)
    json_string(json, NULL, pass_label(&timeline->pipeline->passes.items[*index]));
  json_end_array(json);
  JSON_OBJECTS_BY_INDEX (json, "steps", i, pass->steps.count) {
    uint32_t at = entry->change + 1 + i;
    json_string(json, "name", pass->steps.items[i].name);
    write_change(json, &timeline->changes.items[at], diffs ? &diffs[at] : NULL);
  }
}

typedef struct {
  JsonWriter *json;
  DiffJsonOptions options;
} Writer;

static void render_diff(void *writer, const Diff *diff, Buf *out) {
  json_diff(&(JsonWriter){.out = out}, NULL, diff, ((const Writer *)writer)->options);
}

static void write_entry(void *writer, const Timeline *timeline, const TimelineEntry *entry,
                        const Buf *diffs) {
  JsonWriter *json = ((Writer *)writer)->json;
  json_begin_object(json, NULL);
  json_entry_fields(json, timeline, entry, diffs);
  json_end_object(json);
}

void json_timelines(JsonWriter *json, Comparer comparer, const Timelines *timelines,
                    Figure context) {
  JSON_OBJECTS (json, "pipelines", Timeline, timeline, timelines) {
    json_pipeline_fields(json, comparer.log, timeline->pipeline);
    json_begin_array(json, "passes");
    timeline_walk(comparer, timeline, context.known ? render_diff : NULL, write_entry,
                  &(Writer){json, {(uint32_t)context.value}});
    json_end_array(json);
  }
}
