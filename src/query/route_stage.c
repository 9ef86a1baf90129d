// "kernel/N/stage/NAME": a stage's text, and the source of each line.
#include "query/route.h"

static StrVec parts(const Request *request) {
  return kernel_stage_names(request->arena, view_kernel(request->view));
}

static void write_packed_source(JsonWriter *json, const Interner *files, Source source) {
  json_begin_array(json, NULL);
  for (uint32_t i = 0; i < source.count; i++) {
    json_begin_array(json, NULL);
    json_int(json, NULL, map_get(&files->ids, source.frames[i].file));
    json_int(json, NULL, source.frames[i].line);
    json_int(json, NULL, source.frames[i].column);
    json_end_array(json);
  }
  json_end_array(json);
}

static bool write(const Request *request, Str part, JsonWriter *json) {
  Stage stage = stage_named(part);
  const SourceMap *map = stage == STAGE_COUNT ? NULL : view_map(request->view, stage);
  if (!map)
    return false;
  Interner files = *view_files(request->view);
  json_begin_object(json, NULL);
  json_string(json, "text", view_text(request->view, stage));
  json_begin_array(json, "sources");
  VEC_EACH (const Source, source, &map->sources)
    write_packed_source(json, &files, *source);
  json_end_array(json);
  json_begin_array(json, "line_sources");
  for (uint32_t i = 0; i < map->line_count; i++)
    json_int(json, NULL, map->lines[i].source);
  json_end_array(json);
  json_end_object(json);
  return true;
}

const Route route_stage = {.name = "stage", .per_kernel = true, .parts = parts, .write = write};
