#include "cli/output.h"
#include "io/file.h"
#include "query/output_json.h"

#include <errno.h>
#include <unistd.h>

// Of a kernel's name in a file's. TorchInductor's can be longer than a file system allows.
enum { MAX_STEM_BYTES = 100 };

typedef struct {
  const Kernel *kernel;
  const TraceRecord *record;
  uint32_t id;
} Chosen;

static bool has_one_name(const Model *model, U32Vec kernels) {
  VEC_EACH (const uint32_t, index, &kernels)
    if (!str_eq(model->kernels.items[*index].name, model->kernels.items[kernels.items[0]].name))
      return false;
  return true;
}

// Launches are numbered as `launches --list` does. Without an id or a line, it is the first that
// the autotuner did not make. Returns how many there are.
static uint32_t find_launch(const Model *model, U32Vec kernels, Figure id, Figure line,
                            Chosen *chosen) {
  uint32_t count = 0;
  VEC_EACH (const uint32_t, index, &kernels) {
    const Kernel *kernel = &model->kernels.items[*index];
    VEC_EACH (const TraceRecord, record, &kernel_events(kernel)->launches) {
      bool is_better = !chosen->record || (chosen->record->is_benchmark && !record->is_benchmark);
      if (id.known ? id.value == count
                   : is_better && (!line.known || line.value + 1 == record->line))
        *chosen = (Chosen){kernel, record, count};
      count++;
    }
  }
  return count;
}

static Chosen choose_launch(Cli *cli) {
  Figure id = cli_number(cli, "launch-id", 0, UINT32_MAX),
         line = cli_number(cli, "line", 0, UINT32_MAX);
  const Model *model = cli_load_operands(cli);
  U32Vec kernels = cli_kernels(cli, model).kernels;
  if (!id.known && !line.known && !has_one_name(model, kernels))
    cli_one_kernel(cli, model, (LineQuery){0}); // which fails, and lists them
  Chosen chosen = {0};
  uint32_t count = find_launch(model, kernels, id, line, &chosen);
  // The id that it would have under --kernel NAME.
  if (chosen.record && line.known && !cli_flag(cli, "kernel")) {
    kernels = kernels_select(&cli->arena, model, chosen.kernel->name);
    chosen = (Chosen){0};
    find_launch(model, kernels, id, line, &chosen);
  }
  if (!count)
    cli_fail(cli,
             "no launch of this kernel was recorded. Capture one with `irlens run -- COMMAND`, "
             "or give TritonParse TRITON_TRACE_LAUNCH=1");
  if (!chosen.record && id.known)
    cli_fail(cli, "there is no launch %lld: the ids are 0 to %u", (long long)id.value, count - 1);
  if (!chosen.record)
    cli_fail(cli, "line %lld, counted from 0, is not a launch", (long long)line.value);
  return chosen;
}

// A script that differs from `text` may have been edited, or be another trace's, so it stays.
static Str free_path(Arena *arena, Str folder, const Chosen *chosen, Str text) {
  Str name = chosen->kernel->name;
  Str stem = str_head(str_take_while(&name, char_is_word), MAX_STEM_BYTES);
  for (unsigned copy = 1;; copy++) {
    Str suffix = copy > 1 ? arena_printf(arena, "_%u", copy) : S("");
    Str path =
        path_join(arena, folder,
                  arena_printf(arena, "repro_%.*s_%u%s.py", STR_ARG(stem), chosen->id, suffix.ptr));
    if (access(path.ptr, F_OK) != 0 || str_eq(file_read(arena, path.ptr, text.len), text))
      return path;
  }
}

// The zero Str for standard output.
static Str output_path(Cli *cli, const Chosen *chosen, Str text) {
  Str file = cli_text(cli, "output"), folder = cli_text(cli, "out-dir");
  if (!folder.len)
    return str_eq(file, S("-")) ? (Str){0} : file;
  return file.len ? path_join(&cli->arena, folder, file)
                  : free_path(&cli->arena, folder, chosen, text);
}

// A terminal gets escapes for control characters; a file or a pipe gets the source as it is.
static void print_script(Cli *cli, Str text) {
  if (isatty(cli->out.fd))
    term_printf(&cli->out, STYLE_PLAIN, "%.*s", STR_ARG(text));
  else
    term_add_part(&cli->out, text);
}

static int run(Cli *cli) {
  if (cli_flag(cli, "launch-id") && cli_flag(cli, "line"))
    cli_usage_error(cli, "give --launch-id or --line, not both");
  Chosen chosen = choose_launch(cli);
  KernelView *view = view_open(&cli->arena, cli->models.items[0], chosen.kernel, &cli->warnings);
  ScriptOptions options = {chosen.id, cli_flag(cli, "embed-context")};
  Script script = reproduce_launch(view, chosen.record, options);
  if (!script.text.ptr)
    cli_fail(cli, "the source of %.*s is neither in the trace nor on disk; try --source-root DIR",
             STR_ARG(chosen.kernel->name));
  VEC_EACH (const Str, problem, &script.problems)
    warn(&cli->warnings, "the script is incomplete: %s", problem->ptr);

  Str path = output_path(cli, &chosen, script.text);
  if (path.len && !folder_make(&cli->arena, path_folder(path)))
    cli_fail(cli, "cannot write %s: %s", path.ptr, strerror(errno));
  if (path.len && !cli_write(cli, OUTPUT_SCRIPT, path.ptr, &script.text, 1))
    return STATUS_UNUSABLE;
  if (cli->json)
    json_script(cli_json(cli), chosen.kernel, chosen.id, &script, path);
  else if (path.len)
    term_printf(&cli->out, STYLE_PLAIN, "Wrote %s\n", path.ptr);
  else
    print_script(cli, script.text);
  return STATUS_OK;
}

const Command command_reproduce = {
    .name = "reproduce",
    .rank = 115,
    .usage = "PATH --kernel K [--launch-id N] [-o FILE.py]",
    .summary = "write a standalone Python script for one launch",
    .description =
        "Writes the kernel, the @triton.jit helpers that it calls, its options, and tensors of\n"
        "the recorded shapes, strides and alignment. Unless a warning says why not, it compiles "
        "to\n"
        "the recorded hash. The script holds the trace's kernel source, so read it before you run\n"
        "it. `irlens launches PATH --kernel K --list` shows the ids.\n",
    .examples =
        "irlens reproduce logs/ --kernel matmul -o repro.py\n"
        "irlens reproduce logs/ --kernel matmul --launch-id 12 --source-root src > repro.py\n",
    .shared = TAKES_JSON | TAKES_KERNEL | TAKES_SOURCE,
    .options =
        (const Option[]){
            {"launch-id", NULL, "N",
             "which launch (default: the first that is not the autotuner's)"},
            {"line", NULL, "N", "the launch on this line of the trace, counted from 0"},
            {"output", "o", "FILE", "where to write it (default: standard output)"},
            {"out-dir", NULL, "DIR",
             "write DIR/repro_KERNEL_ID.py, or ..._2.py beside a different one"},
            {"embed-context", NULL, NULL,
             "put the launch's record and saved tensors in the script"},
            {0},
        },
    .run = run,
};
