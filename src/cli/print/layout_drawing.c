// `irlens layout --svg`: the layout, beside any that it is loaded from or converted to.
#include "cli/print/layout_print.h"
#include "ir/mlir_lexer.h"
#include "layout/describe.h"
#include "layout/svg.h"

#include <inttypes.h>

static SvgPanel panel_of(const LayoutInput *input, const Question *question,
                         const NamedLayout *named, Input paint) {
  Arena *arena = &input->cli->arena;
  Str name = named->name.len ? named->name : str_of(layout_attr_family(named->attr));
  return (SvgPanel){
      .title = arena_printf(arena, "%.*s on %.*s", STR_ARG(name),
                            STR_ARG(str_before(mlir_bracketed(input->tensor_text), ','))),
      .caption = layout_describe(arena, &named->layout),
      .layout = &named->layout,
      .paint = paint,
      .element_bits = MAX(question->element_bits, 8),
      .banks = question->banks.banks,
  };
}

static void draw(Buf *svg, const LayoutInput *input, const Answer *answer, Input paint) {
  Arena *arena = &input->cli->arena;
  const Question *question = answer->question;
  SvgPanel panels[3] = {panel_of(input, question, answer->subject, paint)};
  unsigned count = 1;
  if (answer->banks) {
    SvgPanel *shared = &panels[count++];
    *shared = panel_of(input, question, question->shared, INPUT_OFFSET);
    shared->wave = &answer->banks->plain;
    shared->caption = arena_printf(arena, "%s. The outlined wave has %s.", shared->caption.ptr,
                                   conflicts_text(arena, shared->wave->ways).ptr);
  }
  if (answer->conversion) {
    SvgPanel *to = &panels[count++];
    *to = panel_of(input, question, question->to, paint);
    to->caption = arena_printf(arena, "%s. Conversion: %s.", to->caption.ptr,
                               conversion_class_name(answer->conversion->kind));
  }
  layout_svg(svg, panels, count);
}

int layout_draw(Buf *svg, const LayoutInput *input, const Answer *answers) {
  Cli *cli = input->cli;
  Str name = cli_text(cli, "color-by");
  Input paint = name.ptr ? INPUT_REGISTER : INPUT_WARP;
  while (name.ptr && paint <= INPUT_OFFSET && !str_eq(name, str_of(paint_name(paint))))
    paint++;
  if (paint > INPUT_OFFSET)
    cli_usage_error(cli, "--color-by is warp, lane, register or bank, not '%s'", name.ptr);
  if (input->subjects.count != 1)
    cli_usage_error(cli, "--svg draws one layout: give -l, or one name in -alias-names");
  const Layout *layout = &answers->subject->layout;
  if (paint == INPUT_OFFSET && layout->storage != IN_SHARED_MEMORY && !answers->banks)
    cli_usage_error(cli, "--color-by bank needs a shared layout, in -l or --shared");
  if (layout_element_bits(layout) > SVG_MAX_ELEMENT_BITS) {
    cli_note(cli, "%s is too large to draw: the limit is %" PRIu64 " elements",
             input->tensor_text.ptr, bit_at(SVG_MAX_ELEMENT_BITS));
    return STATUS_FOUND;
  }
  draw(svg, input, answers, paint);
  return STATUS_OK;
}
