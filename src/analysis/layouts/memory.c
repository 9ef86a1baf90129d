#include "analysis/layouts/memory.h"

#include "analysis/layouts/buffer_size.h"

typedef struct {
  KernelLayouts *layouts;
  const MlirModule *module;
  SharedMemory memory;
  const ValueId *aliases;
  bool *is_used;
} Walk;

// A use inside a region that the value comes from outside of lasts for all of that region's op.
static OpId end_of_use(const MlirModule *module, ValueId value, OpId user) {
  const MlirValue *defined = &module->values.items[value];
  OpId scope = defined->block != NO_INDEX ? defined->op : module->ops.items[defined->op].parent;
  while (module->ops.items[user].parent != NO_INDEX && module->ops.items[user].parent != scope)
    user = module->ops.items[user].parent;
  return module->ops.items[user].end - 1;
}

// For the first value of each set of aliases, the last op at which it is live.
static OpId *find_last_uses(Walk *walk) {
  const MlirModule *module = walk->module;
  OpId *last = ARENA_NEW(walk->layouts->arena, OpId, module->values.count);
  for (OpId op = 0; op < module->ops.count; op++)
    for (uint32_t i = 0; i < module->ops.items[op].operands.count; i++) {
      ValueId value = mlir_operand(module, op, i);
      if (value == NO_INDEX)
        continue;
      walk->is_used[value] = true;
      if (walk->aliases[value] != NO_INDEX) {
        OpId *end = &last[walk->aliases[value]];
        *end = MAX(*end, end_of_use(module, value, op));
      }
    }
  return last;
}

static void add_buffer(Walk *walk, SharedBuffer buffer) {
  if (buffer.bytes.known && !buffer.bytes.value)
    return;
  buffer.source = laid_op_source(walk->layouts, buffer.op);
  buffer.first = buffer.op;
  walk->memory.has_unknown |= !buffer.bytes.known;
  buffer.last = MAX(buffer.last, buffer.op);
  VEC_PUSH(walk->layouts->arena, &walk->memory.buffers, buffer);
}

static void add_conversion(Walk *walk, const LayoutChange *change) {
  Figure bytes = {(int64_t)change->conversion.scratch_bytes, change->known};
  add_buffer(walk, (SharedBuffer){.op = change->op,
                                  .laid = change->from,
                                  .is_scratch = true,
                                  .bytes = bytes,
                                  .estimated = change->conversion.estimated});
}

static void add_buffers(Walk *walk, const Moves *moves) {
  const OpId *last_uses = find_last_uses(walk);
  uint32_t conversion = 0;
  for (OpId id = 0; id < walk->module->ops.count; id++) {
    const MlirOp *op = &walk->module->ops.items[id];
    if (op->kind == OP_LOCAL_ALLOC && op->results.count) {
      const LaidType *laid = laid_value(walk->layouts, op->results.first);
      ValueId set = walk->aliases[op->results.first];
      add_buffer(walk, (SharedBuffer){.op = id,
                                      .laid = laid,
                                      .bytes = allocation_bytes(laid),
                                      .estimated = laid && !laid->attr,
                                      .last = set == NO_INDEX ? id : last_uses[set]});
    } else if (conversion < moves->conversions.count &&
               moves->conversions.items[conversion].op == id) {
      add_conversion(walk, &moves->conversions.items[conversion++]);
    } else {
      const LaidType *input = NULL;
      bool is_used = op->results.count && walk->is_used[op->results.first];
      Figure bytes = op_scratch_bytes(walk->layouts, id, is_used, &input);
      add_buffer(
          walk,
          (SharedBuffer){
              .op = id, .laid = input, .is_scratch = true, .bytes = bytes, .estimated = true});
    }
  }
}

// The partitions of a specialised kernel run at once, so none may reuse another's room. Each keeps
// its allocations and its largest scratch buffer throughout.
static void overlap_partitions(Walk *walk) {
  const MlirOp *ops = walk->module->ops.items;
  SharedBuffer **largest =
      ARENA_NEW(walk->layouts->arena, SharedBuffer *, walk->module->blocks.count);
  VEC_EACH (SharedBuffer, buffer, &walk->memory.buffers) {
    BlockId partition = NO_INDEX;
    for (OpId op = buffer->op; ops[op].parent != NO_INDEX; op = ops[op].parent) {
      OpId outer = ops[op].parent;
      if (partition == NO_INDEX && str_contains(ops[outer].name, S("warp_specialize")))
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

static void find_peak(Walk *walk) {
  SharedMemory *memory = &walk->memory;
  uint64_t *change = ARENA_NEW(walk->layouts->arena, uint64_t, walk->module->ops.count + 1),
           live = 0;
  VEC_EACH (const SharedBuffer, buffer, &memory->buffers) {
    if (buffer->reuses_room)
      continue;
    change[buffer->first] += (uint64_t)buffer->bytes.value;
    change[buffer->last + 1] -= (uint64_t)buffer->bytes.value;
  }
  for (OpId op = 0; op < walk->module->ops.count; op++) {
    live += change[op];
    if (live > memory->peak_bytes) {
      memory->peak_bytes = live;
      memory->peak_op = op;
    }
  }
  VEC_EACH (SharedBuffer, buffer, &memory->buffers)
    buffer->at_peak =
        !buffer->reuses_room && buffer->first <= memory->peak_op && memory->peak_op <= buffer->last;
}

SharedMemory shared_memory_of(KernelLayouts *layouts, const Moves *moves) {
  Walk walk = {.layouts = layouts, .module = layouts->module, .memory.peak_op = NO_INDEX};
  if (!walk.module)
    return walk.memory;
  walk.aliases = moves->aliases;
  walk.is_used = ARENA_NEW(layouts->arena, bool, walk.module->values.count);
  add_buffers(&walk, moves);
  overlap_partitions(&walk);
  find_peak(&walk);
  return walk.memory;
}

static int compare_lines(const void *a, const void *b) {
  const SharedLine *left = a, *right = b;
  if (left->bytes_at_peak != right->bytes_at_peak)
    return left->bytes_at_peak < right->bytes_at_peak ? 1 : -1;
  if (left->bytes != right->bytes)
    return left->bytes < right->bytes ? 1 : -1;
  return (left->first_op > right->first_op) - (left->first_op < right->first_op);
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
