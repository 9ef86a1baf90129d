#include "cli/compile_options.h"
#include "cli/output.h"
#include "cli/print/summary.h"
#include "fix/replay.h"

// "NAME=1,2" and "NAME=1" "NAME=2" are the same.
static Sweeps read_sweeps(Cli *cli) {
  Sweeps sweeps = {0};
  StrVec settings = cli_list(cli, "set");
  Interner names = {0};
  VEC_EACH (const Str, setting, &settings) {
    Str name = str_before(*setting, '='), values = str_after(*setting, S("="));
    if (!name.len || !values.len)
      cli_usage_error(cli, "--set takes NAME=VALUE, such as num_warps=8, not '%s'", setting->ptr);
    uint32_t index = intern(&cli->arena, &names, name);
    if (index >= sweeps.count)
      VEC_PUSH(&cli->arena, &sweeps, (Sweep){name});
    bool is_one = str_starts(values, S("(")); // a tuple has commas of its own
    for (Str value; str_next(&values, is_one ? '\0' : ',', &value);)
      VEC_PUSH(&cli->arena, &sweeps.items[index].values, str_trim(value));
  }
  return sweeps;
}

static void read_recipe(void *recipes, KernelView *view, const Task *task) {
  ((Recipe *)recipes)[task->index] = recipe_of(task->results, view);
}

// Warns of each kernel that cannot be compiled again.
static ReplayJobs plan_jobs(Cli *cli, KernelSet set, ReplayOptions *options) {
  Recipe *recipes = ARENA_NEW(set.arena, Recipe, set.kernels.count);
  kernels_each(set, read_recipe, recipes);
  ReplayJobs jobs = {0};
  Str first_loss = {0};
  bool is_asked = options->target.vendor;
  for (uint32_t i = 0; i < set.kernels.count; i++) {
    if (recipes[i].why_not.len) {
      Str name = set.model->kernels.items[set.kernels.items[i]].name;
      VEC_PUSH(set.arena, &options->losses,
               arena_printf(set.arena, "%.*s was not compiled again: %s", STR_ARG(name),
                            recipes[i].why_not.ptr));
      first_loss = options->losses.items[0];
      continue;
    }
    if (!is_asked && jobs.count && !str_eq(options->target.arch, recipes[i].target.arch))
      cli_fail(cli, "these kernels are for %.*s and for %.*s; choose with --target or --kernel",
               STR_ARG(options->target.arch), STR_ARG(recipes[i].target.arch));
    options->target = is_asked ? options->target : recipes[i].target;
    VEC_PUSH(set.arena, &jobs, (ReplayJob){&recipes[i]});
  }
  if (!jobs.count)
    cli_fail(cli, "%s", first_loss.ptr);
  return jobs;
}

static int present(Cli *cli, const ReplayOptions *options, ReplayJobs jobs, const Replay *replay) {
  uint32_t failed = options->losses.count;
  VEC_EACH (const ReplayResult, result, &replay->results)
    if (result->error.len) {
      failed++;
      cli_note(cli, "irlens: %.*s%s%.*s failed: %s", STR_ARG(jobs.items[result->job].recipe->name),
               result->settings.len ? " with " : "", STR_ARG(result->settings), result->error.ptr);
    }
  uint32_t all = replay->results.count + options->losses.count;
  if (replay->kept_earlier)
    cli_fail(cli, "nothing compiled, so %s still holds the earlier capture", options->folder);
  cli_note(cli, "irlens: compiled %u of %u for %.*s; the capture is in %s", all - failed, all,
           STR_ARG(options->target.arch), options->folder);
  const Model *model = options->is_quiet ? NULL : cli_read_own(cli, options->folder);
  if (model && model->kernels.count)
    print_summary(cli, model, SUGGEST_REPORT);
  return failed ? STATUS_FOUND : STATUS_OK;
}

static int run(Cli *cli) {
  const char *folder = cli_text(cli, "output").ptr;
  if (!folder || !*folder || strcmp(folder, "-") == 0)
    cli_usage_error(cli, "name a folder for the new capture with -o");
  ReplayOptions options = {.folder = folder,
                           .target = cli_compile_target(cli),
                           .sweeps = read_sweeps(cli),
                           .processes = cli->jobs,
                           .is_quiet = cli_flag(cli, "quiet")};
  options.python = cli_python(cli);
  KernelSet set = cli_kernels(cli, cli_load_operands(cli));
  if (cli_input_within(cli, folder))
    cli_fail(cli, "will not replace %s, which holds an input", folder);
  options.dumps_passes = set.model->logs.count && !cli_flag(cli, "no-passes");
  ReplayJobs jobs = plan_jobs(cli, set, &options);
  ticker_stop(&cli->ticker);
  Replay replay = replay_run(&cli->arena, jobs, &options, &cli->warnings);
  if (replay.lacks_triton && !replay.halt.signal)
    cli_fail(cli, "%s has no Triton; name a Python that has with --python", options.python);
  cli_obey(cli, replay.halt);
  return present(cli, &options, jobs, &replay);
}

const Command command_recompile = {
    .name = "recompile",
    .rank = 14,
    .usage = "CAPTURE -o OUT [--python P] [--target T] [--set N=V]...",
    .summary = "compile a capture again, for another Triton, GPU or option",
    .description =
        "Compiles each kernel with its recorded arguments, and writes a capture that `diff`, "
        "`check`\n"
        "and `cost` take. It needs neither the program nor a GPU. Several values of --set make a\n"
        "sweep of all their combinations. The exit status is 1 if a kernel failed to compile.\n"
        "\n"
        "This runs the kernels' Python from the capture, so use it only on captures that you "
        "trust.\n",
    .examples =
        "irlens recompile before -o after --python new/bin/python\n"
        "irlens recompile capture -o amd --target gfx942\n"
        "irlens recompile capture -o sweep -k matmul --set num_warps=4,8 --set BLOCK_K=32,64\n",
    .shared = TAKES_KERNEL | TAKES_JOBS,
    .options =
        (const Option[]){
            {"output", "o", "DIR", "the new capture, over any earlier one"},
            PYTHON_OPTION,
            {"target", NULL, "T", "compile for this GPU (default: the recorded one)"},
            {"set", NULL, "NAME=VALUE",
             "another value for an option or an argument; may be repeated"},
            {"no-passes", NULL, NULL, "record no pass dumps, even if the capture has them"},
            {"quiet", "q", NULL, "print no findings, and nothing that the compiler says"},
            {0},
        },
    .run = run,
};
