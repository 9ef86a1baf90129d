// What the web page needs to find a layout in IR, and to draw it. See web/src/data/layouts.ts.
#pragma once

#include "analysis/layouts/survey.h"
#include "io/json_writer.h"

// "layouts", each with a "grid" that is null if it cannot be drawn, and "types": how each type is
// spelled, and its layout's id.
void json_layout_index_fields(JsonWriter *json, const LayoutSurvey *survey);
// A LayoutIndex of IR that need not be a kernel's, such as a dump between two passes. Writes
// nothing if `module` is NULL or has no layouts.
void json_module_layouts(JsonWriter *json, const char *key, const MlirModule *module);
