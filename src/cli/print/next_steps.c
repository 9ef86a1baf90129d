#include "cli/print/next_steps.h"

void print_next_steps(Cli *cli, const NextStep *steps, size_t count) {
  Str paths = cli_quoted_operands(cli);
  Str *lines = ARENA_NEW(&cli->arena, Str, count);
  size_t width = 0;
  for (size_t i = 0; i < count; i++)
    if (steps[i].applies) {
      lines[i] = arena_printf(&cli->arena, "  irlens %s %.*s%s", steps[i].command, STR_ARG(paths),
                              steps[i].options);
      width = MAX(width, term_width(lines[i]));
    }
  term_printf(&cli->out, STYLE_BOLD, "\nNext\n");
  for (size_t i = 0; i < count; i++)
    if (steps[i].applies) {
      term_text(&cli->out, STYLE_PLAIN, lines[i]);
      term_spaces(&cli->out, width - term_width(lines[i]));
      term_printf(&cli->out, STYLE_DIM, "  # %s\n", steps[i].purpose);
    }
}

const char *kernel_choice(Cli *cli, const Model *model, const Kernel *kernel) {
  Str key = kernel->hash.len ? str_head(kernel->hash, KERNEL_SHORT_HASH) : kernel->name;
  return model->kernels.count == 1
             ? ""
             : arena_printf(&cli->arena, " -k %s", shell_quote(&cli->arena, key).ptr).ptr;
}

const char *heaviest_choice(Cli *cli, const Model *model, const RunTimes *run) {
  const RunRow *first = run->rows.items;
  while (!first->estimated)
    first++;
  return kernel_choice(cli, model, &model->kernels.items[first->estimated->kernel]);
}
