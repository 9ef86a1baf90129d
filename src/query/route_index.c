// "index": the kernel table, and the warnings. See IndexDocument in web/src/data/kernel.ts.
#include "query/compared_pairs.h"
#include "query/kernel_json.h"
#include "query/route_findings.h"

static void keep(const Request *request) {
  json_kernels_keep(request->view, request->page->memo, KERNEL_SUMMARY);
}

static void write_index(JsonWriter *json, const Request *request, U32Vec kernels) {
  const Page *page = request->page;
  KernelSet set = route_kernels(request);
  set.kernels = kernels;
  json_int(json, "schema", 1);
  json_cstring(json, "version", IRLENS_VERSION);
  json_strings(json, "inputs", page->inputs);
  json_int(json, "logs", page->model->logs.count);
  const Messages *messages = &page_intake(page)->messages;
  json_int(json, "compiler_messages", messages->failures.count + messages->diagnostics.count);
  json_int(json, "compared", page->compared.count / 2);
  json_indices(json, "earlier", &page->earlier);
  json_bool(json, "comparable",
            page->served ? page->kernels.count > 1 : compared_pairs(page)->pairs.count);
  json_bool(json, "patched", page->patches);
  json_bool(json, "timed", page_has_times(request));
  json_kernels(json, set, page->memo, NULL, KERNEL_SUMMARY);
  json_strings(json, "warnings", page->warnings->messages.texts);
}

static void fields(const Request *request, JsonWriter *json) {
  write_index(json, request, request->page->kernels);
}

static void recent_fields(const Request *request, JsonWriter *json) {
  json_int(json, "since", request->page->recent_since);
  write_index(json, request, request->page->recent);
}

const Route route_recent = {.name = "recent", .fields = recent_fields};
const Route route_index = {.name = "index", .keep = keep, .fields = fields};
