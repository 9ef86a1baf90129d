#include "cli/output.h"
#include "cli/print/findings_print.h"
#include "cli/print/launch_print.h"
#include "io/file.h"
#include "model/sniff/option_text.h"
#include "query/output_json.h"
#include "tritonparse/file_list.h"
#include "tritonparse/output.h"

#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

enum { MAX_FILES_SHOWN = 20 };

static void check_folder(Cli *cli, Str out) {
  StrVec names = {0};
  if (access(out.ptr, F_OK) == 0 && !folder_list(&cli->arena, out.ptr, &names))
    cli_fail(cli, "--out %s: %s", out.ptr, strerror(errno));
  if (names.count && !cli_flag(cli, "overwrite"))
    cli_fail(cli, "%s already exists; add --overwrite to replace the parsed files in it", out.ptr);
}

// A later parse would pass over the folder, and so over that input.
static void check_no_input_within(Cli *cli, Str out) {
  const char *input = cli_input_within(cli, out.ptr);
  if (input)
    cli_fail(cli, "will not write to %s, because it holds %s", out.ptr, input);
}

static const Procedures *read_procedures(Cli *cli) {
  Str path = cli_text(cli, "procedure-checks"), error = S("it cannot be read");
  if (!path.ptr)
    return procedures_default(&cli->arena);
  Str text = option_text_load(&cli->arena, path.ptr, &cli->warnings);
  const Procedures *procedures = text.ptr ? procedures_parse(&cli->arena, text, &error) : NULL;
  if (!procedures)
    cli_fail(cli, "--procedure-checks %s: %s", path.ptr, error.ptr);
  return procedures;
}

static bool is_allowed(Arena *arena, Str patterns, Str name) {
  for (Str pattern; str_next(&patterns, ',', &pattern);)
    if (fnmatch(arena_str(arena, str_trim(pattern)).ptr, arena_str(arena, name).ptr, 0) == 0)
      return true;
  return false;
}

static U32Vec choose_kernels(Cli *cli, const Model *model) {
  U32Vec kernels = cli_kernels(cli, model).kernels;
  Str patterns = cli_text(cli, "kernel-allowlist");
  if (!patterns.len)
    return kernels;
  uint32_t kept = 0;
  VEC_EACH (const uint32_t, index, &kernels)
    if (is_allowed(&cli->arena, patterns, model->kernels.items[*index].name))
      kernels.items[kept++] = *index;
  kernels.count = kept;
  if (!kept)
    cli_fail(cli, "no kernel's name matches '%s'; `irlens info %s` lists them", patterns.ptr,
             cli_quoted_operands(cli).ptr);
  return kernels;
}

_Noreturn static void fail_for_rank(Cli *cli, KernelSet set, PlanOptions options) {
  options.by_rank = false;
  Plan all = plan_output(set, &options);
  RankCounts ranks = {0};
  VEC_EACH (const PlannedRank, rank, &all.ranks)
    VEC_PUSH(&cli->arena, &ranks, (RankCount){rank->rank});
  Str text = ranks_text(&cli->arena, &ranks);
  cli_fail(cli, "there is no rank %s here, only: %s", cli_text(cli, "rank").ptr,
           text.len ? text.ptr : "none");
}

// tlparse looks for the last line.
static void print_files(Cli *cli, const Plan *plan, Str out) {
  uint32_t count = 0, limit = cli_flag(cli, "verbose") ? UINT32_MAX : MAX_FILES_SHOWN;
  VEC_EACH (const PlannedRank, rank, &plan->ranks)
    VEC_EACH (const PlannedFile, file, &rank->files)
      if (count++ < limit) {
        term_text(&cli->out, STYLE_BOLD, planned_path(&cli->arena, rank, file));
        term_printf(&cli->out, STYLE_DIM, "  %u kernel%s\n", file->kernels.count,
                    plural_s(file->kernels.count));
      }
  term_more(&cli->out, 0, count, limit, ", which --verbose lists");
  term_printf(&cli->out, STYLE_PLAIN, "tritonparse log file list: %s\n",
              path_join(&cli->arena, out, S(FILE_LIST_NAME)).ptr);
}

// The format has no place for a failed compile, or for how the program ended.
static StrVec losses_of(Cli *cli, const Model *model) {
  Intake intake = cli_given(cli, model).intake;
  StrVec losses = {0};
  VEC_EACH (const Failure, failure, &intake.messages.failures)
    VEC_PUSH(&cli->arena, &losses,
             arena_printf(&cli->arena, "%.*s did not compile: %.*s",
                          STR_ARG(failure->kernel.len ? failure->kernel : S("a kernel")),
                          STR_ARG(failure->errors.items[0])));
  VEC_EACH (const Gap, gap, &intake.gaps)
    VEC_PUSH(&cli->arena, &losses, gap->why);
  return losses;
}

static void write_folder(Cli *cli, const Plan *plan, const Procedures *procedures, Str out,
                         StrVec earlier) {
  OutputOptions options = {cli_stage(cli, out), procedures, cli->jobs, cli_flag(cli, "rank"),
                           losses_of(cli, plan->model)};
  if (!write_parsed(&cli->arena, plan, &options, &cli->warnings))
    cli_fail(cli, "cannot write %s: %s", out.ptr, strerror(errno));
  cli_commit(cli, earlier);
  Str folder = path_resolved_folder(&cli->arena, out.ptr);
  if (cli->json)
    json_parsed_files(cli_json(cli), &cli->arena, plan, folder);
  else
    print_files(cli, plan, folder);
}

static int run(Cli *cli) {
  Str out = cli_text(cli, "out"), torch_folder = cli_text(cli, "torch-trace-dir");
  out = out.len ? out : S("parsed_output");
  PlanOptions options = {!cli_flag(cli, "no-pre-init-attribution"), cli_flag(cli, "rank")};
  if (options.by_rank && cli_flag(cli, "all-ranks"))
    cli_usage_error(cli, "give --rank or --all-ranks, not both");
  const Procedures *procedures = read_procedures(cli);
  options.rank = cli_rank(cli);
  check_folder(cli, out);
  StrVec earlier = parsed_files_in(&cli->arena, out);
  cli->own_output = earlier.count ? out.ptr : NULL;
  check_no_input_within(cli, out);
  const Model *model = cli_load_operands(cli);
  check_no_input_within(cli, out);
  U32Vec kernels = choose_kernels(cli, model);

  TorchLogs logs = torch_logs_beside(&cli->arena, model, &cli->warnings);
  if (torch_folder.ptr && !torch_logs_add(&cli->arena, &logs, torch_folder.ptr, &cli->warnings))
    cli_fail(cli, "--torch-trace-dir %s: %s", torch_folder.ptr, strerror(errno));
  options.logs = &logs;
  KernelSet set = cli_kernel_set(cli, model, kernels);
  Plan plan = plan_output(set, &options);
  if (!plan.ranks.count)
    fail_for_rank(cli, set, options);
  write_folder(cli, &plan, procedures, out, earlier);
  return STATUS_OK;
}

const Command command_parse = {
    .name = "parse",
    .rank = 110,
    .usage = "SOURCE... [--out DIR]",
    .summary = "write TritonParse's parsed format",
    .description =
        "Writes what `tritonparse parse` writes, for its viewer and its other commands. irlens\n"
        "itself reads raw traces, and does not need this step. SOURCE may also be a cache folder.\n"
        "DIR appears only when it is complete.\n",
    .examples = "irlens parse logs/ --out parsed\n"
                "irlens parse logs/ --out parsed --overwrite --rank 0 --kernel-allowlist 'attn*'\n",
    .shared = TAKES_ALL,
    .options =
        (const Option[]){
            {"out", "o", "DIR", "where to write (default: parsed_output)"},
            {"overwrite", NULL, NULL, "replace the parsed files in DIR; any others stay"},
            {"rank", "r", "N|none", "only this rank"},
            {"all-ranks", NULL, NULL, "every rank, which is the default"},
            {"kernel-allowlist", NULL, "GLOB,...", "only kernels whose name matches"},
            {"torch-trace-dir", NULL, "DIR", "PyTorch's trace logs, if they are not beside SOURCE"},
            {"procedure-checks", NULL, "FILE", "FileCheck patterns to look for in the TTGIR"},
            {"no-pre-init-attribution", NULL, NULL,
             "keep apart what a process did before it had a rank"},
            {"verbose", "v", NULL, "list every file written"},
            {0},
        },
    .run = run,
};
