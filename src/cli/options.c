// Reads a command's arguments. LLVM's tools take long options after one dash, and users paste
// their command lines, so this does too; getopt_long_only would also take abbreviations, which
// stop working when an option is added.
#include "base/pool.h"
#include "cli/cli.h"
#include "cli/places.h"

enum { MAX_JOBS = 1024 };

static const Option *find_option(const Command *command, Str name) {
  const Option *option;
  for (size_t i = 0; (option = command_option_at(command, i)); i++)
    if (str_eq(name, str_of(option->name)) ||
        (option->alias && str_eq(name, str_of(option->alias))))
      return option;
  return NULL;
}

// Reads the option at argv[*at], and moves *at to its last argument.
static void parse_option(Cli *cli, int argc, char **argv, int *at) {
  Str word = str_of(argv[*at]), typed = str_before(word, '=');
  Str name = str_drop(typed, str_starts(typed, S("--")) ? 2 : 1);
  Str value = str_after(word, S("="));
  const Option *option = find_option(cli->command, name);
  // A number may follow its letter, as in -j4 and -U0.
  if (!option && word.len > 2 && char_is_digit(word.ptr[2])) {
    option = find_option(cli->command, (Str){word.ptr + 1, 1});
    value = str_drop(word, 2);
  }
  if (!option)
    cli_usage_error(cli, "unknown option %.*s", STR_ARG(typed));
  if (option->value && !value.ptr) {
    if (*at + 1 == argc)
      cli_usage_error(cli, "%.*s needs a value: %s", STR_ARG(typed), option->value);
    value = str_of(argv[++*at]);
  } else if (!option->value) {
    bool is_off = str_eq(value, S("false")) || str_eq(value, S("0"));
    if (value.ptr && !is_off && !str_eq(value, S("true")) && !str_eq(value, S("1")))
      cli_usage_error(cli, "%.*s takes no value", STR_ARG(typed));
    value = is_off ? (Str){0} : S("true");
  }
  VEC_PUSH(&cli->arena, &cli->given, (GivenOption){option, value});
}

static void read_card(Cli *cli) {
  Str name = cli_text(cli, "gpu");
  cli->estimates = find_option(cli->command, S("gpu"));
  cli->card = name.ptr ? card_named(name) : NULL;
  if (!name.ptr || (cli->card && card_has_rates(cli->card)))
    return;
  Buf known = {0};
  for (size_t i = 0; card_at(i); i++)
    if (card_has_rates(card_at(i)))
      buf_item(&known, ", ", "%s", card_at(i)->name);
  cli_fail(cli, "irlens has no figures for the card '%s'. It knows: %s", name.ptr,
           buf_finish(&known, &cli->arena).ptr);
}

static void read_shared_options(Cli *cli) {
  cli->json = cli_flag(cli, "json");
  Str color = cli_text(cli, "color");
  if (str_eq(color, S("always")) || str_eq(color, S("never")))
    cli->out.color = str_eq(color, S("always"));
  else if (color.ptr && !str_eq(color, S("auto")))
    cli_usage_error(cli, "--color is auto, always or never, not '%s'", color.ptr);
  cli->jobs = (unsigned)cli_number_or(cli, "jobs", 1, MAX_JOBS, pool_default_jobs());
  read_card(cli);
}

void cli_parse(Cli *cli, int argc, char **argv) {
  // An error in an earlier option must know of it too.
  for (int at = 0; at < argc && !cli->command->takes_command && strcmp(argv[at], "--") != 0; at++)
    cli->json |= strcmp(argv[at], "--json") == 0 || strcmp(argv[at], "-json") == 0;
  bool options_ended = false;
  for (int at = 0; at < argc; at++) {
    if (options_ended || argv[at][0] != '-' || !argv[at][1]) {
      VEC_PUSH(&cli->arena, &cli->operands, argv[at]);
      options_ended |= cli->command->takes_command;
    } else if (strcmp(argv[at], "--") == 0) {
      options_ended = true;
    } else {
      parse_option(cli, argc, argv, &at);
    }
  }
  read_shared_options(cli);
}

Str cli_text(const Cli *cli, const char *name) {
  Str value = {0};
  VEC_EACH (const GivenOption, given, &cli->given)
    if (strcmp(given->option->name, name) == 0)
      value = given->value;
  return value;
}

bool cli_flag(const Cli *cli, const char *name) {
  return cli_text(cli, name).ptr != NULL;
}

StrVec cli_list(Cli *cli, const char *name) {
  StrVec values = {0};
  VEC_EACH (const GivenOption, given, &cli->given)
    if (strcmp(given->option->name, name) == 0)
      VEC_PUSH(&cli->arena, &values, given->value);
  return values;
}

Figure cli_number(Cli *cli, const char *name, int64_t least, int64_t most) {
  Str text = cli_text(cli, name);
  int64_t value = 0;
  if (text.ptr && (!str_to_i64(text, &value) || value < least || value > most))
    cli_usage_error(cli, "--%s is a number from %lld to %lld, not '%s'", name, (long long)least,
                    (long long)most, text.ptr);
  return (Figure){value, text.ptr != NULL};
}

int64_t cli_number_or(Cli *cli, const char *name, int64_t least, int64_t most, int64_t usual) {
  return figure_or(cli_number(cli, name, least, most), figure_of(usual)).value;
}

Figure cli_rank(Cli *cli) {
  Str text = cli_text(cli, "rank");
  return str_eq(text, S("none")) || str_eq(text, S("None")) ? (Figure){0}
                                                            : cli_number(cli, "rank", 0, INT32_MAX);
}

LineQuery cli_line(Cli *cli) {
  Str text = cli_text(cli, "line");
  LineQuery query = {0};
  if (text.ptr && !line_query_parse(text, &query))
    cli_usage_error(cli, "--line is FILE:N or N, such as kernel.py:12, not '%s'", text.ptr);
  query.file = place_as_compiled(&cli->arena, cli_list(cli, "source-root"), query.file);
  return query;
}
