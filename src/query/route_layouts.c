// "kernel/N/layouts": the layouts in a kernel's TTGIR, what they cost, and what a grid needs.
#include "query/layout_page_json.h"
#include "query/layout_survey_json.h"
#include "query/route.h"

static bool write(const Request *request, Str part, JsonWriter *json) {
  (void)part;
  LayoutSurvey survey = survey_layouts(request->view);
  json_begin_object(json, NULL);
  json_layout_index_fields(json, &survey);
  json_layout_cost_fields(json, &survey);
  json_end_object(json);
  return true;
}

const Route route_layouts = {.name = "layouts", .per_kernel = true, .write = write};
