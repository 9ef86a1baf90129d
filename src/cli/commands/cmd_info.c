#include "cli/print/kernel_print.h"
#include "cli/print/launch_print.h"
#include "cli/print/measured_print.h"
#include "query/kernel_json.h"

// With more variants than this, --kernel gives a table to choose from.
enum { MAX_IN_FULL = 3 };

static void print_in_full(Cli *cli, KernelSet set) {
  TorchLogs logs = torch_logs_beside(&cli->arena, set.model, &cli->warnings);
  print_histories(cli, set, &logs, LAUNCH_SAMPLE, print_kernel_detail);
  print_tunings(cli, set.model, set.kernels);
}

static int run(Cli *cli) {
  const Model *model = cli_load_operands(cli);
  if (model_has_only_times(model))
    return print_profiles_alone(cli, model, UINT32_MAX);
  KernelSet set = cli_kernels(cli, model);
  bool is_chosen = cli_flag(cli, "kernel");
  bool in_full = cli_flag(cli, "full") || set.kernels.count == 1 ||
                 (is_chosen && (cli->json || set.kernels.count <= MAX_IN_FULL));

  const Measurements *times = measure_kernels(set);
  if (cli->json) {
    json_kernels(cli_json(cli), set, NULL, times, in_full ? KERNEL_DETAIL : KERNEL_COUNTS);
    return STATUS_OK;
  }
  if (in_full)
    print_in_full(cli, set);
  else
    print_kernel_table(cli, set, UINT32_MAX);
  print_measured(cli, set, times, UINT32_MAX);
  if (is_chosen && !in_full)
    term_printf(&cli->out, STYLE_DIM,
                "\nGive --kernel a hash to see one in full, or add --full.\n");
  return STATUS_OK;
}

const Command command_info = {
    .name = "info",
    .rank = 10,
    .usage = "PATH... [--kernel K]",
    .summary = "list the kernels, or show one in full",
    .description =
        "Lists the kernels with their registers, spills, shared memory, access widths and buffer "
        "ops.\n"
        "One kernel is shown in full: its op counts in each stage, and its loops' schedules.\n"
        "SPILLS counts registers on AMD, and bytes of stack on NVIDIA.\n"
        "A profiler's file among the paths adds each kernel's measured time.\n",
    .examples = "irlens info ~/.triton/cache\n"
                "irlens info ~/.triton/cache --kernel matmul\n"
                "irlens info trace.ndjson.gz --json\n",
    .shared = TAKES_ALL,
    .options = (const Option[]){{"full", NULL, NULL, "show every kernel in full"}, {0}},
    .lists_profiles = true,
    .run = run,
};
