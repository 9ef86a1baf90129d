#include "analysis/explain/intel/block_check.h"

enum { PITCH_BYTES = 16, BASE_BYTES = 4 };
// What one block instruction can take.
enum { MIN_PITCH = 64, MAX_PITCH = 1 << 24, MAX_ROW_BYTES = 64, MAX_LOAD_ROWS = 32 };

static int64_t pointer_fact(const BlockCheck *c, Fact fact, uint32_t dim) {
  return axis_fact(c->stage->facts, c->access->pointer, fact, dim);
}

static bool is_whole_run(const BlockCheck *c, uint32_t dim) {
  return pointer_fact(c, CONTIGUITY, dim) == c->access->tile.shape[dim];
}

static void check_pitch(BlockCheck *c, uint32_t dim) {
  if (!c->strides)
    c->strides = strides_analyze(c->stage->arena, c->stage->flow, c->stage->facts);
  ValueId pointer = c->access->pointer;
  long long stride = stride_of(c->strides, pointer, dim), bytes = c->access->element_bits / 8;
  BLOCK_LOG(c, "Pitch: %lld elements", stride);
  if (stride != STRIDE_UNKNOWN && stride % PITCH_BYTES * bytes % PITCH_BYTES)
    BLOCK_REFUSE(c, "pitch", pointer, (Fix){FIX_PAD_ROWS, .amount = PITCH_BYTES},
                 "rows are %lld elements apart, which is no multiple of 16 bytes", stride);
  else if (stride == STRIDE_UNKNOWN && !c->rules->block_io_takes_any_pitch)
    BLOCK_REFUSE(c, "pitch", pointer, (Fix){FIX_CONSTANT_PITCH},
                 "the distance between the rows of `%s` is not a constant",
                 stage_words(c->stage, pointer));
  else if (stride == STRIDE_UNKNOWN && pointer_fact(c, DIVISIBILITY, dim) % PITCH_BYTES)
    BLOCK_REFUSE(c, "pitch", pointer, (Fix){FIX_CONSTANT_PITCH},
                 "the distance between the rows of `%s` is not known to be a multiple of 16 bytes; "
                 "that it is passed as one is not enough",
                 stage_words(c->stage, pointer));
}

// Adds the causes against taking `dim`, whose elements are consecutive, as the fast dimension.
static bool suits_as_fast_dim(BlockCheck *c, uint32_t dim) {
  uint32_t rank = c->access->tile.rank, before = c->causes.count;
  BLOCK_LOG(c, "Fast change dim: %u", dim);
  check_pitch(c, dim == rank - 1 ? rank - 2 : rank - 1);
  if (pointer_fact(c, DIVISIBILITY, dim) % BASE_BYTES && c->causes.count == before)
    block_refuse_base(c, c->access->pointer);
  return c->causes.count == before;
}

static void check_rows(BlockCheck *c) {
  uint32_t last = c->access->tile.rank - 1;
  bool by_rows = is_whole_run(c, last), by_columns = is_whole_run(c, last - 1);
  if (!by_rows && !(by_columns && c->rules->pointers_may_be_column_major)) {
    BLOCK_REFUSE(
        c, "inner_stride", c->access->pointer, (Fix){FIX_UNIT_LAST_STRIDE},
        "block IO needs whole rows of %lld consecutive elements, and `%s` has runs of %lld",
        (long long)c->access->tile.shape[last], stage_words(c->stage, c->access->pointer),
        (long long)pointer_fact(c, CONTIGUITY, last));
    return;
  }
  uint32_t before = c->causes.count;
  suits_as_fast_dim(c, by_rows ? last : last - 1);
  c->column_major = !by_rows;
  // Where both would do, the compiler's second answer overwrites its first.
  if (by_rows && by_columns && c->rules->pointers_may_be_column_major) {
    uint32_t after = c->causes.count;
    c->column_major = suits_as_fast_dim(c, last - 1);
    c->causes.count = c->column_major ? before : after;
  }
}

// Where a `parent` op makes `value`, its operand that an op of `kind` makes; else NO_INDEX. The
// other operand goes to `*other`.
static ValueId operand_by(const MlirModule *module, ValueId value, OpKind parent, OpKind kind,
                          ValueId *other) {
  value = value_unwrapped(module, value);
  for (uint32_t side = 0; value_made_by(module, value) == parent && side < 2; side++) {
    ValueId operand = value_unwrapped(module, value_operand(module, value, side));
    *other = value_operand(module, value, !side);
    if (value_made_by(module, operand) == kind)
      return operand;
  }
  return NO_INDEX;
}

// Whether `index` is `arange(0, n)`, alone or after a multiple of `width`.
static bool starts_a_row(const MlirModule *module, ValueId index, int64_t width) {
  ValueId start = NO_INDEX, ignored;
  ValueId range = operand_by(module, index, OP_ADDI, OP_MAKE_RANGE, &start);
  Figure step = literal_integer(module, operand_by(module, start, OP_MULI, OP_CONSTANT, &ignored));
  if (range != NO_INDEX && (!step.known || step.value % width))
    return false;
  range = range == NO_INDEX ? index : range;
  return value_made_by(module, range) == OP_MAKE_RANGE &&
         !typed_op(module, mlir_defining_op(module, range))->number.value;
}

// Matches `base + (i % width + i // width * stride)`, with unsigned division and constants.
static bool match_flattened(const BlockCheck *c, int64_t *width, int64_t *stride) {
  const MlirModule *module = c->module;
  ValueId sum = c->access->pointer, rows = NO_INDEX, factor = NO_INDEX;
  ValueId column = operand_by(module, value_operand(module, sum, 1), OP_ADDI, OP_REMUI, &rows);
  ValueId row = operand_by(module, rows, OP_MULI, OP_DIVUI, &factor);
  ValueId index = value_operand(module, column, 0);
  *width = literal_integer(module, value_operand(module, column, 1)).value;
  *stride = literal_integer(module, factor).value;
  return value_made_by(module, sum) == OP_ADDPTR && *width > 0 && *stride > 0 &&
         index == value_operand(module, row, 0) &&
         literal_integer(module, value_operand(module, row, 1)).value == *width &&
         starts_a_row(module, index, *width);
}

// The newest rules reshape a tile that was flattened to one dimension, as TorchInductor writes it.
static bool reshapes_to_tile(const BlockCheck *c) {
  const Target *target = c->subject->target;
  int64_t width, stride, bytes = c->access->element_bits / 8, count = c->access->tile.shape[0];
  if (!c->rules->block_io_takes_flat_tiles || c->access->tile.rank != 1 ||
      !match_flattened(c, &width, &stride) || count % width || width > MAX_ROW_BYTES ||
      stride > MAX_PITCH)
    return false;
  int64_t rows = count / width, pitch = stride * bytes, warps = MAX(target->num_warps, 1);
  BLOCK_LOG(c, "Detected strided pattern: W=%lld, H=%lld, S=%lld", (long long)width,
            (long long)rows, (long long)stride);
  if (pitch < MIN_PITCH || pitch > MAX_PITCH || pitch % PITCH_BYTES || rows % warps ||
      width * bytes > MAX_ROW_BYTES || width * bytes < BASE_BYTES)
    return false;
  if (c->access->kind == ACCESS_LOAD)
    return rows / warps <= MAX_LOAD_ROWS && width >= target->warp_size;
  return rows == 1 &&
         (c->access->mask == NO_INDEX || literal_integer(c->module, c->access->mask).value);
}

void block_check_tile(BlockCheck *c) {
  const Access *access = c->access;
  BLOCK_LOG(c, "Rank: %u", access->tile.rank);
  if (access->tile.rank < 2) {
    if (!reshapes_to_tile(c))
      block_refuse_rank(c);
    return;
  }
  if (!c->rules->block_io_takes_pointers) {
    block_refuse_pointers(c);
    return;
  }
  if (access->tile.rank > 2 && !c->rules->block_io_takes_any_rank)
    BLOCK_REFUSE(c, "rank", NO_INDEX, (Fix){0},
                 "this release takes only tensors of pointers with two dimensions");
  if (access->kind == ACCESS_LOAD && access->mask != NO_INDEX && !c->rules->block_io_takes_masks)
    BLOCK_REFUSE(c, "mask", access->mask, (Fix){FIX_USE_DESCRIPTOR},
                 "this release takes no masked load");
  check_rows(c);
}
