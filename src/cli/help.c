#include "cli/help.h"

#include "cli/table.h"

static void print_commands(Cli *cli) {
  Table table = {.arena = &cli->arena, .indent = 2};
  const Command *command;
  for (size_t i = 0; (command = command_at(i)); i++) {
    if (!*command->name)
      continue;
    table_row(&table);
    table_text(&table, STYLE_PLAIN, str_of(command->name));
    table_text(&table, STYLE_PLAIN, str_of(command->summary));
  }
  term_printf(&cli->out, STYLE_BOLD, "\nCommands\n");
  table_print(&table, &cli->out);
}

static void print_options(Cli *cli) {
  Table table = {.arena = &cli->arena, .indent = 2};
  const Option *option;
  for (size_t i = 0; (option = command_option_at(cli->command, i)); i++) {
    Str alias = option->alias ? arena_printf(&cli->arena, "-%s, ", option->alias) : S("");
    table_row(&table);
    table_printf(&table, STYLE_PLAIN, "%s%s%s%s%s", alias.ptr, option_dashes(option), option->name,
                 option->value ? " " : "", option->value ? option->value : "");
    table_text(&table, STYLE_PLAIN, str_of(option->help));
  }
  term_printf(&cli->out, STYLE_BOLD, "\nOptions\n");
  table_print(&table, &cli->out);
}

void help_print(Cli *cli) {
  const Command *command = cli->command;
  Term *out = &cli->out;
  const char *name = command_of_program(cli->program) ? "" : command->name;
  term_printf(out, STYLE_BOLD, "Usage: ");
  term_printf(out, STYLE_PLAIN, "%s %s%s%s\n", cli->program, name, *name ? " " : "",
              command->usage);
  if (!*command->name)
    term_printf(out, STYLE_PLAIN, "       %s COMMAND [--help] ...\n", cli->program);
  term_printf(out, STYLE_PLAIN, "\n%s", command->description);
  if (!*command->name)
    print_commands(cli);
  print_options(cli);
  term_printf(out, STYLE_BOLD, "\nExamples\n");
  for (Str rest = str_of(command->examples), line; str_next_line(&rest, &line);)
    term_printf(out, STYLE_PLAIN, "  %.*s\n", STR_ARG(line));
}
