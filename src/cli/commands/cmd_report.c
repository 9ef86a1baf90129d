#include "cli/compile_options.h"
#include "cli/page.h"

static int run(Cli *cli) {
  Page page = cli_page(cli, cli_load_operands(cli));
  if (cli_flag(cli, "fix"))
    page.patches = cli_find_patches(cli, cli_kernel_set(cli, page.model, page.kernels));
  const char *path = cli_flag(cli, "output") ? cli_text(cli, "output").ptr : "irlens-report.html";
  return cli_write_report(cli, &page, path) ? STATUS_OK : STATUS_UNUSABLE;
}

const Command command_report = {
    .name = "report",
    .rank = 30,
    .usage = "PATH... [--input IR] [-o FILE.html]",
    .summary = "write one self-contained web page",
    .description =
        "Writes one HTML file that works offline. It holds the kernels' IR and Python source;\n"
        "--no-source leaves the Python out.\n",
    .examples = "irlens report ~/.triton/cache -o report.html\n"
                "irlens report passes.log --input start.mlir -o diff.html\n",
    .shared = TAKES_KERNEL | TAKES_JOBS | TAKES_SOURCE,
    .options =
        (const Option[]){
            CARD_OPTION,
            {"output", "o", "FILE",
             "where to write it; - is standard output (default: irlens-report.html)"},
            {"input", NULL, "IR", "the IR that a pass log started from"},
            {"fix", NULL, NULL, "add the patches of `irlens fix`, which runs the kernels' Python"},
            PYTHON_OPTION,
            {0},
        },
    .run = run,
};
