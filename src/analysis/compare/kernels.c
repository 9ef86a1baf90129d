#include "analysis/compare/kernels.h"

#include "analysis/access/flaws.h"
#include "analysis/counts/profile.h"

static DiffSyntax syntax_of(Stage stage) {
  static const DiffSyntax syntaxes[STAGE_COUNT] = {[STAGE_LLIR] = DIFF_LLVM,
                                                   [STAGE_PTX] = DIFF_PTX,
                                                   [STAGE_AMDGCN] = DIFF_AMDGCN,
                                                   [STAGE_SASS] = DIFF_SASS};
  return stage_info(stage)->syntax == SYNTAX_MLIR ? DIFF_MLIR : syntaxes[stage];
}

static bool has_text(const KernelView *view, Stage stage) {
  return stage_is_text(stage) && kernel_has(view_kernel(view), stage);
}

// A diff shows the text as it was written, which a module that was respelled does not hold.
static const DiffText *prepare(KernelView *view, Stage stage) {
  const MlirModule *module = view_module(view, stage);
  Str text = view_text(view, stage);
  return module && module->text.ptr == text.ptr
             ? diff_prepare_module(view_arena(view), module)
             : diff_prepare(view_arena(view), syntax_of(stage), text);
}

static void note_damage(KernelDiff *result, KernelView *view, Stage stage) {
  const MlirModule *module = view_module(view, stage);
  bool is_empty =
      module ? !module->ops.count && !module->aliases.count : !str_trim(view_text(view, stage)).len;
  if (is_empty)
    view_warn(view, stage, 0, "this stage is empty");
  Flaw flaw = flaw_of(view_arena(view), stage < STAGE_MLIR ? module : NULL, true);
  if (flaw.message.len)
    view_warn(view, stage, flaw.line, flaw.message.ptr);
  result->is_incomplete |= is_empty || flaw.message.len || (module && module->errors.count);
}

// A file or two that someone saved may be any of the stages. A compile's own files are all of them.
static bool is_whole_compile(const Kernel *kernel) {
  const char *path = kernel->metadata.path;
  for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
    if (path && kernel_has(kernel, stage) && kernel->stages[stage].path != path)
      return true;
    path = path ? path : kernel->stages[stage].path;
  }
  return kernel->metadata.path != NULL;
}

// The first IR and SASS are saved only on request.
static void note_missing(KernelDiff *result, KernelView *view, Stage stage) {
  if (stage < STAGE_TTIR || stage >= STAGE_SASS || !is_whole_compile(view_kernel(view)))
    return;
  result->is_incomplete = true;
  result->lacks[view == result->views[AFTER]] = stage;
}

static const void *find_null_diff(KernelView *view, Stage stage) {
  const DiffText *text = prepare(view, stage);
  return diff_compare(view_arena(view), text, text);
}

const Diff *stage_diff(const KernelDiff *diff, const StageDiff *stage) {
  return stage->diff ? stage->diff
                     : view_fact(diff->views[BEFORE], find_null_diff, stage->stage[BEFORE]);
}

static void add_stage(KernelDiff *result, Stage before, Stage after) {
  KernelView *const *views = result->views;
  Str text = view_text(views[BEFORE], before);
  bool identical = str_eq(text, view_text(views[AFTER], after));
  const DiffText *old = identical ? NULL : prepare(views[BEFORE], before);
  const Diff *diff =
      old ? diff_compare(view_arena(views[AFTER]), old, prepare(views[AFTER], after)) : NULL;
  StageDiff stage = {{before, after}, !diff || diff->same, diff};
  VEC_PUSH(view_arena(views[AFTER]), &result->stages, stage);
  result->differs |= !stage.same;
  note_damage(result, views[BEFORE], before);
  note_damage(result, views[AFTER], after);
}

// STAGE_COUNT unless it has exactly one.
static Stage sole_stage(const KernelView *view) {
  Stage found = STAGE_COUNT;
  unsigned count = 0;
  for (Stage stage = 0; stage < STAGE_COUNT; stage++)
    if (has_text(view, stage))
      found = count++ ? STAGE_COUNT : stage;
  return found;
}

static bool resources_agree(KernelView *before, KernelView *after) {
  const Figure *a = profile_of(before)->resources, *b = profile_of(after)->resources;
  for (Resource i = 0; i < RESOURCE_COUNT; i++)
    if (a[i].known && b[i].known && a[i].value != b[i].value)
      return false;
  return true;
}

KernelDiff *compare_kernels(KernelView *before, KernelView *after, Stage only) {
  KernelDiff *result = ARENA_NEW(view_arena(after), KernelDiff, 1);
  *result =
      (KernelDiff){.views = {before, after}, .lacks = {STAGE_COUNT, STAGE_COUNT}, .only = only};
  Stage a = sole_stage(before), b = sole_stage(after);
  if (a != STAGE_COUNT && b != STAGE_COUNT && syntax_of(a) == syntax_of(b) && only == STAGE_COUNT) {
    add_stage(result, a, b);
  } else {
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
      if (only != STAGE_COUNT && stage != only)
        continue;
      bool in_before = has_text(before, stage), in_after = has_text(after, stage);
      if (in_before && in_after)
        add_stage(result, stage, stage);
      else if (in_before || in_after)
        note_missing(result, in_before ? after : before, stage);
      result->only_in[BEFORE][stage] = in_before && !in_after;
      result->only_in[AFTER][stage] = in_after && !in_before;
    }
  }
  result->resources_differ = only == STAGE_COUNT && !resources_agree(before, after);
  result->differs |= !result->stages.count || result->resources_differ;
  result->same = !result->differs && !result->is_incomplete;
  return result;
}
