// A compilation's `python_source`: the kernel's code, and nothing else of its file.
#include "model/view_python.h"
#include "tritonparse/emit.h"

static PythonText recorded_excerpt(KernelView *view, const Json *recorded) {
  Arena *arena = view_arena(view);
  int64_t first = json_integer(json_get(recorded, "start_line")).value;
  PythonText code = python_text(arena, json_text(arena, json_get(recorded, "code")),
                                (uint32_t)MIN(MAX(first, 1), INT32_MAX));
  return view_recorded_excerpt(view, json_text(arena, json_get(recorded, "file_path")), code);
}

bool emit_python_source(JsonWriter *json, KernelView *view, const Json *recorded) {
  const PythonFinder *finder = &view_model(view)->python;
  if (finder->disabled)
    return false;
  if (recorded && (finder->whole_files || !json_get(recorded, "code"))) {
    emit_member(json, recorded);
    return true;
  }
  PythonText python = recorded ? recorded_excerpt(view, recorded)
                               : view_python_excerpt(view, view_definition(view).file);
  if (!python.text.ptr)
    return false;
  json_begin_object(json, "python_source");
  if (!recorded)
    json_string(json, "file_path", view_definition(view).file);
  emit_members(json, recorded, "start_line end_line code");
  json_int(json, "start_line", python.first_line);
  json_int(json, "end_line", python.first_line + python.lines.count - 1);
  json_string(json, "code", python.text);
  json_end_object(json);
  return true;
}
