// Places in the user's Python, as every document writes them.
#pragma once

#include "io/json_writer.h"
#include "model/view.h"

// A list of {file, line, column}, innermost first.
void json_source(JsonWriter *json, const char *key, Source source);
// The fields "source", "file", "line" and "text" of the object being written. The last three are
// those of source_user_frame.
void json_site_fields(JsonWriter *json, KernelView *view, Source source);
