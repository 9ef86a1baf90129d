#include "cli/gate_options.h"

Format cli_format(Cli *cli) {
  static const Str names[] = {S_INIT("text"), S_INIT("github"), S_INIT("markdown"),
                              S_INIT("sarif")};
  Str name = cli_text(cli, "format");
  cli->json |= str_eq(name, S("json"));
  if (!name.ptr || str_eq(name, S("json")))
    return FORMAT_USUAL;
  if (cli->json)
    cli_usage_error(cli, "give --json or --format, and not both");
  for (Format format = FORMAT_USUAL; format < COUNT_OF(names); format++)
    if (str_eq(name, names[format]))
      return format;
  cli_usage_error(cli, "--format takes github, markdown, sarif, json or text, not '%s'", name.ptr);
}

Settings cli_settings(Cli *cli) {
  Settings settings = {0};
  Str path = cli_text(cli, "config");
  if (path.ptr && cli_flag(cli, "no-config"))
    cli_usage_error(cli, "give --config or --no-config, and not both");
  path = path.ptr || cli_flag(cli, "no-config") ? path : settings_find(&cli->arena);
  Str error = path.ptr ? settings_read(&cli->arena, path, &settings) : (Str){0};
  if (error.len)
    cli_fail(cli, "%s", error.ptr);
  return settings;
}
