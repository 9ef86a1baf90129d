// "history/P": every op's way through pipeline P.
#include "query/history_json.h"
#include "query/page_log.h"

static StrVec parts(const Request *request) {
  const PassLog *log = page_pass_log(request->page);
  U32Vec shown = log ? pass_log_select(request->arena, log, request->page->wanted) : (U32Vec){0};
  StrVec numbers = {0};
  VEC_EACH (const uint32_t, pipeline, &shown)
    VEC_PUSH(request->arena, &numbers, arena_printf(request->arena, "%u", *pipeline));
  return numbers;
}

static bool write(const Request *request, Str part, JsonWriter *json) {
  const PassLog *log = page_pass_log(request->page);
  int64_t pipeline;
  if (!log || !str_to_i64(part, &pipeline) || pipeline < 0 || pipeline >= log->pipelines.count)
    return false;
  json_history_document(json, request->arena, log, (uint32_t)pipeline, request->warnings);
  return true;
}

const Route route_op_history = {.name = "history", .parts = parts, .write = write};
