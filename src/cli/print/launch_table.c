#include "analysis/launch/units.h"
#include "base/order.h"
#include "cli/print/launch_print.h"
#include "cli/term/table.h"

enum { MAX_VARYING_SHOWN = 6 };

typedef struct {
  const Kernel *kernel;
  Table cells;
} Row;

typedef struct {
  const TorchLogs *logs;
  const Str *labels;
  Row *rows;
  const Compiled **known;
  Interner shared_names; // of several kernels
} Rows;

static Str varying_text(Arena *arena, const LaunchSummary *summary) {
  Buf text = {0};
  uint32_t count = spread_varies(&summary->grid);
  buf_add(&text, count ? S("grid") : S(""));
  VEC_EACH (const Spread, argument, &summary->arguments.all)
    if (spread_varies(argument) && count++ < MAX_VARYING_SHOWN)
      buf_item(&text, ", ", "%.*s", STR_ARG(argument->name));
  if (count > MAX_VARYING_SHOWN)
    buf_printf(&text, " and %u more", count - MAX_VARYING_SHOWN);
  return buf_finish(&text, arena);
}

static void add_optional(Table *table, Str text) {
  table_text(table, STYLE_PLAIN, text);
  table_show_if(table, text.len);
}

static void fill_row(void *context, KernelView *view, const Task *task) {
  const Rows *all = context;
  const Kernel *kernel = view_kernel(view);
  const CompileSummary *compiles = summarize_compiles(view, all->logs);
  const LaunchSummary *launches = summarize_launches(view, UINT32_MAX);
  bool is_cached = compiles->count && compiles->count == compiles->cache_hits;
  Table row = {.arena = task->results};
  table_text(&row, STYLE_BOLD, kernel->name);
  table_text_or_na(&row, STYLE_DIM, str_head(kernel->hash, KERNEL_SHORT_HASH));
  table_text_or_na(&row, STYLE_PLAIN, kernel->target.arch);
  table_text_or_na(&row, STYLE_PLAIN,
                   is_cached ? S("cached") : microseconds_text(row.arena, compiles->microseconds));
  table_figure(&row, STYLE_PLAIN, kernel_launches(kernel));
  table_figure(&row, STYLE_PLAIN, figure_of(launches->benchmarks));
  table_show_if(&row, launches->benchmarks);
  add_optional(&row, ranks_text(row.arena, launches->count ? &launches->ranks : &compiles->ranks));
  add_optional(&row, torch_frame_text(row.arena, compiles->frame));
  add_optional(&row, all->labels[kernel - view_model(view)->kernels.items]);
  add_optional(&row, varying_text(row.arena, launches));
  all->rows[task->index] = (Row){kernel, row};
  if (map_get(&all->shared_names.ids, kernel->name) != NO_INDEX)
    all->known[task->index] = compiled_of(task->results, view);
}

static int compare_rows(const void *a, const void *b) {
  const Kernel *first = ((const Row *)a)->kernel, *second = ((const Row *)b)->kernel;
  int order = str_compare(first->name, second->name);
  return order ? order : ORDER(first, second);
}

const Compiled **print_launch_table(Cli *cli, KernelSet set, const TorchLogs *logs) {
  Rows all = {logs, cli_variant_labels(cli, set), ARENA_NEW(&cli->arena, Row, set.kernels.count),
              ARENA_NEW(&cli->arena, const Compiled *, set.kernels.count)};
  Interner names = {0};
  VEC_EACH (const uint32_t, index, &set.kernels)
    if (!intern_is_new(&cli->arena, &names, set.model->kernels.items[*index].name))
      intern(&cli->arena, &all.shared_names, set.model->kernels.items[*index].name);
  kernels_each(set, fill_row, &all);
  vec_sort(all.rows, set.kernels.count, sizeof(Row), compare_rows);
  Table table = {.arena = &cli->arena};
  table_heading(
      &table, "KERNEL\tHASH\tTARGET\t>COMPILE\t>LAUNCHES\t>TUNING\tRANKS\tFRAME\tVARIANT\tVARIES");
  for (uint32_t i = 0; i < set.kernels.count; i++)
    table_append(&table, &all.rows[i].cells);
  table_print(&table, &cli->out);
  return all.known;
}
