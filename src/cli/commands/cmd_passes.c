#include "cli/commands/pass_extract.h"
#include "cli/pass_log.h"
#include "cli/print/diff_print.h"
#include "cli/print/timeline_print.h"
#include "query/timeline_json.h"

// A long diff goes out in pieces, so that the terminal's buffer does not grow to hold a copy.
enum { PIECE_BYTES = 64 << 10 };

typedef struct {
  Cli *cli;
  uint32_t context;
} Printer;

static void render_diff(void *context, const Diff *diff, Buf *out) {
  const Printer *p = context;
  Term part = term_part(&p->cli->out);
  diff_print(&part, diff, (DiffPrintOptions){p->context});
  *out = part.buf;
}

static void print_diffs(void *context, const Timeline *timeline, const TimelineEntry *entry,
                        const Buf *diffs) {
  Cli *cli = ((const Printer *)context)->cli;
  bool is_named = cli_text(cli, "pass").ptr;
  if (!is_named && !entry->pass->failed && timeline_change(timeline, entry).changed == ANSWER_NO)
    return;
  // A step's diff repeats a part of its pass's, so it is shown only on request.
  for (uint32_t step = 0; step <= (is_named ? entry->pass->steps.count : 0); step++) {
    timeline_print_heading(&cli->out, &cli->arena, timeline, entry, step);
    if (!step && entry->pass->failed)
      print_diagnostic(&cli->out, entry->pass);
    for (Str rest = buf_str(&diffs[entry->change + step]); rest.len;
         rest = str_drop(rest, PIECE_BYTES))
      term_add_part(&cli->out, str_head(rest, PIECE_BYTES));
  }
  term_flush(&cli->out);
}

// Says how to learn what the log leaves unknown at either end.
static void print_advice(Term *out, const Timeline *timeline) {
  const Pipeline *pipeline = timeline->pipeline;
  const Pass *first = timeline->entries.items[0].pass, *last = VEC_LAST(&timeline->entries)->pass;
  if (first == pipeline->passes.items && first->focus.before == NO_INDEX &&
      first->focus.after != NO_INDEX)
    term_printf(out, STYLE_DIM, "The log does not show the starting IR; give it with --input.\n");
  if (last == VEC_LAST(&pipeline->passes) && last->whole.after == NO_INDEX && !last->failed &&
      last->focus.before != NO_INDEX && pipeline->joined_kernel == NO_INDEX)
    term_printf(out, STYLE_DIM,
                "The log does not show the last pass's result. For Triton, name the kernel's "
                "cache folder too.\n");
}

// With a known `context`, it prints diffs and no table.
static void print_timelines(Cli *cli, Comparer comparer, const Timelines *timelines,
                            Figure context) {
  const PassLog *log = comparer.log;
  VEC_EACH (Timeline, timeline, timelines) {
    if (timeline != timelines->items)
      term_newline(&cli->out);
    if (log->pipelines.count > 1)
      term_printf(&cli->out, STYLE_DIM,
                  "compile %td: ", timeline->pipeline - log->pipelines.items + 1);
    if (context.known) {
      term_printf(&cli->out, STYLE_BOLD, "%.*s\n", STR_ARG(timeline->pipeline->kernel));
      timeline_walk(comparer, timeline, render_diff, print_diffs,
                    &(Printer){cli, (uint32_t)context.value});
    } else {
      changes_measure(&comparer, timeline->changes.items, timeline->changes.count);
      timeline_print_title(&cli->out, log, timeline);
      timeline_print_table(&cli->out, &cli->arena, timeline, !cli_flag(cli, "changed"));
    }
    if (timeline == VEC_LAST(timelines))
      print_advice(&cli->out, timeline);
  }
}

static Timelines choose_timelines(Cli *cli, const PassLog *log) {
  Timelines timelines = {0};
  U32Vec pipelines = cli_select_pipelines(cli, log);
  Figure compile = cli_number(cli, "compile", 1, log->pipelines.count);
  Str wanted = cli_text(cli, "pass");
  VEC_EACH (const uint32_t, index, &pipelines) {
    TimelineOptions options = {.fold_cleanup = cli_flag(cli, "fold-cleanup")};
    if (wanted.ptr)
      options.wanted = pipeline_find_passes(&cli->arena, &log->pipelines.items[*index], wanted);
    if ((!wanted.ptr || options.wanted) && (!compile.known || compile.value == *index + 1))
      VEC_PUSH(&cli->arena, &timelines, timeline_of(&cli->arena, log, *index, options));
  }
  if (!timelines.count)
    cli_fail(cli, "no pass matches these options; `irlens passes %s` lists them all",
             cli_quoted_operands(cli).ptr);
  return timelines;
}

static int run(Cli *cli) {
  Figure context = {cli_number_or(cli, "context", 0, INT32_MAX, DIFF_DEFAULT_CONTEXT),
                    cli_flag(cli, "diff")};
  if (cli_flag(cli, "before") && !cli_text(cli, "extract").ptr)
    cli_usage_error(cli, "--before goes with --extract");
  if (cli_flag(cli, "test") && !(cli_flag(cli, "extract") && cli_flag(cli, "pass")))
    cli_usage_error(cli, "--test goes with --pass and --extract");
  const PassLog *log = cli_load_log(cli);
  Timelines timelines = choose_timelines(cli, log);
  if (cli_text(cli, "extract").ptr)
    return extract_passes(cli, log, timelines);
  Comparer comparer = {log, cli->jobs, &cli->warnings};
  if (cli->json)
    json_timelines(cli_json(cli), comparer, &timelines, context);
  else
    print_timelines(cli, comparer, &timelines, context);
  return STATUS_OK;
}

const Command command_passes = {
    .name = "passes",
    .rank = 50,
    .usage = "LOG... [--input IR] [--diff] [--pass P] [--fold-cleanup]",
    .summary = "show what each pass changed",
    .description =
        "Lists the passes in a log of IR dumps, with the ops that each added, removed and edited.\n"
        "It reads MLIR_ENABLE_DUMP, LLVM_IR_ENABLE_DUMP, --mlir-print-ir-* and -print-after-all.\n"
        "Renumbered values and aliases are no change.\n",
    .examples = "MLIR_ENABLE_DUMP=1 TRITON_ALWAYS_COMPILE=1 python program.py 2> passes.log\n"
                "irlens passes passes.log --fold-cleanup --changed\n"
                "irlens passes passes.log --pass tritongpu-coalesce --diff\n"
                "irlens passes passes.log --pass tritongpu-coalesce --before --extract in.mlir\n"
                "irlens passes capture --pass tritongpu-pipeline --test --extract bug.mlir\n",
    .shared = TAKES_JSON | TAKES_KERNEL | TAKES_JOBS,
    .options =
        (const Option[]){
            {"input", NULL, "IR", "the IR that the compiler was given"},
            {"diff", "d", NULL, "print each pass's diff"},
            {"context", "U", "N", "unchanged lines around each change (default: 3)"},
            {"pass", "p", "P", "only this pass: its number, flag or name; FLAG:N is its Nth run"},
            {"compile", NULL, "N", "only the Nth compile in the log"},
            {"changed", NULL, NULL, "leave the passes that changed nothing out of the table"},
            {"fold-cleanup", NULL, NULL, "merge canonicalize, CSE and DCE into the pass before"},
            {"extract", NULL, "PATH",
             "write the IR after --pass to a file or -; or every pass's to a folder"},
            {"before", NULL, NULL, "extract the IR before the pass"},
            {"test", NULL, NULL, "extract it as a lit test to send upstream, without your paths"},
            {0},
        },
    .run = run,
};
