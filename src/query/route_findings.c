// "findings": those of all the page's kernels.
#include "query/findings_json.h"
#include "query/route.h"

static bool write(const Request *request, Str part, JsonWriter *json) {
  (void)part;
  const Page *page = request->page;
  Ranking ranking = findings_rank(route_kernels(request), (RankOptions){page->log, page->memo});
  json_begin_object(json, NULL);
  json_findings(json, page->model, &ranking);
  json_end_object(json);
  return true;
}

const Route route_findings = {.name = "findings", .write = write};
