// "kernel/N": one kernel in full, and its Python files.
#include "analysis/counts/line_counts.h"
#include "model/view_python.h"
#include "query/kernel_json.h"
#include "query/route.h"

static void write_line_counts(JsonWriter *json, KernelView *view, Str file) {
  json_begin_object(json, "counts");
  for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
    if (!view_map(view, stage))
      continue;
    json_begin_object(json, stage_info(stage)->name);
    LineCounts counts = python_line_counts(view, stage, file);
    VEC_EACH (LineCount, count, &counts) {
      json_key(json, arena_printf(view_arena(view), "%u", count->line));
      json_int(json, NULL, count->count);
    }
    json_end_object(json);
  }
  json_end_object(json);
}

static void fields(const Request *request, JsonWriter *json) {
  KernelView *view = request->view;
  json_kernel_fields(json, view, request->kernel, KERNEL_DETAIL);
  Interner files = *view_files(view);
  JSON_OBJECTS (json, "files", Str, file, &files.texts) {
    json_string(json, "path", *file);
    json_bool(json, "library", source_is_library(*file));
    json_bool(json, "available", view_python_excerpt(view, *file).text.ptr != NULL);
    write_line_counts(json, view, *file);
  }
  Frame definition = view_definition(view);
  json_figure(json, "def_line", (Figure){definition.line, definition.file.len > 0});
  json_copy(json, "metadata", view_metadata(view));
  // A server's index lacks those of the stages that it had no need to read.
  json_strings(json, "warnings",
               request->page->served ? request->warnings->messages.texts : (StrVec){0});
}

const Route route_kernel = {.name = "", .per_kernel = true, .fields = fields};
