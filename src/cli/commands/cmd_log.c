#include "cli/pass_log.h"
#include "cli/print/timeline_print.h"
#include "query/record_json.h"

#include <inttypes.h>

static void explain_gaps(Cli *cli, const RecordSearch *search) {
  if (!search->seen) {
    warn(&cli->warnings,
         "the log holds no debug record; record some with `irlens run --debug CHANNEL`, with "
         "TRITON_LLVM_DEBUG_ONLY=CHANNEL and TRITON_ALWAYS_COMPILE=1, or with -debug-only=CHANNEL");
    return;
  }
  if (!search->found)
    warn(&cli->warnings, "none of the %" PRIu64 " records matches; their channels are %s",
         search->seen, strs_join(&cli->arena, search->seen_channels.texts, ", ").ptr);
  if (!search->placed && !search->log->pipelines.count && !search->log->model->kernels.count &&
      (!cli->json || search->line.line))
    cli_note(cli, "For Python lines, name the kernel's cache folder too, or log with "
                  "MLIR_ENABLE_DUMP=1 as well.");
}

static int run(Cli *cli) {
  RecordSearch search = {&cli->arena, &cli->warnings, .channels = cli_list(cli, "channel"),
                         .pass = cli_text(cli, "pass")};
  search.line = cli_line(cli);
  const PassLog *log = search.log = cli_load_log(cli);
  if (log->pipelines.count)
    search.pipelines = cli_select_pipelines(cli, log);
  search.kernels = kernels_select(&cli->arena, log->model, cli_text(cli, "kernel"));
  if (cli->json)
    json_found_records(cli_json(cli), &search);
  else
    print_records(&cli->out, &search, cli_flag(cli, "full"));
  explain_gaps(cli, &search);
  return STATUS_OK;
}

const Command command_log = {
    .name = "log",
    .rank = 80,
    .usage = "LOG [PATH...] [--channel C] [--pass P] [--line FILE:N]",
    .summary = "show the compiler's debug records, by pass, op and Python line",
    .description =
        "Reads the `[channel]: message` records of -debug, -debug-only and "
        "TRITON_LLVM_DEBUG_ONLY.\n"
        "Ops print with no location there, so their Python lines come from the log's pass dumps,\n"
        "or from the kernel's cache folder. Where several lines fit, the line is unknown.\n",
    .examples = "TRITON_LLVM_DEBUG_ONLY=tritongpu-coalesce MLIR_ENABLE_DUMP=1 \\\n"
                "    TRITON_ALWAYS_COMPILE=1 python program.py 2> debug.log\n"
                "irlens log debug.log --line kernel.py:11\n"
                "irlens log debug.log ~/.triton/cache --kernel softmax --channel axis-info\n",
    .shared = TAKES_ALL,
    .options =
        (const Option[]){
            {"channel", "c", "C", "only these channels, separated by commas"},
            {"pass", "p", "P", "only this pass: its number, flag or name"},
            {"line", NULL, "FILE:N", "only records about the ops of this Python line"},
            {"full", NULL, NULL, "print long records whole"},
            {0},
        },
    .run = run,
};
