#include "analysis/layouts/memory.h"

#include "analysis/layouts/buffer_size.h"
#include "base/order.h"

static SharedBuffer allocation_of(KernelLayouts *layouts, ValueId memdesc) {
  const LaidType *laid = laid_value(layouts, memdesc);
  return (SharedBuffer){.laid = laid,
                        .bytes = allocation_bytes(laid),
                        .estimated = laid && !laid->attr,
                        .last = buffer_behind(layouts->view, memdesc).last_use};
}

static void add_buffers(KernelLayouts *layouts, SharedMemory *memory) {
  Moves moves = moves_of(layouts->view);
  const LayoutChange *change = moves.conversions.items;
  for (OpId id = 0; id < layouts->module->ops.count; id++) {
    const MlirOp *op = &layouts->module->ops.items[id];
    SharedBuffer buffer = {.is_scratch = true, .estimated = true};
    if (op->kind == OP_LOCAL_ALLOC && op->results.count) {
      buffer = allocation_of(layouts, op->results.first);
    } else if (op->kind == OP_CONVERT_LAYOUT) {
      buffer.laid = change->from;
      buffer.bytes = (Figure){(int64_t)change->conversion.scratch_bytes, change->known};
      buffer.estimated = change->conversion.estimated;
      change++;
    } else {
      buffer.bytes = op_scratch_bytes(layouts, id, &buffer.laid);
    }
    if (buffer.bytes.known && !buffer.bytes.value)
      continue;
    buffer.op = buffer.first = id;
    buffer.last = MAX(buffer.last, id);
    buffer.source = laid_op_source(layouts, id);
    memory->has_unknown |= !buffer.bytes.known;
    VEC_PUSH(layouts->arena, &memory->buffers, buffer);
  }
}

// Sets `at_peak` of the buffers from `first` to before `end`, which live within the ops `span`.
static uint64_t mark_peak(Arena *arena, SharedBuffer *first, const SharedBuffer *end,
                          IdRange span) {
  uint64_t *change = ARENA_NEW(arena, uint64_t, span.count + 1), live = 0, most = 0;
  for (const SharedBuffer *buffer = first; buffer < end; buffer++) {
    uint64_t bytes = buffer->reuses_room ? 0 : (uint64_t)buffer->bytes.value;
    change[MAX(buffer->first, span.first) - span.first] += bytes;
    change[MIN(buffer->last + 1 - span.first, span.count)] -= bytes;
  }
  OpId peak = span.first;
  for (uint32_t i = 0; i < span.count; i++) {
    live += change[i];
    peak = live > most ? span.first + i : peak;
    most = MAX(most, live);
  }
  for (SharedBuffer *buffer = first; buffer < end; buffer++)
    buffer->at_peak = !buffer->reuses_room && buffer->first <= peak && peak <= buffer->last;
  return most;
}

// The op in a partition's own block that is or holds `op`; NO_INDEX outside partitions.
static OpId outermost_in_partition(const MlirOp *ops, OpId op) {
  for (OpId outer; (outer = ops[op].parent) != NO_INDEX; op = outer)
    if (ops[outer].kind == OP_WARP_SPECIALIZE || ops[outer].kind == OP_WARP_PARTITIONS)
      return op;
  return NO_INDEX;
}

// The partitions of a specialised kernel run at once, so none may reuse another's room. Each keeps
// throughout what it needs at its own peak.
static void overlap_partitions(const KernelLayouts *layouts, SharedMemory *memory) {
  const MlirOp *ops = layouts->module->ops.items;
  SharedBuffer *buffers = memory->buffers.items;
  for (uint32_t i = 0, next; i < memory->buffers.count; i = next) {
    next = i + 1;
    OpId top = outermost_in_partition(ops, buffers[i].op);
    if (top == NO_INDEX)
      continue;
    OpId end = ops[layouts->module->blocks.items[ops[top].block].last_op].end;
    OpId whole = ops[top].parent;
    if (ops[whole].kind == OP_WARP_PARTITIONS && ops[whole].parent != NO_INDEX)
      whole = ops[whole].parent;
    while (next < memory->buffers.count && buffers[next].op < end)
      next++;
    mark_peak(layouts->arena, buffers + i, buffers + next, (IdRange){top, end - top});
    for (SharedBuffer *buffer = buffers + i; buffer < buffers + next; buffer++) {
      buffer->reuses_room = !buffer->at_peak;
      buffer->first = whole;
      buffer->last = MAX(buffer->last, ops[whole].end - 1);
    }
  }
}

SharedMemory shared_memory_of(KernelLayouts *layouts) {
  SharedMemory memory = {0};
  if (!layouts->module)
    return memory;
  add_buffers(layouts, &memory);
  overlap_partitions(layouts, &memory);
  if (memory.buffers.count)
    memory.peak_bytes =
        mark_peak(layouts->arena, memory.buffers.items, memory.buffers.items + memory.buffers.count,
                  (IdRange){0, layouts->module->ops.count});
  return memory;
}

static int compare_lines(const void *a, const void *b) {
  const SharedLine *left = a, *right = b;
  if (left->bytes_at_peak != right->bytes_at_peak)
    return ORDER(right->bytes_at_peak, left->bytes_at_peak);
  return left->bytes != right->bytes ? ORDER(right->bytes, left->bytes)
                                     : ORDER(left->first_op, right->first_op);
}

SharedLines shared_memory_by_line(Arena *arena, const SharedMemory *memory) {
  SharedLines lines = {0};
  Map by_place = {0};
  VEC_EACH (const SharedBuffer, buffer, &memory->buffers) {
    const Frame *frame = source_user_frame(buffer->source);
    Str place = frame ? arena_printf(arena, "%.*s:%u", STR_ARG(frame->file), frame->line) : S("?");
    uint32_t *index = map_at(arena, &by_place, place);
    if (*index >= lines.count) {
      *index = lines.count;
      VEC_PUSH(arena, &lines, (SharedLine){.source = buffer->source, .first_op = buffer->op});
    }
    SharedLine *line = &lines.items[*index];
    line->buffers++;
    line->has_unknown |= !buffer->bytes.known;
    line->bytes += (uint64_t)buffer->bytes.value;
    line->bytes_at_peak += buffer->at_peak ? (uint64_t)buffer->bytes.value : 0;
  }
  VEC_SORT(&lines, compare_lines);
  return lines;
}
