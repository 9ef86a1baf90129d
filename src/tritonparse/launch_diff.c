#include "tritonparse/launch_diff.h"

// Further fields are left out. A real launch has about 12 for each tensor.
enum { MAX_FIELDS = 20000 };

#define ARGUMENTS_KEY "\"extracted_args\""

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
    child->lists_arguments = parent == &diff->root && str_eq(key, S(ARGUMENTS_KEY));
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
    bool is_empty = member->kind == JSON_OBJECT && !member->first;
    LaunchField *child = is_empty ? NULL : child_named(diff, field, member->key, &expected);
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
  add_object(diff, &diff->root, launch);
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
  JSON_OBJECTS (json, "values", const SpreadValue, value, &spread->values) {
    json_raw(json, "value", value->text);
    json_int(json, "count", value->count);
    json_begin_array(json, "launches");
    for (uint32_t run = value->first_run; run != NO_INDEX; run = spread->runs.items[run].next)
      json_range(json, spread->runs.items[run].first, spread->runs.items[run].last);
    json_end_array(json);
    deflater_drain(&out->deflater);
  }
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

// With `wraps`, each object in it gets a `diff_type` and both sides. So does an argument that
// varies, which is under "diffs" whole.
static void write_side(Emitter *out, const char *key, const LaunchField *field, Side side,
                       bool wraps) {
  JsonWriter *json = &out->json;
  json_begin_object(json, key);
  for (uint32_t i = 0; i < field->children.count; i++) {
    const LaunchField *child = field->children.items[i];
    if (field->lists_arguments ? child->varies != (side == DIFFS) : !is_on(child, side))
      continue;
    write_key(json, child);
    bool is_leaf = !child->children.count && child->spread.values.count;
    if (is_leaf && side == SAMES) {
      json_raw(json, NULL, child->spread.values.items->text);
    } else if (is_leaf) {
      write_leaf_diff(out, child);
    } else if (side == DIFFS && (wraps || field->lists_arguments) && !child->lists_arguments) {
      json_begin_object(json, NULL);
      json_cstring(json, "diff_type", "argument_diff");
      write_side(out, "sames", child, SAMES, false);
      write_side(out, "diffs", child, DIFFS, false);
      json_end_object(json);
    } else {
      write_side(out, NULL, child, side, false);
    }
  }
  json_end_object(json);
}

void emit_same_arguments(Emitter *out, const LaunchDiff *diff, const char *key) {
  uint32_t id = map_get(&diff->root.child_ids, S(ARGUMENTS_KEY));
  write_side(out, key, id == NO_INDEX ? &(LaunchField){0} : diff->root.children.items[id], SAMES,
             false);
}

void emit_launch_diff_fields(Emitter *out, const LaunchDiff *diff, bool wraps_objects) {
  write_side(out, "sames", &diff->root, SAMES, false);
  write_side(out, "diffs", &diff->root, DIFFS, wraps_objects);
}
