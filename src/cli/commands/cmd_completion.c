// Completion scripts, from the same tables as --help.
#include "cli/cli.h"
#include "target/architecture.h"

// The words that an option's value may be, or empty if they are not known.
static Str choices(Arena *arena, const Option *option) {
  Str name = str_of(option->name);
  Buf words = {0};
  if (str_eq(name, S("color")))
    return S("auto always never");
  if (str_eq(name, S("color-by")))
    return S("warp lane register bank");
  for (size_t i = 0; str_eq(name, S("target")) && architecture_at(i); i++)
    buf_item(&words, " ", "%.*s", STR_ARG(architecture_at(i)->names));
  for (Stage stage = 0; str_eq(name, S("stage")) && stage_is_text(stage); stage++)
    buf_printf(&words, "%s %s", stage ? "" : "python", stage_info(stage)->name);
  return buf_finish(&words, arena);
}

static bool takes_path(const Option *option) {
  static const Str kinds[] = {S_INIT("FILE"), S_INIT("DIR"), S_INIT("PATH"), S_INIT("IR"),
                              S_INIT("LOG")};
  return str_starts_any(str_of(option->value), kinds, COUNT_OF(kinds));
}

static void print_other_programs(Term *out) {
  const Command *command;
  for (size_t i = 0; (command = command_at(i)); i++)
    if (command->program)
      term_printf(out, STYLE_PLAIN, " %s", command->program);
  term_newline(out);
}

// The arms of a `case` on "PROGRAM WORD". The one for bare `irlens` must come last.
static void print_cases(Cli *cli, void (*print_case)(Cli *cli, const Command *command)) {
  const Command *command;
  for (size_t i = 0; (command = command_at(i)); i++) {
    if (!*command->name)
      continue;
    if (command->program)
      term_printf(&cli->out, STYLE_PLAIN, "  '%s '*|\\\n", command->program);
    term_printf(&cli->out, STYLE_PLAIN, "  'irlens %s')\n", command->name);
    print_case(cli, command);
  }
  term_printf(&cli->out, STYLE_PLAIN, "  *)\n");
  print_case(cli, command_named(""));
}

static void print_bash_case(Cli *cli, const Command *command) {
  Term *out = &cli->out;
  const Option *option;
  term_printf(out, STYLE_PLAIN, "    options='");
  for (size_t i = 0; (option = command_option_at(command, i)); i++)
    term_printf(out, STYLE_PLAIN, "%s%s%s", i ? " " : "", option_dashes(option), option->name);
  term_printf(out, STYLE_PLAIN, "'\n    case $previous in\n");
  for (size_t i = 0; (option = command_option_at(command, i)); i++) {
    if (!option->value || takes_path(option))
      continue;
    term_printf(out, STYLE_PLAIN, "    %s%s%s%s) values='%.*s ' ;;\n", option_dashes(option),
                option->name, option->alias ? "|-" : "", option->alias ? option->alias : "",
                STR_ARG(choices(&cli->arena, option)));
  }
  term_printf(out, STYLE_PLAIN, "    esac\n%s    ;;\n",
              command->takes_command ? "    runs=1\n" : "");
}

static void print_bash(Cli *cli) {
  Term *out = &cli->out;
  term_printf(out, STYLE_PLAIN,
              "# bash completion for irlens. Where it offers nothing, bash offers file names.\n"
              "_irlens() {\n"
              "  local word=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD-1]}\n"
              "  local options= values= runs=\n"
              "  [[ $word == = ]] && word=\n"
              "  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD-2]}\n"
              "  case \"${COMP_WORDS[0]##*/} ${COMP_WORDS[1]}\" in\n");
  print_cases(cli, print_bash_case);
  term_printf(out, STYLE_PLAIN,
              "  esac\n"
              "  COMPREPLY=()\n"
              "  if [[ $runs && \" ${COMP_WORDS[*]:0:COMP_CWORD} \" == *' -- '* ]]; then\n"
              "    [[ $previous == -- ]] && COMPREPLY=($(compgen -c -- \"$word\"))\n"
              "  elif [[ $values ]]; then\n"
              "    compopt +o default 2>/dev/null\n"
              "    COMPREPLY=($(compgen -W \"$values\" -- \"$word\"))\n"
              "  elif [[ $word == -* ]]; then\n"
              "    COMPREPLY=($(compgen -W \"$options\" -- \"$word\"))\n"
              "  elif [[ $COMP_CWORD == 1 && ${COMP_WORDS[0]##*/} == irlens ]]; then\n"
              "    COMPREPLY=($(compgen -W '");
  const Command *command;
  for (size_t i = 0; (command = command_at(i)); i++)
    term_printf(out, STYLE_PLAIN, "%s ", *command->name ? command->name : "help");
  term_printf(out, STYLE_PLAIN,
              "' -- \"$word\"))\n"
              "  fi\n"
              "  return 0\n"
              "}\n"
              "complete -o default -F _irlens irlens");
  print_other_programs(out);
}

// Brackets and colons divide the parts of a specification.
static Str zsh_escaped(Arena *arena, const char *text) {
  Buf escaped = {0};
  for (; *text; text++) {
    if (strchr("[]:\\", *text))
      buf_add_char(&escaped, '\\');
    buf_add_char(&escaped, *text);
  }
  return buf_finish(&escaped, arena);
}

static void print_zsh_option(Cli *cli, const Option *option, const char *dash, const char *name) {
  Arena *arena = &cli->arena;
  Str value = S(""), words = choices(arena, option);
  if (option->value)
    value = arena_printf(arena, ":%s:%s", zsh_escaped(arena, option->value).ptr,
                         words.len            ? arena_printf(arena, "(%.*s)", STR_ARG(words)).ptr
                         : takes_path(option) ? "_files"
                                              : " ");
  Str spec = arena_printf(arena, "*%s%s%s[%s]%s", dash, name, option->value && name[1] ? "=" : "",
                          zsh_escaped(arena, option->help).ptr, value.ptr);
  term_printf(&cli->out, STYLE_PLAIN, "      %s \\\n", shell_quote(arena, spec).ptr);
}

static void print_zsh_case(Cli *cli, const Command *command) {
  Term *out = &cli->out;
  if (*command->name)
    term_printf(out, STYLE_PLAIN, "    [[ $service == irlens ]] && shift words && ((CURRENT--))\n");
  term_printf(out, STYLE_PLAIN, "    _arguments -S \\\n");
  const Option *option;
  for (size_t i = 0; (option = command_option_at(command, i)); i++) {
    print_zsh_option(cli, option, option_dashes(option), option->name);
    if (option->alias)
      print_zsh_option(cli, option, "-", option->alias);
  }
  term_printf(out, STYLE_PLAIN, "      %s\n    ;;\n",
              command->takes_command ? "'(-)1:command:_command_names -e' '*::argument:_normal'"
              : *command->name       ? "'*:path:_files'"
                                     : "'1:command:_irlens_commands' '*:path:_files'");
}

static void print_zsh(Cli *cli) {
  Term *out = &cli->out;
  term_printf(out, STYLE_PLAIN, "#compdef irlens");
  print_other_programs(out);
  term_printf(out, STYLE_PLAIN, "\n_irlens_commands() {\n  local commands=(\n");
  const Command *command;
  for (size_t i = 0; (command = command_at(i)); i++) {
    Str entry = arena_printf(&cli->arena, "%s:%s", command->name, command->summary);
    if (*command->name)
      term_printf(out, STYLE_PLAIN, "    %s\n", shell_quote(&cli->arena, entry).ptr);
  }
  term_printf(out, STYLE_PLAIN,
              "  )\n  _describe command commands || _files\n}\n\n"
              "_irlens() {\n"
              "  local first=\n"
              "  ((CURRENT > 2)) && first=$words[2]\n"
              "  case \"$service $first\" in\n");
  print_cases(cli, print_zsh_case);
  term_printf(out, STYLE_PLAIN,
              "  esac\n}\n\n"
              "if [[ $funcstack[1] == _irlens ]]; then\n  _irlens \"$@\"\nelse\n"
              "  compdef _irlens irlens");
  print_other_programs(out);
  term_printf(out, STYLE_PLAIN, "fi\n");
}

static int run(Cli *cli) {
  const char *shell = cli->operands.count == 1 ? cli->operands.items[0] : "";
  if (strcmp(shell, "bash") == 0)
    print_bash(cli);
  else if (strcmp(shell, "zsh") == 0)
    print_zsh(cli);
  else
    cli_usage_error(cli, "name one shell: bash or zsh");
  return STATUS_OK;
}

const Command command_completion = {
    .name = "completion",
    .rank = 900,
    .usage = "bash|zsh",
    .summary = "print a shell's completion script",
    .description =
        "Prints the script that completes irlens's commands and options. `make install`\n"
        "puts these where the shells find them.\n",
    .examples = "source <(irlens completion bash)\n"
                "source <(irlens completion zsh)\n",
    .run = run,
};
