// "kernel/N/findings".
#include "query/route_findings.h"

static void fields(const Request *request, JsonWriter *json) {
  RankOptions options = page_rank_options(request->page);
  options.memo = request->page->served ? NULL : options.memo;
  Ranking ranking = findings_rank_one(route_kernels(request), request->view, options);
  json_page_findings(json, request->page->model, &ranking);
}

const Route route_kernel_findings = {.name = "findings", .per_kernel = true, .fields = fields};
