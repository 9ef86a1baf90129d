#include "analysis/check/baseline.h"
#include "cli/explain_options.h"
#include "cli/print/check_print.h"
#include "cli/print/kernel_print.h"

typedef struct {
  CheckLimits limits;
  ExplainOptions options;
  Figure tolerance;
  CheckResult result;
} Check;

typedef struct {
  const Check *check;
  CheckOutcome *outcomes; // NULL for the baseline
  Scorecard *cards;
} Job;

static bool read_ignored(Cli *cli, CheckLimits *limits) {
  StrVec words = cli_list(cli, "ignore");
  VEC_EACH (const Str, word, &words) {
    LineQuery query;
    Str rest = *word;
    if (line_query_parse(*word, &query))
      VEC_PUSH(&cli->arena, &limits->ignored_lines, query);
    else if (word->len && str_take_while(&rest, char_is_word).len == word->len)
      VEC_PUSH(&cli->arena, &limits->ignored_causes, *word);
    else
      return !cli_usage_error(cli, "--ignore is FILE:N, or a cause such as small_block, not '%s'",
                              word->ptr);
  }
  return true;
}

static bool read_options(Cli *cli, Check *check) {
  CheckLimits *limits = &check->limits;
  *limits = (CheckLimits){.no_spills = cli_flag(cli, "no-spills"),
                          .no_bank_conflicts = cli_flag(cli, "no-bank-conflicts"),
                          .require_buffer_ops = cli_flag(cli, "require-buffer-ops"),
                          .require_block_io = cli_flag(cli, "require-block-io")};
  if (!cli_number(cli, "min-width", 1, 256, &limits->min_width) ||
      !cli_number(cli, "max-registers", 0, INT32_MAX, &limits->max_registers) ||
      !cli_number(cli, "max-shared", 0, INT32_MAX, &limits->max_shared) ||
      !cli_number(cli, "tolerance", 0, 1000, &check->tolerance) ||
      !cli_explain_options(cli, &check->options) || !read_ignored(cli, limits))
    return false;
  check->result.has_baseline = cli_flag(cli, "baseline");
  check->result.has_limits = limits->min_width.known || limits->max_registers.known ||
                             limits->max_shared.known || limits->no_spills ||
                             limits->no_bank_conflicts || limits->require_buffer_ops ||
                             limits->require_block_io;
  return check->result.has_baseline || !check->tolerance.known ||
         !cli_usage_error(cli, "--tolerance applies to --baseline, which is not given");
}

static void visit(void *context, KernelView *view, const Task *task) {
  const Job *job = context;
  const Check *check = job->check;
  // Damage in any stage must fail the check, whether or not a limit reads that stage.
  for (Stage stage = 0; job->outcomes && stage < STAGE_COUNT; stage++)
    view_map(view, stage);
  Dossier dossier = dossier_gather(view, &check->options);
  if (check->result.has_baseline)
    job->cards[task->index] = scorecard_of(task->results, &dossier, &check->limits);
  if (!job->outcomes)
    return;
  CheckOutcome *outcome = &job->outcomes[task->index];
  *outcome = (CheckOutcome){dossier.kernel, .vendor = dossier.explanation->subject.target.vendor};
  outcome->assumed = dossier_assumptions(task->results, &dossier);
  Violations violations = limits_check(&check->limits, &dossier);
  VEC_EACH (Violation, violation, &violations) {
    violation->message = arena_str(task->results, violation->message);
    violation->source = source_copy(task->results, violation->source);
    VEC_PUSH(task->results, &outcome->violations, *violation);
  }
}

static Scorecards examine(Cli *cli, const Check *check, const Model *model, U32Vec kernels,
                          CheckOutcome *outcomes) {
  Job job = {check, outcomes, ARENA_NEW(&cli->arena, Scorecard, kernels.count)};
  kernels_each(cli_kernel_set(cli, model, kernels), visit, &job);
  return (Scorecards){job.cards, kernels.count};
}

// For what concerns the input as a whole, or a kernel that only the baseline has.
static void add_unevaluated(Cli *cli, Check *check, const Kernel *kernel, const char *rule,
                            Str message) {
  CheckOutcome outcome = {kernel};
  VEC_PUSH(&cli->arena, &outcome.violations,
           (Violation){rule, true, message, .stage = STAGE_COUNT});
  VEC_PUSH(&cli->arena, &check->result.outcomes, outcome);
}

// False after printing an error.
static bool compare_with_baseline(Cli *cli, Check *check, Scorecards current) {
  Arena *arena = &cli->arena;
  StrVec given = cli_list(cli, "baseline");
  const char **paths = ARENA_NEW(arena, const char *, given.count);
  for (uint32_t i = 0; i < given.count; i++)
    paths[i] = given.items[i].ptr;
  const Model *model = cli_load(cli, paths, given.count);
  if (!model)
    return false;
  Scorecards baseline =
      examine(cli, check, model, model_select(arena, model, cli_text(cli, "kernel")), NULL);
  const uint32_t *pairs = baseline_pair(arena, current, baseline);
  for (uint32_t i = 0; i < current.count; i++)
    if (pairs[i] == NO_INDEX)
      check->result.unmatched++;
    else
      baseline_compare(arena, &current.items[i], &baseline.items[pairs[i]], check->tolerance.value,
                       &check->result.outcomes.items[i].violations);
  U32Vec missing = baseline_missing(arena, current, baseline);
  VEC_EACH (const uint32_t, index, &missing)
    add_unevaluated(cli, check, baseline.items[*index].kernel, "baseline",
                    S("this kernel is in the baseline, and not in the input"));
  if (!baseline.count)
    add_unevaluated(cli, check, NULL, "baseline",
                    S("the baseline has no such kernel to compare with"));
  return true;
}

static void require_vendor(Cli *cli, Check *check, const char *rule, Vendor vendor,
                           const char *name) {
  VEC_EACH (const CheckOutcome, outcome, &check->result.outcomes)
    if (outcome->vendor == vendor)
      return;
  add_unevaluated(
      cli, check, NULL, rule,
      arena_printf(&cli->arena, "cannot be evaluated, because no kernel is for %s", name));
}

static int run(Cli *cli) {
  Check check = {0};
  const Model *model = read_options(cli, &check) ? cli_load_operands(cli) : NULL;
  U32Vec kernels = model ? cli_select(cli, model) : (U32Vec){0};
  if (!kernels.count)
    return STATUS_UNUSABLE;
  VEC_RESERVE(&cli->arena, &check.result.outcomes, kernels.count);
  check.result.checked = check.result.outcomes.count = kernels.count;
  Scorecards current = examine(cli, &check, model, kernels, check.result.outcomes.items);
  if (check.limits.require_buffer_ops)
    require_vendor(cli, &check, "require-buffer-ops", VENDOR_AMD, "AMD");
  if (check.limits.require_block_io)
    require_vendor(cli, &check, "require-block-io", VENDOR_INTEL, "Intel");
  if (check.result.has_baseline && !compare_with_baseline(cli, &check, current))
    return STATUS_UNUSABLE;
  if (cli->warnings.messages.texts.count)
    add_unevaluated(cli, &check, NULL, "input",
                    S("part of the input cannot be read; see the warnings"));
  return print_check(cli, &check.result);
}

const Command command_check = {
    .name = "check",
    .rank = 45,
    .usage = "PATH... [LIMIT...] [--baseline PATH]",
    .summary = "fail if a kernel breaks a limit or has regressed, for CI",
    .description = "Prints `file:line: message` for each violation, and exits with 1 if there is "
                   "any. A limit that\n"
                   "cannot be evaluated fails, and so does a damaged input. The baseline is an "
                   "earlier cache, dump\n"
                   "folder or trace; kernels are paired by name, target and configuration.\n",
    .examples = "irlens check cache --min-width 128 --ignore small_block --no-spills\n"
                "irlens check cache --kernel matmul --max-registers 168 --max-shared 98304\n"
                "irlens check cache --baseline main-cache --tolerance 5 --json\n",
    .shared = TAKES_ALL,
    .options =
        (const Option[]){
            {"min-width", NULL, "BITS", "least width of each load and store of a tensor"},
            {"no-spills", NULL, NULL, "no register is spilled"},
            {"max-registers", NULL, "N", "most registers for each thread (VGPRs on AMD)"},
            {"max-shared", NULL, "BYTES", "most shared memory"},
            {"require-buffer-ops", NULL, NULL, "on AMD, each access of a tensor is a buffer op"},
            {"require-block-io", NULL, NULL, "on Intel, each access of a 2D tile is block IO"},
            {"no-bank-conflicts", NULL, NULL, "no access to shared memory has a bank conflict"},
            {"baseline", NULL, "PATH", "nothing is worse than in these kernels"},
            {"tolerance", NULL, "PERCENT", "let registers and shared memory grow by this much"},
            {"ignore", NULL, "WHAT", "pass over the accesses on FILE:N, or with only this cause"},
            EXPLAIN_OPTIONS,
            {0},
        },
    .run = run,
};
