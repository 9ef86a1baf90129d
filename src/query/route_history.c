// "kernel/N/history": how a kernel was compiled and launched.
#include "query/launch_json.h"
#include "query/route.h"

// Of an argument's values, of call sites and of roofline estimates.
enum { MAX_LISTED = 50 };

extern const Route route_history;

static void *prepare(const Page *page, Arena *arena, Warnings *warnings) {
  TorchLogs *logs = ARENA_NEW(arena, TorchLogs, 1);
  *logs = torch_logs_beside(arena, page->model, warnings);
  return logs;
}

static void fields(const Request *request, JsonWriter *json) {
  KernelView *view = request->view;
  const TorchLogs *logs = route_state(request->page, &route_history);
  uint32_t kernel = request->kernel;
  U32Vec sites = tuning_sites_of(request->arena, request->page->model, (U32Vec){&kernel, 1});
  json_history(json, view, logs, LAUNCH_SAMPLE, MAX_LISTED);
  json_indices(json, "tuning_sites", &sites);
}

const Route route_history = {
    .name = "history", .per_kernel = true, .prepare = prepare, .fields = fields};
