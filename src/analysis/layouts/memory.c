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

// The partitions of a specialised kernel run at once, so none may reuse another's room. Each keeps
// its allocations and its largest scratch buffer throughout.
static void overlap_partitions(const KernelLayouts *layouts, SharedMemory *memory) {
  const MlirOp *ops = layouts->module->ops.items;
  SharedBuffer **largest = ARENA_NEW(layouts->arena, SharedBuffer *, layouts->module->blocks.count);
  VEC_EACH (SharedBuffer, buffer, &memory->buffers) {
    BlockId partition = NO_INDEX;
    for (OpId op = buffer->op; ops[op].parent != NO_INDEX; op = ops[op].parent) {
      OpId outer = ops[op].parent;
      if (partition == NO_INDEX &&
          (ops[outer].kind == OP_WARP_SPECIALIZE || ops[outer].kind == OP_WARP_PARTITIONS))
        partition = ops[op].block;
      if (ops[outer].kind == OP_WARP_SPECIALIZE) {
        buffer->first = outer;
        buffer->last = MAX(buffer->last, ops[outer].end - 1);
      }
    }
    if (partition == NO_INDEX || !buffer->is_scratch)
      continue;
    SharedBuffer *other = largest[partition];
    bool is_largest = !other || buffer->bytes.value > other->bytes.value;
    largest[partition] = is_largest ? buffer : other;
    if (other)
      (is_largest ? other : buffer)->reuses_room = true;
  }
}

static void find_peak(const KernelLayouts *layouts, SharedMemory *memory) {
  OpId peak = 0;
  uint64_t *change = ARENA_NEW(layouts->arena, uint64_t, layouts->module->ops.count + 1), live = 0;
  VEC_EACH (const SharedBuffer, buffer, &memory->buffers) {
    if (buffer->reuses_room)
      continue;
    change[buffer->first] += (uint64_t)buffer->bytes.value;
    change[buffer->last + 1] -= (uint64_t)buffer->bytes.value;
  }
  for (OpId op = 0; op < layouts->module->ops.count; op++) {
    live += change[op];
    if (live > memory->peak_bytes) {
      memory->peak_bytes = live;
      peak = op;
    }
  }
  VEC_EACH (SharedBuffer, buffer, &memory->buffers)
    buffer->at_peak = !buffer->reuses_room && buffer->first <= peak && peak <= buffer->last;
}

SharedMemory shared_memory_of(KernelLayouts *layouts) {
  SharedMemory memory = {0};
  if (!layouts->module)
    return memory;
  add_buffers(layouts, &memory);
  overlap_partitions(layouts, &memory);
  find_peak(layouts, &memory);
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
