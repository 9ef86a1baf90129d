#include "cli/commands/help.h"
#include "io/file.h"

#include <sys/stat.h>
#include <unistd.h>

static bool is_word(const char *argument, const char *word) {
  return argument && strcmp(argument, word) == 0;
}

static int print_version(Cli *cli) {
  term_printf(&cli->out, STYLE_PLAIN, "irlens %s\n", IRLENS_VERSION);
  return STATUS_OK;
}

static int run(Cli *cli, int argc, char **argv) {
  // Under any name of the program.
  if (argc && (is_word(argv[0], "--version") || is_word(argv[0], "-version")))
    return print_version(cli);
  bool wants_help = false;
  if (!*cli->command->name) {
    wants_help = argc && is_word(argv[0], "help");
    argc -= wants_help;
    argv += wants_help;
    if (argc && *argv[0] && command_named(argv[0])) {
      cli->command = command_named(argv[0]);
      cli->invocation = arena_printf(&cli->arena, "irlens %s", argv[0]).ptr;
      argc--;
      argv++;
    }
  }
  cli_parse(cli, argc, argv);
  if (cli_flag(cli, "version"))
    return print_version(cli);
  if (wants_help && !*cli->command->name && cli->operands.count)
    cli_usage_error(cli, "'%s' is no command", cli->operands.items[0]);
  if (!wants_help && !cli_flag(cli, "help"))
    return cli->command->run(cli);
  help_print(cli, wants_help);
  return STATUS_OK;
}

int main(int argc, char **argv) {
  if (argc < 1)
    return STATUS_UNUSABLE;
  const Command *command = command_of_program(path_base(str_of(argv[0])).ptr);
  Cli cli = {
      .command = command ? command : command_named(""),
      .invocation = command ? command->program : "irlens",
      .out = term_open(STDOUT_FILENO),
  };
  // Output that goes to a pipe may reach the terminal too.
  struct stat out;
  if (fstat(STDOUT_FILENO, &out) != 0 || !S_ISREG(out.st_mode))
    cli.out.ticker = &cli.ticker;
  return cli_finish(&cli, run(&cli, argc - 1, argv + 1));
}
