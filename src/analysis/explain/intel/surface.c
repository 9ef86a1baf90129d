#include "analysis/dataflow/walk.h"
#include "analysis/explain/intel/block_check.h"
#include "ir/mlir_attr.h"
#include "ir/mlir_lexer.h"

// Of the ops that may describe one access's memory.
enum { MAX_MAKERS = 8 };
// The hardware wants rows to start at multiples of the first, and widths in the second.
enum { PITCH_BITS = 128, WIDTH_BITS = 32 };

// The operands of a tt.make_tensor_ptr or tt.make_tensor_descriptor: a base, then these lists.
typedef enum { LIST_SHAPE, LIST_STRIDES, LIST_OFFSETS } SurfaceList;

typedef struct {
  OpId makers[MAX_MAKERS]; // each op that may have made the address
  uint32_t count;
  uint32_t rank, fast_dim, element_bits;
  bool is_descriptor;
} Surface;

static void log_value(const BlockCheck *c, const char *label, ValueId value) {
  debug_value(c->subject->trace, CHANNEL_BLOCK_POINTER, label, c->module, value);
}

static ValueId listed(const BlockCheck *c, const Surface *s, OpId maker, SurfaceList list,
                      uint32_t dim) {
  return mlir_operand(c->module, maker, 1 + list * s->rank + dim);
}

// False if the address may also come from somewhere else, such as a parameter.
static bool find_makers(const BlockCheck *c, Surface *s) {
  Walk walk = {0};
  walk_add(&walk, c->access->pointer);
  for (const ValueId *at = walk.items; at < walk.items + walk.count; at++) {
    const U32Vec *inflows = &c->stage->flow->inflows[*at];
    OpId op = mlir_defining_op(c->module, *at);
    OpKind kind = value_made_by(c->module, *at);
    // For a block pointer, the compiler looks only at what a loop starts with.
    bool first_only = !s->is_descriptor && op == NO_INDEX;
    for (uint32_t i = 0; i < inflows->count && !(i && first_only); i++)
      walk_add(&walk, inflows->items[i]);
    if ((kind == OP_MAKE_TENSOR_PTR || kind == OP_MAKE_TENSOR_DESCRIPTOR) &&
        s->count < MAX_MAKERS) {
      s->makers[s->count++] = op;
    } else if (kind == OP_SELECT) {
      walk_add(&walk, mlir_operand(c->module, op, 1));
      walk_add(&walk, mlir_operand(c->module, op, 2));
    } else if (kind == OP_ADVANCE || kind == OP_UNREALIZED_CAST) {
      walk_add(&walk, mlir_operand(c->module, op, 0));
    } else if (kind != OP_POISON && !inflows->count) {
      return false;
    }
  }
  return !walk.has_gap && s->count;
}

static bool makers_agree(const BlockCheck *c, const Surface *s) {
  for (uint32_t i = 1; i < s->count; i++) {
    if (!s->is_descriptor || !str_eq(mlir_op_attr(c->module, s->makers[i], S("padding")),
                                     mlir_op_attr(c->module, s->makers[0], S("padding"))))
      return false;
    for (uint32_t dim = 0; dim < s->rank; dim++)
      if (listed(c, s, s->makers[i], LIST_SHAPE, dim) !=
          listed(c, s, s->makers[0], LIST_SHAPE, dim))
        return false;
  }
  return true;
}

// The compiler takes a value that a loop carries for the one that it starts as.
static ValueId initial_value(const BlockCheck *c, ValueId value) {
  for (unsigned hops = 0; hops < MLIR_MAX_NESTING && value_is_loop_carried(c->module, value);
       hops++) {
    if (mlir_defining_op(c->module, value) != NO_INDEX || !c->stage->flow->inflows[value].count)
      break;
    value = c->stage->flow->inflows[value].items[0];
  }
  return value;
}

static bool is_one(const BlockCheck *c, ValueId value) {
  Figure constant = value_literal(c->module, value);
  return constant.known && constant.value == 1;
}

static void check_pitch_and_base(BlockCheck *c, const Surface *s, OpId maker) {
  const AxisFacts *facts = c->stage->facts;
  bool trusts = s->is_descriptor && c->rules->trusts_descriptors;
  ValueId base = mlir_operand(c->module, maker, 0);
  ValueId pitch = listed(c, s, maker, LIST_STRIDES, s->rank - 1 - !c->column_major);
  int64_t divisor = MAX(PITCH_BITS / s->element_bits, 1);
  // The base's alignment is found as that of every row, taking the pitch for bytes.
  if (c->rules->block_io_checks_alignment && !trusts)
    divisor = MAX(divisor, 4);
  log_value(c, "Pitch: ", pitch);
  if (!(trusts ? block_trusts_multiple : block_proves_multiple)(c, pitch, divisor))
    block_refuse_size(c, "pitch", "pitch", pitch, divisor);
  if (c->rules->block_io_checks_alignment &&
      (trusts ? !block_trusts_multiple(c, base, 4) : axis_fact(facts, base, DIVISIBILITY, 0) % 4))
    block_refuse_base(c, base);
}

// A parameter as the offset counts only if nothing else is done with it but adding multiples.
static bool offset_stays_aligned(const BlockCheck *c, ValueId offset, int64_t divisor) {
  VEC_EACH (const uint32_t, user, &c->stage->flow->users[offset]) {
    ValueId other = mlir_operand(c->module, *user, mlir_operand(c->module, *user, 0) == offset);
    OpKind kind = c->module->ops.items[*user].kind;
    if (kind != OP_MAKE_TENSOR_PTR &&
        (kind != OP_ADDI || !block_proves_multiple(c, other, divisor)))
      return false;
  }
  return true;
}

static void check_width_and_offset(BlockCheck *c, const Surface *s) {
  bool checks_index = s->is_descriptor && !c->rules->descriptors_are_block_pointers;
  int64_t divisor = MAX(WIDTH_BITS / s->element_bits, checks_index ? 2 : 1);
  ValueId width = initial_value(c, listed(c, s, s->makers[0], LIST_SHAPE, s->fast_dim));
  log_value(c, "baseWidth: ", width);
  if (!block_proves_multiple(c, width, divisor))
    block_refuse_size(c, "row_length", "row length", width, divisor);
  if (s->is_descriptor && !checks_index)
    return;
  ValueId offset =
      initial_value(c, checks_index ? mlir_operand(c->module, c->access->op, 1 + s->fast_dim)
                                    : listed(c, s, s->makers[0], LIST_OFFSETS, s->fast_dim));
  log_value(c, "offset: ", offset);
  bool is_watched =
      !checks_index && value_is_parameter(c->module, offset) &&
      c->module->ops.items[s->makers[0]].block == c->module->ops.items[c->access->op].block;
  if (!block_proves_multiple(c, offset, divisor))
    block_refuse_size(c, "offset_alignment", "offset", offset, divisor);
  else if (is_watched && !offset_stays_aligned(c, offset, divisor))
    BLOCK_REFUSE(
        c, "offset_alignment", offset, (Fix){FIX_ADD_TO_BASE},
        "the offset `%s` is a parameter that has other uses, which the compiler cannot follow",
        stage_words(c->stage, offset));
}

// A field of the value's layout, such as "[0, 1]"; empty if it has none.
static Str layout_field(const BlockCheck *c, ValueId value, Str name) {
  Str encoding = mlir_resolve(c->module, mlir_type_of(c->module, value)->encoding);
  return mlir_dict_get(mlir_bracketed(mlir_bracketed(encoding)), name);
}

static bool is_operand_a(const BlockCheck *c, ValueId value) {
  return str_eq(layout_field(c, value, S("opIdx")), S("0"));
}

// Whether the loaded value goes only into the first operand of dots.
static bool feeds_operand_a(const BlockCheck *c) {
  ValueId loaded = op_result(c->module, c->access->op);
  if (loaded == NO_INDEX)
    return false;
  const U32Vec *users = &c->stage->flow->users[loaded];
  VEC_EACH (const uint32_t, user, users) {
    OpKind kind = c->module->ops.items[*user].kind;
    bool converts = kind == OP_CONVERT_LAYOUT && is_operand_a(c, op_result(c->module, *user));
    if (!converts && (kind != OP_DOT || mlir_operand(c->module, *user, 0) != loaded))
      return false;
  }
  return users->count;
}

static void check_transposition(BlockCheck *c, const Surface *s) {
  ValueId pointer = c->access->pointer;
  const int64_t *order = typed_list(c->stage->arena, layout_field(c, pointer, S("order")), 2, 0);
  // Where it is the layout of the load that must match memory, coalescing sees to that.
  bool wants_rows =
      is_operand_a(c, pointer) || !c->rules->block_io_matches_the_layout ||
      (mlir_type_of(c->module, pointer)->encoding.len ? !order || order[0] : !c->column_major);
  if ((is_operand_a(c, pointer) || feeds_operand_a(c)) && wants_rows == c->column_major)
    block_refuse_transposed_a(c);
  if (c->column_major && s->element_bits == 8)
    BLOCK_REFUSE(c, "column_major_8bit", c->access->pointer, (Fix){FIX_STORE_ROW_MAJOR},
                 "8-bit elements cannot be transposed as they are loaded");
}

static Str order_text(const BlockCheck *c, const Surface *s) {
  return str_after(mlir_bracketed(mlir_op_attr(c->module, s->makers[0], S("order"))), S(":"));
}

static void check_order(BlockCheck *c, const Surface *s) {
  Str order = order_text(c, s);
  Str rest = order;
  uint32_t claimed;
  if (!str_take_u32(&rest, &claimed) || claimed >= s->rank ||
      is_one(c, listed(c, s, s->makers[0], LIST_STRIDES, claimed)))
    return;
  Str words = arena_printf(c->stage->arena, "order=(%.*s)", STR_ARG(str_trim(order)));
  causes_add(c->stage, &c->warnings, "order_mismatch", op_result(c->module, s->makers[0]),
             (Fix){FIX_ORDER_FIRST, words, s->fast_dim},
             "`%s` says that dimension %u changes fastest, but the stride of 1 is on dimension %u; "
             "the strides decide",
             words.ptr, claimed, s->fast_dim)
      ->value = words;
}

// Without a stride of 1 to go by, `order` tells which of the last two was meant to be it.
static void refuse_strides(BlockCheck *c, const Surface *s) {
  Str order = order_text(c, s);
  uint32_t dim;
  if (!str_take_u32(&order, &dim) || dim != s->rank - 2)
    dim = s->rank - 1;
  ValueId stride = listed(c, s, s->makers[0], LIST_STRIDES, dim);
  Cause *cause = BLOCK_REFUSE(c, "inner_stride", stride, (Fix){0},
                              s->fast_dim < s->rank
                                  ? "the first stride of 1 is not on one of the last two dimensions"
                                  : "no stride is the constant 1");
  Fix fix = {FIX_WRITE_STRIDE_ONE, str_of(stage_words(c->stage, stride)), dim};
  if (s->fast_dim < s->rank)
    fix = (Fix){FIX_LIST_LAST, .amount = s->fast_dim};
  else if (value_is_parameter(c->module, value_unwrapped(c->module, stride)))
    fix.kind = FIX_PASS_ONE_ON;
  cause_offer(c->stage->arena, cause, fix);
}

// False if no dimension can be the fast one.
static bool find_fast_dim(BlockCheck *c, Surface *s) {
  s->fast_dim = s->is_descriptor ? s->rank - 1 : 0;
  while (s->fast_dim < s->rank && !is_one(c, listed(c, s, s->makers[0], LIST_STRIDES, s->fast_dim)))
    s->fast_dim++;
  BLOCK_LOG(c, "Fast change dim: %d", s->fast_dim < s->rank ? (int)s->fast_dim : -1);
  if (s->fast_dim < s->rank) {
    log_value(c, "fastChangeStride: ", listed(c, s, s->makers[0], LIST_STRIDES, s->fast_dim));
    check_order(c, s);
  }
  c->column_major = s->fast_dim == s->rank - 2;
  if (s->fast_dim == s->rank - 1 || c->column_major)
    return true;
  refuse_strides(c, s);
  return false;
}

// False if there is nothing more to check.
static bool read_surface(BlockCheck *c, Surface *s) {
  if (!find_makers(c, s)) {
    BLOCK_REFUSE(c, "unknown_origin", c->access->pointer, (Fix){FIX_MAKE_HERE},
                 "the compiler cannot see where `%s` is made",
                 stage_words(c->stage, c->access->pointer));
    return false;
  }
  debug_op(c->subject->trace, CHANNEL_BLOCK_POINTER,
           s->is_descriptor ? "Found make tensor desc op: " : "Found make tensor ptr op: ",
           c->module, s->makers[0]);
  s->rank =
      (MAX(c->module->ops.items[s->makers[0]].operands.count, 1) - 1) / (s->is_descriptor ? 2 : 3);
  BLOCK_LOG(c, "Rank: %u", s->rank);
  if (!makers_agree(c, s))
    BLOCK_REFUSE(c, "unknown_origin", c->access->pointer, (Fix){FIX_MAKE_ONCE},
                 "`%s` is one of several that differ", stage_words(c->stage, c->access->pointer));
  else if (s->rank < 2 || !s->element_bits)
    block_refuse_rank(c);
  return !c->causes.count;
}

static bool counts_as_block_pointer(const BlockCheck *c, const Surface *s) {
  return !s->is_descriptor || c->rules->descriptors_are_block_pointers;
}

static void check_rank(BlockCheck *c, const Surface *s) {
  if (c->rules->block_io_checks_alignment && counts_as_block_pointer(c, s) && s->rank > 2)
    BLOCK_REFUSE(c, "rank", NO_INDEX, (Fix){FIX_ADD_OUTER_TO_BASE},
                 "this release knows the alignment only of 2D block pointers");
}

void block_check_surface(BlockCheck *c) {
  Surface s = {.element_bits = c->access->element_bits,
               .is_descriptor = c->access->form == ADDRESS_DESCRIPTOR};
  if (!read_surface(c, &s))
    return;
  if (!find_fast_dim(c, &s)) {
    check_rank(c, &s);
    return;
  }
  BLOCK_LOG(c, "elementWidth: %u", s.element_bits);
  for (uint32_t i = 0; i < s.count; i++)
    check_pitch_and_base(c, &s, s.makers[i]);
  if (c->rules->block_io_checks_alignment)
    check_width_and_offset(c, &s);
  check_rank(c, &s);
  // A kernel of 3.2 records no release, so it is taken for one of 3.1.
  if ((c->rules->checks_transposition || c->is_of_compile) && counts_as_block_pointer(c, &s))
    check_transposition(c, &s);
}
