#include "base/chars.h"
#include "cli/print/measured_print.h"
#include "cli/print/summary.h"

#include <unistd.h>

static bool is_word_and_no_file(const char *operand) {
  return str_is_all(str_of(operand), char_is_lower) && access(operand, F_OK) != 0;
}

static int run(Cli *cli) {
  VEC_EACH (const char *, operand, &cli->operands)
    if (is_word_and_no_file(*operand) && command_named(*operand))
      cli_usage_error(cli, "the command comes first, as in `irlens %s %s`", *operand,
                      command_named(*operand)->usage);
  if (cli->operands.count && is_word_and_no_file(cli->operands.items[0]))
    cli_usage_error(cli, "'%s' is neither a command nor a file", cli->operands.items[0]);
  const Model *model = cli_load_operands(cli);
  if (model_has_only_times(model))
    return print_profiles_alone(cli, model, MAX_KERNELS_SHOWN);
  if (!print_summary(cli, model, SUGGEST_REPORT))
    cli_found_no_kernel(cli, model);
  return STATUS_OK;
}

const Command command_summary = {
    .name = "",
    .usage = "PATH...",
    .summary = "summarise what is there",
    .description =
        "Tells what Triton and MLIR did to a kernel, and why. A PATH is a capture, a cache, a "
        "dump\n"
        "folder, an IR file, a TritonParse trace, a pass log, or - for standard input.\n",
    .examples = "irlens ~/.triton/cache\n"
                "irlens report ~/.triton/cache -o report.html\n",
    .shared = TAKES_ALL,
    .options = (const Option[]){CARD_OPTION, {"version", NULL, NULL, "print the version"}, {0}},
    .lists_profiles = true,
    .run = run,
};
