#include "cli/print/launch_print.h"
#include "cli/term/table.h"

#include <stdlib.h>

// A longer list is printed as several tables, so that memory stays small.
enum { ROWS_PER_TABLE = 2000 };

typedef struct {
  Cli *cli;
  Arena rows; // behind `table`
  Table table;
  uint32_t listed;
} Lister;

static void flush_rows(Lister *lister) {
  table_print(&lister->table, &lister->cli->out);
  arena_reset(&lister->rows);
  lister->table = (Table){.arena = &lister->rows};
}

// Where the trace has a tensor's statistics.
static void add_values(Buf *text, const Json *info) {
  static const char *const keys[] = {"min", "max", "mean", "std", "nan_count", "inf_count"};
  const Json *tensor = json_get(info, "base") ? json_get(info, "base") : info;
  size_t before = text->len;
  for (size_t i = 0; i < COUNT_OF(keys); i++) {
    const Json *value = json_get(tensor, keys[i]);
    Str name = str_before(str_of(keys[i]), '_');
    if (!value || value->kind != JSON_NUMBER || (keys[i][name.len] && !json_integer(value).value))
      continue;
    buf_printf(text, "%s%.*s ", text->len == before ? " {" : ", ", STR_ARG(name));
    if (json_integer(value).known)
      buf_add_int(text, json_integer(value).value);
    else
      buf_printf(text, "%.4g", strtod(value->raw.ptr, NULL));
  }
  buf_add(text, text->len > before ? S("}") : S(""));
}

static bool add_row(void *context, ChosenLaunch *chosen) {
  Lister *lister = context;
  Table *table = &lister->table;
  const Kernel *kernel = view_kernel(chosen->view);
  Buf arguments = {0};
  VEC_EACH (const Argument, argument, &chosen->launch.arguments) {
    Str text = argument_text(chosen->scratch, argument->info);
    buf_item(&arguments, "  ", "%.*s=%.*s", STR_ARG(argument->name), STR_ARG(text));
    add_values(&arguments, argument->info);
  }
  Str caller = stack_place(chosen->scratch, chosen->stack);
  if (!table->cells.count)
    table_heading(table, ">ID\tKERNEL\tHASH\t>RANK\tFROM\tGRID\tARGUMENTS");
  table_row(table);
  table_figure(table, STYLE_BOLD, figure_of(chosen->id));
  table_text(table, STYLE_PLAIN, kernel->name);
  table_text(table, STYLE_DIM, str_head(kernel->hash, KERNEL_SHORT_HASH));
  table_figure(table, STYLE_PLAIN, chosen->record->file->rank);
  table_printf(table, STYLE_PLACE, "%.*s%s", STR_ARG(caller),
               chosen->record->is_benchmark ? " (tuning)" : "");
  table_text_or_na(table, STYLE_PLAIN, launch_grid_text(table->arena, &chosen->launch));
  table_text(table, STYLE_PLAIN, buf_finish(&arguments, table->arena));
  if (++lister->listed % ROWS_PER_TABLE == 0)
    flush_rows(lister);
  return !lister->cli->out.error;
}

void print_launch_list(Cli *cli, KernelSet set, const LaunchChoice *choice) {
  Lister lister = {cli, .table = {.arena = &lister.rows}};
  uint32_t count = launches_each(set, choice, add_row, &lister);
  flush_rows(&lister);
  if (lister.listed < count)
    term_printf(&cli->out, STYLE_DIM, "%u of %u launches match.\n", lister.listed, count);
  arena_free(&lister.rows);
}
