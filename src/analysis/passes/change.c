#include "analysis/passes/change.h"

#include "analysis/counts/op_class.h"
#include "base/pool.h"
#include "model/log/abridge.h"

// Snapshots are prepared a batch at a time, and then compared. A batch holds enough text to keep
// the other threads busy while one works on its largest, within these bounds. Prepared text takes
// about three times its size, and the smallest costs as much as one of MIN_WEIGHT.
enum { MIN_BYTES_PER_JOB = 1 << 20, MAX_BATCH_BYTES = 96 << 20, MIN_WEIGHT = 8 << 10 };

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

// A snapshot, for the run of changes that share it.
typedef struct {
  SnapshotId snapshot;
  uint32_t last_use;
  const DiffText *text;
  IrSize size;
  Arena arena;
  Arena abridged; // apart, since what followed its unused room would take a huge page of its own
} Slot;

typedef struct {
  const Comparer *comparer;
  Change *changes;
  uint32_t count;
  VEC(Slot) slots;               // in order of first use
  uint32_t (*sides)[SIDE_COUNT]; // the slots of each change
  IdRange batch, new_slots;
} Work;

static void assign_slot(Arena *arena, Work *work, uint32_t change, Side side, SnapshotId snapshot) {
  uint32_t near[] = {change ? work->sides[change - 1][BEFORE] : NO_INDEX,
                     change ? work->sides[change - 1][AFTER] : NO_INDEX,
                     side == AFTER ? work->sides[change][BEFORE] : NO_INDEX};
  uint32_t slot = work->slots.count;
  for (size_t i = 0; i < COUNT_OF(near); i++)
    if (near[i] < work->slots.count && work->slots.items[near[i]].snapshot == snapshot)
      slot = near[i];
  if (slot == work->slots.count)
    VEC_PUSH(arena, &work->slots, (Slot){snapshot});
  work->slots.items[slot].last_use = change;
  work->sides[change][side] = slot;
}

static bool next_batch(Work *work) {
  uint32_t change = work->batch.first + work->batch.count;
  uint32_t slot = work->new_slots.first + work->new_slots.count;
  work->batch = (IdRange){change, 0};
  work->new_slots = (IdRange){slot, 0};
  uint64_t total = 0, largest = MIN_BYTES_PER_JOB;
  for (; change < work->count && total < work->comparer->jobs * largest; change++) {
    uint32_t end = MAX(work->sides[change][BEFORE], work->sides[change][AFTER]) + 1;
    for (; slot < end; slot++) {
      uint64_t weight = snapshot_weight(work->comparer->log, work->slots.items[slot].snapshot);
      total += MAX(weight, MIN_WEIGHT);
      largest = MAX(largest, weight);
    }
    if (work->batch.count && total > MAX_BATCH_BYTES)
      break;
    work->batch.count++;
    work->new_slots.count = slot - work->new_slots.first;
  }
  return work->batch.count > 0;
}

static void prepare(void *context, const Task *task) {
  const Work *work = context;
  Slot *slot = &work->slots.items[work->new_slots.first + task->index];
  const PassLog *log = work->comparer->log;
  // A person may have spelt the starting IR's lists in another way.
  if (work->comparer->visit || log->has_start || !snapshot_is_mlir(log, slot->snapshot)) {
    slot->text = snapshot_prepare(&slot->arena, log, slot->snapshot, task->warnings);
    slot->size = size_of(slot->text);
    return;
  }
  Abridged ir = snapshot_load_abridged(&slot->abridged, log, slot->snapshot, task->warnings);
  if (!ir.text.ptr)
    return;
  // Comparing needs no module, which is half of the memory.
  DiffText *text = diff_prepare_module(&slot->arena, mlir_parse(task->scratch, ir.text));
  slot->size = size_of(text);
  slot->size.bytes.value = (int64_t)ir.length;
  text->module = NULL;
  slot->text = text;
}

// Where both sides were read and are not one snapshot, it is left to note_diff.
static Change begin_change(Transition ir, IrSize before, IrSize after) {
  bool counted = before.ops.known && after.ops.known;
  return (Change){ir, counted ? ANSWER_NO : ANSWER_UNKNOWN, counted, .size = {before, after}};
}

static void note_diff(Change *change, const Diff *diff) {
  change->changed = diff->same ? ANSWER_NO : ANSWER_YES;
  change->locations_differ = diff->locations_differ;
  change->ops = diff->ops;
}

static void compare(void *context, const Task *task) {
  const Work *work = context;
  const Comparer *comparer = work->comparer;
  uint32_t index = work->batch.first + (uint32_t)task->index;
  const Slot *before = &work->slots.items[work->sides[index][BEFORE]];
  const Slot *after = &work->slots.items[work->sides[index][AFTER]];
  Change *change = &work->changes[index];
  progress_step(comparer->log->model->progress);
  *change = begin_change(change->ir, before->size, after->size);
  if (!change->counted || before == after)
    return;
  const Diff *diff = diff_compare(task->scratch, before->text, after->text);
  note_diff(change, diff);
  if (!diff->same && comparer->visit)
    comparer->visit(comparer->context, index, diff);
}

static void release_slots(Work *work) {
  for (uint32_t i = work->batch.first; i < work->batch.first + work->batch.count; i++)
    for (Side side = BEFORE; side < SIDE_COUNT; side++) {
      Slot *slot = &work->slots.items[work->sides[i][side]];
      if (slot->last_use != i)
        continue;
      arena_free(&slot->arena);
      arena_free(&slot->abridged);
    }
}

void changes_measure(const Comparer *comparer, Change *changes, uint32_t count) {
  Arena arena = {0};
  Work work = {comparer, changes, count, .sides = arena_array(&arena, count, sizeof *work.sides)};
  for (uint32_t i = 0; i < count; i++) {
    assign_slot(&arena, &work, i, BEFORE, changes[i].ir.before);
    assign_slot(&arena, &work, i, AFTER, changes[i].ir.after);
  }
  progress_begin(comparer->log->model->progress, count);
  while (next_batch(&work)) {
    pool_run(comparer->jobs, work.new_slots.count, &arena, comparer->warnings, prepare, &work);
    pool_run(comparer->jobs, work.batch.count, &arena, comparer->warnings, compare, &work);
    release_slots(&work);
  }
  arena_free(&arena);
}

void changes_measure_shelved(Shelf *shelf, Change *changes, uint32_t count) {
  for (Change *change = changes; change < changes + count; change++) {
    Transition ir = change->ir;
    *change = begin_change(ir, size_of(shelf_text(shelf, ir.before)),
                           size_of(shelf_text(shelf, ir.after)));
    if (change->counted && ir.before != ir.after)
      note_diff(change, shelf_diff(shelf, ir));
  }
}
