// "compare/A/B": kernel A against kernel B.
#include "query/compare_json.h"
#include "query/compared_pairs.h"

static StrVec parts(const Request *request) {
  StrVec names = {0};
  U32Vec pairs = compared_pairs(request->page)->pairs;
  for (uint32_t i = 0; i < pairs.count; i += 2)
    VEC_PUSH(request->arena, &names,
             arena_printf(request->arena, "%u/%u", pairs.items[i], pairs.items[i + 1]));
  return names;
}

static void keep(const Request *request) {
  ComparedKernel *kernel = &compared_pairs(request->page)->kernels.items[request->kernel];
  if (!kernel->is_in_pair || kernel_has(view_kernel(request->view), STAGE_MLIR))
    return;
  Scorecard *card = ARENA_NEW(&kernel->arena, Scorecard, 1);
  *card = scorecard_of(&kernel->arena, request->view);
  kernel->card = card;
}

static DiffTableRow judge(const Page *page, const KernelDiff *diff, uint32_t first,
                          uint32_t second) {
  if (page->served)
    return table_row_of(diff, NULL, NULL);
  ComparedKernel *kernels = compared_pairs(page)->kernels.items;
  const Scorecard *cards[] = {kernels[first].card, kernels[second].card};
  DiffTableRow row = table_row_of(diff, cards, NULL);
  if (page->compared.count)
    kernels[second].row = table_row_copy(&kernels[second].arena, &row);
  return row;
}

static bool write(const Request *request, Str part, JsonWriter *json) {
  uint32_t first = route_take_kernel(request->page, &part);
  uint32_t second = route_take_kernel(request->page, &part);
  if (first == NO_INDEX || second == NO_INDEX || part.len)
    return false;
  KernelView *before = route_open_kernel(request, first),
             *after = route_open_kernel(request, second);
  const KernelDiff *diff = compare_kernels(before, after, STAGE_COUNT);
  DiffTableRow row = judge(request->page, diff, first, second);
  json_begin_object(json, NULL);
  json_kernel_diff_fields(json, diff, NULL);
  if (json_begin_object_if(json, "verdict", row.is_judged)) {
    json_table_row_fields(json, &row);
    json_end_object(json);
  }
  json_end_object(json);
  return true;
}

const Route route_compare = {.name = "compare",
                             .prepare = compared_pairs_new,
                             .release = compared_pairs_free,
                             .parts = parts,
                             .keep = keep,
                             .write = write};
