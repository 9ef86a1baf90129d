#include "analysis/launch/passed.h"

#include "analysis/launch/distinct.h"
#include "analysis/launch/extent.h"
#include "base/keyed.h"

// Each of a function's variants reads these again, so they are bounded.
enum { MAX_VARIANTS = 64, LAUNCHES_OF_VARIANTS = 128 };

typedef struct {
  Launches of_variants;
  Keyed by_path; // of Passed
} Memory;

static bool is_variant_of(const Kernel *other, const Kernel *kernel) {
  return other != kernel && str_eq(other->name, kernel->name) &&
         str_eq(other->python.path, kernel->python.path) && kernel_events(other)->launches.count;
}

static const void *find_memory(KernelView *view, Stage stage) {
  (void)stage;
  Arena *arena = view_arena(view);
  const Model *model = view_model(view);
  Memory *memory = ARENA_NEW(arena, Memory, 1);
  U32Vec variants = {0};
  for (uint32_t i = 0; model->traces.count && i < model->kernels.count; i++)
    if (is_variant_of(&model->kernels.items[i], view_kernel(view)))
      VEC_PUSH(arena, &variants, i);
  Warnings theirs = {0};
  for (uint32_t i = 0, taken = MIN(variants.count, MAX_VARIANTS); i < taken; i++) {
    const Kernel *other =
        &model->kernels.items[variants.items[sample_index(i, taken, variants.count)]];
    const TraceRecords *all = &kernel_events(other)->launches;
    for (uint32_t k = 0, size = MIN(all->count, LAUNCHES_OF_VARIANTS / taken); k < size; k++) {
      Launch launch = launch_read(arena, &all->items[sample_index(k, size, all->count)], &theirs);
      VEC_PUSH(arena, &memory->of_variants, launch);
    }
  }
  warnings_free(&theirs);
  return memory;
}

// `path` names an argument, unless `axis` is one of the grid's.
static void include(Passed *passed, const Launch *launch, Str path, unsigned axis) {
  Argument argument =
      axis < GRID_AXES ? (Argument){.integer = launch->extents[axis]} : launch_member(launch, path);
  Figure figure = argument.address.known ? extent_of(&argument).span : argument.integer;
  if (!figure.known)
    return;
  *passed = (Passed){true, passed->known ? MIN(passed->low, figure.value) : figure.value,
                     passed->known ? MAX(passed->high, figure.value) : figure.value,
                     passed->bits | (uint64_t)figure.value};
}

static Passed answer(KernelView *view, Str path, unsigned axis) {
  Arena *arena = view_arena(view), scratch = {0};
  Memory *memory = (Memory *)view_fact(view, find_memory, STAGE_COUNT);
  Passed *passed = keyed_get(&memory->by_path, path);
  if (passed)
    return *passed;
  passed = keyed_at(arena, &memory->by_path, arena_str(arena, path), sizeof *passed);
  const DistinctLaunches *distinct = distinct_launches(view);
  const TraceRecords *records = &kernel_events(view_kernel(view))->launches;
  VEC_EACH (const DistinctLaunch, each, &distinct->kept)
    include(passed, &each->launch, path, axis);
  for (uint32_t i = 0; distinct->left_out && i < distinct->firsts.count; i++) {
    Launch launch =
        launch_read(&scratch, &records->items[distinct->firsts.items[i]], view_warnings(view));
    include(passed, &launch, path, axis);
    arena_reset(&scratch);
  }
  arena_free(&scratch);
  VEC_EACH (const Launch, launch, &memory->of_variants)
    include(passed, launch, path, axis);
  return *passed;
}

Passed passed_argument(KernelView *view, Str path) {
  return path.len ? answer(view, path, GRID_AXES) : (Passed){0};
}

Passed passed_grid(KernelView *view, unsigned axis) {
  static const Str keys[GRID_AXES] = {S_INIT("grid 0"), S_INIT("grid 1"), S_INIT("grid 2")};
  return answer(view, keys[axis], axis);
}
