#include "analysis/compare/compiles.h"
#include "cli/page.h"
#include "cli/print/compare.h"
#include "cli/print/compile_list.h"
#include "cli/print/findings_print.h"
#include "cli/print/kernel_print.h"
#include "model/join.h"
#include "query/compare_json.h"
#include "query/compile_list_json.h"

static void read_options(Cli *cli, Comparison *c, CompareDisplay *display) {
  int64_t context = cli_number_or(cli, "context", 0, INT32_MAX, DIFF_DEFAULT_CONTEXT);
  Str stage = cli_text(cli, "stage");
  c->stage = stage.ptr ? stage_named(stage) : STAGE_COUNT;
  *display = (CompareDisplay){cli, c, (uint32_t)context, cli_flag(cli, "full"),
                              cli_flag(cli, "stat") || cli_flag(cli, "output")};
  display->wants_lines = display->full || stage.ptr || cli_flag(cli, "context");
  display->wants_pairs = display->wants_lines || cli_flag(cli, "kernel");
  if (stage.ptr && (c->stage == STAGE_COUNT || !stage_is_text(c->stage)))
    cli_usage_error(cli, "--stage takes source, ttir, ttgir, mlir, llir, ptx, amdgcn or sass");
  if (!cli->operands.count || cli->operands.count > SIDE_COUNT)
    cli_usage_error(cli,
                    "name two things to compare: IR files, kernels, caches, traces or pass logs");
  if (cli->operands.count == SIDE_COUNT && strcmp(cli->operands.items[BEFORE], "-") == 0 &&
      strcmp(cli->operands.items[AFTER], "-") == 0)
    cli_usage_error(cli, "only one of the two can be the standard input");
  if (str_eq(cli_text(cli, "output"), S("-")))
    cli_usage_error(cli, "-o takes a file here, because the results go to the standard output");
  if (cli_list(cli, "kernel").count > SIDE_COUNT)
    cli_usage_error(cli, "give --kernel once for both sides, or once for each");
}

static void load_side(Cli *cli, Comparison *c, Side side) {
  bool is_shared = side == cli->operands.count;
  const char *path = c->paths[side] = cli->operands.items[is_shared ? BEFORE : side];
  uint32_t earlier_warnings = cli->warnings.losses.texts.count;
  const Model *model = is_shared ? c->sets[BEFORE].model : cli_load(cli, &path, 1);
  StrVec names = cli_list(cli, "kernel");
  Str wanted = names.count ? names.items[MIN(side, names.count - 1)] : (Str){0};
  c->sets[side] = cli_kernel_set(cli, model, kernels_select(&cli->arena, model, wanted));
  c->logs[side] = is_shared
                      ? c->logs[BEFORE]
                      : pass_log_read(&cli->arena, model, (Str){0}, cli->jobs, &cli->warnings);
  c->chosen_pipelines[side] = pipelines_select(&cli->arena, c->logs[side], wanted);
  Gaps gaps = loading_gaps(c->sets[side], &cli->warnings.losses.texts, earlier_warnings);
  VEC_EACH (const Gap, gap, &gaps)
    VEC_PUSH(&cli->arena, &c->gaps, (Gap){GAP_INPUT, .why = gap->why, .index = NO_INDEX});
  if (c->sets[side].kernels.count || c->chosen_pipelines[side].count)
    return;
  if (wanted.len)
    cli_fail(cli, "no kernel in %s has the name or hash '%s'", path, wanted.ptr);
  cli_fail(cli, "%s holds no kernel and no pass dumps", path);
}

static int list_compiles(Cli *cli) {
  if (cli->operands.count != 1)
    cli_usage_error(cli, "--list takes one input");
  KernelSet compiles = cli_kernels(cli, cli_load_operands(cli));
  compiles.kernels = compiles_in_order(&cli->arena, compiles.model, compiles.kernels);
  if (cli->json)
    json_compile_list(cli_json(cli), compiles);
  else
    print_compile_list(cli, compiles);
  return STATUS_OK;
}

// Narrows a side to one kernel, and to the passes that made it.
static void keep_only(Cli *cli, Comparison *c, Side side, uint32_t index) {
  const Kernel *kernel = &c->sets[side].model->kernels.items[index];
  U32Vec kernels = {0}, pipelines = {0};
  VEC_PUSH(&cli->arena, &kernels, index);
  VEC_EACH (const uint32_t, each, &c->chosen_pipelines[side])
    if (!pipelines.count &&
        pipeline_kernel(c->logs[side], &c->logs[side]->pipelines.items[*each]) == kernel)
      VEC_PUSH(&cli->arena, &pipelines, *each);
  c->sets[side].kernels = kernels;
  c->chosen_pipelines[side] = pipelines;
}

static const char *list_command(Cli *cli, const Comparison *c, Side side) {
  StrVec names = cli_list(cli, "kernel");
  Str name =
      names.count ? shell_quote(&cli->arena, names.items[MIN(side, names.count - 1)]) : S("");
  return arena_printf(&cli->arena, "irlens diff %s%s%s --list",
                      shell_quote(&cli->arena, str_of(c->paths[side])).ptr,
                      names.count ? " --kernel " : "", name.ptr)
      .ptr;
}

static void choose_events(Cli *cli, Comparison *c) {
  Str rest = cli_text(cli, "events");
  uint32_t events[SIDE_COUNT];
  if (!str_take_u32(&rest, &events[BEFORE]) || !str_eat(&rest, S(",")) ||
      !str_take_u32(&rest, &events[AFTER]) || rest.len)
    cli_usage_error(cli, "--events takes two numbers, such as 0,1");
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    U32Vec compiles = compiles_in_order(&cli->arena, c->sets[side].model, c->sets[side].kernels);
    if (!compiles.count)
      cli_fail(cli, "%s is a pass log, so choose from it with --kernel, and not --events",
               c->paths[side]);
    if (events[side] >= compiles.count)
      cli_fail(cli, "there is no event %u: `%s` shows 0 to %u", events[side],
               list_command(cli, c, side), compiles.count - 1);
    keep_only(cli, c, side, compiles.items[events[side]]);
  }
}

// Within one input, two variants of one kernel need no choosing.
static void choose_sides(Cli *cli, Comparison *c) {
  if (cli->operands.count == SIDE_COUNT || cli_list(cli, "kernel").count == SIDE_COUNT)
    return;
  const Kernel *all = c->sets[BEFORE].model->kernels.items;
  U32Vec kernels = c->sets[BEFORE].kernels;
  if (kernels.count < SIDE_COUNT)
    cli_usage_error(cli, "name a second thing to compare %s with", c->paths[BEFORE]);
  if (kernels.count > SIDE_COUNT || !str_eq(all[kernels.items[0]].name, all[kernels.items[1]].name))
    cli_fail(cli, "name a second input, or choose two of `%s` with --events N,M",
             list_command(cli, c, BEFORE));
  for (Side side = BEFORE; side < SIDE_COUNT; side++)
    keep_only(cli, c, side, kernels.items[side]);
}

// Whether some text stage, or the one that was asked for, can be compared in a pair.
static bool have_common_stage(const Comparison *c) {
  VEC_EACH (const KernelPair, pair, &c->paired)
    if (c->stage == STAGE_COUNT || (kernel_has(pair_kernel(c, *pair, BEFORE), c->stage) &&
                                    kernel_has(pair_kernel(c, *pair, AFTER), c->stage)))
      return true;
  return !c->paired.count;
}

// One page over the kernels of both sides, each pair's first and second in turn.
static bool write_page(Cli *cli, const Comparison *c, const char *path) {
  Model both = {.python = c->sets[AFTER].model->python};
  both.python.copies = (PythonCopyList){0};
  U32Vec originals[SIDE_COUNT] = {0};
  Page page = {.model = &both, .jobs = cli->jobs};
  VEC_EACH (const KernelPair, pair, &c->pairs)
    for (Side side = BEFORE; side < SIDE_COUNT; side++) {
      if (pair->kernel[side] == NO_INDEX)
        continue;
      if (pair->kernel[!side] != NO_INDEX)
        VEC_PUSH(&cli->arena, &page.compared, both.kernels.count);
      if (side == BEFORE)
        VEC_PUSH(&cli->arena, &page.earlier, both.kernels.count);
      VEC_PUSH(&cli->arena, &page.kernels, both.kernels.count);
      VEC_PUSH(&cli->arena, &both.kernels, *pair_kernel(c, *pair, side));
      VEC_PUSH(&cli->arena, &originals[side], pair->kernel[side]);
      VEC_PUSH(&cli->arena, &originals[!side], NO_INDEX);
    }
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    model_join(&cli->arena, &both, c->sets[side].model, originals[side].items);
    VEC_PUSH(&cli->arena, &page.inputs, str_of(c->paths[side]));
  }
  return cli_write_report(cli, &page, path);
}

static void print_comparison(Cli *cli, Comparison *c, const CompareDisplay *display) {
  if (c->of_kernels)
    print_kernel_pairs(display);
  // The table has said what the passes of many kernels come to.
  if (display->wants_pairs || comparison_has_sole_pair(c) || !(c->differing || c->unpaired.count))
    print_pipeline_diffs(display);
  comparison_end(c);
  if (c->gaps.count) {
    term_printf(&cli->out, STYLE_WARNING, "\nNot compared\n");
    print_gaps(cli, NULL, &c->gaps, UINT32_MAX);
  }
}

// Unasked, only one pair has changed lines, and a kernel's stages have as many as on the terminal.
static CompareJsonOptions json_options(const Comparison *c, const CompareDisplay *display) {
  bool is_sole = c->of_kernels ? comparison_has_sole_pair(c) : c->pipelines.count == 1;
  CompareJsonOptions options = {
      {display->context, .no_rows = display->stat || !(is_sole || display->wants_lines)},
      !is_sole && !display->wants_pairs};
  unsigned stages = 0;
  for (Stage stage = 0; is_sole && c->of_kernels && stage < STAGE_COUNT; stage++)
    stages += kernel_has(pair_kernel(c, c->paired.items[0], AFTER), stage);
  options.diffs.max_rows = stages > 1 && !display->wants_lines ? ROWS_OF_ONE_PAIR : 0;
  return options;
}

static int run(Cli *cli) {
  Comparison *c = &(Comparison){0};
  CompareDisplay display;
  if (cli_flag(cli, "list"))
    return list_compiles(cli);
  read_options(cli, c, &display);
  load_side(cli, c, BEFORE);
  load_side(cli, c, AFTER);
  if (cli_flag(cli, "events"))
    choose_events(cli, c);
  else
    choose_sides(cli, c);
  c->of_kernels = c->sets[BEFORE].kernels.count && c->sets[AFTER].kernels.count;
  c->of_logs = c->chosen_pipelines[BEFORE].count && c->chosen_pipelines[AFTER].count &&
               c->stage == STAGE_COUNT;
  Str output = cli_text(cli, "output");
  Side of_log = c->sets[BEFORE].kernels.count ? AFTER : BEFORE;
  if (!c->of_kernels && !c->of_logs && c->stage == STAGE_COUNT)
    cli_fail(cli,
             "%s is a pass log, and %s is not. `irlens passes --extract` takes the IR out of a log",
             c->paths[of_log], c->paths[!of_log]);
  if (!c->of_kernels && (output.ptr || !c->of_logs))
    cli_usage_error(cli, "%s is for kernels and IR files, not for pass logs",
                    output.ptr ? "-o" : "--stage");

  comparison_begin(c);
  if (!have_common_stage(c))
    cli_fail(cli, "they do not both have %s", stage_info(c->stage)->title);
  if (output.ptr && !write_page(cli, c, output.ptr))
    return STATUS_UNUSABLE;
  if (cli->json)
    json_comparison(cli_json(cli), c, json_options(c, &display));
  else
    print_comparison(cli, c, &display);
  // A difference stands whatever else is missing. Sameness does not.
  if (!comparison_is_same(c))
    return STATUS_FOUND;
  if (c->gaps.count)
    cli_fail(cli, "part of the input is missing or unreadable, so they may differ there");
  return STATUS_OK;
}

const Command command_diff = {
    .name = "diff",
    .rank = 61,
    .usage = "A [B]",
    .summary = "compare two IR files, kernels, caches, traces or pass logs",
    .description =
        "Compares by meaning: renumbered values, labels and aliases are no change, and nor are\n"
        "locations. For many kernels it prints one table: those that got worse, by their\n"
        "estimated time and with the cause, and then the gains. --kernel adds each pair's detail.\n"
        "For pass logs it names the first pass after which their ops or layouts differ.\n"
        "To choose one kernel for each side, from two inputs or from one, give --kernel twice, or\n"
        "--events.\n"
        "The exit status is 1 if they differ, and 2 if a part that might differ cannot be read.\n",
    .examples = "irlens diff old-capture new-capture\n"
                "irlens diff before.ttgir after.ttgir\n"
                "irlens diff old-cache new-cache --kernel matmul --stage ttgir\n"
                "irlens diff ~/.triton/cache --kernel 3f2a --kernel 91c0\n"
                "irlens diff trace.ndjson --kernel matmul --events 0,1\n"
                "irlens diff good.log bad.log\n",
    .shared = TAKES_ALL,
    .options =
        (const Option[]){
            {"events", "e", "N,M", "compare compile N of A with compile M of B, or of A again"},
            {"list", "l", NULL, "number the compiles of A, for --events"},
            {"stage", "s", "S", "compare only this stage"},
            {"context", "U", "N", "unchanged lines around each change (default: 3)"},
            {"stat", NULL, NULL, "leave out the changed lines, and cut no table short"},
            {"full", NULL, NULL, "print every pair, with every changed line of every stage"},
            {"output", "o", "FILE", "also write the comparison of kernels as a web page"},
            {0},
        },
    .run = run,
};
