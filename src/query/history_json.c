#include "query/history_json.h"

#include "query/source_json.h"

// Past this, the text of each op would outweigh the rest of a report. Its diff still shows it.
enum { MAX_QUOTED_OPS = 3000 };

static void write_changes(JsonWriter *json, OpChanges changes) {
  json_begin_array(json, "changes");
  for (OpChanges change = 1; change <= CHANGE_LAST; change <<= 1)
    if (changes & change)
      json_cstring(json, NULL, op_change_name(change));
  json_end_array(json);
}

// A lowering makes tens of thousands of ops, so these leave out the fields that are empty.
static void write_if_any(JsonWriter *json, const char *key, Str text) {
  if (text.len)
    json_string(json, key, text);
}

static void write_pass(JsonWriter *json, const History *history, uint32_t pass) {
  json_figure(json, "index", (Figure){pass, pass != PASS_UNSEEN});
  json_string_or_null(json, "pass", history_pass_label(history, pass));
}

static void write_moment(JsonWriter *json, const char *key, const History *history, uint32_t pass) {
  if (pass == NO_INDEX)
    return;
  json_begin_object(json, key);
  write_pass(json, history, pass);
  json_end_object(json);
}

// `successor` is its place in the document.
static void write_op(JsonWriter *json, Arena *arena, const History *history, const OpHistory *op,
                     uint32_t successor) {
  json_begin_object(json, NULL);
  json_string(json, "op", op->name);
  write_if_any(json, "place", frame_place(arena, source_user_frame(op->source)));
  write_moment(json, "created", history, op->created_by);
  write_if_any(json, "text", op->text);
  if (op->events.count) {
    JSON_OBJECTS (json, "events", const OpEvent, event, &op->events) {
      write_pass(json, history, event->pass);
      write_changes(json, event->changes);
      write_if_any(json, "definition", event->definition);
      json_strings(json, "text", event->text);
    }
  }
  write_moment(json, "erased", history, op->erased_by);
  write_if_any(json, "replaced_by", op->replacement);
  if (successor != NO_INDEX)
    json_int(json, "successor", successor);
  json_end_object(json);
}

const History *history_for_page(Arena *arena, const PassLog *log, uint32_t pipeline, Shelf *shelf,
                                Warnings *warnings) {
  return history_of(arena, log, pipeline,
                    (HistoryOptions){.map_lines = true, MAX_QUOTED_OPS, shelf}, warnings);
}

void json_story_document(JsonWriter *json, Arena *arena, const History *history, uint32_t op) {
  json_begin_object(json, NULL);
  json_begin_array(json, "ops");
  // A successor outlives its op, so there are no more of them than steps between dumps.
  uint32_t most = 2 * history->pipeline->passes.count;
  for (uint32_t next = 1; op != NO_INDEX; next++) {
    const OpHistory *told = &history->ops.items[op];
    op = next <= most ? told->successor : NO_INDEX;
    write_op(json, arena, history, told, op == NO_INDEX ? NO_INDEX : next);
  }
  json_end_array(json);
  json_end_object(json);
}

void json_history_document(JsonWriter *json, Arena *arena, const History *history) {
  json_begin_object(json, NULL);
  json_begin_array(json, "ops");
  VEC_EACH (const OpHistory, op, &history->ops)
    write_op(json, arena, history, op, op->successor);
  json_end_array(json);
  json_begin_array(json, "texts");
  VEC_EACH (const LineOps, lines, &history->texts) {
    json_begin_array(json, NULL);
    VEC_EACH (const uint32_t, op, lines)
      json_int(json, NULL, *op == NO_INDEX ? -1 : (int64_t)*op);
    json_end_array(json);
  }
  json_end_array(json);
  JSON_OBJECTS_BY_INDEX (json, "passes", i, history->pipeline->passes.count) {
    json_index(json, "before", history->pass_texts[i][BEFORE]);
    json_index(json, "after", history->pass_texts[i][AFTER]);
  }
  json_end_object(json);
}

static void write_blamed(void *json, const History *history, const OpHistory *op, Fate fate) {
  json_begin_object(json, NULL);
  json_string(json, "op", op->name);
  json_string_or_null(json, "kernel", history->pipeline->kernel);
  json_source(json, "source", op->source);
  json_string(json, "text", op->text);
  json_string_or_null(json, "created_by", history_pass_label(history, op->created_by));
  json_begin_array(json, "changed_by");
  VEC_EACH (const OpEvent, event, &op->events)
    if (event->changes & CHANGES_OF_SUBSTANCE && event->pass != PASS_UNSEEN)
      json_string(json, NULL, history_pass_label(history, event->pass));
  json_end_array(json);
  json_string_or_null(json, "erased_by", history_pass_label(history, op->erased_by));
  json_bool(json, "survives", fate != FATE_ERASED);
  json_bool(json, "erased", op->erased_by != NO_INDEX);
  json_string_or_null(json, "replaced_by", op->replacement);
  JSON_OBJECTS (json, "events", const OpEvent, event, &op->events) {
    Arena scratch = {0};
    json_string_or_null(json, "pass", history_pass_label(history, event->pass));
    write_changes(json, event->changes);
    json_string(json, "text", strs_join(&scratch, event->text, ""));
    json_string_or_null(json, "definition", event->definition);
    arena_free(&scratch);
  }
  json_end_object(json);
}

void json_blame(JsonWriter *json, Blame *blame) {
  json_begin_array(json, "ops");
  blame_each(blame, write_blamed, json);
  json_end_array(json);
}
