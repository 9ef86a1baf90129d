// What surrounds the answers: the start and end of a command's document, and a server's status.
#pragma once

#include "base/progress.h"
#include "io/json_writer.h"

void json_begin_answer(JsonWriter *json);
// `error` is the zero Str if the command did not fail.
void json_end_answer(JsonWriter *json, Str error, bool is_usage_error, StrVec warnings);

// As in web/src/data/served.ts.
typedef struct {
  uint32_t edition;
  Str numbering;
  bool is_loading, is_preview, is_watching;
  const Progress *progress;
} ServerStatus;

void json_server_status(Buf *out, ServerStatus status);
