#include "analysis/explain/intel/block_io.h"
#include "analysis/passes/logged_kernels.h"
#include "base/pool.h"
#include "cli/cli.h"
#include "cli/explain_options.h"
#include "cli/print/explain_print.h"
#include "query/explain_json.h"

#include <unistd.h>

typedef struct {
  Str text, trace;
  bool is_explained, has_access;
} Part;

typedef struct {
  Cli *cli;
  const Model *model;
  unsigned channels;
  bool only_narrow, verbose;
  LineQuery line; // where set, only its accesses
  const Evidence *evidence;
  U32Vec kernels;
  Sink sink;
  unsigned explained, shown;
} Run;

static void keep_wanted(const Run *run, Explanation *explanation) {
  uint32_t kept = 0;
  VEC_EACH (const ExplainedAccess, access, &explanation->accesses)
    if (line_query_admits(run->line, access->access->source) &&
        (!run->only_narrow || access_is_narrow(access)))
      explanation->accesses.items[kept++] = *access;
  explanation->accesses.count = kept;
  kept = 0;
  VEC_EACH (const Access, access, &explanation->unknown_ops)
    if (line_query_admits(run->line, access->source))
      explanation->unknown_ops.items[kept++] = *access;
  explanation->unknown_ops.count = kept;
}

static void warn_of_causes(const Explanation *explanation, Warnings *warnings) {
  VEC_EACH (const ExplainedAccess, access, &explanation->accesses)
    VEC_EACH (const Cause, cause, &access->block_io_causes)
      if (block_io_cause_is_warning(cause))
        warn(warnings, "%s: %.*s", explain_place(explanation, access->access).ptr,
             STR_ARG(cause->why));
}

static Str render(const Run *run, Explanation *explanation, Arena *arena) {
  Term term = term_part(&run->cli->out);
  if (!run->cli->json)
    explain_print_heading(&term, explanation);
  keep_wanted(run, explanation);
  if (run->cli->json)
    json_explanation_item(&term.buf, explanation, run->evidence);
  else
    explain_print_accesses(&term, explanation, run->evidence, run->verbose);
  return buf_finish(&term.buf, arena);
}

static const void *explain_one(void *context, const Task *task) {
  Run *run = context;
  Part *part = ARENA_NEW(task->results, Part, 1);
  const Kernel *kernel = &run->model->kernels.items[run->kernels.items[task->index]];
  DebugTrace trace = {run->channels};
  KernelView *view = view_open(task->scratch, run->model, kernel, task->warnings);
  // This one is its own, so that it can be cut down to what is shown.
  Explanation *explanation = explain_traced(view, run->channels ? &trace : NULL);
  warn_of_causes(explanation, task->warnings);
  *part = (Part){.trace = buf_finish(&trace.text, task->results),
                 .is_explained = subject_has_ir(&explanation->subject)};
  if (part->is_explained)
    part->text = render(run, explanation, task->results);
  else
    warn(task->warnings, "%.*s: %.*s has neither TTIR nor TTGIR, which the reasons are read from",
         STR_ARG(kernel->origin), STR_ARG(kernel->name));
  part->has_access = explanation->accesses.count || explanation->unknown_ops.count;
  return part;
}

static void print_trace(Str trace) {
  Term errors = term_open(STDERR_FILENO);
  for (Str line; str_next_line(&trace, &line);)
    term_line(&errors, STYLE_PLAIN, line);
  term_close(&errors);
}

static void print_part(void *context, const void *result) {
  Run *run = context;
  const Part *part = result;
  Cli *cli = run->cli;
  if (part->trace.len)
    print_trace(part->trace);
  run->explained += part->is_explained;
  if (!part->is_explained || (!part->has_access && (run->line.line || run->only_narrow)))
    return;
  if (run->shown++ && !cli->json)
    term_add_part(&cli->out, S("\n\n"));
  run->sink.add(run->sink.to, part->text);
  if (part->trace.len)
    term_flush(&cli->out);
}

static void explain_all(void *context, Sink sink) {
  Run *run = context;
  run->sink = sink;
  pool_stream(run->cli->jobs, run->kernels.count, &run->cli->warnings, explain_one, print_part,
              run);
}

// As in LLVM, a name that is no channel is no error: a user's list may hold the compiler's others.
static void read_channels(Run *run) {
  Cli *cli = run->cli;
  StrVec lists = cli_list(cli, "debug-only");
  if (cli_flag(cli, "debug") && !lists.count)
    run->channels = (1U << CHANNEL_COUNT) - 1;
  VEC_EACH (Str, list, &lists)
    for (Str name; str_next(list, ',', &name);) {
      Channel channel = channel_named(str_trim(name));
      if (channel != CHANNEL_COUNT)
        run->channels |= 1U << channel;
      else
        warn(&cli->warnings, "there is no channel '%.*s'; --help lists them", STR_ARG(name));
    }
}

static bool has_mlir(const Model *model, U32Vec kernels) {
  VEC_EACH (const uint32_t, index, &kernels)
    for (Stage stage = STAGE_TTIR; stage <= STAGE_MLIR; stage++)
      if (kernel_has(&model->kernels.items[*index], stage))
        return true;
  return false;
}

static int run_explain(Cli *cli) {
  Run run = {cli, .only_narrow = cli_flag(cli, "narrow")};
  read_channels(&run);
  cli_explain_options(cli);
  run.line = cli_line(cli);
  run.verbose = run.line.line || cli_flag(cli, "verbose");
  Model *model = cli_load_operands(cli);
  PassLog *log = model->logs.count
                     ? pass_log_read(&cli->arena, model, (Str){0}, cli->jobs, &cli->warnings)
                     : NULL;
  if (log && !model->kernels.count)
    logged_kernels_add(model, log, &cli->warnings);
  run.model = model;
  U32Vec kernels = run.kernels = cli_kernels(cli, model).kernels;
  if (!has_mlir(run.model, kernels))
    cli_fail(cli, "there is no TTIR or TTGIR here, which the reasons are read from; "
                  "`irlens info` counts the widths in assembly");
  if (log)
    run.evidence = evidence_read(&cli->arena, log, kernels, &cli->warnings);

  if (cli->json)
    json_explanations(cli_json(cli), explain_all, &run);
  else
    explain_all(&run, (Sink){term_add_part, &cli->out});
  if (run.explained && !run.shown)
    warn(&cli->warnings, "no %saccess%s%s", run.only_narrow ? "narrow " : "",
         run.line.line ? " comes from line " : " is here",
         run.line.line ? cli_text(cli, "line").ptr : "");
  return run.explained ? STATUS_OK : STATUS_UNUSABLE;
}

const Command command_explain = {
    .name = "explain",
    .rank = 15,
    .usage = "PATH... [--target T] [--num-warps N] [--line FILE:N]",
    .summary = "say why each load and store is narrow, no buffer op or no block IO, and the fix",
    .description =
        "For each load, store and atomic: how many bits one instruction moves, what holds that\n"
        "back, and the change that widens it. The width is read from the assembly if that is\n"
        "there, and otherwise estimated by the compiler's own rules. Give the compiler's debug\n"
        "log as one more PATH to see its records beside each access.\n"
        "\n"
        "The debug channels are axis-info, tritongpu-coalesce, tritonamdgpu-convert-buffer-ops\n"
        "and tritonintelgpu-materialize-block-pointer.\n",
    .examples = "irlens explain ~/.triton/cache --kernel vector_add\n"
                "irlens explain ~/.triton/cache --kernel matmul --line matmul.py:31\n"
                "irlens explain kernel.ttir --target gfx942 --num-warps 8\n"
                "irlens explain kernel.ttgir -debug-only=axis-info,tritongpu-coalesce\n",
    .shared = TAKES_ALL,
    .options =
        (const Option[]){
            EXPLAIN_OPTIONS,
            {"line", NULL, "FILE:N", "only the accesses of this Python line, in full"},
            {"narrow", NULL, NULL, "only the narrow accesses"},
            {"verbose", "v", NULL, "also the axis facts, and the values that lead to each cause"},
            {"debug", NULL, NULL, "print each step of the analyses to stderr"},
            {"debug-only", NULL, "A,B", "the same for these channels only"},
            {0},
        },
    .run = run_explain,
};
