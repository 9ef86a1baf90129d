#include "cli/print/summary.h"

#include "cli/pass_log.h"
#include "cli/print/findings_print.h"
#include "cli/print/kernel_print.h"
#include "cli/table.h"
#include "query/findings_json.h"
#include "query/kernel_json.h"

enum { MAX_KERNELS_SHOWN = 25, MAX_FINDINGS_SHOWN = 5 };

static void suggest(Table *table, const char *command, Str paths, const char *rest,
                    const char *why) {
  table_row(table);
  table_printf(table, STYLE_PLAIN, "irlens %s %.*s%s", command, STR_ARG(paths), rest);
  table_printf(table, STYLE_DIM, "# %s", why);
}

// `kernel` is the one to suggest a closer look at.
static void print_next_steps(Cli *cli, const Model *model, const Kernel *kernel, bool is_shown,
                             Str paths) {
  Table table = {.arena = &cli->arena, .indent = 2};
  Str key = kernel->hash.len ? str_head(kernel->hash, KERNEL_SHORT_HASH) : kernel->name;
  const char *choice =
      model->kernels.count == 1
          ? ""
          : arena_printf(&cli->arena, " -k %s", shell_quote(&cli->arena, key).ptr).ptr;
  if (!is_shown)
    suggest(&table, "info", paths, choice, "one kernel in full");
  suggest(&table, "explain", paths, choice, "why each access is as wide as it is");
  suggest(&table, "show", paths, arena_printf(&cli->arena, "%s -s python", choice).ptr,
          "what each line became");
  if (model->logs.count)
    suggest(&table, "passes", paths, choice, "what each pass changed");
  if (model->traces.count)
    suggest(&table, "launches", paths, "", "launches, compile times and autotuning");
  suggest(&table, "report", paths, " -o report.html", "all of it as a web page");
  term_printf(&cli->out, STYLE_BOLD, "\nNext\n");
  table_print(&table, &cli->out);
}

int print_summary(Cli *cli, const Model *model, Str paths) {
  U32Vec kernels = model->logs.count ? model_select(&cli->arena, model, cli_text(cli, "kernel"))
                                     : cli_select(cli, model);
  if (!kernels.count && !model->logs.count)
    return STATUS_UNUSABLE;
  KernelSet set = cli_kernel_set(cli, model, kernels);
  Ranking ranking = cli_rank_findings(cli, model, kernels, (ExplainOptions){0});
  if (cli->json) {
    JsonWriter json = cli_json_begin(cli);
    json_kernels(&json, set, kernels.count == 1 ? KERNEL_DETAIL : KERNEL_COUNTS);
    json_findings(&json, model, &ranking);
    cli_json_end(cli, &json);
    return STATUS_OK;
  }
  print_findings(cli, model, &ranking, MAX_FINDINGS_SHOWN);
  if (kernels.count == 1)
    print_kernel_detail(
        &cli->out,
        view_open(&cli->arena, model, &model->kernels.items[kernels.items[0]], &cli->warnings));
  else if (kernels.count)
    print_kernel_table(cli, set, MAX_KERNELS_SHOWN);
  if (kernels.count) {
    uint32_t worst = ranking.findings.count ? ranking.findings.items[0].kernel : kernels.items[0];
    print_next_steps(cli, model, &model->kernels.items[worst], kernels.count == 1, paths);
  } else {
    print_log_summary(cli, model, paths);
  }
  return STATUS_OK;
}
