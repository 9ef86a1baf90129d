// Divides a log into its dumps and the text between them.
#include "base/pool.h"
#include "model/log/scan.h"

#include <inttypes.h>

// Less than this is read in about the time that a thread takes to start.
enum { MIN_PART_BYTES = 1 << 20 };

static DumpHeader copy_header(Arena *arena, DumpHeader header) {
  Str *texts[] = {&header.name, &header.argument, &header.options, &header.scope_op,
                  &header.symbol};
  for (size_t i = 0; i < COUNT_OF(texts); i++)
    *texts[i] = texts[i]->len ? arena_str(arena, *texts[i]) : (Str){0};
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
  s->lines.prefix = s->dump->prefix = arena_str(s->log->arena, prefix);
  line->lacks_prefix = !log_line_eat_prefix(&line->text, prefix);
}

static void read_dump(Scanner *s, const LogLine *line, DumpHeader header) {
  static void (*const readers[])(Scanner *) = {
      [DIFF_MLIR] = scan_mlir,
      [DIFF_LLVM] = scan_llvm,
      [DIFF_MACHINE] = scan_machine_code,
  };
  Arena *arena = s->log->arena;
  Dump *dump = s->dump = ARENA_NEW(arena, Dump, 1);
  *dump = (Dump){.header = copy_header(arena, header), .line = line->number, .gap = NO_INDEX};
  if (header.glued)
    log_lines_repeat_end(&s->lines, header.glued);
  s->begin = s->end = header.glued ? line->begin : line->end;
  s->was_cleaned = s->has_locations = s->is_torn = false;
  s->depth = 0;
  if (!header.glued && !header.unchanged)
    find_prefix(s, str_head(line->text, header.column));
  if (!header.unchanged)
    readers[header.syntax](s);
  s->lines.prefix = (Str){0};

  s->is_torn &= !dump->is_cut;
  dump->is_cut |= s->is_torn;
  dump->units.count = dump->units.capacity = dump->is_cut ? 0 : dump->units.count;
  size_t size = dump->units.count * sizeof(Unit);
  dump->units.items = size ? memcpy(arena_bytes(arena, size), dump->units.items, size) : NULL;
  dump->text = blob_part(s->lines.blob, s->begin, s->end);
  dump->text.form = s->was_cleaned ? BLOB_TEXT : BLOB_BYTES;
  VEC_PUSH(arena, &s->log->dumps, dump);
  arena_reset(&s->scratch);
}

static Str dump_label(Scanner *s, const Dump *dump) {
  return arena_printf(&s->scratch, "%s:%" PRIu64 ": the dump %s %.*s", s->lines.blob->path,
                      dump->line, dump->header.kind == DUMP_BEFORE ? "before" : "after",
                      STR_ARG(dump->header.name));
}

static void note_cut_dump(Scanner *s) {
  Damage *damage = &s->damage;
  if (damage->foreign > s->dump->line) // such as a crash's message
    damage->foreign = 0;
  if (s->is_torn)
    scan_note_first(&damage->torn_dump, s->dump->line);
  else if (!s->lines.repeat)
    warn(s->lines.warnings, "%s is cut off", dump_label(s, s->dump).ptr);
  else if (!damage->interrupted++)
    damage->first_interrupted = s->dump;
}

static void warn_of_damage(Scanner *s) {
  const Damage *damage = &s->damage;
  const char *path = s->lines.blob->path;
  Warnings *warnings = s->lines.warnings;
  if (damage->untagged)
    warn(warnings,
         "%s:%" PRIu64 ": the lines of this dump begin with tags that differ, so results are "
         "unreliable; keep one process's lines, and remove the tags",
         path, damage->untagged);
  if (damage->flush && !s->has_indents)
    warn(warnings,
         "%s:%" PRIu64 ": the dumps have lost their indentation, so results are unreliable; save "
         "the log as it was printed, and in a shell loop use `IFS= read -r`",
         path, damage->flush);
  else if (damage->broken_header)
    warn(warnings,
         "%s:%" PRIu64 ": this dump's header is broken, so results are unreliable; was the log "
         "copied from a terminal that wraps lines, or written by several processes at once?",
         path, damage->broken_header);
  else if (damage->foreign && !damage->untagged && !damage->interrupted)
    warn_harmless(warnings,
                  "%s:%" PRIu64
                  ": passed over other output inside a dump; where it is indented, or the IR "
                  "was wrapped, passes will show false changes",
                  path, damage->foreign);
  if (damage->torn_dump && !damage->broken_header && !damage->interrupted && !damage->untagged)
    warn_harmless(warnings,
                  "%s:%" PRIu64 ": passed over this dump, and any other with a program's output "
                  "among its own lines; `irlens run` keeps the two apart",
                  path, damage->torn_dump);
  if (damage->interrupted == 1)
    warn(warnings, "%s is cut off by the next", dump_label(s, damage->first_interrupted).ptr);
  else if (damage->interrupted)
    warn(
        warnings,
        "%s is cut off by the next, as are %u more, so results are unreliable; if several "
        "processes printed at once, keep one's lines, as with `grep -F '[rank0]'`; if threads did, "
        "pass --mlir-disable-threading",
        dump_label(s, damage->first_interrupted).ptr, damage->interrupted - 1);
}

static void extend_gap(Scanner *s, const LogLine *line, uint64_t end) {
  PassLog *log = s->log;
  const Blob *file = s->lines.blob;
  if (!s->in_gap) {
    LogGap gap = {blob_part(file, line->begin, end), line->number, NO_INDEX, NO_INDEX};
    if (s->dump) {
      s->dump->gap = log->gaps.count;
      gap.prefix = s->dump->prefix;
      gap.follows_triton_ir = s->dump->level == LEVEL_TTIR || s->dump->level == LEVEL_TTGIR;
    }
    VEC_PUSH(log->arena, &log->gaps, gap);
  }
  Blob *text = &VEC_LAST(&log->gaps)->text;
  text->length = file->offset + end - text->offset;
  s->in_gap = true;
}

// Stops at the first header that begins a line at or after `limit`, and leaves that line unread.
static void scan_until(Scanner *s, uint64_t limit) {
  const Blob *file = s->lines.blob;
  for (const LogLine *line; (line = log_lines_next(&s->lines));) {
    DumpHeader header;
    bool is_header = dump_header_parse(line->text, &header);
    if (is_header && !header.column && line->begin >= limit) {
      s->lines.repeat = true;
      return;
    }
    if (is_header ? header.column : line->text.len)
      extend_gap(s, line, is_header ? log_lines_offset(&s->lines, header.column) : line->end);
    if (is_header) {
      read_dump(s, line, header);
      if (s->dump->is_cut)
        note_cut_dump(s);
      if (s->in_gap && s->dump->prefix.len)
        VEC_LAST(&s->log->gaps)->prefix = s->dump->prefix;
      s->in_gap = false;
    } else if (line->end == file->length && str_contains(line->text, S("// -----// IR"))) {
      warn(s->lines.warnings, "%s:%" PRIu64 ": the log is cut off in a header", file->path,
           line->number);
    } else if (str_starts(line->text, S("// -----// IR Dump "))) {
      scan_note_first(&s->damage.broken_header, line->number);
    }
  }
}

// A long file is cut into parts. While the first is read, other threads read the rest, each from
// its first header on and into a log of its own. The first scanner takes over what they found, or
// reads a part itself if anything in it is amiss, so the result does not depend on the cuts.
typedef struct {
  Scanner scanner;
  uint64_t end;
  LogLine header; // the first; its number is 0 if there is none
  PassLog log;
  Warnings warnings;
} Part;

static LogLine find_first_header(LogLines *lines, uint64_t end) {
  log_lines_next(lines); // the rest of a line that began earlier
  DumpHeader header;
  for (const LogLine *line; (line = log_lines_next(lines)) && line->begin < end;)
    if (dump_header_is_possible(line->text) && dump_header_parse(line->text, &header) &&
        !header.column) {
      lines->repeat = true;
      return *line;
    }
  return (LogLine){0};
}

static void read_part(void *parts, const Task *task) {
  Part *part = (Part *)parts + task->index;
  if (task->index) {
    part->log.arena = task->results;
    part->header = find_first_header(&part->scanner.lines, part->end);
  }
  if (!task->index || part->header.number)
    scan_until(&part->scanner, part->end);
}

static bool continues_soundly(const Scanner *s, const Part *part) {
  const Damage *damage = &part->scanner.damage;
  return part->header.number && s->lines.repeat && s->lines.line.begin == part->header.begin &&
         s->has_indents && !part->warnings.messages.texts.count && !damage->untagged &&
         !damage->foreign && !damage->broken_header && !damage->torn_dump && !damage->interrupted;
}

static void take_over(Scanner *s, Part *part) {
  PassLog *log = s->log;
  LogLines passed = s->lines;
  uint64_t lines_before = passed.line.number - part->header.number;
  for (uint32_t i = 0; i < part->log.dumps.count; i++) {
    s->dump = part->log.dumps.items[i];
    s->dump->line += lines_before;
    s->dump->gap += s->dump->gap == NO_INDEX ? 0 : log->gaps.count;
    VEC_PUSH(log->arena, &log->dumps, s->dump);
  }
  VEC_EACH (LogGap, gap, &part->log.gaps) {
    gap->line += lines_before;
    VEC_PUSH(log->arena, &log->gaps, *gap);
  }
  s->in_gap = part->scanner.in_gap;
  s->lines = part->scanner.lines;
  s->lines.warnings = passed.warnings;
  s->lines.number += lines_before;
  s->lines.line.number += lines_before;
  part->scanner.lines = passed;
}

void dump_scan(PassLog *log, const Blob *file, unsigned jobs, Warnings *warnings) {
  size_t count = (size_t)MAX(MIN(jobs, file->length / MIN_PART_BYTES), 1);
  Arena scratch = {0};
  Part *parts = ARENA_NEW(&scratch, Part, count);
  Scanner *s = &parts->scanner;
  *s = (Scanner){log, {file, warnings}};
  for (size_t i = 1; i < count; i++) {
    parts[i - 1].end = file->length / count * i;
    LogLines lines = {file, &parts[i].warnings, .offset = parts[i - 1].end - 1};
    parts[i].scanner = (Scanner){&parts[i].log, lines, .has_indents = true};
  }
  parts[count - 1].end = file->length;
  Arena found = {0}; // the log's own belongs to the first scanner until the threads have ended
  pool_run(jobs, count, &found, warnings, read_part, parts);
  arena_adopt(log->arena, &found);
  for (Part *part = parts + 1; part < parts + count; part++)
    if (continues_soundly(s, part))
      take_over(s, part);
    else
      scan_until(s, part->end);
  if (s->in_gap)
    VEC_LAST(&log->gaps)->ends_file = true;
  warn_of_damage(s);
  for (Part *part = parts; part < parts + count; part++) {
    log_lines_free(&part->scanner.lines);
    arena_free(&part->scanner.scratch);
    warnings_free(&part->warnings);
  }
  arena_free(&scratch);
}
