#include "analysis/dataflow/walk.h"

// A result changes once for each branch nested in its op. One that changes more never settles.
enum { MAX_CHANGES = MLIR_MAX_NESTING };

bool walk_add(Walk *walk, ValueId value) {
  for (uint32_t i = 0; i < walk->count; i++)
    if (walk->items[i] == value)
      return false;
  if (value == NO_INDEX || walk->count == MAX_WALKED) {
    walk->has_gap = true;
    return false;
  }
  walk->items[walk->count++] = value;
  return true;
}

Worklist worklist_new(Arena *arena, uint32_t values) {
  return (Worklist){ARENA_NEW(arena, uint32_t, values), 0, ARENA_NEW(arena, bool, values)};
}

void worklist_add(Worklist *work, ValueId value) {
  if (work->is_listed[value])
    return;
  work->is_listed[value] = true;
  uint32_t at = work->count++;
  for (; at && work->heap[(at - 1) / 2] > value; at = (at - 1) / 2)
    work->heap[at] = work->heap[(at - 1) / 2];
  work->heap[at] = value;
}

ValueId worklist_take(Worklist *work) {
  uint32_t *heap = work->heap, first = heap[0], last = heap[--work->count], at = 0;
  for (uint32_t child; (child = 2 * at + 1) < work->count; at = child) {
    child += child + 1 < work->count && heap[child + 1] < heap[child];
    if (heap[child] > last)
      break;
    heap[at] = heap[child];
  }
  heap[at] = last;
  work->is_listed[first] = false;
  return first;
}

void flow_settle(Arena *arena, const Flow *flow, Worklist *work,
                 bool (*update)(void *context, ValueId value), void *context) {
  uint8_t *changes = ARENA_NEW(arena, uint8_t, flow->module->values.count);
  while (work->count) {
    ValueId value = worklist_take(work);
    if (changes[value] == MAX_CHANGES || !update(context, value))
      continue;
    changes[value]++;
    VEC_EACH (const ValueId, next, &flow->outflows[value])
      worklist_add(work, *next);
    VEC_EACH (const OpId, user, &flow->users[value]) {
      IdRange results = flow->module->ops.items[*user].results;
      for (uint32_t i = 0; i < results.count && !flow->inflows[results.first + i].count; i++)
        worklist_add(work, results.first + i);
    }
  }
}
