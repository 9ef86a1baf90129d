#include "cli/print/findings_print.h"

// A gap that begins with its file has that as its position, and need not say it again.
static Str without_position(Cli *cli, Str message, Frame *position) {
  Str why = message;
  if (!str_eat(&why, S("not judged: ")))
    return message;
  cli_told_of_gap(cli, why);
  if (position->line || !str_starts(why, position->file))
    return message;
  position->file = str_head(why, MAX(warning_path(why).len, position->file.len));
  why = str_drop(why, position->file.len);
  if (str_eat(&why, S(":")) && str_take_u32(&why, &position->line))
    str_eat(&why, S(":"));
  bool is_subject = why.ptr == str_end(position->file);
  return arena_printf(&cli->arena, "not judged:%s%.*s", is_subject ? " it" : "", STR_ARG(why));
}

static void print_violation(Cli *cli, const Violation *violation) {
  const Kernel *kernel = violation->kernel;
  Term *out = &cli->out;
  Frame position = violation->position;
  Str message = without_position(cli, violation->message, &position);
  term_text(out, STYLE_PLACE, position.file);
  if (position.line)
    term_printf(out, STYLE_PLACE, ":%u", position.line);
  term_text(out, STYLE_PLAIN, S(": "));
  if (violation->name.len) {
    Str hash = kernel ? str_head(kernel->hash, KERNEL_SHORT_HASH) : (Str){0};
    Str arch = kernel ? kernel->target.arch : (Str){0};
    term_text(out, STYLE_BOLD, violation->name);
    if (hash.len || arch.len)
      term_text(out, STYLE_DIM,
                arena_printf(&cli->arena, " (%.*s%s%.*s)", STR_ARG(arch),
                             hash.len && arch.len ? " " : "", STR_ARG(hash)));
    term_text(out, STYLE_PLAIN, S(": "));
  }
  term_text(out, STYLE_PLAIN, message);
  term_printf(out, STYLE_DIM, " [%s]\n", violation->rule);
}

void print_check(Cli *cli, const Check *check) {
  VEC_EACH (const Violation, violation, &check->violations)
    print_violation(cli, violation);
  VEC_EACH (const Exemption, unused, &check->unused) {
    Frame written = unused->written;
    Str text = unused_waiver_text(&cli->arena, unused);
    if (written.file.len)
      warn_harmless(&cli->warnings, "%s:%u: %s", checkout_path(&cli->arena, written.file).ptr,
                    written.line, text.ptr);
    else
      warn_harmless(&cli->warnings, "%s", text.ptr);
  }
  term_flush(&cli->out);
  cli_print_warnings(cli);
  VEC_EACH (const Str, note, &check->notes)
    cli_note(cli, "%s", note->ptr);
  cli_note(cli, "%s", check_headline(check).ptr);
}
