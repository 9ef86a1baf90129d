#include "cli/summary.h"

static int run(Cli *cli) {
  const Model *model = cli_load_operands(cli);
  return model ? print_summary(cli, model, cli_quoted_operands(cli)) : STATUS_UNUSABLE;
}

const Command command_summary = {
    .name = "",
    .usage = "PATH...",
    .summary = "summarise what is there",
    .description = "Tells what Triton and MLIR did to a kernel, and why. A PATH is a cache, a dump "
                   "folder, an IR\n"
                   "file, a TritonParse trace, a pass log, or - for standard input.\n",
    .examples = "irlens ~/.triton/cache\n"
                "irlens report ~/.triton/cache -o report.html\n",
    .shared = TAKES_ALL,
    .run = run,
};
