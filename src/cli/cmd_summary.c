#include "cli/print/summary.h"

#include <unistd.h>

static int run(Cli *cli) {
  Str first = str_of(cli->operands.count > 1 ? cli->operands.items[0] : ""), rest = first;
  if (first.len && str_take_while(&rest, char_is_lower).len == first.len &&
      access(first.ptr, F_OK) != 0)
    return cli_usage_error(cli, "'%s' is neither a command nor a file", first.ptr);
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
