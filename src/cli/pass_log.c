#include "cli/pass_log.h"

#define LOG_COMMAND "  MLIR_ENABLE_DUMP=1 TRITON_ALWAYS_COMPILE=1 python program.py 2> passes.log"

static const char cache_advice[] =
    "If this is Triton's output, the kernel probably came from its cache, and no pass ran.\n"
    "Run again with TRITON_ALWAYS_COMPILE=1, and save the standard error:\n" LOG_COMMAND;
static const char stages_advice[] =
    "It holds finished stages alone. To record the passes between them, use either of these:\n"
    "  irlens run -- python program.py\n" LOG_COMMAND;

const PassLog *cli_load_log(Cli *cli) {
  if (!cli->operands.count)
    cli_usage_error(cli, "name a log to read");
  const Model *model = cli_read(cli, cli->operands.items, cli->operands.count);
  if (!model->logs.count)
    cli_fail(cli, "found no pass dump and no debug record in %s\n\n%s",
             cli_quoted_operands(cli).ptr, model->kernels.count ? stages_advice : cache_advice);
  Str start = cli_text(cli, "input");
  const PassLog *log = pass_log_read(&cli->arena, model, start, cli->jobs, &cli->warnings);
  if (start.ptr && !log->has_start)
    cli_fail(cli, "cannot use %s as the starting IR", start.ptr);
  return log;
}

U32Vec cli_select_pipelines(Cli *cli, const PassLog *log) {
  Str wanted = cli_text(cli, "kernel");
  U32Vec chosen = pipelines_select(&cli->arena, log, wanted);
  if (!log->pipelines.count) {
    cli_fail(cli, "found no pass dump in %s; `irlens log` reads debug records\n\n%s",
             cli_quoted_operands(cli).ptr, cache_advice);
  } else if (!chosen.count) {
    Interner names = {0};
    VEC_EACH (const Pipeline, pipeline, &log->pipelines)
      intern(&cli->arena, &names, pipeline->kernel);
    cli_fail(cli, "no compile in the log is of '%s'. These are here:\n  %s", wanted.ptr,
             strs_join(&cli->arena, names.texts, "\n  ").ptr);
  }
  return chosen;
}
