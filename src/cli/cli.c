// A command's messages, its JSON frame and its end.
#include "cli/cli.h"

#include "query/frame_json.h"

#include <errno.h>
#include <sys/stat.h>
#include <unistd.h>

// A damaged folder can give thousands. JSON lists them all.
enum { MAX_WARNINGS_SHOWN = 20 };

static Term open_stderr(Cli *cli) {
  ticker_stop(&cli->ticker);
  Term err = term_open(STDERR_FILENO);
  Str color = cli_text(cli, "color");
  if (color.ptr && !str_eq(color, S("auto")))
    err.color = cli->out.color;
  return err;
}

void cli_told_of_gap(Cli *cli, Str why) {
  struct stat out, err;
  if (fstat(STDOUT_FILENO, &out) == 0 && fstat(STDERR_FILENO, &err) == 0 &&
      ((out.st_dev == err.st_dev && out.st_ino == err.st_ino) || S_ISFIFO(out.st_mode)))
    intern(&cli->arena, &cli->told, str_head(why, str_find(why, S(" (and "))));
}

static void print_warnings(Cli *cli, Term *err) {
  uint32_t count = 0;
  VEC_EACH (const Str, text, &cli->warnings.messages.texts)
    if (map_get(&cli->told.ids, *text) == NO_INDEX && count++ < MAX_WARNINGS_SHOWN) {
      term_printf(err, STYLE_WARNING, "warning: ");
      term_line(err, STYLE_PLAIN, *text);
    }
  if (count > MAX_WARNINGS_SHOWN)
    term_printf(err, STYLE_PLAIN, "and %u more warnings%s\n", count - MAX_WARNINGS_SHOWN,
                cli->command->shared & TAKES_JSON ? ", which --json lists" : "");
  warnings_free(&cli->warnings);
}

void cli_json_error(Cli *cli, Str message) {
  cli->error = cli->error.ptr ? cli->error : message;
  if (cli->json && !cli->has_answered)
    cli_json(cli);
  cli_json_end(cli);
}

static PRINTF_LIKE(2, 0) void print_error(Cli *cli, const char *format, va_list args) {
  Str message = arena_vprintf(&cli->arena, format, args);
  if (cli->staging) // a signal that has waited for this, and may be the cause, takes effect here
    staging_close(cli->staging);
  cli_json_error(cli, message);
  term_flush(&cli->out);
  Term err = open_stderr(cli);
  print_warnings(cli, &err);
  term_printf(&err, STYLE_ERROR, "error: ");
  term_printf(&err, STYLE_PLAIN, "%s\n", message.ptr);
  if (cli->is_misused)
    term_printf(&err, STYLE_PLAIN, "See `%s --help`.\n", cli->invocation);
  term_close(&err);
}

// Nothing is freed, since a server's threads may still be reading.
void cli_fail(Cli *cli, const char *format, ...) {
  va_list args;
  va_start(args, format);
  print_error(cli, format, args);
  va_end(args);
  _exit(STATUS_UNUSABLE);
}

void cli_usage_error(Cli *cli, const char *format, ...) {
  va_list args;
  va_start(args, format);
  cli->is_misused = true;
  print_error(cli, format, args);
  va_end(args);
  _exit(STATUS_UNUSABLE);
}

bool cli_error(Cli *cli, const char *format, ...) {
  int error = errno;
  va_list args;
  va_start(args, format);
  print_error(cli, format, args);
  va_end(args);
  errno = error;
  return false;
}

void cli_print_warnings(Cli *cli) {
  Term err = open_stderr(cli);
  print_warnings(cli, &err);
  term_close(&err);
}

void cli_note(Cli *cli, const char *format, ...) {
  term_flush(&cli->out);
  Term err = open_stderr(cli);
  va_list args;
  va_start(args, format);
  term_printf(&err, STYLE_PLAIN, "%s\n", arena_vprintf(&cli->arena, format, args).ptr);
  va_end(args);
  term_close(&err);
}

JsonWriter *cli_json(Cli *cli) {
  if (!cli->document) {
    cli->document = ARENA_NEW(&cli->arena, JsonWriter, 1);
    *cli->document = (JsonWriter){&cli->out.buf, .drain = term_drain, .reader = &cli->out};
    json_begin_answer(cli->document);
  }
  return cli->document;
}

void cli_json_end(Cli *cli) {
  if (!cli->document)
    return;
  json_end_answer(cli->document, cli->error, cli->is_misused, cli->warnings.messages.texts);
  term_newline(&cli->out);
  cli->document = NULL;
  cli->has_answered = true;
}

int cli_finish(Cli *cli, int status) {
  // Some failures are told only as warnings.
  const StrVec *warnings = &cli->warnings.messages.texts;
  if (status == STATUS_UNUSABLE)
    cli_json_error(cli, warnings->count ? *VEC_LAST(warnings) : S("nothing could be read"));
  cli_json_end(cli);
  if (!term_close(&cli->out))
    cli_fail(cli, "cannot write the output: %s", strerror(cli->out.error));
  cli_print_warnings(cli);
  VEC_EACH (Model *, model, &cli->models)
    model_free(*model);
  arena_free(&cli->arena);
  return status;
}
