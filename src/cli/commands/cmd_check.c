#include "analysis/scorecard/baseline.h"
#include "base/english.h"
#include "cli/explain_options.h"
#include "cli/output.h"
#include "cli/print/annotations_print.h"
#include "cli/print/findings_print.h"
#include "cli/print/kernel_print.h"
#include "io/baseline_mark.h"
#include "io/file.h"
#include "model/log/lone_dump.h"
#include "query/baseline_json.h"
#include "query/check_json.h"

// The options override the file's limits for all kernels, and add to its waivers.
static void read_settings(Cli *cli, Settings *settings) {
  *settings = cli_settings(cli);
  for (Rule rule = 0; rule < RULE_COUNT; rule++) {
    const RuleInfo *info = rule_info(rule);
    if (cli_flag(cli, info->name))
      settings->limits.of[rule] =
          info->most ? cli_number(cli, info->name, info->least, info->most) : figure_of(1);
  }
  StrVec words = cli_list(cli, "ignore");
  VEC_EACH (const Str, word, &words)
    if (!waivers_add(&cli->arena, &settings->waivers, *word, (Str){0}, (Frame){0}))
      cli_usage_error(cli,
                      "--ignore is FILE:N, a kind or a cause such as small_block, KERNEL "
                      "or KERNEL:KIND, not '%s'",
                      word->ptr);
}

static void read_options(Cli *cli, Check *check, Format format) {
  read_settings(cli, &check->settings);
  cli_explain_options(cli);
  Str written = cli_text(cli, "write-baseline");
  check->only_records = written.ptr != NULL;
  check->is_partial = cli_flag(cli, "kernel");
  check->has_baseline = !written.ptr && (cli_flag(cli, "baseline") || check->settings.baseline.len);
  if (written.ptr && cli_flag(cli, "baseline"))
    cli_usage_error(cli, "give --baseline or --write-baseline, and not both");
  if (written.ptr && str_eq(written, S("-")) && (cli->json || format))
    cli_usage_error(
        cli, "--write-baseline takes a file here, because the results go to the standard output");
  for (Rule rule = RULE_TOLERANCE; rule < RULE_COUNT; rule++)
    if (!check->has_baseline && cli_flag(cli, rule_info(rule)->name))
      cli_usage_error(cli, "--%s applies to --baseline, which is not given", rule_info(rule)->name);
}

// Other JSON may look like a kernel's metadata, or quote some IR.
static bool holds_a_build(const Model *model) {
  VEC_EACH (const Kernel, kernel, &model->kernels)
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
      if (kernel_has(kernel, stage) &&
          (model->traces.count ||
           !str_eq(path_extension(str_of(kernel->stages[stage].path)), S("json"))))
        return true;
  return false;
}

// Those of an earlier build that --kernel means. A variant's counterpart may have another hash and
// other settings, and a baseline's file does not list them all.
static U32Vec earlier_kernels(Cli *cli, const Check *check, const Model *model) {
  Str wanted = cli_text(cli, "kernel");
  bool has_settings = str_contains(wanted, S("=")) || str_count_char(wanted, ':') > 1 ||
                      str_contains(wanted, S("2GiB"));
  return check_with_namesakes(
      check, model, has_settings ? (U32Vec){0} : kernels_select(&cli->arena, model, wanted));
}

// Adds those that --kernel names.
static void read_baseline_file(Cli *cli, const Check *check, const Blob *blob, Scorecards *cards) {
  Arena *arena = &cli->arena;
  Scorecards all = {0};
  Str error =
      baseline_read(arena, str_of(blob->path), blob_load(arena, blob, &cli->warnings), &all);
  if (error.len)
    cli_fail(cli, "%s%s. Write it anew with --write-baseline", blob->path, error.ptr);
  Model listed = {0};
  VEC_EACH (const Scorecard, card, &all)
    VEC_PUSH(arena, &listed.kernels, *card->kernel);
  U32Vec chosen = earlier_kernels(cli, check, &listed);
  VEC_EACH (const uint32_t, index, &chosen)
    VEC_PUSH(arena, cards, all.items[*index]);
}

static void compare_with_baseline(Cli *cli, Check *check) {
  StrVec given = cli_flag(cli, "baseline") ? cli_list(cli, "baseline")
                                           : (StrVec){&check->settings.baseline, 1};
  const char **paths = ARENA_NEW(&cli->arena, const char *, given.count);
  for (uint32_t i = 0; i < given.count; i++)
    paths[i] = given.items[i].ptr;
  uint32_t earlier_losses = cli->warnings.losses.texts.count;
  Model *model = cli_read(cli, paths, given.count);
  lone_dump_to_kernel(model, &cli->warnings);
  if (!model->baselines.count && !holds_a_build(model))
    cli_fail(cli,
             "%s is no baseline. Give a file from `irlens check --write-baseline`, or an "
             "earlier capture, cache, dump folder or trace",
             paths[0]);
  Scorecards cards = {0};
  VEC_EACH (const Blob, blob, &model->baselines)
    read_baseline_file(cli, check, blob, &cards);
  KernelSet set = cli_kernel_set(cli, model, earlier_kernels(cli, check, model));
  scorecards_add(set, &cards);
  Gaps gaps = loading_gaps(set, &cli->warnings.losses.texts, earlier_losses);
  check_baseline(check, cards, &gaps);
}

static void report(Cli *cli, const Check *check, Format format) {
  if (cli->json) {
    json_check(cli_json(cli), check);
  } else if (format) {
    Annotations annotations = annotations_of_check(&cli->arena, check);
    print_annotations(cli, &annotations, format);
  } else {
    print_check(cli, check);
  }
}

// The kernels that the file at `path` has a record of, and `cards` do not.
static StrVec kernels_dropped(Arena *arena, const char *path, Scorecards cards) {
  Str text = strcmp(path, "-") == 0 ? (Str){0} : blob_load_file(arena, path, BLOB_MAX_BYTES);
  Scorecards earlier = {0};
  if (baseline_begins(text))
    baseline_read(arena, str_of(path), text, &earlier);
  Interner names = {0};
  VEC_EACH (const Scorecard, card, &cards)
    intern(arena, &names, card->kernel->name);
  uint32_t kept = names.texts.count;
  VEC_EACH (const Scorecard, card, &earlier)
    intern(arena, &names, card->kernel->name);
  return (StrVec){names.texts.items + kept, names.texts.count - kept};
}

// A baseline that lacks a kernel would let that kernel pass ever after.
static int write_baseline(Cli *cli, const Check *check, Format format) {
  const char *path = cli_text(cli, "write-baseline").ptr;
  if (check->violations.count) {
    report(cli, check, format);
    cli_note(cli, "wrote no baseline, because it would be incomplete");
    return STATUS_FOUND;
  }
  Str text = baseline_text(&cli->arena, check->cards);
  StrVec dropped = kernels_dropped(&cli->arena, path, check->cards);
  if (!cli_write(cli, OUTPUT_BASELINE, path, &text, 1))
    return STATUS_UNUSABLE;
  if (dropped.count)
    warn_harmless(&cli->warnings, "%s no longer guards %s", path,
                  names_listed(&cli->arena, dropped).ptr);
  if (cli->json)
    report(cli, check, format);
  else if (strcmp(path, "-") != 0)
    cli_note(cli, "wrote %s: %u kernel%s", path, check->cards.count, plural_s(check->cards.count));
  return STATUS_OK;
}

static int run(Cli *cli) {
  Check check = {.inputs = cli->operands.items, .input_count = cli->operands.count};
  Format format = cli_format(cli);
  read_options(cli, &check, format);
  const Model *model = cli_load_operands(cli);
  Given given = cli_given(cli, model);
  if (!given.set.kernels.count && !given.intake.messages.failures.count)
    cli_found_no_kernel(cli, model);
  check_kernels(&check, given.set);
  if (check.has_baseline)
    compare_with_baseline(cli, &check);
  check_finish(&check, &given.intake);
  if (check.only_records)
    return write_baseline(cli, &check, format);
  report(cli, &check, format);
  return check.violations.count ? STATUS_FOUND : STATUS_OK;
}

const Command command_check = {
    .name = "check",
    .rank = 45,
    .usage = "PATH... [LIMIT...] [--baseline PATH | --write-baseline FILE]",
    .summary = "fail on a high finding, a broken limit or a regression, for CI",
    .description =
        "Prints `file:line: message` for each violation, and exits with 1 if there is any.\n"
        "With no limit and no baseline, each high finding is one. A failed compile always is,\n"
        "and so is anything that was given and could not be judged.\n"
        "Against a baseline, it fails on harm: a new defect, a narrower access, new spills, fp64\n"
        "or atomics, lost matrix instructions or pipelining, lower occupancy, a slower estimate.\n"
        "`# irlens: ignore[KIND]` waives a kind on its line, or on a `def` for that function.\n"
        "Options can also stand in irlens.toml, or under [tool.irlens] in pyproject.toml.\n",
    .examples = "irlens check capture\n"
                "irlens check capture --write-baseline irlens-baseline.json\n"
                "irlens check capture --baseline irlens-baseline.json --format github\n"
                "irlens check cache --min-width 128 --ignore small_block --no-spills\n"
                "irlens check cache --kernel matmul --max-registers 168 --max-shared 98304\n",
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
            {"baseline", NULL, "PATH", "nothing is worse than in this baseline, or these kernels"},
            {"write-baseline", NULL, "FILE", "record the kernels as a small JSON file to commit"},
            {"max-slowdown", NULL, "PERCENT", "let the estimated time rise by this (default: 5)"},
            {"tolerance", NULL, "PERCENT", "hold registers and shared memory to this growth"},
            {"ignore", NULL, "WHAT", "waive FILE:N, a kind, a cause, KERNEL or KERNEL:KIND"},
            GATE_OPTIONS,
            EXPLAIN_OPTIONS,
            CARD_OPTION,
            {0},
        },
    .run = run,
};
