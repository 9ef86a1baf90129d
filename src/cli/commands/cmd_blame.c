#include "cli/pass_log.h"
#include "cli/print/timeline_print.h"
#include "io/file.h"
#include "query/history_json.h"

// One Python line becomes thousands of LLVM ops, so the terminal stops here unless asked.
enum { MAX_OPS_SHOWN = 40, MAX_NAMES_SUGGESTED = 8 };

static void explain_no_match(Cli *cli, const Blame *blame) {
  if (blame->ir_line) {
    warn(&cli->warnings, "that line holds no op%s",
         blame->op.len || blame->line.line ? " that the other options admit" : "");
    return;
  }
  if (blame->line.line && !blame->has_sources) {
    warn(&cli->warnings, "this log records no source lines; print it with --mlir-print-debuginfo");
    return;
  }
  Buf text = {0};
  buf_printf(&text, "no op%s%.*s", blame->op.len ? " named " : "", STR_ARG(blame->op));
  buf_printf(&text, "%s%.*s", blame->line.line ? " comes from line " : " is in this log",
             STR_ARG(cli_text(cli, "line")));
  const StrVec *names = &blame->similar_names.texts;
  for (uint32_t i = 0; i < MIN(names->count, MAX_NAMES_SUGGESTED); i++)
    buf_printf(&text, "%s%.*s", i ? ", " : "; there is ", STR_ARG(names->items[i]));
  warn(&cli->warnings, "%.*s", STR_ARG(buf_str(&text)));
  buf_free(&text);
}

// Under USE_IR_LOC, and in IR that was read from a file, the ops' locations name a stage's file.
static bool names_ir(Cli *cli, const Blame *blame) {
  Str file = blame->line.file;
  Stage stage = stage_named(path_extension(file));
  if (stage_named(file) != STAGE_COUNT)
    return true;
  if (stage != STAGE_TTIR && stage != STAGE_TTGIR)
    return false;
  Arena scratch = {0};
  Str location = arena_printf(&cli->arena, "%.*s\":", STR_ARG(path_base(file)));
  bool is_location = false;
  VEC_EACH (const uint32_t, index, &blame->pipelines) {
    Transition ir = VEC_LAST(&blame->log->pipelines.items[*index].passes)->whole;
    SnapshotId last = ir.before == NO_INDEX ? ir.after : ir.before;
    is_location |=
        str_contains(snapshot_load(&scratch, blame->log, last, &cli->warnings), location);
    arena_reset(&scratch);
  }
  arena_free(&scratch);
  return !is_location;
}

static void find_ir_line(Cli *cli, Blame *blame) {
  Str text = cli_text(cli, "ir-line");
  LineQuery where;
  if (!text.ptr && blame->line.file.len && names_ir(cli, blame)) {
    text = cli_text(cli, "line");
    blame->line = (LineQuery){0};
  }
  if (!text.ptr)
    return;
  if (!line_query_parse(text, &where))
    cli_usage_error(cli, "--ir-line is STAGE:N, FILE:N or N, such as ttgir:57, not '%s'", text.ptr);
  IrLine *line = ARENA_NEW(&cli->arena, IrLine, 1);
  *line = ir_line_find(&cli->arena, blame->log, blame->pipelines, where, &cli->warnings);
  blame->ir_line = line;
  if (line->why)
    cli_fail(cli, "cannot follow %s: %s", text.ptr, line->why);
}

static int run(Cli *cli) {
  Blame blame = {&cli->arena, &cli->warnings, .op = cli_text(cli, "op"), .line = cli_line(cli)};
  if (!blame.op.len && !blame.line.line && !cli_flag(cli, "ir-line"))
    cli_usage_error(cli,
                    "say which ops to follow, with --op NAME, --line FILE:N or --ir-line STAGE:N");
  blame.log = cli_load_log(cli);
  blame.pipelines = cli_select_pipelines(cli, blame.log);
  find_ir_line(cli, &blame);
  if (cli->json)
    json_blame(cli_json(cli), &blame);
  else
    print_blame(&cli->out, &blame, cli_flag(cli, "all") ? UINT32_MAX : MAX_OPS_SHOWN);
  if (!blame.found)
    explain_no_match(cli, &blame);
  return STATUS_OK;
}

const Command command_blame = {
    .name = "blame",
    .rank = 60,
    .usage = "LOG (--op NAME | --line FILE:N | --ir-line STAGE:N)",
    .summary = "name the passes that created, changed and erased an op",
    .description =
        "Follows ops through a pass log: the pass that created each, those that changed its\n"
        "layout, type or attributes, and the one that erased it, with what replaced it.\n"
        "Those that last until the lowering, or to the end, come first. --op and --line combine.\n",
    .examples = "irlens blame passes.log --op ttg.convert_layout\n"
                "irlens blame passes.log --line matmul.py:21 --op load\n"
                "irlens blame capture --kernel matmul --ir-line ttgir:57\n",
    .shared = TAKES_ALL,
    .options =
        (const Option[]){
            {"op", NULL, "NAME", "ops with this name; its dialect may be left out"},
            {"line", NULL, "FILE:N", "ops that came from this Python line"},
            {"ir-line", NULL, "WHERE:N",
             "the op on this line of a stage, of an IR file or of the log"},
            {"input", NULL, "IR", "the IR that the log started from"},
            {"all", NULL, NULL, "print every op that matches, not only the first 40"},
            {0},
        },
    .run = run,
};
