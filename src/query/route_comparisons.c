// "comparisons": the pairs of kernels that route "compare" has, and their table.
#include "query/compare_json.h"
#include "query/compared_pairs.h"

typedef struct {
  const Model *model;
  DiffTableRow *rows;
} Job;

static void fill_row(void *context, const Task *task) {
  const Job *job = context;
  KernelPair pair = job->rows[task->index].pair;
  KernelView *views[SIDE_COUNT];
  for (Side side = BEFORE; side < SIDE_COUNT; side++)
    views[side] = view_open(task->scratch, job->model,
                            &job->model->kernels.items[pair.kernel[side]], task->warnings);
  DiffTableRow row =
      table_row_of(compare_kernels(views[BEFORE], views[AFTER], STAGE_COUNT), NULL, NULL);
  job->rows[task->index] = table_row_copy(task->results, &row);
}

// Only `irlens diff` has a before and an after. The variants of one run are no regressions.
static DiffTable table_of(const Request *request) {
  const Page *page = request->page;
  DiffTable table = {0};
  for (uint32_t i = 0; i < page->compared.count; i += 2)
    VEC_PUSH(request->arena, &table,
             (DiffTableRow){{{page->compared.items[i], page->compared.items[i + 1]}}});
  pool_run(page->jobs, table.count, request->arena, request->warnings, fill_row,
           &(Job){page->model, table.items});
  diff_table_sort(&table);
  return table;
}

static void fields(const Request *request, JsonWriter *json) {
  U32Vec pairs = compared_pairs(request->arena, request->page);
  json_bool(json, "any", request->page->served);
  json_begin_array(json, "pairs");
  for (uint32_t i = 0; i < pairs.count; i += 2)
    json_indices(json, NULL, &(U32Vec){pairs.items + i, 2});
  json_end_array(json);
  DiffTable table = table_of(request);
  json_diff_table(json, &table);
}

const Route route_comparisons = {.name = "comparisons", .fields = fields};
