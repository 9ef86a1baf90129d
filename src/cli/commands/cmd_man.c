// The manual page, from the same tables as --help.
#include "cli/cli.h"
#include "cli/commands/notes.h"

#include <limits.h>

static void put_roff(Term *out, const char *roff) {
  term_printf(out, STYLE_PLAIN, "%s", roff);
}

// Text between two pieces of roff. A bare hyphen may be set as a dash, which a shell would not take
// when it is pasted.
static void put(Term *out, const char *before, Str text, const char *after) {
  static const char *const escapes[UCHAR_MAX + 1] = {
      ['-'] = "\\-", ['\\'] = "\\e", ['\''] = "\\(aq", ['`'] = "\\(ga", ['~'] = "\\(ti"};
  term_printf(out, STYLE_PLAIN, "%s%s", before, str_starts(text, S(".")) ? "\\&" : "");
  for (size_t i = 0; i < text.len; i++) {
    const char *escape = escapes[(unsigned char)text.ptr[i]];
    term_text(out, STYLE_PLAIN, escape ? str_of(escape) : (Str){text.ptr + i, 1});
  }
  put_roff(out, after);
}

static void put_lines(Term *out, const char *text, const char *empty_line) {
  for (Str rest = str_of(text), line; str_next_line(&rest, &line);)
    put(out, "", line, line.len ? "\n" : empty_line);
}

static void put_usage(Term *out, const char *program, const char *name, const char *usage) {
  put(out, "\\fB", str_of(program), *name ? " " : "");
  put(out, "", str_of(name), "\\fR ");
  put(out, "", str_of(usage), "\n");
}

static void put_option(Term *out, const Option *option) {
  put_roff(out, ".TP\n\\fB");
  if (option->alias)
    put(out, "\\-", str_of(option->alias), "\\fR, \\fB");
  put(out, "", str_of(option_dashes(option)), "");
  put(out, "", str_of(option->name), option->value ? " \\fI" : "");
  put(out, "", str_of(option->value), "\\fR\n");
  put_lines(out, option->help, "\n");
}

static void put_notes(Term *out, const Command *command) {
  size_t count;
  const Note *notes = notes_of(command->name, &count);
  for (const Note *note = notes; note < notes + count; note++) {
    if (note->heading)
      put(out, ".PP\n", str_of(note->heading), ":\n");
    else
      put(out, ".TP\n\\fB", str_of(note->term), "\\fR\n");
    put_lines(out, note->meaning, "\n");
  }
}

static void put_command(Term *out, const Command *command) {
  put_lines(out, command->description, ".PP\n");
  const Option *option;
  for (size_t i = 0; (option = command_option_at(command, i)); i++)
    if (!*command->name ||
        (strcmp(option->name, "help") != 0 && strcmp(option->name, "color") != 0))
      put_option(out, option);
  put_roff(out, ".PP\nExamples:\n.RS 4\n.nf\n");
  put_lines(out, command->examples, "\n");
  put_roff(out, ".fi\n.RE\n");
  put_notes(out, command);
}

static int run(Cli *cli) {
  if (cli->operands.count)
    cli_usage_error(cli, "`irlens man` takes no operand");
  Term *out = &cli->out;
  const Command *command, *top = command_named("");
  put_roff(out, ".TH IRLENS 1 \"\" \"irlens " IRLENS_VERSION "\" \"User Commands\"\n.nh\n.ad l\n"
                ".SH NAME\nirlens \\- tell what Triton and MLIR did to a kernel, and why\n"
                ".SH SYNOPSIS\n");
  for (size_t i = 0; (command = command_at(i)); i++) {
    put_usage(out, "irlens", command->name, command->usage);
    if (command->program) {
      put_roff(out, ".br\n");
      put_usage(out, command->program, "", command->usage);
    }
    put_roff(out, command_at(i + 1) ? ".br\n" : "");
  }
  put_roff(out, ".SH DESCRIPTION\n");
  put_command(out, top);
  put_roff(out, ".SH COMMANDS\nAll take \\fB\\-\\-help\\fR and \\fB\\-\\-color\\fR.\n");
  for (size_t i = 0; (command = command_at(i)); i++) {
    if (command == top)
      continue;
    term_printf(out, STYLE_PLAIN, ".SS irlens %s\n", command->name);
    put_command(out, command);
  }
  put_roff(out,
           ".SH EXIT STATUS\n"
           ".TP\n0\nDone. A partly damaged input gives a warning, and all that is readable.\n"
           ".TP\n1\n\\fBdiff\\fR found a difference, \\fBcheck\\fR failed, \\fBfix\\fR or "
           "\\fBrecompile\\fR could not do it all, or \\fBlayout\\fR met one of "
           "triton\\-tensor\\-layout's errors.\n"
           ".TP\n2\nWrong usage, nothing readable, a part that \\fBdiff\\fR could not compare, or "
           "output that could not be written.\n"
           ".PP\n\\fBrun\\fR passes on its command's status.\n"
           ".SH ENVIRONMENT\n"
           ".TP\n.B NO_COLOR\nTurns colour off, unless \\fB\\-\\-color=always\\fR is given.\n"
           ".TP\n.B TMPDIR\nWhere large input from a pipe or a compressed file is unpacked.\n");
  return STATUS_OK;
}

const Command command_man = {
    .name = "man",
    .rank = 901,
    .usage = "",
    .summary = "print the manual page",
    .description = "Prints the manual page, as roff. An install puts it where man finds it.\n",
    .examples = "irlens man | man -l -\n",
    .run = run,
};
