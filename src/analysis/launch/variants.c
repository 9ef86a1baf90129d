#include "analysis/launch/variants.h"

#include "analysis/launch/compiles.h"
#include "analysis/launch/tuned_config.h"
#include "base/keys.h"

typedef struct {
  const Compiled *compiled;
  bool is_wanted;
  VariantDifferences differences; // of its family
  uint32_t place;                 // in that
} Seat;

typedef struct {
  KernelSet set;
  bool takes_all;
  Seat *seats; // for each of the model's kernels
  Families families;
} Gathering;

typedef VEC(U32Vec) Groups;

uint64_t trait_key(const Trait *trait) {
  return trait->constant.ptr
             ? str_hash(trait->constant)
             : key_mix(str_hash(trait->type), 1U + trait->is_multiple + 2U * trait->is_small);
}

static bool is_through_inductor(const Model *model, const TraceRecords *records) {
  return records->count && records->items->site != NO_INDEX &&
         model->tuning_sites.items[records->items->site].is_inductor;
}

Compiled *compiled_of(Arena *arena, KernelView *view) {
  const KernelEvents *events = kernel_events(view_kernel(view));
  const CompileSummary *compiles = summarize_compiles(view, &(TorchLogs){0});
  Compiled *compiled = ARENA_NEW(arena, Compiled, 1);
  *compiled = (Compiled){specialization_recorded(arena, view), compiles->microseconds,
                         torch_frame_is_known(compiles->frame) ||
                             is_through_inductor(view_model(view), &events->compiles) ||
                             is_through_inductor(view_model(view), &events->launches)};
  return compiled;
}

static void read_member(void *context, KernelView *view, const Task *task) {
  const Gathering *g = context;
  Compiled *compiled =
      g->takes_all ? ARENA_NEW(task->results, Compiled, 1) : compiled_of(task->results, view);
  if (g->takes_all)
    compiled->specialization = specialization_of(task->results, view);
  g->seats[view_kernel(view) - view_model(view)->kernels.items].compiled = compiled;
}

// By name, target and release, into groups of two or more that hold a kernel of the set.
static Groups split(const Gathering *g, U32Vec kernels, bool also_by_source) {
  Arena *arena = g->set.arena;
  KeyTable keys = key_table(arena, kernels.count);
  U32Vec *all = ARENA_NEW(arena, U32Vec, kernels.count);
  bool *is_wanted = ARENA_NEW(arena, bool, kernels.count);
  VEC_EACH (const uint32_t, index, &kernels) {
    const Kernel *kernel = &g->set.model->kernels.items[*index];
    Str source = also_by_source ? g->seats[*index].compiled->specialization.function : S("");
    uint64_t build = key_mix(str_hash(kernel->target.arch), str_hash(kernel->triton_version));
    uint32_t id = key_add(&keys, key_mix(key_mix(str_hash(kernel->name), build), str_hash(source)));
    VEC_PUSH(arena, &all[id], *index);
    is_wanted[id] |= g->seats[*index].is_wanted;
  }
  Groups groups = {0};
  for (uint32_t id = 0; id < keys.count; id++)
    if (all[id].count > 1 && is_wanted[id])
      VEC_PUSH(arena, &groups, all[id]);
  return groups;
}

// What the IR of a kernel that no trace describes lacks was a constant there, of unknown value.
static const Trait *trait_of(const Specialization *specialization, Str name) {
  static const Trait absent = {.type = S_INIT("absent")}, plain = {0},
                     unseen = {.constant = S_INIT("")};
  const Trait *trait = specialization_trait(specialization, name);
  if (trait)
    return trait;
  return specialization->lists_all ? &absent : specialization->function.len ? &plain : &unseen;
}

// Triton makes constants of 1 and None itself, which shows where another variant passes it. False
// if nothing changes.
static bool find_changes(VariantDifference *difference, uint32_t count) {
  const Trait **traits = difference->traits, *passed = NULL, *constant = NULL;
  bool *changes = difference->changes, varies = false;
  for (uint32_t i = 0; i < count && !passed; i++)
    passed = traits[i]->constant.ptr || trait_is_absent(traits[i]) ? NULL : traits[i];
  for (uint32_t i = 0; i < count; i++) {
    const Trait *trait = traits[i];
    varies |= trait_key(trait) != trait_key(traits[0]);
    difference->is_option |= trait->is_option;
    if (trait_is_absent(trait)) {
      changes[DIFFERS_IN_TYPE] = true;
    } else if (passed && trait->constant.ptr) {
      changes[str_eq(trait->constant, S("None")) ? DIFFERS_IN_TYPE
              : str_eq(trait->constant, S("1"))  ? DIFFERS_IN_BEING_ONE
                                                 : DIFFERS_IN_VALUE] = true;
    } else if (passed) {
      changes[DIFFERS_IN_TYPE] |= !str_eq(trait->type, passed->type);
      changes[DIFFERS_IN_DIVISIBILITY] |= trait->is_multiple != passed->is_multiple;
      changes[DIFFERS_IN_RANGE] |= trait->is_small != passed->is_small;
    } else {
      constant = constant ? constant : trait;
      changes[DIFFERS_IN_VALUE] |= !str_eq(trait->constant, constant->constant);
    }
  }
  return varies;
}

static void add_family(Gathering *g, U32Vec kernels) {
  Arena *arena = g->set.arena;
  Family family = {kernels, ARENA_NEW(arena, Figure, kernels.count)};
  Interner names = {0};
  for (uint32_t i = 0; i < kernels.count; i++) {
    const Compiled *compiled = g->seats[kernels.items[i]].compiled;
    if (!g->takes_all && (compiled->is_inductors || !compiled->specialization.function.len))
      return;
    family.microseconds[i] = compiled->microseconds;
    VEC_EACH (const Trait, trait, &compiled->specialization.traits)
      intern(arena, &names, trait->name);
  }
  VEC_EACH (const Str, name, &names.texts) {
    VariantDifference difference = {*name, ARENA_NEW(arena, const Trait *, kernels.count)};
    for (uint32_t i = 0; i < kernels.count; i++)
      difference.traits[i] = trait_of(&g->seats[kernels.items[i]].compiled->specialization, *name);
    if (find_changes(&difference, kernels.count))
      VEC_PUSH(arena, &family.differences, difference);
  }
  for (uint32_t i = 0; i < kernels.count; i++) {
    g->seats[kernels.items[i]].differences = family.differences;
    g->seats[kernels.items[i]].place = i;
  }
  VEC_PUSH(arena, &g->families, family);
}

// Only a kernel that has a namesake is read.
static Gathering gather(KernelSet set, const Compiled *const *known, bool takes_all) {
  Gathering g = {set, takes_all, ARENA_NEW(set.arena, Seat, set.model->kernels.count)};
  for (uint32_t i = 0; i < set.kernels.count; i++)
    g.seats[set.kernels.items[i]] = (Seat){known ? known[i] : NULL, .is_wanted = true};
  U32Vec candidates = {0};
  for (uint32_t i = 0; i < set.model->kernels.count; i++)
    if (takes_all || compile_is_traced(&set.model->kernels.items[i]))
      VEC_PUSH(set.arena, &candidates, i);
  Groups builds = split(&g, candidates, false);
  set.kernels = (U32Vec){0};
  VEC_EACH (const U32Vec, namesakes, &builds)
    VEC_EACH (const uint32_t, index, namesakes)
      if (!g.seats[*index].compiled)
        VEC_PUSH(set.arena, &set.kernels, *index);
  kernels_each(set, read_member, &g);
  VEC_EACH (const U32Vec, namesakes, &builds) {
    Groups sources = split(&g, *namesakes, true);
    VEC_EACH (const U32Vec, kernels, &sources)
      add_family(&g, *kernels);
  }
  return g;
}

// A config's `pre_hook` sets a descriptor's block, which is part of its type.
static bool may_be_tuned(const Trait *trait) {
  return trait->constant.ptr || str_starts(trait->type, S("tensordesc"));
}

// Within one search the caller's arguments stay as they are.
static void mark_differences(const Seat *a, const Seat *b) {
  if (a->differences.items != b->differences.items)
    return;
  VEC_EACH (VariantDifference, difference, &a->differences) {
    const Trait *left = difference->traits[a->place], *right = difference->traits[b->place];
    difference->is_tuned |=
        may_be_tuned(left) && may_be_tuned(right) && trait_key(left) != trait_key(right);
  }
}

// A choice that came from the autotuner's cache had no search, but its result names the settings.
static void mark_reported(const Gathering *g, const TuningSite *site, Arena *scratch) {
  const Json *result = tuning_result(scratch, site->results.items, g->set.warnings);
  Interner names = {0};
  JSON_EACH (timing, json_get(result, "configs_timings")) {
    Constants settings = parse_config(scratch, json_key_text(scratch, timing));
    VEC_EACH (const Constant, setting, &settings)
      intern(scratch, &names, setting->name);
  }
  VEC_EACH (const uint32_t, kernel, &site->kernels)
    VEC_EACH (VariantDifference, difference, &g->seats[*kernel].differences)
      difference->is_tuned |= map_get(&names.ids, difference->name) != NO_INDEX;
}

static void mark_tuned(const Gathering *g, uint32_t index, Arena *scratch) {
  const TuningSite *site = &g->set.model->tuning_sites.items[index];
  SiteEvents events = tuning_events(scratch, g->set.model, index);
  const SiteEvent *before = NULL;
  VEC_EACH (const SiteEvent, event, &events) {
    bool is_trial = event->kind != EVENT_RESULT && event->record->is_benchmark;
    if (is_trial && before && before->kernel != event->kernel &&
        before->record->file == event->record->file)
      mark_differences(&g->seats[before->kernel], &g->seats[event->kernel]);
    before = is_trial ? event : NULL;
  }
  if (site->results.count)
    mark_reported(g, site, scratch);
}

Families all_families_of(KernelSet set) {
  return gather(set, NULL, true).families;
}

Families families_of(KernelSet set, const Compiled *const *known) {
  Gathering g = gather(set, known, false);
  U32Vec members = {0};
  VEC_EACH (const Family, family, &g.families)
    VEC_APPEND(set.arena, &members, &family->kernels);
  U32Vec sites = tuning_sites_of(set.arena, set.model, members);
  Arena scratch = {0};
  for (uint32_t i = 0; i < sites.count; i++, arena_reset(&scratch))
    mark_tuned(&g, sites.items[i], &scratch);
  arena_free(&scratch);
  return g.families;
}
