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

static bool write(const Request *request, Str part, JsonWriter *json) {
  uint32_t first = route_take_kernel(request->page, &part);
  uint32_t second = route_take_kernel(request->page, &part);
  if (first == NO_INDEX || second == NO_INDEX || part.len)
    return false;
  KernelView *before = route_open_kernel(request, first),
             *after = route_open_kernel(request, second);
  const KernelDiff *diff = compare_kernels(before, after, STAGE_COUNT);
  DiffTableRow row = table_row_of(diff, NULL, NULL);
  json_begin_object(json, NULL);
  json_kernel_diff_fields(json, diff, NULL);
  if (json_begin_object_if(json, "verdict", row.is_judged)) {
    json_table_row_fields(json, &row);
    json_end_object(json);
  }
  json_end_object(json);
  return true;
}

const Route route_compare = {.name = "compare", .parts = parts, .write = write};
