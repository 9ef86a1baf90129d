#include "analysis/explain/amd/buffer_check.h"

#define LOG(c, ...) DEBUG_LOG((c)->checker->subject->trace, CHANNEL_BUFFER_OPS, __VA_ARGS__)

enum { HAS_DOT = 1, HAS_POISON = 2 };
// Each set of uneven bounds is a solution for the whole kernel, which its accesses share.
enum { MAX_UNEVEN = 64 };

static bool is_switched_on(const Subject *subject) {
  const Rules *rules = subject->target->rules;
  VEC_EACH (const Access, access, &subject->ttgir.accesses)
    if (access->form == ADDRESS_BUFFER)
      return true;
  return rules->has_buffer_ops &&
         subject_switch(subject, "AMDGCN_USE_BUFFER_OPS", rules->buffer_ops_by_default);
}

BufferChecker *buffer_checker_new(const Subject *subject, const SubjectStage *stage) {
  const MlirModule *module = stage->module;
  const Rules *rules = subject->target->rules;
  Str run = module_run_line(module, S("tritonamdgpu-convert-buffer-ops"));
  BufferChecker *checker = ARENA_NEW(subject->arena, BufferChecker, 1);
  *checker = (BufferChecker){
      subject,
      stage,
      .is_enabled = run.ptr || (is_switched_on(subject) && !view_is_gluon(subject->view)),
      .takes_atomics = subject_switch(subject, "AMDGCN_USE_BUFFER_ATOMICS", true),
      .canonicalizes = run.ptr ? str_contains(run, S("tritonamdgpu-canonicalize-pointers"))
                               : stage == &subject->ttir,
      .trusts_pointer_range =
          rules->buffer_ops_check_size &&
          !subject_switch(subject, "AMDGCN_ANALYZE_SMALL_TENSOR_RANGE", false) &&
          !str_contains(run, S("analyze-small-tensor-ofst=true")),
      .is_lit_test = run.ptr != NULL,
      .origins = pointers_trace(subject->arena, stage->flow, NULL, rules),
      .function_marks = ARENA_NEW(subject->arena, uint8_t, module->ops.count)};
  for (OpId op = 0; op < module->ops.count; op++) {
    OpKind kind = module->ops.items[op].kind;
    uint8_t mark = kind == OP_DOT ? HAS_DOT : kind == OP_POISON ? HAS_POISON : 0;
    OpId function = mark ? mlir_enclosing(module, op, ROLE_FUNCTION) : NO_INDEX;
    if (function != NO_INDEX)
      checker->function_marks[function] |= mark;
  }
  return checker;
}

const Knowledge *buffer_knowledge(const BufferCheck *c, Supposition supposition) {
  BufferChecker *checker = c->checker;
  Arena *arena = checker->stage->arena;
  Str key = BYTES_OF(supposition);
  Knowledge *k = keyed_get(&checker->knowledge, key);
  if (k || (supposition.count && checker->uneven++ >= MAX_UNEVEN))
    return k;
  if (!checker->problem)
    checker->problem = ranges_prepare(arena, checker->stage->flow, c->rules);
  k = keyed_at(arena, &checker->knowledge, arena_str(arena, key), sizeof *k);
  k->intervals = ranges_solve(arena, checker->problem, supposition);
  if (!supposition.limit || !c->checks_size) {
    k->parts = offsets_split(arena, c->module, k->intervals, c->rules);
    k->origins = pointers_trace(arena, checker->stage->flow, k->parts, c->rules);
  }
  return k;
}

bool buffer_offsets_fit(const BufferCheck *c, Interval offsets) {
  return interval_is_nonnegative(offsets) &&
         (offsets.as_signed.high + 1) * c->access->element_bits / 8 <= INT32_MAX;
}

static bool function_has(const BufferCheck *c, uint8_t mark) {
  OpId function = mlir_enclosing(c->module, c->access->op, ROLE_FUNCTION);
  return function != NO_INDEX && (c->checker->function_marks[function] & mark);
}

static AddressVerdict check_range(BufferCheck *c, Interval range) {
  c->range = range;
  LOG(c, "Element-index value-range: %lld : %lld", (long long)range.as_signed.low,
      (long long)range.as_signed.high);
  return buffer_offsets_fit(c, range) ? ADDRESS_FITS : ADDRESS_OUT_OF_RANGE;
}

static AddressVerdict check_rewritten(BufferCheck *c) {
  c->offsets = c->origin.last_offset;
  LOG(c, "Canonicalised to one base and one tensor of offsets");
  if (!c->origin.has_offset)
    return ADDRESS_IS_NO_SUM;
  if (c->checker->trusts_pointer_range && !c->origin.is_merged) {
    LOG(c, "The base has tt.pointer_range = 32");
    return ADDRESS_FITS;
  }
  const PointerOrigin *origin = &buffer_known(c)->origins[c->access->pointer];
  if (c->checks_size)
    return check_range(c, origin->sum);
  if (!origin->has_varying)
    return ADDRESS_IS_NO_SUM;
  if (origin->has_wide)
    return ADDRESS_HAS_WIDE_OFFSETS;
  if (origin->negative == NO_INDEX)
    return ADDRESS_FITS;
  c->offsets = origin->negative;
  return ADDRESS_OUT_OF_RANGE;
}

static AddressVerdict check_as_written(BufferCheck *c) {
  const MlirModule *module = c->module;
  ValueId sum = c->access->pointer, splat = value_operand(module, sum, 0);
  if (value_made_by(module, sum) != OP_ADDPTR || value_made_by(module, splat) != OP_SPLAT ||
      (c->offsets = value_operand(module, sum, 1)) == NO_INDEX)
    return ADDRESS_IS_NO_SUM;
  unsigned bits = mlir_element_bits(mlir_type_of(module, c->offsets)->element);
  LOG(c, "Pattern matched");
  LOG(c, "offset bits:%u", bits);
  if (bits != 32 && (bits != 64 || !c->rules->buffer_ops_take_64_bits))
    return ADDRESS_HAS_WIDE_OFFSETS;
  if (c->checker->trusts_pointer_range &&
      pointer_is_small_parameter(module, value_operand(module, splat, 0))) {
    LOG(c, "The base has tt.pointer_range = 32");
    return ADDRESS_FITS;
  }
  const Knowledge *known = buffer_known(c);
  debug_value(c->checker->subject->trace, CHANNEL_BUFFER_OPS, "Element index: ", module,
              c->offsets);
  if (c->checks_size)
    return check_range(c, known->intervals[c->offsets]);
  return known->parts[c->offsets].whole.nonnegative ? ADDRESS_FITS : ADDRESS_OUT_OF_RANGE;
}

// Whether each thread holds two neighbouring 16-bit elements that one instruction can take.
static bool comes_in_pairs(const BufferCheck *c, const Target *target) {
  const Access *access = c->access;
  int64_t elements = mlir_element_count(&access->tile).value;
  int64_t threads = target->num_warps * target->warp_size;
  bool mask_counts = access->mask != NO_INDEX && c->rules->buffer_pairs_heed_the_mask;
  const AxisFacts *facts = c->stage->facts;
  for (uint32_t dim = 0; dim < access->tile.rank && elements >= 2 * threads; dim++)
    if (axis_fact(facts, access->pointer, CONTIGUITY, dim) >= 2 &&
        axis_fact(facts, access->pointer, DIVISIBILITY, dim) >= 4 &&
        (!mask_counts || axis_fact(facts, access->mask, CONSTANCY, dim) >= 2))
      return true;
  return false;
}

static void check_atomic(BufferCheck *c) {
  const Access *access = c->access;
  const Rules *rules = c->rules;
  const Target *target = c->checker->subject->target;
  Str type = access->tile.element;
  bool is_cas = access->atomic == ATOMIC_CAS, is_add = access->atomic == ATOMIC_FADD;
  bool is_extremum = access->atomic == ATOMIC_MAX || access->atomic == ATOMIC_MIN;
  bool is_integer = str_starts(type, S("i"));
  if (access->atomic > ATOMIC_CAS) {
    c->atomic_why = "of the atomics, only those that read, modify and write have buffer ops";
  } else if (is_cas ? !rules->has_buffer_cas : !target_has_buffer_atomics(target)) {
    c->atomic_why = "this Triton release has no such buffer atomic for this target";
  } else if (!is_cas && !c->checker->takes_atomics) {
    c->atomic_why = "buffer atomics were switched off";
    c->atomic_fix = (Fix){FIX_UNSET_VARIABLE, S("AMDGCN_USE_BUFFER_ATOMICS")};
  } else if (access->has_system_scope) {
    c->atomic_why = "buffer atomics have no system scope";
    c->atomic_fix = (Fix){FIX_GPU_SCOPE};
  } else if (is_cas ? !is_integer || access->element_bits < 32
                    : access->element_bits < (is_integer ? 32 : 16)) {
    c->atomic_why = "there is no buffer atomic for this element type";
    c->atomic_fix = (Fix){FIX_USE_32_BIT_INTEGERS};
  } else if (is_add && str_eq(type, S("bf16")) && target->arch->lacks_bf16_buffer_add &&
             rules->refuses_bf16_buffer_add) {
    c->atomic_why = "this target has no buffer atomic that adds bf16";
    c->atomic_fix = (Fix){FIX_ACCUMULATE_IN, S("f16 or f32")};
  } else if (is_add && str_eq(type, S("f64")) && target->arch->lacks_f64_buffer_add) {
    c->atomic_why = "this target has no buffer atomic that adds f64";
  } else if (is_extremum && is_integer && rules->refuses_signed_buffer_extrema) {
    c->atomic_why = "signed min and max, which floats use too, have no buffer atomic";
    c->atomic_fix = (Fix){FIX_USE_UNSIGNED};
  } else if (access->element_bits == 16 && !comes_in_pairs(c, target)) {
    c->atomic_why = "a 16-bit buffer atomic takes an aligned pair of elements from each thread";
    c->atomic_fix = (Fix){FIX_WIDEN_ACCESS, .amount = 32};
  }
}

BufferCheck buffer_check(BufferChecker *checker, const Access *access) {
  const Subject *subject = checker->subject;
  const Rules *rules = subject->target->rules;
  BufferCheck c = {checker,
                   checker->stage,
                   checker->stage->module,
                   rules,
                   rules->buffer_ops_check_size,
                   access,
                   .origin.parameter = NO_INDEX,
                   .offsets = NO_INDEX};
  debug_op(subject->trace, CHANNEL_BUFFER_OPS, "Try to convert: ", c.module, access->op);
  debug_value(subject->trace, CHANNEL_BUFFER_OPS, "Buffer op checks for: ", c.module,
              access->pointer);
  if (access->form == ADDRESS_SCALAR || access->pointer == NO_INDEX) {
    c.address = access->form == ADDRESS_SCALAR ? ADDRESS_IS_SCALAR : ADDRESS_IS_NO_SUM;
    return c;
  }
  c.origin = checker->origins[access->pointer];
  c.is_rewritten = checker->canonicalizes && c.origin.is_traceable &&
                   (c.origin.is_small || !c.checks_size) && !function_has(&c, HAS_POISON);
  c.address = c.is_rewritten ? check_rewritten(&c) : check_as_written(&c);
  c.f32_with_dot = rules->no_f32_buffer_load_beside_a_dot && access->kind == ACCESS_LOAD &&
                   str_eq(access->tile.element, S("f32")) && function_has(&c, HAS_DOT);
  c.copy_unsupported = mlir_role(c.module, access->op) == ROLE_ASYNC_COPY &&
                       !subject->target->arch->has_buffer_loads_to_lds;
  if (access->kind == ACCESS_ATOMIC || access->atomic)
    check_atomic(&c);
  return c;
}
