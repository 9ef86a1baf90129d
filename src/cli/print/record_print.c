#include "cli/places.h"
#include "cli/print/timeline_print.h"
#include "model/log/log_python.h"

// Some records print a whole module.
enum { MAX_LINES_SHOWN = 6 };

typedef struct {
  Term *out;
  const RecordSearch *search;
  bool full;
  LogPython python;
  // What the last heading said:
  const Pass *pass;
  Str pass_name;
} Printer;

static void print_pass_heading(Printer *p, const LogGap *gap, const LogRecord *record) {
  Term *out = p->out;
  const Pass *pass = gap_pass(p->search->log, gap);
  if (p->search->found && pass == p->pass && str_eq(record->pass, p->pass_name))
    return;
  p->pass = pass;
  p->pass_name = arena_str(p->search->arena, record->pass);
  term_printf(out, STYLE_BOLD, "%s=== ", p->search->found ? "\n" : "");
  if (pass)
    term_printf(out, STYLE_BOLD, "%u ", gap->pass + 1);
  term_text(out, STYLE_BOLD, record->pass.len ? record->pass : S("unknown pass"));
  if (pass)
    term_printf(out, STYLE_DIM, "  %.*s",
                STR_ARG(p->search->log->pipelines.items[gap->pipeline].kernel));
  term_newline(out);
}

static void print_op_heading(Printer *p, const LogGap *gap, const LogRecord *record) {
  Term *out = p->out;
  const Frame *frame = source_user_frame(record->source);
  if (frame)
    term_text(out, STYLE_PLACE, place_to_open(p->search->arena, p->search->log->model, frame));
  else
    term_printf(out, STYLE_DIM, "line unknown");
  term_printf(out, STYLE_BOLD, "  %.*s", STR_ARG(record->op_name));
  const Pipeline *pipeline =
      gap->pipeline == NO_INDEX ? NULL : &p->search->log->pipelines.items[gap->pipeline];
  Str text = log_python_line(&p->python, pipeline, gap->text.path, frame);
  if (text.len)
    term_printf(out, STYLE_PLAIN, "  %.*s", STR_ARG(text));
  term_newline(out);
}

static void print_message(const Printer *p, const LogRecord *record) {
  Term *out = p->out;
  size_t indent = record->group == NO_INDEX ? 0 : 2;
  term_spaces(out, indent);
  term_printf(out, STYLE_DIM, "[%.*s] ", STR_ARG(record->channel));
  Str rest = record->message, line = {0};
  str_next_line(&rest, &line);
  term_line(out, STYLE_PLAIN, line);
  size_t more = rest.len ? str_count_char(rest, '\n') + 1 : 0;
  size_t shown = more <= MAX_LINES_SHOWN || p->full ? more : MAX_LINES_SHOWN - 1;
  for (size_t i = 0; i < shown && str_next_line(&rest, &line); i++) {
    term_spaces(out, indent + 4);
    term_line(out, STYLE_PLAIN, line);
  }
  if (shown < more)
    term_printf(out, STYLE_DIM, "%*s... %zu more lines, which --full shows\n", (int)indent + 4, "",
                more - shown);
}

static void print_record(void *printer, const LogGap *gap, const LogRecords *records,
                         uint32_t index, bool opens_group) {
  print_pass_heading(printer, gap, &records->items[index]);
  if (opens_group)
    print_op_heading(printer, gap, &records->items[index]);
  print_message(printer, &records->items[index]);
}

void print_records(Term *out, RecordSearch *search, bool full) {
  Printer p = {out, search, full, {search->log, search->warnings}};
  records_search(search, print_record, &p);
  log_python_free(&p.python);
}
