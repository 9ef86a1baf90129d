#include "query/source_json.h"

void json_source(JsonWriter *json, const char *key, Source source) {
  json_begin_array(json, key);
  for (uint32_t i = 0; i < source.count; i++) {
    const Frame *frame = &source.frames[i];
    json_begin_object(json, NULL);
    json_string(json, "file", frame->file);
    json_int(json, "line", frame->line);
    json_figure(json, "column", (Figure){frame->column, frame->column != NO_COLUMN});
    json_end_object(json);
  }
  json_end_array(json);
}

void json_site_fields(JsonWriter *json, KernelView *view, Source source) {
  const Frame *frame = source_user_frame(source);
  json_source(json, "source", source);
  json_string_or_null(json, "file", frame ? frame->file : (Str){0});
  json_figure(json, "line", frame ? figure_of(frame->line) : (Figure){0});
  json_string_or_null(json, "text", view_python_line(view, frame));
}
