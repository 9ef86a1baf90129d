// Puts a snapshot's text together from the dumps that hold its parts.
#include "ir/llvm.h"
#include "model/log/dump.h"
#include "model/log/log_lines.h"

typedef struct {
  const DumpIndex *index;
  uint32_t time;
  Arena scratch;
  Warnings *warnings;
  Buf out;
  bool failed;
} Assembler;

// `starts_op` spares the first line of a dumped op, which is not indented either.
static void add_lines(Buf *out, Str text, int shift, const Dump *dump, bool starts_op) {
  for (Str line; str_next_line(&text, &line);) {
    log_line_eat_prefix(&line, dump->prefix);
    if (starts_op && dump->header.language == LANGUAGE_MLIR && dump_line_begins_op(line))
      starts_op = false;
    else if (dump->has_intruders && dump_line_intrudes(dump->header.language, line))
      continue;
    for (int i = shift; i < 0 && str_eat(&line, S(" ")); i++)
      continue;
    buf_repeat(out, ' ', shift > 0 && line.len ? (size_t)shift : 0);
    buf_add(out, line);
    buf_add_char(out, '\n');
  }
}

static void add_range(Assembler *a, const Dump *dump, uint64_t begin, uint64_t end, int shift) {
  if (begin == end)
    return;
  Blob part = blob_part(&dump->text, begin, end);
  Str text = blob_load(&a->scratch, &part, a->warnings);
  a->failed |= !text.ptr;
  add_lines(&a->out, text, shift, dump, begin <= a->index->units.items[dump->units.first].begin);
  arena_reset(&a->scratch);
}

static uint32_t newest(const Assembler *a, uint32_t node) {
  while (a->index->nodes.items[node].replaced_at <= a->time)
    node = a->index->nodes.items[node].successor;
  return node;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void add_node(Assembler *a, uint32_t first, uint32_t indent, unsigned depth) {
  const Unit *units = a->index->units.items;
  uint32_t first_unit = a->index->nodes.items[first].unit;
  const Unit *outer = &units[first_unit];
  const Dump *dump = &a->index->dumps.items[outer->dump];
  int shift = (int)indent - (int)outer->indent;
  uint64_t at = outer->begin;
  for (uint32_t unit = first_unit + 1; unit < outer->after && depth < MLIR_MAX_NESTING;) {
    uint32_t node = first + (unit - first_unit), replacement = newest(a, node);
    if (replacement == node) {
      unit++;
      continue;
    }
    add_range(a, dump, at, units[unit].begin, shift);
    add_node(a, replacement, units[unit].indent - outer->indent + indent, depth + 1);
    at = units[unit].end;
    unit = units[unit].after;
  }
  add_range(a, dump, at, outer->end, shift);
}

// Puts functions at the end of the module that has just been added.
static void insert_loose(Assembler *a, IdRange loose) {
  enum { INDENT = 2 };
  if (!loose.count || !a->out.len)
    return;
  size_t end = str_find_last_char(str_head(buf_str(&a->out), a->out.len - 1), '\n') + 1;
  Buf closing = {0};
  buf_add(&closing, str_drop(buf_str(&a->out), end));
  a->out.len = end;
  for (uint32_t i = loose.count; i-- > 0;) // they were found by reading backwards
    add_node(a, newest(a, a->index->loose.items[loose.first + i]), INDENT, 1);
  buf_add(&a->out, buf_str(&closing));
  buf_free(&closing);
}

// With the aliases that its dump defines above and below the op.
static void add_with_aliases(Assembler *a, uint32_t node, IdRange loose) {
  const Unit *units = a->index->units.items;
  const Dump *dump = &a->index->dumps.items[units[a->index->nodes.items[node].unit].dump];
  add_range(a, dump, 0, units[dump->units.first].begin, 0);
  add_node(a, node, 0, 0);
  insert_loose(a, loose);
  add_range(a, dump, units[dump->units.first].end, dump->text.length, 0);
}

static Str assemble(Arena *arena, const DumpIndex *index, const Snapshot *snapshot,
                    Warnings *warnings) {
  Assembler a = {.index = index, .time = snapshot->time, .warnings = warnings};
  if (snapshot->dump != NO_INDEX) {
    const Dump *dump = &index->dumps.items[snapshot->dump];
    add_range(&a, dump, 0, dump->text.length, 0);
  } else if (snapshot->node != NO_INDEX) {
    add_with_aliases(&a, snapshot->node, snapshot->loose);
  } else {
    for (uint32_t i = 0; i < snapshot->loose.count; i++)
      add_with_aliases(&a, newest(&a, index->loose.items[snapshot->loose.first + i]), (IdRange){0});
  }
  arena_free(&a.scratch);
  Str text = buf_finish(&a.out, arena);
  return a.failed ? (Str){0} : text;
}

Str snapshot_load(Arena *arena, const PassLog *log, SnapshotId id, Warnings *warnings) {
  if (id == NO_INDEX)
    return (Str){0};
  const Snapshot *snapshot = &log->index->snapshots.items[id];
  const Dump *dumps = log->index->dumps.items;
  bool is_dump = snapshot->dump != NO_INDEX;
  Str text = is_dump && !dumps[snapshot->dump].has_intruders && !dumps[snapshot->dump].prefix.len
                 ? blob_load(arena, &dumps[snapshot->dump].text, warnings)
                 : assemble(arena, log->index, snapshot, warnings);
  return snapshot->code_only ? llvm_without_metadata(text) : text;
}

uint32_t snapshot_count(const PassLog *log) {
  return log->index->snapshots.count;
}

bool snapshot_is_dump(const PassLog *log, SnapshotId id) {
  return log->index->snapshots.items[id].dump != NO_INDEX;
}

Syntax snapshot_syntax(const PassLog *log, SnapshotId id) {
  static const Syntax syntaxes[] = {
      [LANGUAGE_MLIR] = SYNTAX_MLIR,
      [LANGUAGE_LLVM] = SYNTAX_LLVM,
      [LANGUAGE_MACHINE] = SYNTAX_ASSEMBLY,
  };
  return syntaxes[log->index->snapshots.items[id].language];
}

uint64_t snapshot_weight(const PassLog *log, SnapshotId id) {
  const DumpIndex *index = log->index;
  const Snapshot *snapshot = &index->snapshots.items[id];
  if (snapshot->dump != NO_INDEX)
    return index->dumps.items[snapshot->dump].text.length;
  bool is_loose = snapshot->node == NO_INDEX;
  uint32_t node = is_loose ? index->loose.items[snapshot->loose.first] : snapshot->node;
  const Unit *unit = &index->units.items[index->nodes.items[node].unit];
  return (unit->end - unit->begin) * (is_loose ? snapshot->loose.count : 1);
}
