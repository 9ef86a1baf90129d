// "kernel/N/accesses": each memory access, with its width and what limits that.
#include "query/explain_json.h"
#include "query/route.h"

static void *prepare(const Page *page, Arena *arena, Warnings *warnings) {
  return page->log ? (void *)evidence_read(arena, page->log, page->kernels, warnings) : NULL;
}

extern const Route route_accesses;

static bool write(const Request *request, Str part, JsonWriter *json) {
  (void)part;
  json_explanation(json, explain_kernel(request->view),
                   route_state(request->page, &route_accesses));
  return true;
}

const Route route_accesses = {
    .name = "accesses", .per_kernel = true, .prepare = prepare, .write = write};
