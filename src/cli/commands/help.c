#include "cli/commands/help.h"

#include "cli/commands/notes.h"
#include "cli/print/prose.h"

enum { INDENT = 2, GAP = 2 };

typedef struct {
  Str term, meaning;
} Entry;

typedef VEC(Entry) Entries;

static void print_entries(Term *out, const char *title, Entries entries) {
  size_t width = 0;
  VEC_EACH (const Entry, entry, &entries)
    width = MAX(width, entry->term.len);
  term_printf(out, STYLE_BOLD, "\n%s\n", title);
  VEC_EACH (const Entry, entry, &entries) {
    term_printf(out, STYLE_PLAIN, "%*s%-*s", INDENT, "", (int)width + GAP, entry->term.ptr);
    prose_fill(out, INDENT + width + GAP, STYLE_PLAIN, entry->meaning);
  }
}

static Entries list_commands(Arena *arena) {
  Entries entries = {0};
  const Command *command;
  for (size_t i = 0; (command = command_at(i)); i++)
    if (*command->name)
      VEC_PUSH(arena, &entries, (Entry){str_of(command->name), str_of(command->summary)});
  return entries;
}

static Entries list_options(Arena *arena, const Command *command) {
  Entries entries = {0};
  const Option *option;
  for (size_t i = 0; (option = command_option_at(command, i)); i++) {
    Str alias = option->alias ? arena_printf(arena, "-%s, ", option->alias) : S("");
    Str term = arena_printf(arena, "%s%s%s%s%s", alias.ptr, option_dashes(option), option->name,
                            option->value ? " " : "", option->value ? option->value : "");
    VEC_PUSH(arena, &entries, (Entry){term, str_of(option->help)});
  }
  return entries;
}

// A terminal gets each paragraph filled to its width, and a pipe gets the lines as written.
static void print_description(Term *out, Str text) {
  Buf paragraph = {0};
  for (Str line; str_next_line(&text, &line);) {
    buf_add(&paragraph, line);
    if (out->columns && line.len && text.len && text.ptr[0] != '\n') {
      buf_add_char(&paragraph, ' ');
    } else {
      prose_fill(out, 0, STYLE_PLAIN, buf_str(&paragraph));
      paragraph.len = 0;
    }
  }
  buf_free(&paragraph);
}

static void print_notes(Cli *cli, const Note *notes, size_t count) {
  for (size_t i = 0; i < count;) {
    const char *heading = notes[i++].heading;
    Entries entries = {0};
    for (; i < count && notes[i].term; i++)
      VEC_PUSH(&cli->arena, &entries, (Entry){str_of(notes[i].term), str_of(notes[i].meaning)});
    print_entries(&cli->out, heading, entries);
  }
}

void help_print(Cli *cli, bool with_notes) {
  const Command *command = cli->command;
  Term *out = &cli->out;
  term_printf(out, STYLE_BOLD, "Usage: ");
  term_printf(out, STYLE_PLAIN, "%s%s%s\n", cli->invocation, *command->usage ? " " : "",
              command->usage);
  if (!*command->name)
    term_printf(out, STYLE_PLAIN, "       irlens COMMAND [--help] ...\n");
  term_newline(out);
  print_description(out, str_of(command->description));
  if (!*command->name)
    print_entries(out, "Commands", list_commands(&cli->arena));
  print_entries(out, "Options", list_options(&cli->arena, command));
  term_printf(out, STYLE_BOLD, "\nExamples\n");
  for (Str rest = str_of(command->examples), line; str_next_line(&rest, &line);)
    term_printf(out, STYLE_PLAIN, "  %.*s\n", STR_ARG(line));
  size_t count;
  const Note *notes = notes_of(command->name, &count);
  if (with_notes)
    print_notes(cli, notes, count);
  else if (count)
    term_printf(out, STYLE_DIM, "\n`irlens help%s%s` adds its terms and limits.\n",
                *command->name ? " " : "", command->name);
}
