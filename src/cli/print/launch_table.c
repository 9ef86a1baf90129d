#include "analysis/launch/units.h"
#include "base/order.h"
#include "cli/print/launch_print.h"
#include "cli/term/table.h"

enum { MAX_VARYING_SHOWN = 6 };

typedef struct {
  const Kernel *kernel;
  uint32_t benchmarks;
  Str compile, ranks, frame, varying;
} Row;

typedef struct {
  const TorchLogs *logs;
  Row *rows;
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

static void fill_row(void *context, KernelView *view, const Task *task) {
  const Rows *all = context;
  const CompileSummary *compiles = summarize_compiles(view, all->logs);
  const LaunchSummary *launches = summarize_launches(view, UINT32_MAX);
  bool is_cached = compiles->count && compiles->count == compiles->cache_hits;
  all->rows[task->index] =
      (Row){view_kernel(view),
            launches->benchmarks,
            is_cached ? S("cached") : microseconds_text(task->results, compiles->microseconds),
            ranks_text(task->results, launches->count ? &launches->ranks : &compiles->ranks),
            torch_frame_text(task->results, compiles->frame),
            varying_text(task->results, launches)};
}

static int compare_rows(const void *a, const void *b) {
  const Kernel *first = ((const Row *)a)->kernel, *second = ((const Row *)b)->kernel;
  int order = str_compare(first->name, second->name);
  return order ? order : ORDER(first, second);
}

static void add_row(Table *table, const Row *row, Str variant) {
  table_row(table);
  table_text(table, STYLE_BOLD, row->kernel->name);
  table_text_or_na(table, STYLE_DIM, str_head(row->kernel->hash, KERNEL_SHORT_HASH));
  table_text_or_na(table, STYLE_PLAIN, row->kernel->target.arch);
  table_text_or_na(table, STYLE_PLAIN, row->compile);
  table_figure(table, STYLE_PLAIN, kernel_launches(row->kernel));
  table_figure(table, STYLE_PLAIN, figure_of(row->benchmarks));
  table_show_if(table, row->benchmarks);
  const Str optional[] = {row->ranks, row->frame, variant, row->varying};
  for (size_t i = 0; i < COUNT_OF(optional); i++) {
    table_text(table, STYLE_PLAIN, optional[i]);
    table_show_if(table, optional[i].len);
  }
}

void print_launch_table(Cli *cli, KernelSet set, const TorchLogs *logs) {
  Rows all = {logs, ARENA_NEW(&cli->arena, Row, set.kernels.count)};
  kernels_each(set, fill_row, &all);
  vec_sort(all.rows, set.kernels.count, sizeof(Row), compare_rows);
  const Str *labels = cli_variant_labels(cli, set);
  Table table = {.arena = &cli->arena};
  table_heading(
      &table, "KERNEL\tHASH\tTARGET\t>COMPILE\t>LAUNCHES\t>TUNING\tRANKS\tFRAME\tVARIANT\tVARIES");
  for (const Row *row = all.rows; row < all.rows + set.kernels.count; row++)
    add_row(&table, row, labels[row->kernel - set.model->kernels.items]);
  table_print(&table, &cli->out);
}
