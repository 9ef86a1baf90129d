#include "cli/print/annotations_print.h"

#include "query/sarif_json.h"

// A comment on GitHub holds 65,536 characters.
enum { MAX_MARKDOWN_BYTES = 60000 };

// The runner decodes these in a workflow command. A property's value must hide its separators too.
static void put_command_text(Term *out, Str text, bool is_property) {
  Buf escaped = {0};
  for (size_t i = 0; i < text.len; i++)
    if (text.ptr[i] && strchr(is_property ? "%\r\n:," : "%\r\n", text.ptr[i]))
      buf_printf(&escaped, "%%%02X", (unsigned)text.ptr[i]);
    else
      buf_add_char(&escaped, text.ptr[i]);
  term_text(out, STYLE_PLAIN, buf_str(&escaped));
  buf_free(&escaped);
}

static void print_command(Cli *cli, const Annotation *annotation) {
  static const char *const levels[] = {"notice", "warning", "error"};
  Term *out = &cli->out;
  Frame position = annotation->position;
  term_printf(out, STYLE_PLAIN, "::%s ", levels[annotation->level]);
  if (position.file.len) {
    term_text(out, STYLE_PLAIN, S("file="));
    put_command_text(out, position.file, true);
    if (position.line)
      term_printf(out, STYLE_PLAIN, ",line=%u", position.line);
    term_text(out, STYLE_PLAIN, S(","));
  }
  term_text(out, STYLE_PLAIN, S("title="));
  put_command_text(out, arena_printf(&cli->arena, "irlens %s", annotation->rule), true);
  term_printf(out, STYLE_PLAIN, "::");
  put_command_text(out, annotation_text(&cli->arena, annotation), false);
  term_newline(out);
}

// Within a table's cell, where even code must escape its bars.
static void add_code(Buf *text, Str code) {
  buf_add_char(text, '`');
  for (size_t i = 0; i < code.len; i++) {
    char c = code.ptr[i];
    buf_add(text, c == '|' ? S("\\|") : c == '`' ? S("'") : c == '\n' ? S(" ") : (Str){&c, 1});
  }
  buf_add_char(text, '`');
}

// What is not in `backticks` can make no link, tag, emphasis or mention.
static void add_prose(Buf *text, Str prose) {
  while (prose.len) {
    char c = prose.ptr[0];
    prose = str_drop(prose, 1);
    size_t end = c == '`' ? str_find_char(prose, '`') : STR_NONE;
    if (end != STR_NONE && end) {
      add_code(text, str_head(prose, end));
      prose = str_drop(prose, end + 1);
    } else if (c == '\n' || c == '@') {
      buf_add(text, c == '\n' ? S("<br>") : S("@&#8203;"));
    } else {
      buf_add(text, c && strchr("\\`*_[]<>|&~$", c) ? S("\\") : S(""));
      buf_add_char(text, c);
    }
  }
}

static Str row_of(Arena *arena, const Annotation *annotation) {
  static const char *const levels[] = {"note", "warning", "error"};
  Frame position = annotation->position;
  Buf row = {0};
  buf_printf(&row, "| %s | ", levels[annotation->level]);
  if (position.file.len)
    add_code(&row, position.line
                       ? arena_printf(arena, "%.*s:%u", STR_ARG(position.file), position.line)
                       : position.file);
  buf_add(&row, S(" | "));
  if (annotation->kernel.len)
    add_code(&row, annotation->kernel);
  add_prose(&row, str_drop(annotation_subject(arena, annotation), annotation->kernel.len));
  buf_printf(&row, " | `%s` | ", annotation->rule);
  add_prose(&row, annotation->message);
  buf_add(&row, S(" |"));
  return buf_finish(&row, arena);
}

static void print_markdown(Cli *cli, const Annotations *annotations) {
  Term *out = &cli->out;
  term_printf(out, STYLE_PLAIN, "### irlens: %.*s\n", STR_ARG(annotations->headline));
  if (annotations->list.count)
    term_printf(out, STYLE_PLAIN,
                "\n| Level | Where | Kernel | Kind | What |\n|---|---|---|---|---|\n");
  uint32_t shown = 0;
  for (size_t bytes = 0; shown < annotations->list.count; shown++) {
    Str row = row_of(&cli->arena, &annotations->list.items[shown]);
    if ((bytes += row.len) > MAX_MARKDOWN_BYTES)
      break;
    term_line(out, STYLE_PLAIN, row);
  }
  if (shown < annotations->list.count)
    term_printf(out, STYLE_PLAIN, "\nAnd %u more.\n", annotations->list.count - shown);
  VEC_EACH (const Str, note, &annotations->notes) {
    Buf item = {0};
    add_prose(&item, *note);
    term_printf(out, STYLE_PLAIN, "%s- ", note == annotations->notes.items ? "\n" : "");
    term_line(out, STYLE_PLAIN, buf_finish(&item, &cli->arena));
  }
}

void print_annotations(Cli *cli, const Annotations *annotations, Format format) {
  if (format == FORMAT_SARIF) {
    term_add_part(&cli->out, sarif_text(&cli->arena, annotations, cli->command->name));
  } else if (format == FORMAT_MARKDOWN) {
    print_markdown(cli, annotations);
  } else {
    VEC_EACH (const Annotation, annotation, &annotations->list)
      print_command(cli, annotation);
    VEC_EACH (const Str, note, &annotations->notes)
      cli_note(cli, "%s", note->ptr);
  }
  cli_note(cli, "%s", annotations->headline.ptr);
}
