#include "tritonparse/launch_diff.h"

// Further fields are left out. A real launch has about 12 for each tensor.
enum { MAX_FIELDS = 20000 };

// An object, or a leaf with its values. A list is a leaf.
struct LaunchField {
  Str key; // with its quotes
  VEC(LaunchField *) children;
  Map child_ids;
  Spread spread;
  bool varies; // it, or something in it
};

typedef enum { SAMES, DIFFS } Side;

// `expected` is its place if this launch has the fields of the others, as nearly all do.
static LaunchField *child_named(LaunchDiff *diff, LaunchField *parent, Str key,
                                uint32_t *expected) {
  uint32_t id = *expected;
  if (id >= parent->children.count || !str_eq(parent->children.items[id]->key, key))
    id = map_get(&parent->child_ids, key);
  if (id == NO_INDEX) {
    if (diff->field_count == MAX_FIELDS)
      return NULL;
    diff->field_count++;
    LaunchField *child = ARENA_NEW(diff->arena, LaunchField, 1);
    child->key = arena_str(diff->arena, key);
    id = *map_at(diff->arena, &parent->child_ids, child->key) = parent->children.count;
    VEC_PUSH(diff->arena, &parent->children, child);
  }
  *expected = id + 1;
  return parent->children.items[id];
}

// The parser bounds the depth.
static void add_object(LaunchDiff *diff, LaunchField *field, const Json *object) {
  uint32_t expected = 0;
  JSON_EACH (member, object) {
    bool is_skipped = (member->kind == JSON_OBJECT && !member->first) ||
                      (field == diff->root && is_added_by_parse(member));
    LaunchField *child = is_skipped ? NULL : child_named(diff, field, member->key, &expected);
    if (!child)
      continue;
    if (member->kind == JSON_OBJECT)
      add_object(diff, child, member);
    else
      spread_add(diff->arena, &child->spread, diff->launch_count, member->raw);
    child->varies |= spread_varies(&child->spread);
    field->varies |= child->varies;
  }
}

void launch_diff_add(LaunchDiff *diff, const Json *launch) {
  if (!diff->root)
    diff->root = ARENA_NEW(diff->arena, LaunchField, 1);
  add_object(diff, diff->root, launch);
  diff->launch_count++;
}

void json_range(JsonWriter *json, uint32_t start, uint32_t end) {
  json_begin_object(json, NULL);
  json_int(json, "start", start);
  json_int(json, "end", end);
  json_end_object(json);
}

static void write_key(JsonWriter *json, const LaunchField *field) {
  json_raw(json, NULL, field->key);
  buf_add_char(json->out, ':');
  json->after_value = false;
}

static bool is_only_counted(const LaunchField *field) {
  static const Str keys[] = {S_INIT("\"pid\""), S_INIT("\"timestamp\""), S_INIT("\"stream\""),
                             S_INIT("\"function\""), S_INIT("\"data_ptr\"")};
  return str_is_any(field->key, keys, COUNT_OF(keys)) || field->spread.lacks_runs;
}

static void write_distribution(Emitter *out, const Spread *spread) {
  JsonWriter *json = &out->json;
  json_cstring(json, "diff_type", "distribution");
  json_begin_array(json, "values");
  VEC_EACH (const SpreadValue, value, &spread->values) {
    json_begin_object(json, NULL);
    json_raw(json, "value", value->text);
    json_int(json, "count", value->count);
    json_begin_array(json, "launches");
    for (uint32_t run = value->first_run; run != NO_INDEX; run = spread->runs.items[run].next)
      json_range(json, spread->runs.items[run].first, spread->runs.items[run].last);
    json_end_array(json);
    json_end_object(json);
    deflater_drain(&out->deflater);
  }
  json_end_array(json);
}

static void write_leaf_diff(Emitter *out, const LaunchField *field) {
  json_begin_object(&out->json, NULL);
  if (is_only_counted(field)) {
    json_cstring(&out->json, "diff_type", "summary");
    json_string(&out->json, "summary_text",
                arena_printf(out->arena, "Varies across %s%u unique values",
                             field->spread.lacks_values ? "more than " : "",
                             field->spread.values.count));
  } else {
    write_distribution(out, &field->spread);
  }
  json_end_object(&out->json);
}

static bool is_on(const LaunchField *field, Side side) {
  if (side == DIFFS || !field->children.count)
    return field->varies == (side == DIFFS);
  for (uint32_t i = 0; i < field->children.count; i++)
    if (is_on(field->children.items[i], side))
      return true;
  return false;
}

static void write_side(Emitter *out, const char *key, const LaunchField *field, Side side) {
  if (!field->children.count) {
    if (side == DIFFS)
      write_leaf_diff(out, field);
    else
      json_raw(&out->json, key,
               field->spread.values.count ? field->spread.values.items->text : S("{}"));
    return;
  }
  json_begin_object(&out->json, key);
  for (uint32_t i = 0; i < field->children.count; i++)
    if (is_on(field->children.items[i], side)) {
      write_key(&out->json, field->children.items[i]);
      write_side(out, NULL, field->children.items[i], side);
    }
  json_end_object(&out->json);
}

static void write_wrapped_diff(Emitter *out, const LaunchField *field) {
  if (!field->children.count) {
    write_leaf_diff(out, field);
    return;
  }
  json_begin_object(&out->json, NULL);
  json_cstring(&out->json, "diff_type", "argument_diff");
  write_side(out, "sames", field, SAMES);
  write_side(out, "diffs", field, DIFFS);
  json_end_object(&out->json);
}

// An argument that varies is on that side whole.
static void write_arguments(Emitter *out, const char *key, const LaunchField *list, Side side) {
  json_begin_object(&out->json, key);
  for (uint32_t i = 0; list && i < list->children.count; i++) {
    const LaunchField *argument = list->children.items[i];
    if (argument->varies != (side == DIFFS))
      continue;
    write_key(&out->json, argument);
    if (side == DIFFS)
      write_wrapped_diff(out, argument);
    else
      write_side(out, NULL, argument, SAMES);
  }
  json_end_object(&out->json);
}

static const LaunchField *arguments_of(const LaunchDiff *diff) {
  uint32_t id = diff->root ? map_get(&diff->root->child_ids, S("\"extracted_args\"")) : NO_INDEX;
  return id == NO_INDEX ? NULL : diff->root->children.items[id];
}

void emit_same_arguments(Emitter *out, const LaunchDiff *diff, const char *key) {
  write_arguments(out, key, arguments_of(diff), SAMES);
}

void emit_launch_diff_fields(Emitter *out, const LaunchDiff *diff, bool wraps_objects) {
  for (Side side = SAMES; side <= DIFFS; side++) {
    json_begin_object(&out->json, side == SAMES ? "sames" : "diffs");
    for (uint32_t i = 0; diff->root && i < diff->root->children.count; i++) {
      const LaunchField *field = diff->root->children.items[i];
      if (!is_on(field, side))
        continue;
      write_key(&out->json, field);
      if (field == arguments_of(diff))
        write_arguments(out, NULL, field, side);
      else if (side == DIFFS && wraps_objects)
        write_wrapped_diff(out, field);
      else
        write_side(out, NULL, field, side);
    }
    json_end_object(&out->json);
  }
}
