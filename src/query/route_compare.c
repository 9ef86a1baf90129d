// "compare/A/B": kernel A against kernel B.
#include "query/compare_json.h"
#include "query/compared_pairs.h"

static StrVec parts(const Request *request) {
  StrVec names = {0};
  U32Vec pairs = compared_pairs(request->arena, request->page);
  for (uint32_t i = 0; i < pairs.count; i += 2)
    VEC_PUSH(request->arena, &names,
             arena_printf(request->arena, "%u/%u", pairs.items[i], pairs.items[i + 1]));
  return names;
}

// NULL unless it is on the page.
static KernelView *take_kernel(const Request *request, Str *rest) {
  const Page *page = request->page;
  uint32_t id;
  if (!str_take_u32(rest, &id))
    return NULL;
  VEC_EACH (const uint32_t, shown, &page->kernels)
    if (*shown == id)
      return view_open(request->arena, page->model, &page->model->kernels.items[id],
                       request->warnings);
  return NULL;
}

static bool write(const Request *request, Str part, JsonWriter *json) {
  KernelView *before = take_kernel(request, &part);
  KernelView *after = before && str_eat(&part, S("/")) ? take_kernel(request, &part) : NULL;
  if (!after || part.len)
    return false;
  json_begin_object(json, NULL);
  json_kernel_diff_fields(json, compare_kernels(before, after, STAGE_COUNT), NULL);
  json_end_object(json);
  return true;
}

const Route route_compare = {.name = "compare", .parts = parts, .write = write};
