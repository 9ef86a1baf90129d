#include "capture/session.h"
#include "cli/compile_options.h"
#include "cli/page.h"
#include "cli/print/summary.h"
#include "io/file.h"
#include "model/capture.h"

#include <errno.h>
#include <signal.h>

// A launch takes a few kilobytes, and a training run makes millions.
enum { DEFAULT_MAX_LAUNCHES = 10000 };
enum { DEFAULT_TENSOR_MIB = 1024 };
enum { NOTICED_ROUNDS = 10 }; // of disassembling, each of about half a second

// From an option that may be repeated, or hold commas.
static StrVec read_names(Cli *cli, const char *option, const char *example) {
  StrVec lists = cli_list(cli, option), names = {0};
  VEC_EACH (Str, list, &lists)
    for (Str rest = *list, name; str_next(&rest, ',', &name);)
      if (str_trim(name).len)
        VEC_PUSH(&cli->arena, &names, str_trim(name));
  if (lists.count && !names.count)
    cli_usage_error(cli, "--%s needs %s", option, example);
  return names;
}

// launches ::= N | N `-` M?
static void read_tensor_launches(Cli *cli, Str rest, TensorOptions *options) {
  uint32_t first = 0, last = UINT32_MAX;
  bool is_read = str_take_u32(&rest, &first);
  if (!str_eat(&rest, S("-")))
    last = first;
  else if (rest.len)
    is_read &= str_take_u32(&rest, &last);
  if (!is_read || rest.len || first > last)
    cli_usage_error(cli, "--tensor-launches takes N, N-M or N-, counted from 0");
  options->first_launch = figure_of(first);
  options->last_launch = figure_of(last);
}

static TensorOptions read_tensor_options(Cli *cli) {
  TensorOptions options = {cli_flag(cli, "tensor-stats"), cli_flag(cli, "save-tensors")};
  bool reads = options.has_stats || options.saves_values;
  if (reads && cli_flag(cli, "target"))
    cli_usage_error(
        cli, "--%s needs a real GPU: under --target no kernel runs, so tensors have no values",
        options.has_stats ? "tensor-stats" : "save-tensors");
  if (!reads && (cli_flag(cli, "tensor-limit") || cli_flag(cli, "tensor-launches")))
    cli_usage_error(
        cli, "--tensor-limit and --tensor-launches go with --tensor-stats or --save-tensors");
  options.max_bytes = cli_number_or(cli, "tensor-limit", 1, INT32_MAX, DEFAULT_TENSOR_MIB) << 20;
  if (cli_flag(cli, "tensor-launches"))
    read_tensor_launches(cli, cli_text(cli, "tensor-launches"), &options);
  return options;
}

static CaptureOptions read_options(Cli *cli) {
  if (!cli->operands.count)
    cli_usage_error(cli, "name a command to run, as in `irlens run -- python train.py`");
  return (CaptureOptions){
      .program = path_base(str_of(cli->operands.items[0])),
      .max_launches = cli_number_or(cli, "max-launches", 1, INT32_MAX, DEFAULT_MAX_LAUNCHES),
      .dumps_passes = !cli_flag(cli, "no-passes"),
      .keeps_whole_files = cli_flag(cli, "whole-files"),
      .guards_files = cli_flag(cli, "target") && !cli_flag(cli, "allow-overwrite"),
      .target = cli_compile_target(cli),
      .tensors = read_tensor_options(cli),
      .channels = read_names(cli, "debug", "a channel, such as axis-info"),
      .kernels = read_names(cli, "kernel", "a name or a glob, such as '*attn*'"),
  };
}

static void say_what_was_set_aside(Cli *cli, StrVec paths) {
  if (!paths.count)
    return;
  Str here = path_resolved_folder(&cli->arena, ".");
  Buf list = {0};
  VEC_EACH (Str, path, &paths) {
    str_eat(path, here);
    buf_printf(&list, "\n  %s", shell_quote(&cli->arena, *path).ptr);
  }
  cli_note(cli,
           "irlens: set aside the program's changes to %s, since no kernel ran (--allow-overwrite "
           "lets them through):%s",
           paths.count == 1 ? "this file" : "these files", buf_finish(&list, &cli->arena).ptr);
}

static void say_places(Cli *cli, StrVec places, const char *what) {
  enum { MAX_PLACES = 10 };
  StrVec shown = {places.items, MIN(places.count, MAX_PLACES)};
  if (shown.count)
    cli_note(cli, "irlens: %s:\n  %s", what, strs_join(&cli->arena, shown, "\n  ").ptr);
  if (shown.count < places.count)
    cli_note(cli, "  and %u more", places.count - shown.count);
}

static void warn_if_silent(Cli *cli, const Model *model, Str channel) {
  Str prefix = arena_printf(&cli->arena, "[%.*s]", STR_ARG(channel));
  Arena scratch = {0};
  bool found = false;
  for (uint32_t i = 0; i < model->logs.count && !found; i++, arena_reset(&scratch))
    found = str_contains(blob_load(&scratch, &model->logs.items[i], &cli->warnings), prefix);
  arena_free(&scratch);
  if (!found)
    warn_harmless(
        &cli->warnings,
        "no record came on the channel %.*s: it is misspelt, or its pass had nothing to say, "
        "or this Triton was built without assertions",
        STR_ARG(channel));
}

static void say_no_kernel(Cli *cli, ChildEnd end) {
  Str how = end.signal
                ? arena_printf(&cli->arena, "was ended by a signal (%s)", strsignal(end.signal))
                : arena_printf(&cli->arena, "exited with status %d", end.status);
  if (end.status)
    cli_note(cli, "irlens: the program %s before it compiled a Triton kernel.", how.ptr);
  else if (cli_flag(cli, "kernel"))
    cli_note(cli, "irlens: the program compiled no Triton kernel whose name matches -k.");
  else
    cli_note(cli, "irlens: the program compiled no Triton kernel. If it should have, check that it "
                  "keeps PYTHONPATH, and that Python runs without -E, -I or -S and without "
                  "TRITON_INTERPRET.");
}

// False if the disk had no room for the report.
static bool present(Cli *cli, const char *folder, const CaptureOptions *options, ChildEnd end) {
  Arena *arena = &cli->arena;
  if (capture_progress(arena, NULL, str_of(folder)) == CAPTURE_IS_EMPTY) {
    say_no_kernel(cli, end);
    return true;
  }
  cli->estimates = true;
  const Model *model = cli_read_own(cli, folder);
  if (!model)
    return true;
  VEC_EACH (const Str, channel, &options->channels)
    warn_if_silent(cli, model, *channel);
  if (options->target.vendor)
    cli_note(cli,
             "irlens: kernels were compiled for %.*s and not run, so their outputs were never "
             "written and nothing was timed.",
             STR_ARG(options->target.arch));
  if (cli_flag(cli, "quiet") || (!model->kernels.count && !model_has_reports(model)))
    return true;
  cli_note(cli, "irlens: the capture is in %s\n", folder);
  const char *path = path_join(arena, str_of(folder), S(CAPTURE_REPORT)).ptr;
  // An earlier run's report has gone with its capture.
  bool is_taken = path_is_file(path);
  print_summary(cli, model, is_taken ? SUGGEST_REPORT : REPORT_FOLLOWS);
  if (is_taken) {
    cli_note(cli,
             "irlens: wrote no report, since %s is yours. `irlens report %s -o FILE` writes one.",
             path, cli_quoted_operands(cli).ptr);
    return true;
  }
  term_flush(&cli->out);
  ticker_start(&cli->ticker);
  Page page = cli_page(cli, model);
  return cli_write_report(cli, &page, path) || !file_is_out_of_room(errno);
}

static int cannot_run(Cli *cli, const char *program, ChildEnd end) {
  cli_error(cli, "cannot run %s: %s", program, strerror(end.error));
  return end.status;
}

static int run(Cli *cli) {
  CaptureOptions options = read_options(cli);
  Str output = cli_text(cli, "output");
  const char *folder = output.ptr ? output.ptr : "irlens-capture";
  if (!*folder || strcmp(folder, "-") == 0)
    cli_usage_error(cli, "-o needs the name of a folder");

  VEC_PUSH(&cli->arena, &cli->operands, NULL);
  char *const *argv = (char *const *)cli->operands.items;
  ChildEnd end = child_find(&cli->arena, argv[0]);
  if (end.error)
    return cannot_run(cli, argv[0], end);
  CaptureSession session = capture_begin(&cli->arena, folder, &options);
  if (session.error)
    cli_fail(cli, "%s %s; name another folder with -o", folder, session.error);
  end = child_run(argv);
  CaptureOutcome outcome = capture_end(&cli->arena, &session, end, &cli->warnings);
  if (end.error)
    return cannot_run(cli, argv[0], end);

  // The status is the command's, even if nobody reads what follows.
  signal(SIGPIPE, SIG_IGN);
  VEC_EACH (Str, words, &outcome.last_words)
    cli_note(cli, "%.*s", STR_ARG(*words));
  if (file_is_out_of_room(outcome.error))
    cli_error(cli, "the disk that holds %s is full, so the capture may be incomplete", folder);
  else if (outcome.error)
    cli_error(cli, "cannot write %s: %s", folder, strerror(outcome.error));
  bool is_written = !outcome.error;
  if (outcome.kept_earlier) {
    say_no_kernel(cli, end);
    cli_note(cli, "irlens: %s still holds the earlier capture.", folder);
  } else {
    if (outcome.sass.cubins.count / cli->jobs > NOTICED_ROUNDS && !cli_flag(cli, "quiet"))
      cli_note(cli, "irlens: disassembling %u kernels", outcome.sass.cubins.count);
    disassemble(&cli->arena, outcome.sass, cli->jobs, &cli->warnings);
    is_written &= present(cli, folder, &options, end);
  }
  say_places(cli, outcome.skipped_checks,
             "checks of results were skipped, as if they had passed, since no kernel ran");
  say_places(cli, outcome.unknown_reads, "results were read as NaN, since no kernel ran");
  say_places(cli, outcome.unread_tensors, "some tensors' values were not recorded");
  say_what_was_set_aside(cli, outcome.set_aside);
  term_flush(&cli->out);
  cli->out.error = 0;
  cli_obey(cli, (Halt){.signal = end.signal});
  return end.status || is_written ? end.status : STATUS_UNUSABLE;
}

const Command command_run = {
    .name = "run",
    .rank = 5,
    .usage = "[--target T] [-o DIR] [-k GLOB] [--debug A,B] -- COMMAND...",
    .summary = "run a program and capture what Triton does",
    .description =
        "Runs COMMAND unchanged, and captures each kernel's stages, pass dumps and Python source,\n"
        "its launches and its autotuning. Then prints the findings and writes DIR/report.html.\n"
        "Every other command reads DIR, on any machine. The exit status is COMMAND's.\n"
        "\n"
        "With --target no GPU is needed: PyTorch and Triton see that one, and tensors on it take "
        "no\n"
        "memory. Each launch is compiled as on that GPU, and is not run. So what COMMAND saves is\n"
        "rubbish, and its Python cannot replace or delete a file that was there before.\n",
    .examples = "irlens run -- python train.py\n"
                "irlens run --target gfx942 -o before -- python kernel.py\n"
                "irlens run --debug axis-info,tritongpu-coalesce -- pytest -k softmax\n",
    .shared = TAKES_JOBS,
    .options =
        (const Option[]){
            {"target", NULL, "T",
             "compile for this GPU, such as sm90 or gfx942, and run no kernel"},
            {"output", "o", "DIR", "the capture, over any earlier one (default: irlens-capture)"},
            {"kernel", "k", "GLOB", "record only the kernels whose names match; may be repeated"},
            {"allow-overwrite", NULL, NULL, "with --target, let COMMAND replace and delete files"},
            {"whole-files", NULL, NULL, "keep the kernels' Python files whole, and callers' text"},
            {"debug", NULL, "A,B", "also record these debug channels of the compiler"},
            {"no-passes", NULL, NULL, "record no pass dumps, which are most of the time and size"},
            {"max-launches", NULL, "N", "record N launches of each kernel (default: 10000)"},
            {"tensor-stats", NULL, NULL,
             "record each tensor's min, max, mean and std at each launch"},
            {"save-tensors", NULL, NULL,
             "save the tensors of each kernel's first launch, for reproduce"},
            {"tensor-launches", NULL, "N[-M]", "do those two at these launches of each kernel"},
            {"tensor-limit", NULL, "MIB",
             "the largest tensor to read, and the most to save (1024)"},
            {"quiet", "q", NULL, "print no findings and write no report"},
            {0},
        },
    .takes_command = true,
    .run = run,
};
