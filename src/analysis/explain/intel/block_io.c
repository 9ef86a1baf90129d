#include "analysis/explain/intel/block_io.h"

#include "analysis/explain/intel/block_check.h"
#include "ir/mlir_attr.h"
#include "ir/mlir_lexer.h"

bool block_io_cause_is_warning(const Cause *cause) {
  return cause_is(cause, "order_mismatch");
}

void block_refuse_rank(BlockCheck *check) {
  BLOCK_REFUSE(check, "rank", NO_INDEX, (Fix){0}, "block IO needs two dimensions");
}

void block_refuse_base(BlockCheck *check, ValueId base) {
  BLOCK_REFUSE(check, "base_alignment", base, (Fix){FIX_ALIGN_BASE},
               "`%s` is not known to be aligned to 4 bytes", stage_words(check->stage, base));
}

void block_refuse_pointers(BlockCheck *check) {
  BLOCK_REFUSE(check, "pointer_form", check->access->pointer, (Fix){FIX_USE_BLOCK_POINTER},
               "in this release such a %s needs a block pointer",
               access_kind_name(check->access->kind));
}

void block_refuse_transposed_a(BlockCheck *check) {
  VEC_EACH (const Cause, cause, &check->causes)
    if (cause_is(cause, "transposed_a"))
      return;
  BLOCK_REFUSE(check, "transposed_a", check->access->pointer, (Fix){FIX_TRANSPOSE_PRODUCT},
               "the first operand of a dot would have to be transposed as it is loaded");
}

static Str module_attributes(const MlirModule *module, OpId op) {
  while (module->ops.items[op].parent != NO_INDEX && module->ops.items[op].kind != OP_MODULE)
    op = module->ops.items[op].parent;
  return module->ops.items[op].kind == OP_MODULE ? module->ops.items[op].attributes : (Str){0};
}

static bool device_has_block_io(const BlockCheck *check) {
  Str attributes = module_attributes(check->module, check->access->op);
  if (check->stage == &check->subject->ttgir || str_contains(attributes, S("support_")))
    return str_contains(attributes, S("support_sg_2d_block")) ||
           str_contains(attributes, S("support_2d_block_io"));
  const Json *arch = json_get(json_get(view_metadata(check->subject->view), "target"), "arch");
  const Json *flag = json_get(arch, "has_2d_block_io");
  flag = flag ? flag : json_get(arch, "has_subgroup_2d_block_io");
  return !flag || !str_eq(flag->raw, S("false"));
}

// What the pass has marked an op of the TTGIR as, or NULL.
static const char *marked_as(const MlirModule *module, OpId id) {
  const MlirOp *op = &module->ops.items[id];
  if (op->kind != OP_BLOCK_LOAD && op->kind != OP_BLOCK_LOAD_FROM_PTR) {
    Str mark = mlir_op_attr(module, id, S("ttig.block_io"));
    return str_eq(mark, S("\"column_major\"")) ? "column_major" : mark.len ? "row_major" : NULL;
  }
  MlirLexer lexer = mlir_lexer(op->text);
  for (MlirToken token; (token = mlir_next(&lexer)).kind != TOK_END;)
    if (mlir_is_word(token, S("column_major")))
      return "column_major";
  return "row_major";
}

// False if no form of address would do.
static bool is_candidate(BlockCheck *check) {
  const Access *access = check->access;
  OpKind kind = check->module->ops.items[access->op].kind;
  if (access->form == ADDRESS_SCALAR)
    BLOCK_REFUSE(check, "scalar", access->pointer, (Fix){0}, "it has one address");
  else if (access->tile.rank == 1 &&
           (!check->rules->block_io_takes_flat_tiles || access->kind == ACCESS_ATOMIC))
    block_refuse_rank(check);
  else if (kind != OP_LOAD && kind != OP_STORE && kind != OP_DESCRIPTOR_LOAD &&
           kind != OP_DESCRIPTOR_STORE)
    BLOCK_REFUSE(check, "operation", NO_INDEX, (Fix){0},
                 "only plain loads and stores can be block IO");
  else if (!device_has_block_io(check))
    BLOCK_REFUSE(check, "target", NO_INDEX, (Fix){0}, "the target has no 2D block IO");
  return !check->causes.count;
}

// Where no store is marked, the lowering takes any block pointer, and looks only at its
// layout.
static const char *judge_unmarked_store(BlockCheck *check) {
  bool has_pointers = check->access->form == ADDRESS_POINTERS;
  if (has_pointers)
    block_refuse_pointers(check);
  bool is_settled = !has_pointers && check->access->tile.encoding.len;
  return block_check_lowering(check, is_settled) && !has_pointers ? "row_major" : NULL;
}

// "row_major", "column_major" or NULL. Where the pass has run, its mark overrules the causes.
static const char *judge_candidate(BlockCheck *check, bool is_observed) {
  if (check->access->kind == ACCESS_STORE && !check->rules->marks_block_stores)
    return judge_unmarked_store(check);
  if (check->access->form == ADDRESS_POINTERS)
    block_check_tile(check);
  else
    block_check_surface(check);
  const char *mark = is_observed           ? marked_as(check->module, check->access->op)
                     : check->causes.count ? NULL
                     : check->column_major ? "column_major"
                                           : "row_major";
  return !check->is_of_compile || block_check_lowering(check, is_observed && mark) ? mark : NULL;
}

static bool pass_has_run(const Subject *subject) {
  if (!subject->ttgir.module)
    return false;
  VEC_EACH (const Access, access, &subject->ttgir.accesses)
    if (marked_as(subject->ttgir.module, access->op))
      return true;
  return view_metadata(subject->view) || kernel_has(view_kernel(subject->view), STAGE_LLIR);
}

static void judge(BlockCheck *check, const Access *access, bool is_observed,
                  ExplainedAccess *explained) {
  debug_op(check->subject->trace, CHANNEL_BLOCK_POINTER, "Considering op: ", check->module,
           access->op);
  check->access = access;
  check->is_of_compile = is_observed || access->source.count;
  check->column_major = false;
  check->causes = check->warnings = (CauseVec){0};
  if (is_candidate(check))
    explained->block_io = judge_candidate(check, is_observed);
  else if (is_observed)
    explained->block_io = marked_as(check->module, access->op);
  if (explained->block_io) {
    check->causes.count = 0;
    BLOCK_LOG(check, "Verdict: %s", explained->block_io);
  } else if (!check->causes.count) {
    BLOCK_REFUSE(check, "unknown", NO_INDEX, (Fix){0},
                 "it passes every check that irlens knows of");
  }
  VEC_APPEND(check->stage->arena, &check->causes, &check->warnings);
  explained->block_io_causes = check->causes;
  VEC_EACH (const Cause, cause, &check->causes)
    BLOCK_LOG(check, "%s (%s): %.*s",
              block_io_cause_is_warning(cause) ? "Warning" : "Verdict: no block IO", cause->name,
              STR_ARG(cause->why));
}

void block_io_explain(Explanation *explanation) {
  const Subject *subject = &explanation->subject;
  if (subject->target->gpu.vendor != VENDOR_INTEL)
    return;
  BlockCheck ttir = {subject, &subject->ttir, subject->ttir.module, subject->target->rules};
  BlockCheck ttgir = {subject, &subject->ttgir, subject->ttgir.module, subject->target->rules};
  bool has_run = pass_has_run(subject);
  VEC_EACH (ExplainedAccess, explained, &explanation->accesses)
    if (explained->lowered)
      judge(&ttgir, explained->lowered, has_run, explained);
    else
      judge(&ttir, explained->access, false, explained);
}
