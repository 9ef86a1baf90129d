#include "analysis/launch/variant_labels.h"
#include "cli/print/cost_print.h"
#include "cli/print/kernel_print.h"
#include "cli/print/measured_print.h"
#include "cli/print/next_steps.h"
#include "query/cost_json.h"

// With more variants than this, --kernel gives a table to choose from.
enum { MAX_IN_FULL = 2 };

static void keep_time(void *context, KernelView *view, const Task *task) {
  ((KernelTime *)context)[task->index] = kernel_time(task->results, view);
}

static void print_in_full(Cli *cli, KernelSet set, const Measurements *measurements) {
  VEC_EACH (const uint32_t, index, &set.kernels) {
    Arena scratch = {0};
    if (index != set.kernels.items)
      term_newline(&cli->out);
    KernelView *view =
        view_open(&scratch, set.model, &set.model->kernels.items[*index], set.warnings);
    print_kernel_cost(&cli->out, view, measured_kernel(measurements, *index),
                      cli_flag(cli, "full"));
    arena_free(&scratch);
  }
}

static void print_overview(Cli *cli, KernelSet set, const Measurements *measurements) {
  KernelTimes times = {ARENA_NEW(set.arena, KernelTime, set.kernels.count), set.kernels.count};
  kernels_each(set, keep_time, times.items);
  RunTimes run = run_times(set.arena, set.model, times, measurements, !cli_flag(cli, "kernel"));
  if (!print_run_times(cli, set.model, &run, measurements, UINT32_MAX, variant_labels(set))) {
    print_kernel_table(cli, set, UINT32_MAX);
    term_printf(&cli->out, STYLE_WARNING, "\nNo estimate: %s.\n", times.items->why_unknown.ptr);
  }
  const NextStep steps[] = {
      {true, "cost", heaviest_choice(cli, set.model, &run),
       "one kernel: its limits, lines and accesses"},
      {true, "findings", "", "what to change, and what each change saves"},
  };
  print_next_steps(cli, steps, COUNT_OF(steps));
}

static int run(Cli *cli) {
  const Model *model = cli_load_operands(cli);
  if (model_has_only_times(model))
    return print_profiles_alone(cli, model, UINT32_MAX);
  KernelSet set = cli_kernels(cli, model);
  const Measurements *measurements = measure_kernels(set);
  bool is_few = cli_flag(cli, "kernel") ? set.kernels.count <= MAX_IN_FULL : set.kernels.count == 1;
  if (cli->json) {
    json_costs(cli_json(cli), set, measurements);
  } else if (is_few || cli_flag(cli, "full")) {
    print_in_full(cli, set, measurements);
    if (!cli_flag(cli, "kernel"))
      print_measured(cli, set, measurements, UINT32_MAX);
  } else {
    print_overview(cli, set, measurements);
  }
  return STATUS_OK;
}

const Command command_cost = {
    .name = "cost",
    .rank = 11,
    .usage = "PATH... [--gpu CARD]",
    .summary = "say where the time goes: each kernel's time, what bounds it, and its lines",
    .description =
        "Estimates each recorded launch, with no GPU, from its real addresses and the kernel's\n"
        "assembly. Several kernels are listed by time. One is shown in full: the time that each "
        "part\n"
        "of the GPU needs, each line's share, each access's requests and sectors, and its dots.\n"
        "\n"
        "A file of torch.profiler, Proton, Nsight or rocprofv3 among the paths adds measured "
        "times,\n"
        "which outrank the estimates, and the kernels that are not Triton's.\n",
    .examples = "irlens cost irlens-capture\n"
                "irlens cost irlens-capture --kernel softmax --gpu H200\n"
                "irlens cost irlens-capture trace.json\n",
    .shared = TAKES_ALL,
    .options = (const Option[]){CARD_OPTION,
                                {"full", NULL, NULL, "show every kernel and launch in full"},
                                {0}},
    .lists_profiles = true,
    .run = run,
};
