#include "cli/print/summary.h"

#include "analysis/launch/variant_labels.h"
#include "analysis/passes/log_records.h"
#include "cli/print/cost_print.h"
#include "cli/print/findings_print.h"
#include "cli/print/kernel_print.h"
#include "cli/print/next_steps.h"
#include "cli/print/timeline_print.h"
#include "query/cost_json.h"
#include "query/findings_json.h"
#include "query/kernel_json.h"

#include <inttypes.h>

enum { MAX_FINDINGS_SHOWN = 5, MAX_PIPELINES_SHOWN = 5 };
enum { SCREEN_ROWS = 40, SCREEN_COLUMNS = 100 };

// The first of these that fits the screen is used.
typedef struct {
  uint32_t times;
  Brevity findings;
} Cut;

static const Cut cuts[] = {{8, {3, 2, true}},  {8, {2, 1, true}},  {5, {2, 1, true}},
                           {5, {2, 1, false}}, {5, {1, 1, false}}, {3, {1, 1, false}}};

static void print_logs(Cli *cli, const PassLog *log, NextStep report) {
  Term *out = &cli->out;
  U32Vec chosen = pipelines_select(&cli->arena, log, cli_text(cli, "kernel"));
  for (uint32_t i = 0; i < MIN(chosen.count, MAX_PIPELINES_SHOWN); i++) {
    Timeline timeline = timeline_of(&cli->arena, log, chosen.items[i], (TimelineOptions){0});
    changes_measure(&(Comparer){log, cli->jobs, &cli->warnings}, timeline.changes.items,
                    timeline.changes.count);
    timeline_print_title(out, log, &timeline);
    timeline_print_highlights(out, &cli->arena, &timeline);
  }
  term_more(out, 0, chosen.count, MAX_PIPELINES_SHOWN, " compiles");
  uint64_t records = 0;
  VEC_EACH (const LogGap, gap, &log->gaps)
    records += log_records_count(gap, &cli->warnings);
  if (records)
    term_printf(out, STYLE_BOLD, "%" PRIu64 " debug record%s\n", records,
                plural_s((int64_t)records));

  const NextStep steps[] = {
      {chosen.count, "passes", "", "what each pass changed"},
      {chosen.count, "passes", " --pass P --diff", "one pass's diff"},
      {chosen.count, "blame", " --op NAME", "which pass created, changed and erased an op"},
      {records, "log", "", "the debug records, by op and Python line"},
      report,
  };
  print_next_steps(cli, steps, COUNT_OF(steps));
}

static void suggest_closer_look(Cli *cli, const Model *model, const Kernel *kernel, bool is_shown,
                                NextStep report) {
  Arena *arena = &cli->arena;
  const char *choice = kernel_choice(cli, model, kernel);
  bool is_other_mlir = kernel_has(kernel, STAGE_MLIR);
  bool has_triton_ir = kernel_has(kernel, STAGE_TTIR) || kernel_has(kernel, STAGE_TTGIR);
  const NextStep steps[] = {
      {!is_shown, "info", choice, "one kernel in full"},
      {has_triton_ir, "explain", choice, "why each access is as wide as it is"},
      {is_other_mlir, "show", choice, "the IR, with its source lines"},
      {!is_other_mlir, "show", arena_printf(arena, "%s -s python", choice).ptr,
       "what each line became"},
      {model->logs.count, "passes", choice, "what each pass changed"},
      {model->traces.count, "launches", "", "launches, compile times and autotuning"},
      report,
  };
  print_next_steps(cli, steps, COUNT_OF(steps));
}

// In a sweep, only they tell the rows apart. NULL for the kernels of several functions.
static const Str *sweep_labels(KernelSet set) {
  const Kernel *kernels = set.model->kernels.items;
  VEC_EACH (const uint32_t, index, &set.kernels)
    if (!str_eq(kernels[*index].name, kernels[set.kernels.items[0]].name))
      return NULL;
  return set.kernels.count > 1 ? variant_labels(set) : NULL;
}

// What a run with times shows.
typedef struct {
  const Model *model;
  const RunTimes *run;
  const Ranking *ranking;
  const Str *labels;
  NextStep report;
} Screen;

// False, with nothing printed, if no kernel has a time.
static bool print_screen(Cli *cli, Screen s, const Cut *cut) {
  if (!print_run_times(cli, s.model, s.run, s.ranking->measurements, cut->times, s.labels))
    return false;
  print_best_changes(cli, s.model, s.ranking, cut->findings);
  const NextStep steps[] = {
      {true, "cost", heaviest_choice(cli, s.model, s.run), "a kernel's time, line by line"},
      {true, "info", "", "registers, spills, widths and loops"},
      s.report,
  };
  print_next_steps(cli, steps, COUNT_OF(steps));
  return true;
}

static bool fits(Cli *cli, Screen screen, const Cut *cut) {
  Term real = cli->out;
  cli->out = (Term){.fd = -1, .columns = SCREEN_COLUMNS};
  print_screen(cli, screen, cut);
  size_t rows = 0;
  for (Str rest = buf_finish(&cli->out.buf, &cli->arena), line; str_next_line(&rest, &line);)
    rows += MAX((term_width(line) + SCREEN_COLUMNS - 1) / SCREEN_COLUMNS, 1);
  cli->out = real;
  return rows <= SCREEN_ROWS;
}

bool print_summary(Cli *cli, const Model *model, SummaryEnd end) {
  Given given = cli_given(cli, model);
  KernelSet set = given.set;
  U32Vec kernels = set.kernels;
  Ranking ranking = cli_rank_findings(&given);
  if (!kernels.count && !given.log && ranking_is_blank(&ranking))
    return false;
  const Measurements *times = ranking.measurements;
  RunTimes run = run_times(&cli->arena, model, ranking.times, times, !cli_flag(cli, "kernel"));
  if (cli->json) {
    json_kernels(cli_json(cli), set, NULL, times,
                 kernels.count == 1 ? KERNEL_DETAIL : KERNEL_COUNTS);
    json_run_times(cli_json(cli), model, &run);
    json_findings(cli_json(cli), model, &ranking);
    return true;
  }
  NextStep report = {end == SUGGEST_REPORT, "report", " -o report.html", "all of it as a web page"};
  Screen screen = {model, &run, &ranking, sweep_labels(set), report};
  const Cut *cut = cuts;
  while (cut + 1 < cuts + COUNT_OF(cuts) && !fits(cli, screen, cut))
    cut++;
  if (print_screen(cli, screen, cut))
    return true;
  print_findings(cli, model, &ranking, MAX_FINDINGS_SHOWN);
  if (!kernels.count) {
    if (given.log)
      print_logs(cli, given.log, report);
    return true;
  }
  uint32_t index = ranking.findings.count ? ranking.findings.items[0].kernel : NO_INDEX;
  const Kernel *worst = &model->kernels.items[index == NO_INDEX ? kernels.items[0] : index];
  if (kernels.count == 1)
    print_kernel_detail(
        &cli->out,
        view_open(&cli->arena, model, &model->kernels.items[kernels.items[0]], &cli->warnings));
  else
    print_kernel_table(cli, set, MAX_KERNELS_SHOWN);
  suggest_closer_look(cli, model, worst, kernels.count == 1, report);
  return true;
}
