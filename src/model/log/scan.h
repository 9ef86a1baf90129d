// Finds where one dump of a log and its functions end. Printers indent by nesting, so the shape of
// a line tells, and nothing needs parsing.
#pragma once

#include "base/keys.h"
#include "model/log/dump.h"
#include "model/log/log_lines.h"

// Where processes print at once most dumps are broken, so each kind of damage is named once. These
// are the first lines that show each kind, or 0.
typedef struct {
  uint64_t untagged; // it lacks its dump's prefix
  uint64_t foreign;  // it is inside a dump, and neither IR nor a debug record
  uint64_t flush;    // it is inside a dump, and has a result in the first column
  uint64_t broken_header, torn_dump;
  uint32_t interrupted; // how many dumps end at another's header
  const Dump *first_interrupted;
} Damage;

// A reading of a file, from its start or from some header on.
typedef struct {
  PassLog *log;
  LogLines lines;
  Arena scratch; // for one dump
  Damage damage;
  bool has_indents, in_gap;
  Dump *dump;          // the latest, or NULL; the rest is about it
  uint64_t begin, end; // so far
  bool was_cleaned, has_locations;
  bool is_torn;                           // other output is mixed into its own lines
  uint32_t open[MLIR_MAX_NESTING], depth; // units whose end has not come
} Scanner;

static inline void scan_note_first(uint64_t *first, uint64_t line) {
  *first = *first ? *first : line;
}

// Each reads from below a header to the end of its dump, and fills `dump`.
void scan_mlir(Scanner *s);
void scan_llvm(Scanner *s);
void scan_machine_code(Scanner *s);

// If the current line is a header, leaves it unread.
bool scan_stops_at_header(Scanner *s);

// The next line, unless it is a header.
static inline const LogLine *scan_next_line(Scanner *s) {
  const LogLine *line = log_lines_next(&s->lines);
  return line && dump_header_is_possible(line->text) && scan_stops_at_header(s) ? NULL : line;
}

// The same inside a region or a function, where a printer indents its ops.
static inline const LogLine *scan_next_body_line(Scanner *s) {
  const LogLine *line = scan_next_line(s);
  if (line && !s->has_indents) {
    s->has_indents = str_starts(line->text, S(" "));
    if (str_starts(line->text, S("%")))
      scan_note_first(&s->damage.flush, line->number);
  }
  return line;
}

static inline void scan_check_tag(Scanner *s, const LogLine *line) {
  if (line->lacks_prefix)
    scan_note_first(&s->damage.untagged, line->number);
}

// The dump reaches to the end of this line.
static inline void scan_keep(Scanner *s, const LogLine *line) {
  scan_check_tag(s, line);
  s->end = line->end;
  s->was_cleaned |= line->was_cleaned;
  s->dump->hash = key_mix(s->dump->hash, str_hash(line->text));
}

void scan_note_intruder(Scanner *s, const LogLine *line);
// The current line seems to end the dump, but may be other output inside it. It is so if a line
// that `resumes` the dump soon follows. That line is then the next to be read; otherwise this is.
bool scan_skip_intruders(Scanner *s, bool (*resumes)(Str line));

Unit *scan_open_unit(Scanner *s, uint64_t begin, uint32_t indent, Str op, Str symbol);
void scan_close_unit(Scanner *s);
// Of the function that was opened last.
void scan_note_kernel(Scanner *s, bool is_public);

static inline Unit *scan_innermost(const Scanner *s) {
  return &s->dump->units.items[s->open[s->depth - 1]];
}
