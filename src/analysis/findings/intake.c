#include "analysis/findings/intake.h"

#include "analysis/launch/selection.h"
#include "io/file.h"

#include <inttypes.h>

// Applies `--kernel` to what has only a name.
typedef struct {
  Str name;
  bool is_exact;   // something has this very name, so a longer one is another kernel's
  Interner chosen; // the names of the set's kernels
} Choice;

static Choice choice_of(KernelSet set, const PassLog *log, const Messages *messages, Str wanted) {
  Choice choice = {str_before(wanted, ':')};
  VEC_EACH (const uint32_t, index, &set.kernels)
    intern(set.arena, &choice.chosen, set.model->kernels.items[*index].name);
  choice.is_exact = map_get(&choice.chosen.ids, choice.name) != NO_INDEX;
  VEC_EACH (const Failure, failure, &messages->failures)
    choice.is_exact |= str_eq(failure->kernel, choice.name);
  for (uint32_t i = 0; log && i < log->pipelines.count; i++)
    choice.is_exact |= str_eq(log->pipelines.items[i].kernel, choice.name);
  return choice;
}

// What has no name may be anyone's.
static bool chooses(const Choice *choice, Str kernel) {
  return !choice->name.len || !kernel.len ||
         (choice->is_exact ? str_eq(kernel, choice->name)
                           : selection_admits_name(choice->name, kernel));
}

static bool is_judged(const Choice *choice, Str kernel) {
  return map_get(&choice->chosen.ids, kernel) != NO_INDEX;
}

static Str entry_key(Arena *arena, Str path) {
  return path_join(arena, path_folder(path), path_stem(path));
}

Gaps loading_gaps(KernelSet set, const StrVec *losses, uint32_t first) {
  Gaps all = {0}, kept = {0};
  gaps_add_warnings(set.arena, losses, first, &all);
  const Kernel *kernels = set.model->kernels.items;
  Map owners = {0}; // of cache entries, whose files share a stem
  for (uint32_t i = 0; all.count && i < set.model->kernels.count; i++)
    if (kernels[i].metadata.path && !kernels[i].metadata.record)
      *map_at(set.arena, &owners, entry_key(set.arena, str_of(kernels[i].metadata.path))) = i;
  bool *is_chosen = ARENA_NEW(set.arena, bool, set.model->kernels.count);
  VEC_EACH (const uint32_t, index, &set.kernels)
    is_chosen[*index] = true;
  VEC_EACH (Gap, gap, &all) {
    gap->index = map_get(&owners, entry_key(set.arena, warning_path(gap->why)));
    gap->kernel = gap->index == NO_INDEX ? (Str){0} : kernels[gap->index].name;
    if (gap->index == NO_INDEX || is_chosen[gap->index])
      VEC_PUSH(set.arena, &kept, *gap);
  }
  return kept;
}

// A compile that failed is a finding. One that was only cut short is a gap.
static void add_loading_gaps(KernelSet set, const Choice *choice, const Messages *all, Gaps *gaps) {
  Map unfinished = {0};
  VEC_EACH (const UnfinishedCompile, compile, &set.model->unfinished) {
    uint32_t index = (uint32_t)(compile - set.model->unfinished.items);
    *map_at(set.arena, &unfinished, compile->warning) = index;
    if (!all->has_failed[index] && chooses(choice, compile->kernel))
      VEC_PUSH(set.arena, gaps,
               (Gap){GAP_INPUT, compile->kernel, compile->warning, .index = NO_INDEX});
  }
  StrVec rest = {0};
  VEC_EACH (const Str, warning, &set.warnings->losses.texts)
    if (map_get(&unfinished, *warning) == NO_INDEX)
      VEC_PUSH(set.arena, &rest, *warning);
  Gaps loading = loading_gaps(set, &rest, 0);
  VEC_APPEND(set.arena, gaps, &loading);
}

// A log shows a compile's passes, and is judged only through the kernel that it produced.
static void add_log_gaps(Arena *arena, const PassLog *log, const Choice *choice,
                         const Messages *all, Gaps *gaps) {
  Interner told = {0};
  Map unfinished = {0};
  VEC_EACH (const UnfinishedCompile, compile, &log->model->unfinished)
    *map_at(arena, &unfinished, compile->folder) = 0;
  VEC_EACH (const Pipeline, pipeline, &log->pipelines) {
    const Pass *first = pipeline->passes.items;
    Str path = str_of(first->path), name = pipeline->kernel;
    bool has_failed = all->pipeline_has_failed[pipeline - log->pipelines.items];
    if (pipeline->joined_kernel != NO_INDEX || has_failed || !chooses(choice, name) ||
        map_get(&unfinished, path_folder(path)) != NO_INDEX)
      continue;
    if (intern_is_new(arena, &told, arena_printf(arena, "%s\n%.*s", path.ptr, STR_ARG(name))))
      VEC_PUSH(arena, gaps,
               (Gap){GAP_INPUT, name,
                     arena_printf(arena,
                                  "%s:%" PRIu64 ": only the passes of this compile are here; give "
                                  "its cache entry too",
                                  path.ptr, first->line),
                     .index = NO_INDEX});
  }
}

Intake intake_of(KernelSet set, const PassLog *log, Str wanted) {
  Messages all = messages_read(set.arena, set.model, log, set.warnings);
  Choice choice = choice_of(set, log, &all, wanted);
  Intake intake = {0};
  VEC_EACH (const Failure, failure, &all.failures)
    if (chooses(&choice, failure->kernel))
      VEC_PUSH(set.arena, &intake.messages.failures, *failure);
  for (MessageLevel level = MESSAGE_NOTE; level-- > MESSAGE_REMARK;)
    VEC_EACH (const Diagnostic, diagnostic, &all.diagnostics)
      if (diagnostic->level == level &&
          (chooses(&choice, diagnostic->kernel) || is_judged(&choice, diagnostic->kernel)))
        VEC_PUSH(set.arena, &intake.messages.diagnostics, *diagnostic);
  add_loading_gaps(set, &choice, &all, &intake.gaps);
  if (log)
    add_log_gaps(set.arena, log, &choice, &all, &intake.gaps);
  return intake;
}
