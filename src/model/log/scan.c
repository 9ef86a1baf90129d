#include "model/log/scan.h"

// How far to look for the rest of a dump. Most dumps have none, and the lines are read again.
enum { MAX_INTRUDING_LINES = 32 };

bool scan_stops_at_header(Scanner *s) {
  LogLine *line = &s->lines.line;
  DumpHeader header;
  if (!dump_header_parse(line->text, &header))
    return false;
  if (!line->lacks_prefix && s->lines.prefix.len) // the next dump finds its own
    line->text = str_between(line->text.ptr - s->lines.prefix.len, str_end(line->text));
  s->lines.repeat = true;
  return true;
}

void scan_note_intruder(Scanner *s, const LogLine *line) {
  s->dump->has_intruders = true;
  scan_check_tag(s, line);
  if (!str_starts(line->text, S("[")))
    scan_note_first(&s->damage.foreign, line->number);
}

bool scan_skip_intruders(Scanner *s, bool (*resumes)(Str line)) {
  DiffSyntax syntax = s->dump->header.syntax;
  LogLine first = s->lines.line;
  first.text = arena_str(&s->scratch, first.text);
  const LogLine *line = &first;
  for (unsigned i = 0; line && i < MAX_INTRUDING_LINES; i++, line = log_lines_next(&s->lines)) {
    DumpHeader header;
    if (dump_header_parse(line->text, &header))
      break;
    if (resumes(line->text)) {
      scan_note_intruder(s, &first);
      return s->lines.repeat = true;
    }
    if (line->text.len ? !dump_line_intrudes(syntax, line->text) : syntax == DIFF_MLIR)
      break;
  }
  log_lines_rewind(&s->lines, &first);
  return false;
}

Unit *scan_open_unit(Scanner *s, uint64_t begin, uint32_t indent, Str op, Str symbol) {
  Unit unit = unit_named(s->log, op, symbol);
  unit.begin = begin - s->begin;
  unit.indent = indent;
  s->open[s->depth++] = s->dump->units.count;
  VEC_PUSH(&s->scratch, &s->dump->units, unit);
  return scan_innermost(s);
}

void scan_close_unit(Scanner *s) {
  Unit *unit = scan_innermost(s);
  unit->end = s->end - s->begin;
  unit->size = s->dump->units.count - s->open[--s->depth];
}

void scan_note_kernel(Scanner *s, bool is_public) {
  if (is_public && !s->dump->kernel.len)
    s->dump->kernel = scan_innermost(s)->symbol;
}
