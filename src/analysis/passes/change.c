#include "analysis/passes/change.h"

#include "analysis/op_class.h"
#include "base/pool.h"

// Threads are left idle where each could hold one of the largest snapshots, and so pass this.
enum { MEMORY_BUDGET = 400 << 20, MEMORY_PER_BYTE = 3 };
// More runs balance the threads better, and each reads its first snapshot once more.
enum { RUNS_PER_JOB = 4 };

static const struct {
  const char *key, *label;
} watched_names[WATCHED_COUNT] = {
    [WATCHED_CONVERSIONS] = {"layout_conversions", "layout conversions"},
    [WATCHED_BUFFER_OPS] = {"buffer_ops", "buffer ops"},
    [WATCHED_SHARED_ALLOCATIONS] = {"shared_allocations", "shared allocations"},
    [WATCHED_ASYNC_COPIES] = {"async_copies", "async copies"},
};

const char *watched_key(Watched watched) {
  return watched_names[watched].key;
}

const char *watched_label(Watched watched) {
  return watched_names[watched].label;
}

const DiffText *snapshot_prepare(Arena *arena, const PassLog *log, SnapshotId snapshot,
                                 Warnings *warnings) {
  Str text = snapshot_load(arena, log, snapshot, warnings);
  if (!text.ptr)
    return NULL;
  Syntax syntax = snapshot_syntax(log, snapshot);
  return diff_prepare(arena,
                      syntax == SYNTAX_MLIR   ? DIFF_MLIR
                      : syntax == SYNTAX_LLVM ? DIFF_LLVM
                                              : DIFF_MACHINE,
                      text);
}

static IrSize size_of(const DiffText *text) {
  if (!text)
    return (IrSize){0};
  IrSize size = {figure_of(text->op_count), figure_of((int64_t)text->text.len)};
  if (!text->module)
    return size;
  VEC_EACH (const MlirOp, op, &text->module->ops) {
    OpRole role = op_info(op->kind)->role;
    const OpClass *op_class = role ? op_class_of_role(role) : NULL;
    size.watched[WATCHED_CONVERSIONS] += role == ROLE_CONVERT_LAYOUT;
    size.watched[WATCHED_BUFFER_OPS] += op_class && op_class->is_buffer;
    size.watched[WATCHED_SHARED_ALLOCATIONS] += role == ROLE_LOCAL_ALLOC;
    size.watched[WATCHED_ASYNC_COPIES] +=
        role == ROLE_ASYNC_COPY || role == ROLE_BUFFER_LOAD_TO_LOCAL || role == ROLE_TMA_LOAD;
  }
  return size;
}

typedef struct {
  SnapshotId snapshot;
  const DiffText *text;
  IrSize size;
  Arena arena;
} Slot;

// Fills the slot that does not hold `keep`.
static const Slot *fetch(Slot slots[2], const PassLog *log, SnapshotId snapshot, SnapshotId keep,
                         Warnings *warnings) {
  static const Slot nothing = {NO_INDEX};
  if (snapshot == NO_INDEX)
    return &nothing;
  for (int i = 0; i < 2; i++)
    if (slots[i].snapshot == snapshot)
      return &slots[i];
  Slot *slot = &slots[slots[0].snapshot == keep];
  arena_reset(&slot->arena);
  slot->snapshot = snapshot;
  slot->text = snapshot_prepare(&slot->arena, log, snapshot, warnings);
  slot->size = size_of(slot->text);
  return slot;
}

typedef struct {
  const Comparer *comparer;
  Change *changes;
  U32Vec starts; // of each run of changes, and then the end
} Work;

static void measure(const Work *work, const Task *task, Slot slots[2], uint32_t index) {
  const Comparer *comparer = work->comparer;
  Change *change = &work->changes[index];
  Transition ir = change->ir;
  const Slot *before = fetch(slots, comparer->log, ir.before, ir.after, task->warnings);
  const Slot *after = fetch(slots, comparer->log, ir.after, ir.before, task->warnings);
  *change =
      (Change){ir, .counted = before->text && after->text, .size = {before->size, after->size}};
  if (!change->counted)
    return;
  change->changed = ANSWER_NO;
  if (before == after)
    return;
  const Diff *diff = diff_compare(task->scratch, before->text, after->text);
  change->changed = diff->same ? ANSWER_NO : ANSWER_YES;
  change->locations_differ = diff->locations_differ;
  change->ops = diff->ops;
  if (!diff->same && comparer->visit)
    comparer->visit(comparer->context, index, diff, task->scratch);
  arena_reset(task->scratch);
}

static void measure_run(void *context, const Task *task) {
  const Work *work = context;
  Slot slots[2] = {{NO_INDEX}, {NO_INDEX}};
  for (uint32_t i = work->starts.items[task->index]; i < work->starts.items[task->index + 1]; i++)
    measure(work, task, slots, i);
  arena_free(&slots[0].arena);
  arena_free(&slots[1].arena);
}

static uint64_t weight_of(const PassLog *log, SnapshotId snapshot) {
  return snapshot == NO_INDEX ? 0 : snapshot_weight(log, snapshot);
}

uint64_t change_weight(const PassLog *log, const Change *change) {
  return change->ir.before == change->ir.after ? 0 : weight_of(log, change->ir.after);
}

void changes_measure(const Comparer *comparer, Change *changes, uint32_t count) {
  const PassLog *log = comparer->log;
  uint64_t total = 0, largest = 1;
  for (uint32_t i = 0; i < count; i++) {
    total += change_weight(log, &changes[i]);
    largest = MAX(largest, weight_of(log, changes[i].ir.before) + change_weight(log, &changes[i]));
  }
  unsigned jobs =
      (unsigned)MAX(1, MIN(comparer->jobs, MEMORY_BUDGET / MEMORY_PER_BYTE / MAX(largest, 1)));

  // A run ends only where the snapshot that two threads would then read is small beside it.
  Arena arena = {0};
  Work work = {comparer, changes};
  uint64_t in_run = 0;
  for (uint32_t i = 0; i < count; i++) {
    uint64_t weight = change_weight(log, &changes[i]);
    if (!i || (jobs > 1 && MAX(in_run, weight) > total / jobs / RUNS_PER_JOB &&
               in_run > 2 * weight_of(log, changes[i].ir.before))) {
      VEC_PUSH(&arena, &work.starts, i);
      in_run = 0;
    }
    in_run += weight;
  }
  VEC_PUSH(&arena, &work.starts, count);
  pool_run(jobs, work.starts.count - 1, &arena, comparer->warnings, measure_run, &work);
  arena_free(&arena);
}
