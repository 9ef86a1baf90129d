#include "cli/pass_log.h"

#include "analysis/passes/log_records.h"
#include "cli/print/timeline_print.h"
#include "cli/table.h"

#include <inttypes.h>

enum { MAX_PIPELINES_SHOWN = 5 };

static const char cache_advice[] =
    "If this is Triton's output, the kernel probably came from its cache, and no pass ran.\n"
    "Run again with TRITON_ALWAYS_COMPILE=1, and save the standard error:\n"
    "  MLIR_ENABLE_DUMP=1 TRITON_ALWAYS_COMPILE=1 python program.py 2> passes.log";

const PassLog *cli_load_log(Cli *cli) {
  if (!cli->operands.count) {
    cli_usage_error(cli, "name a log to read");
    return NULL;
  }
  const Model *model = cli_read(cli, cli->operands.items, cli->operands.count);
  if (!model)
    return NULL;
  if (!model->logs.count) {
    cli_fail(cli, "found no pass dump and no debug record in %s\n\n%s",
             cli_quoted_operands(cli).ptr, cache_advice);
    return NULL;
  }
  Str start = cli_text(cli, "input");
  const PassLog *log = pass_log_read(&cli->arena, model, start, &cli->warnings);
  if (start.ptr && !log->has_start) {
    cli_fail(cli, "cannot use %s as the starting IR", start.ptr);
    return NULL;
  }
  return log;
}

U32Vec cli_select_pipelines(Cli *cli, const PassLog *log) {
  Str wanted = cli_text(cli, "kernel");
  U32Vec chosen = pass_log_select(&cli->arena, log, wanted);
  if (!log->pipelines.count) {
    cli_fail(cli, "found no pass dump in %s; `irlens log` reads debug records\n\n%s",
             cli_quoted_operands(cli).ptr, cache_advice);
  } else if (!chosen.count) {
    Interner names = {0};
    Buf list = {0};
    VEC_EACH (const Pipeline, pipeline, &log->pipelines) {
      uint32_t known = names.texts.count;
      if (intern(&cli->arena, &names, pipeline->kernel) == known)
        buf_printf(&list, "\n  %.*s", STR_ARG(pipeline->kernel));
    }
    cli_fail(cli, "no compile in the log is of '%s'. These are here:%s", wanted.ptr,
             buf_finish(&list, &cli->arena).ptr);
  }
  return chosen;
}

void print_log_summary(Cli *cli, const Model *model, Str paths) {
  Term *out = &cli->out;
  const PassLog *log = pass_log_read(&cli->arena, model, (Str){0}, &cli->warnings);
  U32Vec chosen = pass_log_select(&cli->arena, log, cli_text(cli, "kernel"));
  for (uint32_t i = 0; i < MIN(chosen.count, MAX_PIPELINES_SHOWN); i++) {
    Timeline timeline = timeline_of(&cli->arena, log, chosen.items[i], (TimelineOptions){0});
    changes_measure(&(Comparer){log, cli->jobs, &cli->warnings}, timeline.changes.items,
                    timeline.changes.count);
    timeline_print_title(out, log, &timeline);
    timeline_print_highlights(out, &cli->arena, &timeline);
  }
  if (chosen.count > MAX_PIPELINES_SHOWN)
    term_printf(out, STYLE_DIM, "and %u more compiles\n", chosen.count - MAX_PIPELINES_SHOWN);
  uint64_t records = 0;
  VEC_EACH (const LogGap, gap, &log->gaps)
    records += log_records_count(gap, &cli->warnings);
  if (records)
    term_printf(out, STYLE_BOLD, "%" PRIu64 " debug record%s\n", records, records == 1 ? "" : "s");

  Table table = {.arena = &cli->arena, .indent = 2};
  const struct {
    bool applies;
    const char *command, *options, *purpose;
  } next[] = {
      {chosen.count, "passes", "", "what each pass changed"},
      {chosen.count, "passes", " --pass P --diff", "one pass's diff"},
      {chosen.count, "blame", " --op NAME", "which pass created, changed and erased an op"},
      {records, "log", "", "the debug records, by op and Python line"},
      {true, "report", " -o report.html", "all of it as a web page"},
  };
  for (size_t i = 0; i < COUNT_OF(next); i++)
    if (next[i].applies) {
      table_row(&table);
      table_printf(&table, STYLE_PLAIN, "irlens %s %.*s%s", next[i].command, STR_ARG(paths),
                   next[i].options);
      table_text(&table, STYLE_DIM, str_of(next[i].purpose));
    }
  term_newline(out);
  table_print(&table, out);
}
