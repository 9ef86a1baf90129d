#include "analysis/check/baseline.h"
#include "cli/print/kernel_print.h"
#include "query/source_json.h"

#include <unistd.h>

// What is found of one kernel.
typedef struct {
  const Kernel *kernel;
  Violations violations;
  Vendor vendor;
  Str assumed; // see dossier_assumptions
} Outcome;

typedef struct {
  CheckLimits limits;
  ExplainOptions options;
  Figure tolerance;
  bool has_limits, has_baseline;
  VEC(Outcome) outcomes; // the kernels in order, then what concerns none of them
  uint32_t checked, unmatched;
} Check;

typedef struct {
  const Check *check;
  Outcome *outcomes; // NULL for the baseline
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
      !cli_number(cli, "num-warps", 1, 1024, &check->options.num_warps) ||
      !read_ignored(cli, limits))
    return false;
  Str target = cli_text(cli, "target");
  check->options.target = target_parse(&cli->arena, target);
  if (target.ptr && !check->options.target.vendor)
    return !cli_usage_error(cli, "'%s' is no target; try sm90, gfx942 or xpu", target.ptr);
  check->has_baseline = cli_flag(cli, "baseline");
  check->has_limits = limits->min_width.known || limits->max_registers.known ||
                      limits->max_shared.known || limits->no_spills || limits->no_bank_conflicts ||
                      limits->require_buffer_ops || limits->require_block_io;
  return check->has_baseline || !check->tolerance.known ||
         !cli_usage_error(cli, "--tolerance applies to --baseline, which is not given");
}

static void visit(void *context, KernelView *view, const Task *task) {
  const Job *job = context;
  const Check *check = job->check;
  // Damage in any stage must fail the check, whether or not a limit reads that stage.
  for (Stage stage = 0; job->outcomes && stage < STAGE_COUNT; stage++)
    view_map(view, stage);
  Dossier dossier = dossier_gather(view, &check->options);
  if (check->has_baseline)
    job->cards[task->index] = scorecard_of(task->results, &dossier, &check->limits);
  if (!job->outcomes)
    return;
  Outcome *outcome = &job->outcomes[task->index];
  *outcome = (Outcome){dossier.kernel, .vendor = dossier.explanation->subject.target.vendor};
  outcome->assumed = dossier_assumptions(task->results, &dossier);
  Violations violations = limits_check(&check->limits, &dossier);
  VEC_EACH (Violation, violation, &violations) {
    violation->message = arena_str(task->results, violation->message);
    violation->source = source_copy(task->results, violation->source);
    VEC_PUSH(task->results, &outcome->violations, *violation);
  }
}

static Scorecards examine(Cli *cli, const Check *check, const Model *model, U32Vec kernels,
                          Outcome *outcomes) {
  Job job = {check, outcomes, ARENA_NEW(&cli->arena, Scorecard, kernels.count)};
  kernels_each(cli_kernel_set(cli, model, kernels), visit, &job);
  return (Scorecards){job.cards, kernels.count};
}

// For what concerns the input as a whole, or a kernel that only the baseline has.
static void add_unevaluated(Cli *cli, Check *check, const Kernel *kernel, const char *rule,
                            Str message) {
  Outcome outcome = {kernel};
  VEC_PUSH(&cli->arena, &outcome.violations,
           (Violation){rule, true, message, .stage = STAGE_COUNT});
  VEC_PUSH(&cli->arena, &check->outcomes, outcome);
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
      check->unmatched++;
    else
      baseline_compare(arena, &current.items[i], &baseline.items[pairs[i]], check->tolerance.value,
                       &check->outcomes.items[i].violations);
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
  VEC_EACH (const Outcome, outcome, &check->outcomes)
    if (outcome->vendor == vendor)
      return;
  add_unevaluated(
      cli, check, NULL, rule,
      arena_printf(&cli->arena, "cannot be evaluated, because no kernel is for %s", name));
}

// CI systems link a path that is relative to the checkout.
static Str relative_path(Str path) {
  char folder[4096];
  Str rest = path;
  return getcwd(folder, sizeof folder) && str_eat(&rest, str_of(folder)) && str_eat(&rest, S("/"))
             ? rest
             : path;
}

// The Python line, else the line of the IR, else the input.
static Frame position_of(const Cli *cli, const Kernel *kernel, const Violation *violation) {
  const Frame *frame = source_user_frame(violation->source);
  if (frame)
    return (Frame){relative_path(frame->file), frame->line};
  if (!kernel)
    return (Frame){str_of(cli->operands.items[0])};
  if (violation->stage == STAGE_COUNT)
    return (Frame){kernel->origin};
  const Blob *blob = &kernel->stages[violation->stage];
  return (Frame){str_of(blob->path), blob->record ? (uint32_t)blob->record : violation->stage_line};
}

static void write_violation(Cli *cli, JsonWriter *json, const Kernel *kernel,
                            const Violation *violation) {
  Frame position = position_of(cli, kernel, violation);
  json_begin_object(json, NULL);
  json_cstring(json, "rule", violation->rule);
  json_string(json, "message", violation->message);
  json_string(json, "file", position.file);
  json_figure(json, "line", (Figure){position.line, position.line != 0});
  json_source(json, "source", violation->source);
  json_string_or_null(json, "kernel", kernel ? kernel->name : (Str){0});
  json_string_or_null(json, "hash", kernel ? kernel->hash : (Str){0});
  json_string_or_null(json, "target", kernel ? kernel->target.arch : (Str){0});
  json_bool(json, "evaluated", !violation->unevaluated);
  json_figure(json, "value", violation->value);
  json_figure(json, "limit", violation->limit);
  json_end_object(json);
}

static void print_violation(Cli *cli, const Kernel *kernel, const Violation *violation) {
  Term *out = &cli->out;
  Frame position = position_of(cli, kernel, violation);
  term_text(out, STYLE_PLACE, position.file);
  if (position.line)
    term_printf(out, STYLE_PLACE, ":%u", position.line);
  term_text(out, STYLE_PLAIN, S(": "));
  if (kernel) {
    Str hash = str_head(kernel->hash, KERNEL_SHORT_HASH), arch = kernel->target.arch;
    term_text(out, STYLE_BOLD, kernel->name);
    if (hash.len || arch.len)
      term_text(out, STYLE_DIM,
                arena_printf(&cli->arena, " (%.*s%s%.*s)", STR_ARG(arch),
                             hash.len && arch.len ? " " : "", STR_ARG(hash)));
    term_text(out, STYLE_PLAIN, S(": "));
  }
  term_text(out, STYLE_PLAIN, violation->message);
  term_printf(out, STYLE_DIM, " [%s]\n", violation->rule);
}

static void print_verdict(Cli *cli, const Check *check, uint32_t failures) {
  const char *kernels = check->checked == 1 ? "kernel" : "kernels";
  VEC_EACH (const Outcome, outcome, &check->outcomes)
    if (outcome->assumed.len) {
      cli_note(cli, "assuming %s, which the input does not record", outcome->assumed.ptr);
      break;
    }
  if (check->unmatched)
    cli_note(cli, "%u of the kernels %s no counterpart in the baseline", check->unmatched,
             check->unmatched == 1 ? "has" : "have");
  if (failures)
    cli_note(cli, "check failed: %u violation%s in %u %s", failures, failures == 1 ? "" : "s",
             check->checked, kernels);
  else if (check->has_limits || check->has_baseline)
    cli_note(cli, "check passed: %u %s", check->checked, kernels);
  else
    cli_note(cli, "%u %s can be read. No limit was given; see `irlens check --help`",
             check->checked, kernels);
}

static int report(Cli *cli, const Check *check) {
  uint32_t failures = 0;
  VEC_EACH (const Outcome, outcome, &check->outcomes)
    failures += outcome->violations.count;
  JsonWriter json = {0};
  if (cli->json) {
    json = cli_json_begin(cli);
    json_bool(&json, "passed", !failures);
    json_int(&json, "checked_kernels", check->checked);
    json_figure(&json, "new_kernels", (Figure){check->unmatched, check->has_baseline});
    json_begin_array(&json, "violations");
  }
  VEC_EACH (const Outcome, outcome, &check->outcomes)
    VEC_EACH (const Violation, violation, &outcome->violations)
      if (cli->json)
        write_violation(cli, &json, outcome->kernel, violation);
      else
        print_violation(cli, outcome->kernel, violation);
  if (cli->json) {
    json_end_array(&json);
    cli_json_end(cli, &json);
  } else {
    print_verdict(cli, check, failures);
  }
  return failures ? STATUS_FOUND : STATUS_OK;
}

static int run(Cli *cli) {
  Check check = {0};
  const Model *model = read_options(cli, &check) ? cli_load_operands(cli) : NULL;
  U32Vec kernels = model ? cli_select(cli, model) : (U32Vec){0};
  if (!kernels.count)
    return STATUS_UNUSABLE;
  VEC_RESERVE(&cli->arena, &check.outcomes, kernels.count);
  check.checked = check.outcomes.count = kernels.count;
  Scorecards current = examine(cli, &check, model, kernels, check.outcomes.items);
  if (check.limits.require_buffer_ops)
    require_vendor(cli, &check, "require-buffer-ops", VENDOR_AMD, "AMD");
  if (check.limits.require_block_io)
    require_vendor(cli, &check, "require-block-io", VENDOR_INTEL, "Intel");
  if (check.has_baseline && !compare_with_baseline(cli, &check, current))
    return STATUS_UNUSABLE;
  if (cli->warnings.messages.texts.count)
    add_unevaluated(cli, &check, NULL, "input",
                    S("part of the input cannot be read; see the warnings"));
  return report(cli, &check);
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
            {"target", NULL, "T", "for TTIR without metadata, as in `irlens explain`"},
            {"num-warps", NULL, "N", "likewise"},
            {0},
        },
    .run = run,
};
