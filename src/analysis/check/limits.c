#include "analysis/check/limits.h"

typedef struct {
  const Exemptions *exemptions;
  const Dossier *dossier;
  Arena *arena;
  const RuleInfo *rule; // that is being checked
  Figure limit;
  Violations violations;
  Interner told;
} Gate;

// Unrolling and pipelining repeat an op, and with it the message, which is told once.
static PRINTF_LIKE(3, 4) void violate(Gate *g, Violation violation, const char *format, ...) {
  va_list args;
  va_start(args, format);
  violation.message = arena_vprintf(g->arena, format, args);
  va_end(args);
  violation.rule = g->rule->name;
  violation.kind = g->rule->kind;
  const Frame *frame = source_user_frame(violation.source);
  Frame place = frame ? *frame : (Frame){.line = violation.stage_line};
  Str key = arena_printf(g->arena, "%.*s:%u %s %s", STR_ARG(place.file), place.line, violation.rule,
                         violation.message.ptr);
  if (!exempts_source(g->exemptions, violation.kind, violation.source) &&
      intern_is_new(g->arena, &g->told, key))
    VEC_PUSH(g->arena, &g->violations, violation);
}

static Violation at_kernel(const Gate *g) {
  return (Violation){.source = dossier_kernel_source(g->dossier), STAGE_COUNT};
}

static Violation at_op(const Gate *g, Stage stage, OpId op, Source source) {
  return (Violation){
      .source = source, stage, view_module(g->dossier->view, stage)->ops.items[op].line};
}

static Violation at_access(const Gate *g, const Access *access) {
  return at_op(g, explanation_stage(g->dossier->explanation), access->op, access->source);
}

// With an unknown value, it is not evaluated.
static Violation with_value(const Gate *g, Violation violation, Figure value) {
  violation.unevaluated = !value.known;
  violation.value = value;
  violation.limit = g->rule->most ? g->limit : (Figure){0};
  return violation;
}

static void cannot_evaluate(Gate *g, Violation violation, const char *because) {
  violate(g, with_value(g, violation, (Figure){0}), "cannot be evaluated, because %s", because);
}

// NULL if the access is let off. Otherwise what follows the message, which may be empty.
static const char *reason_for(const Gate *g, const Access *access, const CauseVec *causes) {
  if (exempts(g->exemptions, g->rule->kind, access->source, causes))
    return NULL;
  const Cause *cause = first_unexempt_cause(g->exemptions, access->source, causes);
  return cause ? arena_printf(g->arena, ": %.*s (%s)", STR_ARG(cause->why), cause->name).ptr : "";
}

static bool has_ir(const Gate *g) {
  return subject_has_ir(&g->dossier->explanation->subject);
}

// Assembly does not tell a scalar access from a narrow one, so here every instruction counts.
static void check_instruction_widths(Gate *g, const StageCounts *isa) {
  const SourceMap *map = view_map(g->dossier->view, isa->stage);
  Source previous = {0};
  VEC_EACH (const CountedOp, op, &isa->ops) {
    Source source = source_map_at(map, op->line);
    if (op->memory == MEMORY_NONE || op->memory == MEMORY_ATOMIC || op->bits >= g->limit.value ||
        (source.count && source_eq(source, previous)))
      continue;
    Violation violation = with_value(g, (Violation){.source = source, isa->stage, op->line},
                                     (Figure){op->bits, op->bits != 0});
    if (op->bits)
      violate(g, violation, "`%.*s` moves %u bits, under the limit of %lld", STR_ARG(op->name),
              op->bits, (long long)g->limit.value);
    else
      violate(g, violation, "the width of `%.*s` is unknown", STR_ARG(op->name));
    previous = source;
  }
}

static void check_unknown_ops(Gate *g) {
  const Explanation *explanation = g->dossier->explanation;
  VEC_EACH (const Access, access, &explanation->unknown_ops)
    cannot_evaluate(g, at_access(g, access), unknown_op_text(g->arena, explanation, access).ptr);
}

static void check_access_width(Gate *g, const ExplainedAccess *explained) {
  const Access *access = explained->access;
  bool has_width = access_is_per_thread(explained) || access->form == ADDRESS_BLOCK_POINTER;
  if (!has_width || explained->block_io || access->kind == ACCESS_ATOMIC ||
      explained->bits.value >= g->limit.value)
    return;
  const char *kind = access_kind_name(access->kind);
  const char *reason = reason_for(g, access, &explained->causes);
  Violation violation = with_value(g, at_access(g, access), explained->bits);
  if (reason && explained->bits.known)
    violate(g, violation, "%s of %s%lld bits, under the limit of %lld%s", kind,
            explained->origin == WIDTH_FROM_ISA ? "" : "an estimated ",
            (long long)explained->bits.value, (long long)g->limit.value, reason);
  else if (reason)
    violate(g, violation, "the width of this %s is unknown: %.*s", kind, STR_ARG(explained->note));
}

static void check_widths(Gate *g) {
  if (has_ir(g)) {
    check_unknown_ops(g);
    VEC_EACH (const ExplainedAccess, explained, &g->dossier->explanation->accesses)
      check_access_width(g, explained);
  } else if (g->dossier->profile->isa) {
    check_instruction_widths(g, g->dossier->profile->isa);
  } else {
    cannot_evaluate(g, at_kernel(g), "there is no TTIR, TTGIR or assembly");
  }
}

static const char *why_no_registers(const Gate *g) {
  Vendor vendor = g->dossier->kernel->target.vendor;
  return vendor == VENDOR_NVIDIA ? "there is no cubin to read registers from"
         : vendor == VENDOR_AMD  ? "there is no whole AMDGCN or hsaco to read registers from"
                                 : "no input records the kernel's registers";
}

static void check_most(Gate *g, Figure value, const char *unit, const char *why_unknown) {
  if (!value.known)
    cannot_evaluate(g, at_kernel(g), why_unknown);
  else if (value.value > g->limit.value)
    violate(g, with_value(g, at_kernel(g), value), "%lld %s, over the limit of %lld",
            (long long)value.value, unit, (long long)g->limit.value);
}

static void check_registers(Gate *g) {
  check_most(g, g->dossier->profile->registers, "registers", why_no_registers(g));
}

static void check_shared(Gate *g) {
  check_most(g, g->dossier->profile->resources[RESOURCE_SHARED_BYTES], "bytes of shared memory",
             "there is no metadata to read it from");
}

static void check_spills(Gate *g) {
  Figure spills = g->dossier->spills;
  Figure scalars = g->dossier->profile->resources[RESOURCE_SGPR_SPILLS];
  if (!spills.known)
    cannot_evaluate(g, at_kernel(g), why_no_registers(g));
  else if (spills.value)
    violate(g, with_value(g, at_kernel(g), spills), "%s spilled",
            dossier_spill_text(g->dossier).ptr);
  if (scalars.value)
    violate(g, with_value(g, at_kernel(g), scalars), "%lld scalar registers spilled",
            (long long)scalars.value);
}

// False if the rule does not apply to the kernel, or cannot be evaluated.
static bool applies_to(Gate *g, Vendor vendor) {
  const Target *target = g->dossier->explanation->subject.target;
  Vendor actual = target->vendor_from == FROM_DEFAULT ? VENDOR_UNKNOWN : target->gpu.vendor;
  if (actual == VENDOR_UNKNOWN)
    cannot_evaluate(g, at_kernel(g), "the target is unknown; give --target");
  else if (actual == vendor && !has_ir(g))
    cannot_evaluate(g, at_kernel(g), "there is no TTIR or TTGIR");
  return actual == vendor && has_ir(g);
}

static void reject_form(Gate *g, const Access *access, const CauseVec *causes, const char *wanted) {
  const char *reason = reason_for(g, access, causes);
  if (reason)
    violate(g, at_access(g, access), "%s is no %s%s", access_kind_name(access->kind), wanted,
            reason);
}

static void check_buffer_ops(Gate *g) {
  if (!applies_to(g, VENDOR_AMD))
    return;
  check_unknown_ops(g);
  VEC_EACH (const ExplainedAccess, each, &g->dossier->explanation->accesses)
    if (access_is_per_thread(each) && !each->buffer_op.value)
      reject_form(g, each->access, &each->buffer_causes, "buffer op");
}

static void check_block_io(Gate *g) {
  if (!applies_to(g, VENDOR_INTEL))
    return;
  VEC_EACH (const ExplainedAccess, each, &g->dossier->explanation->accesses)
    if (each->access->tile.rank >= 2 && each->access->kind != ACCESS_ATOMIC && !each->block_io)
      reject_form(g, each->access, &each->block_io_causes, "2D block IO");
}

static void check_bank_conflicts(Gate *g) {
  if (!g->dossier->layouts->module)
    cannot_evaluate(g, at_kernel(g), "there is no TTGIR");
  VEC_EACH (const SharedAccess, access, &g->dossier->moves.accesses) {
    const char *kind = access->is_store ? "store" : "load";
    Violation violation = at_op(g, STAGE_TTGIR, access->op, access->source);
    if (access_has_conflicts(access))
      violate(g, with_value(g, violation, figure_of(access->simulation->ways)),
              "shared %s with %u-way bank conflicts", kind, access->simulation->ways);
    else if (!access->simulation || access->simulation->ways > 1)
      violate(g, with_value(g, violation, (Figure){0}),
              "the bank conflicts of this shared %s are unknown, because %s", kind,
              access->simulation   ? "it may be a transposing load"
              : access->is_indexed ? "its addresses depend on data"
                                   : "its layouts cannot be read");
  }
}

Violations limits_check(const CheckLimits *limits, const Exemptions *exemptions,
                        const Dossier *dossier) {
  static void (*const checks[])(Gate *) = {[RULE_MIN_WIDTH] = check_widths,
                                           [RULE_NO_SPILLS] = check_spills,
                                           [RULE_MAX_REGISTERS] = check_registers,
                                           [RULE_MAX_SHARED] = check_shared,
                                           [RULE_BUFFER_OPS] = check_buffer_ops,
                                           [RULE_BLOCK_IO] = check_block_io,
                                           [RULE_NO_BANK_CONFLICTS] = check_bank_conflicts};
  Gate g = {exemptions, dossier, dossier->arena};
  for (Rule rule = 0; rule < COUNT_OF(checks); rule++) {
    g.rule = rule_info(rule);
    g.limit = limits->of[rule];
    if (g.limit.known)
      checks[rule](&g);
  }
  return g.violations;
}
