#include "fix/recipe.h"

#include "analysis/launch/calls.h"
#include "io/json_writer.h"
#include "model/settings.h"
#include "model/view_python.h"
#include "model/view_target.h"

// The first that has the arguments.
static const void *find_compile_record(KernelView *view, Stage stage) {
  (void)stage;
  static const char *const skipped[] = {"\"source_mappings\"", NULL};
  VEC_EACH (const TraceRecord, record, &kernel_events(view_kernel(view))->compiles) {
    const Json *root = record_read(view_arena(view), record, skipped, view_warnings(view)).root;
    if (json_get(json_get(json_get(root, "payload"), "metadata"), "src_constants"))
      return root;
  }
  return NULL;
}

const Json *recipe_metadata(KernelView *view) {
  const Json *record = view_fact(view, find_compile_record, STAGE_COUNT);
  return json_get(json_get(record, "payload"), "metadata");
}

// A file that holds only constants has no line in the IR.
static void write_files(JsonWriter *json, KernelView *view, const Json *metadata) {
  Arena *arena = view_arena(view);
  Interner paths = {0};
  VEC_EACH (const Str, path, &view_files(view)->texts)
    intern(arena, &paths, *path);
  JSON_EACH (file, json_get(metadata, "src_scope"))
    intern(arena, &paths, json_key_text(arena, file));
  json_begin_object(json, "files");
  VEC_EACH (const Str, path, &paths.texts) {
    const PythonText *python = source_is_library(*path) ? NULL : &view_outline(view, *path)->text;
    if (!python || !python->text.ptr)
      continue;
    Buf text = {0};
    buf_repeat(&text, '\n', python->first_line - 1);
    VEC_EACH (const Str, line, &python->lines)
      buf_printf(&text, "%.*s\n", STR_ARG(*line));
    json_key(json, *path);
    json_string(json, NULL, buf_finish(&text, arena));
  }
  json_end_object(json);
}

static void write_environment(JsonWriter *json, Arena *arena, const Json *metadata) {
  json_begin_object(json, "environment");
  JSON_EACH (setting, json_get(metadata, "env")) {
    Str name = json_key_text(arena, setting);
    if (!setting_shapes_code(name))
      continue;
    json_key(json, name);
    json_string(json, NULL, json_display(arena, setting));
  }
  json_end_object(json);
}

// The record's stack was not parsed, so this takes each member as it is written.
static void write_launch(JsonWriter *json, const Call *call) {
  static const char *const kept[] = {"name", "grid", "stack", "extracted_args", "stream"};
  json_int(json, "order", call->order);
  json_int(json, "count", call->count);
  json_begin_object(json, "record");
  for (size_t i = 0; i < COUNT_OF(kept); i++)
    if (json_get(call->launch.record, kept[i]))
      json_raw(json, kept[i], json_get(call->launch.record, kept[i])->raw);
  json_end_object(json);
}

static const char *obstacle(KernelView *view, const Json *record) {
  Vendor vendor = view_target(view)->gpu.vendor;
  Frame definition = view_definition(view);
  if (!record)
    return "only a capture or a trace records what a kernel was compiled from";
  if (vendor != VENDOR_NVIDIA && vendor != VENDOR_AMD)
    return "only NVIDIA's and AMD's kernels can be compiled without their GPU";
  if (!definition.file.len || !view_python_line(view, &definition).len)
    return "its Python is not at hand";
  return NULL;
}

Recipe recipe_of(Arena *arena, KernelView *view) {
  const Json *record = view_fact(view, find_compile_record, STAGE_COUNT);
  const Json *metadata = recipe_metadata(view);
  Recipe recipe = {view_kernel(view)->name, view_kernel(view)->target,
                   .why_not = str_of(obstacle(view, record))};
  if (recipe.why_not.len)
    return recipe;
  JsonWriter *json = json_open(arena);
  json_string(json, "name", view_kernel(view)->name);
  json_string(json, "file", view_definition(view).file);
  json_int(json, "line", view_definition(view).line);
  json_figure(json, "num_warps", view_requested_warps(view));
  json_bool(json, "had_buffer_ops",
            recipe.target.vendor == VENDOR_AMD && view_target(view)->rules->buffer_ops_by_default &&
                !json_get(json_get(metadata, "env"), "AMDGCN_USE_BUFFER_OPS"));
  json_copy(json, "metadata", metadata);
  json_copy(json, "stack", json_get(record, "stack"));
  write_files(json, view, metadata);
  write_environment(json, view_arena(view), metadata);
  JSON_OBJECTS (json, "launches", const Call, call, calls_of(view))
    write_launch(json, call);
  recipe.json = json_close(json, arena);
  return recipe;
}
