#include "analysis/findings/gaps.h"

#include "base/english.h"

Str warning_path(Str warning) {
  static const Str verbs[] = {S_INIT(":"),       S_INIT(" is "),     S_INIT(" may lack "),
                              S_INIT(" holds "), S_INIT(" begins "), S_INIT(" did not ")};
  for (size_t i = 0; i < COUNT_OF(verbs); i++)
    warning = str_head(warning, str_find(warning, verbs[i]));
  return warning;
}

// The first stands for all, because one fault tends to bring others.
void gaps_add_warnings(Arena *arena, const StrVec *losses, uint32_t first, Gaps *gaps) {
  Interner paths = {0};
  U32Vec counts = {0};
  uint32_t first_gap = gaps->count;
  for (uint32_t i = first; i < losses->count; i++) {
    uint32_t path = intern(arena, &paths, warning_path(losses->items[i]));
    if (path >= counts.count) {
      VEC_PUSH(arena, &counts, 0);
      VEC_PUSH(arena, gaps, (Gap){GAP_INPUT, .why = losses->items[i], .index = NO_INDEX});
    }
    counts.items[path]++;
  }
  for (uint32_t i = 0; i < counts.count; i++) {
    Gap *gap = &gaps->items[first_gap + i];
    uint32_t more = counts.items[i] - 1;
    gap->why = more ? arena_printf(arena, "%.*s (and %u more warning%s)", STR_ARG(gap->why), more,
                                   plural_s(more))
                    : arena_str(arena, gap->why);
  }
}

static Gap lack_of_ir(const Dossier *dossier) {
  const Kernel *kernel = dossier->kernel;
  if (dossier->spills.known)
    return (Gap){GAP_ONLY_ISA, .why = S("it has no TTIR or TTGIR, so only its spills were judged")};
  for (Stage stage = STAGE_PTX; stage < STAGE_COUNT; stage++)
    if (kernel_has(kernel, stage))
      return (Gap){GAP_ONLY_ISA, .why = S("it has no TTIR or TTGIR, only machine code")};
  const KernelEvents *events = kernel_events(kernel);
  return (Gap){GAP_INPUT,
               .why = kernel_has(kernel, STAGE_MLIR)   ? S("its MLIR holds no access of Triton's")
                      : kernel_has(kernel, STAGE_LLIR) ? S("it has no TTIR or TTGIR, only LLVM IR")
                      : events->launches.count && !events->compiles.count
                          ? S("it was launched, but its compilation is missing")
                          : S("it has no TTIR, TTGIR or machine code")};
}

Str unknown_op_text(Arena *arena, const Explanation *explanation, const Access *op) {
  return arena_printf(arena, "`%.*s`, an op that irlens has no rule for, may access memory",
                      STR_ARG(explanation_op(explanation, op)->name));
}

static void add_unknown_widths(Arena *arena, const Dossier *dossier, const Exemptions *exemptions,
                               Gaps *gaps) {
  const Explanation *explanation = dossier->explanation;
  VEC_EACH (const ExplainedAccess, explained, &explanation->accesses)
    if (access_width_is_unknown(explained) &&
        !exempts(exemptions, "narrow_access", explained->access->source, &explained->causes))
      VEC_PUSH(
          arena, gaps,
          (Gap){GAP_WIDTH,
                .why = arena_printf(arena, "the width of a %s is %s%.*s",
                                    access_kind_name(explained->access->kind),
                                    str_starts(explained->note, S("unknown ")) ? "" : "unknown: ",
                                    STR_ARG(explained->note)),
                source_copy(arena, explained->access->source)});
  VEC_EACH (const Access, access, &explanation->unknown_ops)
    if (!exempts_source(exemptions, "narrow_access", access->source))
      VEC_PUSH(arena, gaps,
               (Gap){GAP_WIDTH, .why = unknown_op_text(arena, explanation, access),
                     source_copy(arena, access->source)});
}

Gaps gaps_of_kernel(Arena *arena, const Dossier *dossier, const Warnings *warnings,
                    const Exemptions *exemptions) {
  // Damage counts in any stage, whether or not an analysis reads it.
  for (Stage stage = 0; stage_is_text(stage); stage++)
    if (!view_module(dossier->view, stage))
      view_text(dossier->view, stage);
  Gaps gaps = {0};
  gaps_add_warnings(arena, &warnings->losses.texts, 0, &gaps);
  if (!dossier_has_ir(dossier) && !dossier->explanation->flaw.len)
    VEC_PUSH(arena, &gaps, lack_of_ir(dossier));
  else if (!gaps.count)
    add_unknown_widths(arena, dossier, exemptions, &gaps);
  VEC_EACH (Gap, gap, &gaps)
    gap->kernel = arena_str(arena, dossier->kernel->name);
  return gaps;
}
