// Splits the fields of a series of launches into those that stay the same and those that vary.
#pragma once

#include "analysis/launch/spread.h"
#include "tritonparse/emit.h"

typedef struct LaunchField LaunchField;

// An object, or a leaf with its values. A list is a leaf.
struct LaunchField {
  Str key; // with its quotes
  VEC(LaunchField *) children;
  Map child_ids;
  Spread spread;
  bool varies; // it, or something in it
  bool lists_arguments;
};

// Set `arena`, and leave the rest zero.
typedef struct {
  Arena *arena;
  LaunchField root;
  uint32_t launch_count, field_count;
} LaunchDiff;

// `launch` comes from tidy_record.
void launch_diff_add(LaunchDiff *diff, const Json *launch);
// The fields "sames" and "diffs". The schema of `launch_diff` wants a `diff_type` in each member of
// "diffs"; `wraps_objects` gives one to those that are objects.
void emit_launch_diff_fields(Emitter *out, const LaunchDiff *diff, bool wraps_objects);
// The arguments that never vary, as the field `key`.
void emit_same_arguments(Emitter *out, const LaunchDiff *diff, const char *key);
// {start, end}, both included.
void json_range(JsonWriter *json, uint32_t start, uint32_t end);
