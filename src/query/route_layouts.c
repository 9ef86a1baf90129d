// "kernel/N/layouts": the layouts in a kernel's TTGIR, what they cost, and what a grid needs.
#include "query/layout_page_json.h"
#include "query/layout_survey_json.h"
#include "query/route.h"

static void fields(const Request *request, JsonWriter *json) {
  LayoutSurvey survey = survey_layouts(request->view);
  json_layout_index_fields(json, &survey);
  json_layout_cost_fields(json, &survey);
}

const Route route_layouts = {.name = "layouts", .per_kernel = true, .fields = fields};
