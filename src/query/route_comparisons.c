// "comparisons": the pairs of kernels that route "compare" has, and their table.
#include "query/compare_json.h"
#include "query/compared_pairs.h"

// Only `irlens diff` has a before and an after. The variants of one run are no regressions. Its
// report has written "compare" by now, since routes go in the order of their names.
static DiffTable table_of(const Request *request) {
  const Page *page = request->page;
  DiffTable table = {0};
  for (uint32_t i = 1; i < page->compared.count; i += 2)
    VEC_PUSH(request->arena, &table,
             compared_pairs(page)->kernels.items[page->compared.items[i]].row);
  diff_table_sort(&table);
  return table;
}

static void fields(const Request *request, JsonWriter *json) {
  U32Vec pairs = compared_pairs(request->page)->pairs;
  json_bool(json, "any", request->page->served);
  json_begin_array(json, "pairs");
  for (uint32_t i = 0; i < pairs.count; i += 2)
    json_indices(json, NULL, &(U32Vec){pairs.items + i, 2});
  json_end_array(json);
  DiffTable table = table_of(request);
  json_diff_table(json, &table);
}

const Route route_comparisons = {.name = "comparisons", .fields = fields};
