#include "cli/commands/layout_question.h"
#include "cli/output.h"
#include "cli/print/layout_print.h"
#include "layout/text.h"
#include "query/layout_json.h"

#include <errno.h>
#include <inttypes.h>

// Any of these replaces triton-tensor-layout's grid by an answer in words.
static const char *const questions[] = {"shared", "to", "element", "thread", "describe", "svg"};
static const char *const subjects[] = {"tensor",      "layout",  "input",          "alias-names",
                                       "use-hw-view", "target",  "triton-version", "store",
                                       "block",       "color-by"};
static const struct {
  const char *option, *of;
} modifiers[] = {{"store", "shared"}, {"block", "thread"}, {"color-by", "svg"}};

// NULL if none is given.
static const char *first_given(const Cli *cli, const char *const *options, size_t count) {
  for (size_t i = 0; i < count; i++)
    if (cli_flag(cli, options[i]))
      return options[i];
  return NULL;
}

// The message and status of a failed write are triton-tensor-layout's.
static int write_file(Cli *cli, OutputKind kind, const char *path, Str text) {
  if (!cli_may_write(cli, kind, path, &text, 1))
    return STATUS_UNUSABLE;
  if (!strcmp(path, "-")) {
    term_add_part(&cli->out, text);
  } else if (!owned_write(kind, path, &text, 1)) {
    cli_note(cli, "Error: %s : unable to open %s for output", strerror(errno), path);
    return STATUS_FOUND;
  }
  return STATUS_OK;
}

static int write_svg(const LayoutInput *input, const Answer *answers) {
  Buf svg = {0};
  int status = layout_draw(&svg, input, answers);
  if (status == STATUS_OK)
    status = write_file(input->cli, OUTPUT_DRAWING, cli_text(input->cli, "svg").ptr, buf_str(&svg));
  buf_free(&svg);
  return status;
}

static int print_grids(const LayoutInput *input) {
  Cli *cli = input->cli;
  VEC_EACH (const NamedLayout, subject, &input->subjects)
    if (!layout_text_fits(&subject->layout)) {
      cli_note(cli,
               "%s is too large to print: it has %" PRIu64
               " cells, copies included, and the limit is %" PRIu64
               ". --json, --describe, --element and --thread still work.",
               input->tensor_text.ptr, bit_at(subject->layout.bases.count),
               bit_at(TEXT_MAX_PLACE_BITS));
      return STATUS_FOUND;
    }
  for (uint32_t i = 0; i < input->subjects.count; i++) {
    const NamedLayout *subject = &input->subjects.items[i];
    term_printf(&cli->out, STYLE_PLAIN, "Print layout attribute: %.*s%s%s\n",
                STR_ARG(subject->name), subject->name.len ? " = " : "", subject->text.ptr);
    layout_text(&cli->out.buf, &subject->layout,
                cli_flag(cli, "use-hw-view") ? VIEW_HARDWARE : VIEW_TENSOR);
    if (i < input->named)
      term_newline(&cli->out);
  }
  return STATUS_OK;
}

static int answer_all(Cli *cli) {
  Str release = cli_text(cli, "triton-version");
  LayoutInput input = {.cli = cli,
                       .release = release_parse(release),
                       .has_question = first_given(cli, questions, COUNT_OF(questions)) != NULL};
  if (release.ptr && !input.release)
    cli_usage_error(cli, "--triton-version is a version such as 3.6, not '%s'", release.ptr);
  for (size_t i = 0; i < COUNT_OF(modifiers); i++)
    if (cli_flag(cli, modifiers[i].option) && !cli_flag(cli, modifiers[i].of))
      cli_usage_error(cli, "--%s goes with --%s", modifiers[i].option, modifiers[i].of);
  Question question;
  int status = layout_input_read(&input) ? layout_question_read(&input, &question) : STATUS_FOUND;
  if (status != STATUS_OK)
    return status;
  if (!cli->json && !input.has_question)
    return print_grids(&input);

  Answer *answers = ARENA_NEW(&cli->arena, Answer, input.subjects.count);
  for (uint32_t i = 0; i < input.subjects.count; i++)
    answers[i] = answer_question(&cli->arena, &question, &input.subjects.items[i]);
  if (cli_flag(cli, "svg"))
    status = write_svg(&input, answers);
  if (status != STATUS_OK || str_eq(cli_text(cli, "svg"), S("-")))
    return status;
  if (cli->json)
    json_answers(cli_json(cli), &cli->arena, answers, input.subjects.count);
  for (uint32_t i = 0; !cli->json && i < input.subjects.count; i++) {
    term_printf(&cli->out, STYLE_PLAIN, "%s", i ? "\n" : "");
    print_layout_answer(&cli->out, &cli->arena, &answers[i], cli_flag(cli, "describe"));
  }
  return STATUS_OK;
}

static int dispatch(Cli *cli) {
  if (!cli->operands.count && !cli->given.count &&
      strcmp(cli->invocation, cli->command->program) != 0)
    cli_note(
        cli,
        "give the PATH of a kernel, or a layout as -l ATTR -t TYPE; see `irlens layout --help`");
  if (!cli->operands.count)
    return answer_all(cli);
  const char *option = first_given(cli, subjects, COUNT_OF(subjects));
  option = option ? option : first_given(cli, questions, COUNT_OF(questions));
  if (!option)
    return print_kernel_layouts(cli);
  cli_usage_error(
      cli,
      "--%s does not go with a PATH, which lists a kernel's layouts. To ask about one of "
      "them, give -i FILE.ttgir -alias-names=NAME -t TYPE",
      option);
}

static int run(Cli *cli) {
  Str path = cli_text(cli, "output");
  if (!path.len)
    return dispatch(cli);
  Term terminal = cli->out;
  cli->out = (Term){.fd = -1};
  int status = dispatch(cli);
  cli_json_end(cli);
  Buf text = cli->out.buf;
  cli->out = terminal;
  if (status == STATUS_OK)
    status = write_file(cli, OUTPUT_LAYOUT, path.ptr, buf_str(&text));
  buf_free(&text);
  return status;
}

const Command command_layout = {
    .name = "layout",
    .program = "triton-tensor-layout",
    .rank = 65,
    .usage = "PATH... | -l ATTR -t TYPE | -i FILE -t TYPE",
    .summary = "show layouts, their bank conflicts and what conversions cost",
    .description =
        "With a PATH, lists each kernel's layouts, the bank conflicts of its shared-memory "
        "accesses,\n"
        "the cost of its conversions, and where its shared memory goes.\n"
        "With -t, prints a layout as triton-tensor-layout does, or answers a question about it.\n",
    .examples =
        "irlens layout ~/.triton/cache --kernel matmul\n"
        "irlens layout -i matmul.ttgir -alias-names=mma -t 'tensor<64x64xf32>'\n"
        "irlens layout -i matmul.ttgir -alias-names=mma -t 'tensor<64x64xf32>' --element 9,2\n"
        "irlens layout -i matmul.ttgir -alias-names=mma -t 'tensor<64x64xf32>' --to '#blocked'\n"
        "irlens layout -i matmul.ttgir -alias-names=blocked -t 'tensor<64x32xf16>' \\\n"
        "    --shared '#shared' --svg banks.svg\n",
    .shared = TAKES_ALL,
    .options =
        (const Option[]){
            {"tensor", "t", "TYPE", "the shape and element, such as 'tensor<16x16xf16>'"},
            {"layout", "l", "ATTR", "a layout, such as '#ttg.blocked<{...}>'"},
            {"input", "i", "FILE", "MLIR whose layout aliases to print; - is standard input"},
            {"alias-names", NULL, "A,B", "only these aliases of the file"},
            {"use-hw-view", NULL, NULL, "list by warp and register, or by offset"},
            {"output", "o", "FILE", "write here instead of standard output"},
            {"describe", NULL, NULL, "the layout in a sentence, and its bases"},
            {"element", NULL, "I,J", "who holds this element"},
            {"thread", NULL, "T", "what this thread holds"},
            {"block", NULL, "B", "the CTA of --thread"},
            {"shared", NULL, "ATTR", "bank conflicts of loading from this shared layout"},
            {"store", NULL, NULL, "with --shared: of storing to it"},
            {"to", NULL, "ATTR", "the class and cost of converting to this layout"},
            {"target", NULL, "T", "the GPU for --shared and --to, such as sm90 or gfx942"},
            {"triton-version", NULL, "V",
             "follow this release where releases differ; the default is 3.6"},
            {"svg", NULL, "FILE", "draw the layout"},
            {"color-by", NULL, "WHAT", "in the drawing: warp, lane, register or bank"},
            {"full", NULL, NULL, "with a PATH: show every kernel in full"},
            {0},
        },
    .run = run,
};
