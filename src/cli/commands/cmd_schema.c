#include "cli/cli.h"
#include "query/schema/schema.h"

static int run(Cli *cli) {
  if (cli->operands.count > 1)
    cli_usage_error(cli, "name one command, or none");
  Str command = cli->operands.count ? str_of(cli->operands.items[0]) : (Str){0};
  Str text = schema_text(&cli->arena, command);
  if (!text.ptr)
    cli_usage_error(cli, "'%s' is no command that takes --json", command.ptr);
  term_add_part(&cli->out, text);
  return STATUS_OK;
}

const Command command_schema = {
    .name = "schema",
    .rank = 899,
    .usage = "[COMMAND]",
    .summary = "print the JSON Schema of --json, which describes each field",
    .description = "Prints the JSON Schema of what every command, or one, prints under --json.\n"
                   "`summary` stands for `irlens PATH`.\n",
    .examples = "irlens schema findings\n"
                "irlens schema > irlens.schema.json\n",
    .run = run,
};
