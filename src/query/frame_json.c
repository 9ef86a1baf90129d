#include "query/frame_json.h"

void json_begin_answer(JsonWriter *json) {
  json_begin_object(json, NULL);
  json_int(json, "schema", 1);
}

void json_end_answer(JsonWriter *json, Str error, bool is_usage_error, StrVec warnings) {
  if (error.ptr) {
    json_begin_object(json, "error");
    json_cstring(json, "kind", is_usage_error ? "usage" : "failure");
    json_string(json, "message", str_trim(error));
    json_end_object(json);
  }
  json_strings(json, "warnings", warnings);
  json_end_object(json);
}

void json_server_status(Buf *out, ServerStatus status) {
  JsonWriter *json = &(JsonWriter){.out = out};
  json_begin_object(json, NULL);
  json_int(json, "edition", status.edition);
  json_string(json, "numbering", status.numbering);
  json_bool(json, "loading", status.is_loading);
  json_bool(json, "preview", status.is_preview);
  json_bool(json, "watching", status.is_watching);
  json_int(json, "bytes_read", (int64_t)status.progress->bytes_read);
  json_int(json, "done", (int64_t)status.progress->done);
  json_int(json, "total", (int64_t)status.progress->total);
  json_end_object(json);
}
