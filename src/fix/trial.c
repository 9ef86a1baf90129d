#include "fix/trial.h"

#include "fix/replay.h"
#include "model/load/load.h"

// One compile. A baseline has no trial.
typedef struct {
  Trial *trial;
  uint32_t kernel;
  const ReplayResult *result;
  Standings standings;
} Build;

typedef struct {
  Workshop *shop;
  VEC(Build) builds;
} Round;

// Whether it can be compiled; else it says why not.
static bool check_obstacles(const Workshop *shop, Trial *trial) {
  trial->why_not = (Str){0};
  VEC_EACH (const Variant, variant, &shop->variants)
    if (!trial->why_not.len && variant->recipe.why_not.len &&
        variant_is_reached(variant, trial->edit.changes))
      trial->why_not = variant->recipe.why_not;
  if (!trial->why_not.len && !shop->all->triton.ptr)
    trial->why_not = arena_printf(shop->arena, "%s has no Triton", shop->python);
  return trial->was_compiled = !trial->why_not.len;
}

static void plan_builds(Round *round, Trials trials) {
  Workshop *shop = round->shop;
  Arena *arena = shop->arena;
  bool *has_baseline = ARENA_NEW(arena, bool, shop->variants.count);
  VEC_EACH (Trial *const, each, &trials) {
    Trial *trial = *each;
    check_obstacles(shop, trial);
    for (uint32_t i = 0; trial->was_compiled && i < shop->variants.count; i++) {
      if (!variant_is_reached(&shop->variants.items[i], trial->edit.changes))
        continue;
      VEC_PUSH(arena, &round->builds, (Build){trial, i});
      if (!shop->variants.items[i].baseline && !has_baseline[i])
        VEC_PUSH(arena, &round->builds, (Build){NULL, i});
      has_baseline[i] = true;
    }
  }
}

// A capture is for one GPU, so this takes the builds for that of number `first`.
static void compile_for_target(Round *round, uint32_t first) {
  Workshop *shop = round->shop;
  Arena *arena = shop->arena;
  Gpu target = shop->variants.items[round->builds.items[first].kernel].recipe.target;
  ReplayJobs jobs = {0};
  Build **builds = ARENA_NEW(arena, Build *, round->builds.count); // in step with `jobs`
  for (uint32_t i = first; i < round->builds.count; i++) {
    Build *build = &round->builds.items[i];
    const Recipe *recipe = &shop->variants.items[build->kernel].recipe;
    if (!str_eq(recipe->target.arch, target.arch))
      continue;
    builds[jobs.count] = build;
    VEC_PUSH(arena, &jobs,
             (ReplayJob){recipe, build->trial ? build->trial->edit.json : (Str){0}, !build->trial});
  }
  ReplayOptions options = {shop->python,   workshop_next_folder(shop).ptr, target,
                           shop->set.jobs, .keeps_jobs_apart = true,       .is_quiet = true};
  Replay replay = replay_run(arena, jobs, &options, shop->set.warnings);
  shop->halt = replay.halt;
  if (!replay.halt.error.len && replay.results.count != jobs.count)
    shop->halt.error = arena_printf(arena, "%s cannot import its Triton", shop->python);
  VEC_EACH (const ReplayResult, result, &replay.results)
    builds[result->job]->result = result;
}

// Each is a model of its own, since two trials may give one kernel the same launches.
static void read_build(void *context, const Task *task) {
  const Round *round = context;
  Build *build = &round->builds.items[task->index];
  if (build->result->error.len || !build->result->folder.len)
    return;
  Model *model = model_new();
  Warnings unused = {0};
  model->asked_card = round->shop->variants.items[build->kernel].card;
  model_load(model, &build->result->folder.ptr, 1);
  VEC_EACH (const Kernel, kernel, &model->kernels) {
    Standing standing =
        standing_of(task->results, view_open(task->scratch, model, kernel, &unused), build->kernel);
    if (build->trial)
      standing_relocate(&standing, edit_origin, &build->trial->edit);
    VEC_PUSH(task->results, &build->standings, standing);
  }
  warnings_free(&unused);
  model_free(model);
}

const Rebuilt *trial_rebuilt(const Trial *trial, uint32_t kernel) {
  VEC_EACH (const Rebuilt, rebuilt, &trial->rebuilt)
    if (rebuilt->kernel == kernel)
      return rebuilt;
  return NULL;
}

static uint32_t distinct_kernels(Arena *arena, const Trial *trial) {
  Interner hashes = {0};
  VEC_EACH (const Rebuilt, rebuilt, &trial->rebuilt)
    VEC_EACH (const Standing, standing, &rebuilt->after)
      intern(arena, &hashes, standing->hash);
  return hashes.texts.count;
}

// Why a complaint cannot be called gone; empty if it is.
static Str what_remains(const Workshop *shop, Trial *trial, const Complaint *complaint) {
  Arena *arena = shop->arena;
  if (complaint->kind == FINDING_RECOMPILES)
    return distinct_kernels(arena, trial) < trial->rebuilt.count ? (Str){0}
                                                                 : S("it is compiled as often");
  const Rebuilt *rebuilt = trial_rebuilt(trial, complaint->kernel);
  Standing *baseline = shop->variants.items[complaint->kernel].baseline;
  if (!rebuilt || !standings_find((Standings){baseline, 1, 1}, complaint))
    return arena_printf(arena, "with Triton %s the kernel does not have the finding",
                        shop->all->triton.ptr);
  Str remains = {0};
  VEC_EACH (const Standing, standing, &rebuilt->after)
    VEC_EACH (const Complaint, left, &standing->complaints) {
      if (!complaints_overlap(complaint, left))
        continue;
      remains = remains.len ? remains : arena_printf(arena, "it leaves %s", left->title.ptr);
      if (left->remedies.count)
        changes_add(arena, &trial->lacking, left->remedies.items[0]);
    }
  return remains;
}

static Str harm_of(const Workshop *shop, const Trial *trial, const Rebuilt *rebuilt) {
  Arena *arena = shop->arena;
  const Variant *variant = &shop->variants.items[rebuilt->kernel];
  bool cures_defect = false;
  VEC_EACH (const Complaint, complaint, &trial->complaints)
    cures_defect |= complaint->is_defect;
  Str harm = rebuilt->error.len
                 ? arena_printf(arena, "it does not compile: %s", rebuilt->error.ptr)
                 : standings_harm(arena, variant->baseline, rebuilt->after, cures_defect);
  return !harm.len || trial->rebuilt.count == 1
             ? harm
             : arena_printf(arena, "in variant %.*s, %s",
                            STR_ARG(str_head(variant->standing.hash, KERNEL_SHORT_HASH)), harm.ptr);
}

static void judge(const Workshop *shop, Trial *trial) {
  for (uint32_t i = 0; i < trial->rebuilt.count && !trial->why_not.len; i++)
    trial->why_not = harm_of(shop, trial, &trial->rebuilt.items[i]);
  trial->does_harm = trial->why_not.len;
  VEC_EACH (const Rebuilt, rebuilt, &trial->rebuilt)
    if (rebuilt->error.len)
      return;
  VEC_EACH (const Complaint, complaint, &trial->complaints) {
    Str remains = what_remains(shop, trial, complaint);
    trial->why_not = trial->why_not.len ? trial->why_not : remains;
    if (!remains.len)
      VEC_PUSH(shop->arena, &trial->cured, *complaint);
  }
}

// A kernel that cannot be compiled as it was proves nothing about a patch.
static void take_baseline(Workshop *shop, const Build *build) {
  Variant *variant = &shop->variants.items[build->kernel];
  variant->baseline = build->standings.count ? build->standings.items : &variant->standing;
  if (build->result->error.len)
    variant->recipe.why_not = arena_printf(shop->arena, "%.*s cannot be compiled again: %s",
                                           STR_ARG(variant->recipe.name), build->result->error.ptr);
}

void trials_run(Workshop *shop, Trials trials) {
  Round round = {shop};
  Arena *arena = shop->arena;
  plan_builds(&round, trials);
  for (uint32_t i = 0; i < round.builds.count && !has_halted(shop->halt); i++)
    if (!round.builds.items[i].result)
      compile_for_target(&round, i);
  if (has_halted(shop->halt))
    return;
  pool_run(shop->set.jobs, round.builds.count, arena, shop->set.warnings, read_build, &round);
  VEC_EACH (const Build, build, &round.builds) {
    Str error = build->result->error.len || build->standings.count ? build->result->error
                                                                   : S("it left no kernel");
    if (build->trial)
      VEC_PUSH(arena, &build->trial->rebuilt, (Rebuilt){build->kernel, build->standings, error});
    else
      take_baseline(shop, build);
  }
  VEC_EACH (Trial *const, trial, &trials)
    if (check_obstacles(shop, *trial))
      judge(shop, *trial);
}
