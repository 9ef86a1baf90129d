// Puts a snapshot's text together from the dumps that hold its parts.
#include "ir/llvm.h"
#include "model/log/dump.h"
#include "model/log/log_lines.h"

typedef struct {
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
    if (starts_op && dump->header.syntax == DIFF_MLIR && dump_line_begins_op(line))
      starts_op = false;
    else if (dump->has_intruders && dump_line_intrudes(dump->header.syntax, line))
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
  add_lines(&a->out, text, shift, dump, begin <= dump->units.items->begin);
  arena_reset(&a->scratch);
}

static const Node *newest(const Assembler *a, const Node *node) {
  while (node->successor && node->replaced_at <= a->time)
    node = node->successor;
  return node;
}

// NOLINTNEXTLINE(misc-no-recursion)
static void add_node(Assembler *a, const Node *outer, int indent, unsigned depth) {
  int shift = indent - (int)outer->unit->indent;
  uint64_t at = outer->unit->begin;
  const Node *end = outer + outer->unit->size;
  for (const Node *node = outer + 1; node < end && depth < MLIR_MAX_NESTING;) {
    const Node *replacement = newest(a, node);
    if (replacement == node) {
      node++;
      continue;
    }
    add_range(a, outer->dump, at, node->unit->begin, shift);
    add_node(a, replacement, (int)node->unit->indent + shift, depth + 1);
    at = node->unit->end;
    node += node->unit->size;
  }
  add_range(a, outer->dump, at, outer->unit->end, shift);
}

// Puts functions at the end of the module that has just been added.
static void insert_loose(Assembler *a, Nodes loose) {
  enum { INDENT = 2 };
  if (!loose.count || !a->out.len)
    return;
  size_t end = str_find_last_char(str_head(buf_str(&a->out), a->out.len - 1), '\n') + 1;
  Buf closing = {0};
  buf_add(&closing, str_drop(buf_str(&a->out), end));
  a->out.len = end;
  for (uint32_t i = loose.count; i-- > 0;) // they were found by reading backwards
    add_node(a, newest(a, loose.items[i]), INDENT, 1);
  buf_add(&a->out, buf_str(&closing));
  buf_free(&closing);
}

// With the aliases that its dump defines above and below the op.
static void add_with_aliases(Assembler *a, const Node *node, Nodes loose) {
  const Dump *dump = node->dump;
  add_range(a, dump, 0, dump->units.items->begin, 0);
  add_node(a, node, 0, 0);
  insert_loose(a, loose);
  add_range(a, dump, dump->units.items->end, dump->text.length, 0);
}

static Str assemble(Arena *arena, const Snapshot *snapshot, Warnings *warnings) {
  Assembler a = {.time = snapshot->time, .warnings = warnings};
  if (snapshot->dump)
    add_range(&a, snapshot->dump, 0, snapshot->dump->text.length, 0);
  else if (snapshot->node)
    add_with_aliases(&a, snapshot->node, snapshot->loose);
  else
    for (uint32_t i = 0; i < snapshot->loose.count; i++)
      add_with_aliases(&a, newest(&a, snapshot->loose.items[i]), (Nodes){0});
  arena_free(&a.scratch);
  Str text = buf_finish(&a.out, arena);
  return a.failed ? (Str){0} : text;
}

Str snapshot_load(Arena *arena, const PassLog *log, SnapshotId id, Warnings *warnings) {
  if (id == NO_INDEX)
    return (Str){0};
  const Snapshot *snapshot = &log->snapshots.items[id];
  const Dump *dump = snapshot->dump;
  Str text = dump && !dump->has_intruders && !dump->prefix.len
                 ? blob_load(arena, &dump->text, warnings)
                 : assemble(arena, snapshot, warnings);
  return snapshot->code_only ? llvm_without_metadata(text) : text;
}

DiffText *snapshot_prepare(Arena *arena, const PassLog *log, SnapshotId id, Warnings *warnings) {
  Str text = snapshot_load(arena, log, id, warnings);
  return text.ptr ? diff_prepare(arena, snapshot_syntax(log, id), text) : NULL;
}

const Dump *snapshot_dump(const PassLog *log, SnapshotId id) {
  return log->snapshots.items[id].dump;
}

DiffSyntax snapshot_syntax(const PassLog *log, SnapshotId id) {
  return log->snapshots.items[id].syntax;
}

uint64_t snapshot_weight(const PassLog *log, SnapshotId id) {
  if (id == NO_INDEX)
    return 0;
  const Snapshot *snapshot = &log->snapshots.items[id];
  if (snapshot->dump)
    return snapshot->dump->text.length;
  const Unit *unit = (snapshot->node ? snapshot->node : snapshot->loose.items[0])->unit;
  return (unit->end - unit->begin) * (snapshot->node ? 1 : snapshot->loose.count);
}
