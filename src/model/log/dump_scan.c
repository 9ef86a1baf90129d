// Finds the dumps in a log. Printers indent by nesting, so the shape of a line tells where a dump
// and its functions end, and nothing needs parsing.
#include "base/keys.h"
#include "ir/llvm.h"
#include "ir/mlir_lexer.h"
#include "model/log/dump.h"
#include "model/log/log_lines.h"

#include <inttypes.h>

typedef struct {
  PassLog *log;
  DumpIndex *index;
  LogLines lines;
  Arena scratch;
  Dump dump;
  uint64_t begin, end; // of the dump so far
  bool was_cleaned, has_warned_of_prefix;
  uint32_t open[MLIR_MAX_NESTING], depth; // units whose end has not come
} Scanner;

// Leaves the current line unread, with its prefix.
static void put_back(Scanner *s) {
  LogLine *line = &s->lines.line;
  if (line->text.len && !line->lacks_prefix && s->lines.prefix.len)
    line->text = str_between(line->text.ptr - s->lines.prefix.len, str_end(line->text));
  s->lines.repeat = true;
}

// The next line, unless it is a header, which stays unread.
static const LogLine *next_body_line(Scanner *s) {
  const LogLine *line = log_lines_next(&s->lines);
  DumpHeader header;
  if (!line || !dump_header_is_possible(line->text) || !dump_header_parse(line->text, &header))
    return line;
  put_back(s);
  return NULL;
}

static void keep(Scanner *s, const LogLine *line) {
  if (line->lacks_prefix && !s->has_warned_of_prefix) {
    warn(s->lines.warnings,
         "%s:%" PRIu64 ": the lines of this dump begin with tags that differ, so results are "
         "unreliable; keep one process's lines, and remove the tags",
         s->lines.blob->path, line->number);
    s->has_warned_of_prefix = true;
  }
  s->end = line->end;
  s->was_cleaned |= line->was_cleaned;
  s->dump.hash = key_mix(s->dump.hash, str_hash(line->text));
}

static Unit *open_unit(Scanner *s, uint64_t begin, uint32_t indent, Str op, Str symbol) {
  Unit unit = {.begin = begin - s->begin, .dump = s->index->dumps.count, .indent = indent};
  unit_name(s->index, &unit, op, symbol);
  s->open[s->depth++] = s->index->units.count;
  VEC_PUSH(s->index->arena, &s->index->units, unit);
  return VEC_LAST(&s->index->units);
}

static Unit *innermost(const Scanner *s) {
  return &s->index->units.items[s->open[s->depth - 1]];
}

static void close_unit(Scanner *s) {
  innermost(s)->end = s->end - s->begin;
  innermost(s)->after = s->index->units.count;
  s->depth--;
}

static void note_kernel(Scanner *s, bool is_public) {
  if (is_public && !s->dump.kernel.len)
    s->dump.kernel = unit_symbol(s->index, s->index->units.count - 1);
}

// MLIR

static Str generic_symbol(Arena *arena, Str line) {
  Str rest = str_after(line, S("sym_name = "));
  return rest.len ? mlir_unquote(arena, mlir_peek(mlir_lexer(rest)).text) : (Str){0};
}

// In `llvm.func internal fastcc @f`, only keywords stand between the op and its symbol.
static Str custom_symbol(Arena *arena, MlirLexer after_name) {
  MlirToken token;
  while ((token = mlir_next(&after_name)).kind == TOK_IDENT)
    continue;
  return token.kind == TOK_SYMBOL ? mlir_unquote(arena, str_drop(token.text, 1)) : (Str){0};
}

static void note_level(Scanner *s, Str op, Str line) {
  if (str_eq(op, S("tt.func")))
    s->dump.level = MAX(s->dump.level, LEVEL_TTIR);
  else if (str_ends(op, S("module")) && str_contains(line, S(".num-warps\"")))
    s->dump.level = LEVEL_TTGIR;
  else if (str_eq(op, S("llvm.func")) && str_ends(line, S("{")) && s->dump.level)
    s->dump.level = LEVEL_LLVM_DIALECT;
}

static void read_op_line(Scanner *s, const LogLine *line, uint32_t indent) {
  MlirLexer lexer = mlir_lexer(line->text);
  MlirToken first = mlir_next(&lexer);
  if (s->depth && first.kind != TOK_IDENT && first.kind != TOK_STRING)
    return;
  Str op = mlir_unquote(&s->scratch, first.text);
  Str symbol = first.kind == TOK_STRING ? generic_symbol(&s->scratch, line->text)
                                        : custom_symbol(&s->scratch, lexer);
  bool has_body = str_ends(line->text, S("{"));
  if (s->depth == MLIR_MAX_NESTING || (s->depth && !has_body && !str_ends(op, S("func"))))
    return;
  if (open_unit(s, line->begin, indent, op, symbol)->is_function)
    note_kernel(s, has_body && symbol.len &&
                       !str_contains(str_before(line->text, '@'), S("private")) &&
                       !str_contains(str_before(line->text, '@'), S(" internal ")));
  note_level(s, op, line->text);
  if (!has_body)
    close_unit(s);
}

static bool is_alias(Str line) {
  return line.len > 1 && (line.ptr[0] == '#' || line.ptr[0] == '!') &&
         str_ends(str_before(line, '='), S(" "));
}

static bool is_blank(char c) {
  return c == ' ';
}

static void note_hint(Unit *unit, Str line) {
  Str rest = str_after(line, S("@"));
  if (rest.len)
    unit->hint = (uint32_t)str_hash(str_take_while(&rest, char_is_word));
}

// Reads the rest of the dumped op. False if it does not end.
static bool read_mlir_body(Scanner *s) {
  for (const LogLine *line; s->depth && (line = next_body_line(s));) {
    keep(s, line);
    Str text = line->text;
    uint32_t indent = (uint32_t)str_take_while(&text, is_blank).len;
    if (!text.len)
      continue;
    if (text.ptr[0] == '}') {
      while (s->depth && indent <= innermost(s)->indent && !str_ends(text, S("{")))
        close_unit(s);
    } else if (dump_line_intrudes(line->text)) {
      s->dump.has_intruders = true;
    } else if (!innermost(s)->is_function && indent > innermost(s)->indent) {
      read_op_line(s, line, indent);
    } else if (innermost(s)->is_nameless) {
      note_hint(innermost(s), text);
    }
  }
  return !s->depth;
}

// Locations follow the op, and after a blank line its resources, between `{-#` and `#-}`. Returns
// whether anything follows them.
static bool read_mlir_tail(Scanner *s) {
  const LogLine *line;
  while ((line = next_body_line(s)) && is_alias(line->text))
    keep(s, line);
  if (!line)
    return s->lines.repeat;
  if (line->end == s->lines.blob->length && str_starts(line->text, S("#")))
    return false; // the start of another location
  if (!line->text.len && !(line = next_body_line(s)))
    return true;
  if (!str_starts(line->text, S("{-#"))) {
    s->lines.repeat = true;
    return true;
  }
  do
    keep(s, line);
  while (!str_starts(line->text, S("#-}")) && (line = next_body_line(s)));
  s->dump.is_cut = !line;
  return true;
}

// Where the file ends among the locations, only a look at their names tells if all are there.
static bool has_all_locations(Scanner *s, Warnings *warnings) {
  Blob blob = blob_part(s->lines.blob, s->begin, s->end);
  Str text = blob_load(&s->scratch, &blob, warnings);
  Map defined = {0};
  Str last = {0};
  for (Str rest = text, line; str_next_line(&rest, &line); last = line)
    if (log_line_eat_prefix(&line, s->dump.prefix) && is_alias(line))
      *map_at(&s->scratch, &defined, str_before(line, ' ')) = 0;
  for (size_t at; (at = str_find(text, S("loc(#loc"))) != STR_NONE;) {
    text = str_drop(text, at + strlen("loc("));
    Str name = str_before(text, ')');
    if (map_get(&defined, name) == NO_INDEX)
      return false;
  }
  return str_count_char(last, '(') <= str_count_char(last, ')');
}

static void read_mlir(Scanner *s) {
  const LogLine *line;
  while ((line = next_body_line(s)) && (is_alias(line->text) || !line->text.len)) {
    s->dump.has_aliases |= line->text.len > 0;
    keep(s, line);
  }
  if (line) {
    keep(s, line);
    s->dump.is_generic = str_starts(line->text, S("\""));
    read_op_line(s, line, 0);
  }
  bool is_one_line = !s->depth;
  if (!line || !read_mlir_body(s))
    s->dump.is_cut = true;
  else if (!read_mlir_tail(s))
    s->dump.is_cut = is_one_line || !has_all_locations(s, s->lines.warnings);
}

// LLVM

static bool is_llvm_module_line(Str line) {
  static const Str starts[] = {
      S_INIT(";"),
      S_INIT("@"),
      S_INIT("%"),
      S_INIT("$"),
      S_INIT("!"),
      S_INIT("define "),
      S_INIT("declare "),
      S_INIT("attributes #"),
      S_INIT("target "),
      S_INIT("module asm "),
      S_INIT("source_filename ="),
  };
  return !line.len || str_starts_any(line, starts, COUNT_OF(starts));
}

// `begin` takes in the comment that lists its attributes.
static bool read_llvm_function(Scanner *s, const LogLine *line, uint64_t begin) {
  open_unit(s, begin, 0, S("func"), llvm_function_name(line->text));
  note_kernel(s, !str_starts(line->text, S("define internal ")) &&
                     !str_starts(line->text, S("define linkonce")));
  while ((line = next_body_line(s))) {
    keep(s, line);
    if (str_eq(line->text, S("}"))) {
      close_unit(s);
      return true;
    }
  }
  return false;
}

// A loop or a region prints as its blocks, with no function around them.
static bool begins_blocks(Str line) {
  return str_starts(line, S("; Preheader:")) || str_starts(line, S("; Loop:")) ||
         str_starts(line, S("  ")) || str_ends(str_before(line, ' '), S(":"));
}

static void read_llvm_loop(Scanner *s, const LogLine *line) {
  open_unit(s, line->begin, 0, S("loop"), s->dump.header.symbol);
  for (; line; line = next_body_line(s)) {
    Str label = str_before(line->text, ' ');
    if (label.len && label.ptr[0] != ';' && !str_ends(label, S(":"))) {
      s->lines.repeat = true;
      break;
    }
    keep(s, line);
  }
  close_unit(s);
}

static void read_llvm(Scanner *s) {
  uint64_t function_begin = s->begin;
  const LogLine *line;
  while ((line = next_body_line(s))) {
    Str text = line->text;
    if (!s->depth && begins_blocks(text)) {
      read_llvm_loop(s, line);
      return;
    }
    if (!is_llvm_module_line(text)) {
      s->lines.repeat = true;
      break;
    }
    if (!s->depth && (str_starts(text, S("; ModuleID")) || str_starts(text, S("source_filename"))))
      open_unit(s, s->begin, 0, S("module"), (Str){0});
    if (text.len)
      keep(s, line);
    bool is_comment = str_starts(text, S(";")); // `text` lasts only until the next line is read
    if (str_starts(text, S("define "))) {
      s->dump.is_cut = !read_llvm_function(s, line, function_begin);
      if (s->dump.is_cut || !s->depth)
        return;
    }
    if (!is_comment)
      function_begin = s->lines.line.end;
  }
  if (s->depth)
    close_unit(s);
  else
    s->dump.is_cut = !line && !s->lines.repeat;
}

static void read_machine_code(Scanner *s) {
  const LogLine *line = next_body_line(s);
  Str name = line ? machine_function_name(line->text) : (Str){0};
  if (!name.len) {
    s->dump.is_cut = !line && !s->lines.repeat;
    s->lines.repeat |= line != NULL;
    return;
  }
  open_unit(s, line->begin, 0, S("machine.func"), name);
  note_kernel(s, true);
  do
    keep(s, line);
  while (!str_starts(line->text, S("# End machine code")) && (line = next_body_line(s)));
  s->dump.is_cut = !line;
  close_unit(s);
}

// Files

static DumpHeader copy_header(DumpIndex *index, DumpHeader header) {
  Str *texts[] = {&header.name, &header.argument, &header.options, &header.scope_op,
                  &header.symbol};
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    *texts[i] = texts[i]->len ? arena_str(index->arena, *texts[i]) : (Str){0};
  return header;
}

// What stands before a header is a tag on every line if the next one begins alike. Otherwise it is
// output that lacked its newline.
static void find_prefix(Scanner *s, Str before_header) {
  enum { MAX_PREFIX = 256, TELLING_BYTES = 2 };
  if (before_header.len < TELLING_BYTES || before_header.len > MAX_PREFIX)
    return;
  Str prefix = arena_str(&s->scratch, before_header);
  if (!log_lines_next(&s->lines))
    return;
  LogLine *line = &s->lines.line;
  s->lines.repeat = true;
  if (!str_starts(line->text, str_head(prefix, TELLING_BYTES)))
    return;
  s->lines.prefix = s->dump.prefix = arena_str(s->index->arena, prefix);
  line->lacks_prefix = !log_line_eat_prefix(&line->text, prefix);
}

static void read_dump(Scanner *s, const LogLine *line, DumpHeader header) {
  static void (*const readers[])(Scanner *) = {
      [LANGUAGE_MLIR] = read_mlir,
      [LANGUAGE_LLVM] = read_llvm,
      [LANGUAGE_MACHINE] = read_machine_code,
  };
  DumpIndex *index = s->index;
  Dump *dump = &s->dump;
  *dump = (Dump){.header = copy_header(index, header), .line = line->number, .gap = NO_INDEX};
  dump->units.first = index->units.count;
  if (header.glued)
    log_lines_repeat_end(&s->lines, header.glued);
  s->begin = s->end = header.glued ? line->begin : line->end;
  s->was_cleaned = false;
  s->depth = 0;
  if (!header.glued && !header.unchanged)
    find_prefix(s, str_head(line->text, header.column));
  if (!header.unchanged)
    readers[header.language](s);
  s->lines.prefix = (Str){0};

  if (dump->is_cut) {
    index->units.count = dump->units.first;
    warn(s->lines.warnings, "%s:%" PRIu64 ": the dump %s %.*s is cut off", s->lines.blob->path,
         dump->line, header.kind == DUMP_BEFORE ? "before" : "after", STR_ARG(dump->header.name));
  }
  dump->units.count = index->units.count - dump->units.first;
  dump->text = blob_part(s->lines.blob, s->begin, s->end);
  dump->text.form = s->was_cleaned ? BLOB_TEXT : BLOB_BYTES;
  VEC_PUSH(index->arena, &index->dumps, *dump);
  arena_reset(&s->scratch);
}

void dump_scan(PassLog *log, const Blob *file, Warnings *warnings) {
  Scanner s = {.log = log, .index = log->index, .lines = {.blob = file, .warnings = warnings}};
  uint32_t first_dump = s.index->dumps.count;
  bool in_gap = false;
  for (const LogLine *line; (line = log_lines_next(&s.lines));) {
    DumpHeader header;
    bool is_header = dump_header_parse(line->text, &header);
    if (is_header ? header.column : line->text.len) {
      if (!in_gap && s.index->dumps.count > first_dump)
        VEC_LAST(&s.index->dumps)->gap = log->gaps.count;
      if (!in_gap)
        VEC_PUSH(s.index->arena, &log->gaps,
                 (LogGap){blob_part(file, line->begin, line->begin), line->number, NO_INDEX,
                          NO_INDEX, s.dump.prefix});
      Blob *gap = &VEC_LAST(&log->gaps)->text;
      uint64_t end = is_header ? log_lines_offset(&s.lines, header.column) : line->end;
      gap->length = file->offset + end - gap->offset;
      in_gap = true;
    }
    if (is_header) {
      read_dump(&s, line, header);
      if (in_gap && s.dump.prefix.len)
        VEC_LAST(&log->gaps)->prefix = s.dump.prefix;
      in_gap = false;
    } else if (line->end == file->length && str_contains(line->text, S("// -----// IR"))) {
      warn(warnings, "%s:%" PRIu64 ": the log is cut off in a header", file->path, line->number);
    }
  }
  log_lines_free(&s.lines);
  arena_free(&s.scratch);
}
