#include "cli/commands/layout_question.h"

#include "layout/describe.h"

static bool is_coordinate_separator(char c) {
  return c && strchr(" ,:x()[]", c);
}

static void read_element(Cli *cli, const Layout *layout, Figure *element) {
  Str text = cli_text(cli, "element"), rest = text;
  if (!text.ptr)
    return;
  uint64_t found = 0;
  unsigned axis = 0;
  int64_t coordinate;
  for (str_take_while(&rest, is_coordinate_separator);
       axis < layout->rank && str_take_i64(&rest, &coordinate) &&
       (uint64_t)coordinate < layout_extent(layout, axis);
       str_take_while(&rest, is_coordinate_separator))
    found |= layout_element(layout, axis++, (uint64_t)coordinate);
  *element = figure_of((int64_t)found);
  Str last = layout_element_text(&cli->arena, layout, bits_below(layout_element_bits(layout)));
  if (axis != layout->rank || rest.len)
    cli_usage_error(cli, "--element is one coordinate for each axis, up to %s, not '%s'", last.ptr,
                    text.ptr);
}

static bool has_same_threads(const Layout *a, const Layout *b) {
  return a->input_bits[INPUT_LANE] == b->input_bits[INPUT_LANE] &&
         a->input_bits[INPUT_WARP] == b->input_bits[INPUT_WARP] &&
         a->input_bits[INPUT_BLOCK] == b->input_bits[INPUT_BLOCK];
}

// Reads what depends on the layouts.
static void suit_question(const LayoutInput *input, Question *question) {
  Cli *cli = input->cli;
  bool has_threads = false;
  VEC_EACH (const NamedLayout, subject, &input->subjects) {
    const Layout *layout = &subject->layout;
    read_element(cli, layout, &question->element);
    if (layout->storage != IN_REGISTERS)
      continue;
    has_threads = true;
    question->thread = cli_number(cli, "thread", 0, (int64_t)layout_thread(layout, UINT64_MAX));
    question->block =
        (uint64_t)cli_number(cli, "block", 0, (int64_t)layout_size(layout, INPUT_BLOCK) - 1).value;
    if (question->shared && !layout_same_shape(layout, &question->shared->layout))
      cli_usage_error(cli, "give -t the type of the registers, not of the buffer");
    if (question->to && !has_same_threads(layout, &question->to->layout))
      warn(&cli->warnings, "the layouts have different numbers of lanes, warps or CTAs, so no "
                           "kernel converts between them");
  }
  if (input->has_question && !input->subjects.count)
    cli_usage_error(cli, "there is no layout to ask about: give -l ATTR or -i FILE");
  static const char *const need_threads[] = {"shared", "to", "thread"};
  for (size_t i = 0; !has_threads && i < COUNT_OF(need_threads); i++)
    if (cli_flag(cli, need_threads[i]))
      cli_usage_error(cli, "--%s needs a distributed layout, such as #ttg.blocked, in -l or -i",
                      need_threads[i]);
  if (!question->element_bits && (question->shared || question->to))
    cli_usage_error(cli, "cannot tell how wide %.*s is", STR_ARG(input->tensor.element));
}

int layout_question_read(LayoutInput *input, Question *question) {
  Cli *cli = input->cli;
  Str name = cli_text(cli, "target");
  Gpu target = gpu_parse(&cli->arena, name);
  if (name.ptr && target.vendor == VENDOR_UNKNOWN)
    cli_usage_error(cli, "--target is such as sm90, gfx942 or xpu, not '%s'", name.ptr);
  target_warn_if_unknown(target, input->release, &cli->warnings);
  *question = (Question){
      .element_bits = banks_element_bits(mlir_element_bits(input->tensor.element)),
      .banks = gpu_banks(target),
      .release = input->release,
      .has_target = name.ptr != NULL,
      .is_store = cli_flag(cli, "store"),
  };
  if (!layout_input_option(input, "shared", IN_SHARED_MEMORY, &question->shared) ||
      !layout_input_option(input, "to", IN_REGISTERS, &question->to))
    return STATUS_FOUND;
  suit_question(input, question);
  return STATUS_OK;
}
