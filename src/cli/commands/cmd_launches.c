#include "cli/print/launch_print.h"
#include "query/launch_json.h"

// With more variants than this, --kernel gives a table to choose from.
enum { MAX_IN_FULL = 3 };

static void print_title(Term *out, KernelView *view) {
  const Kernel *kernel = view_kernel(view);
  term_text(out, STYLE_BOLD, kernel->name);
  term_spaces(out, 2);
  term_text(out, STYLE_DIM, str_head(kernel->hash, KERNEL_SHORT_HASH));
  term_spaces(out, kernel->target.arch.len ? 2 : 0);
  term_line(out, STYLE_PLAIN, kernel->target.arch);
}

static void print_all(Cli *cli, KernelSet set, const TorchLogs *logs) {
  bool in_full = cli_flag(cli, "full") || set.kernels.count == 1 ||
                 (cli_flag(cli, "kernel") && set.kernels.count <= MAX_IN_FULL);
  const Compiled **known = NULL;
  if (in_full)
    print_histories(cli, set, logs, UINT32_MAX, print_title);
  else
    known = print_launch_table(cli, set, logs);
  print_recompiles(cli, set, known);
  print_tunings(cli, set.model, set.kernels);
  if (!in_full)
    term_printf(&cli->out, STYLE_DIM,
                "\nGive --kernel a hash for its arguments and call stacks, or add --list.\n");
}

// Leaves out the kernels that came from elsewhere.
static void keep_traced(Cli *cli, KernelSet *set) {
  uint32_t kept = 0;
  bool has_launches = false;
  VEC_EACH (const uint32_t, index, &set->kernels) {
    const Kernel *kernel = &set->model->kernels.items[*index];
    has_launches |= kernel_launches(kernel).known;
    if (kernel_launches(kernel).known || kernel_events(kernel)->compiles.count)
      set->kernels.items[kept++] = *index;
  }
  if (!kept)
    cli_fail(cli, "only a trace records launches, and these kernels come from none. "
                  "Capture one with `irlens run -- COMMAND`");
  if (!has_launches)
    warn(&cli->warnings,
         "no launch was recorded; TritonParse needs TRITON_TRACE_LAUNCH=1 for that");
  set->kernels.count = kept;
}

static LaunchChoice read_choice(Cli *cli) {
  LaunchChoice choice = {.by_rank = cli_flag(cli, "rank"), .rank = cli_rank(cli)};
  StrVec lists = cli_list(cli, "args-list");
  VEC_EACH (const Str, list, &lists) {
    Str bad = filter_parse(&cli->arena, *list, &choice.arguments);
    if (bad.ptr)
      cli_usage_error(cli, "--args-list takes NAME=VALUE, not '%.*s'", STR_ARG(bad));
  }
  return choice;
}

static int run(Cli *cli) {
  LaunchChoice choice = read_choice(cli);
  Model *model = cli_load_operands(cli);
  model->python.is_private = true;
  KernelSet set = cli_kernels(cli, model);
  keep_traced(cli, &set);
  bool lists = cli_flag(cli, "list") || choice.by_rank || choice.arguments.count;
  TorchLogs logs = lists ? (TorchLogs){0} : torch_logs_beside(&cli->arena, model, &cli->warnings);
  if (lists && cli->json)
    json_launch_list(cli_json(cli), set, &choice);
  else if (lists)
    print_launch_list(cli, set, &choice);
  else if (cli->json)
    json_kernel_launches(cli_json(cli), set, &logs);
  else
    print_all(cli, set, &logs);
  return STATUS_OK;
}

const Command command_launches = {
    .name = "launches",
    .rank = 25,
    .usage = "PATH... [--kernel K] [--list]",
    .summary = "show how traced kernels were compiled, launched and autotuned",
    .description =
        "Reads a TritonParse trace or a folder of `irlens run`. Lists each kernel's compile time,\n"
        "launches, ranks and torch.compile frame, and the autotuner's configs with the winner.\n"
        "It names the arguments that made Triton compile a kernel again, and what changed.\n"
        "One kernel is shown with its arguments, call stacks and roofline estimate.\n"
        "TUNING counts the launches that the autotuner made to time a config.\n",
    .examples = "irlens launches logs/\n"
                "irlens launches logs/ --kernel matmul\n"
                "irlens launches logs/ --kernel matmul --args-list 'K=1000,a.shape[0]=8'\n",
    .shared = TAKES_ALL,
    .options =
        (const Option[]){
            {"list", "l", NULL, "list each launch, with the id that `reproduce` takes"},
            {"args-list", NULL, "NAME=VALUE,...", "list the launches that had these arguments"},
            {"rank", "r", "N|none", "list the launches of one rank"},
            {"full", NULL, NULL, "show every kernel, value, stack frame and search"},
            {0},
        },
    .run = run,
};
