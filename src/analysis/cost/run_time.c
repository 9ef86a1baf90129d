#include "analysis/cost/run_time.h"

#include "analysis/counts/config.h"
#include "base/keys.h"

#include <math.h>

// Without the constants, and without a descriptor's block.
static uint64_t inputs_key(const Interner *constants, const Launch *launch) {
  uint64_t key = 0;
  VEC_EACH (const Argument, argument, &launch->arguments)
    if (map_get(&constants->ids, argument->name) == NO_INDEX)
      key = key_mix(key, (uint64_t)figure_or(argument->bytes, argument->integer).value);
  return key;
}

static void list_launches(Arena *arena, KernelView *view, KernelTime *time) {
  const KernelCost *cost = cost_of(view);
  Constants constants = config_constants(view);
  Interner names = {0};
  VEC_EACH (const Constant, constant, &constants)
    intern(view_arena(view), &names, constant->name);
  VEC_PUSH(arena, &time->launches,
           (InputsTime){inputs_key(&names, &cost->heaviest->launch->launch), time->each_us});
  VEC_EACH (const LaunchCost, each, &cost->launches)
    if (each->work && each != cost->heaviest)
      VEC_PUSH(arena, &time->launches,
               (InputsTime){inputs_key(&names, &each->launch->launch), each->estimate.us});
}

KernelTime kernel_time(Arena *arena, KernelView *view) {
  const KernelCost *cost = cost_of(view);
  const LaunchCost *heaviest = cost->heaviest;
  const Occupancy *occupancy = occupancy_of(view);
  KernelTime time = {(uint32_t)(view_kernel(view) - view_model(view)->kernels.items),
                     card_kept(arena, cost->card),
                     cost->calls,
                     cost->total_us,
                     heaviest ? heaviest->estimate.us : NAN,
                     cost->is_lower_bound,
                     heaviest ? heaviest->estimate.bound : LIMIT_COUNT,
                     occupancy->warps,
                     occupancy->most_warps,
                     arena_str(arena, cost->why_unknown),
                     cost->is_only_tried};
  if (heaviest && !cost->is_lower_bound)
    list_launches(arena, view, &time);
  return time;
}

typedef struct {
  double us;
  const KernelTime *first;
  bool has_rival;
} Fastest;

static uint64_t contest_key(const Model *model, const KernelTime *time, const InputsTime *launch) {
  uint64_t name = str_hash(model->kernels.items[time->kernel].name);
  return key_mix(key_mix(name, str_hash(str_of(time->card->name))), launch->inputs);
}

// The first rows are in step with `kernels`.
static void compare_variants(Arena *arena, const Model *model, KernelTimes kernels, RunRow *rows) {
  uint32_t count = 0;
  VEC_EACH (const KernelTime, time, &kernels)
    count += time->launches.count;
  KeyTable contests = key_table(arena, count);
  Fastest *fastest = ARENA_NEW(arena, Fastest, count);
  VEC_EACH (const KernelTime, time, &kernels)
    VEC_EACH (const InputsTime, launch, &time->launches) {
      Fastest *best = &fastest[key_add(&contests, contest_key(model, time, launch))];
      *best = best->first ? (Fastest){fmin(best->us, launch->us), best->first,
                                      best->has_rival || best->first != time}
                          : (Fastest){launch->us, time};
    }
  VEC_EACH (const KernelTime, time, &kernels) {
    const Fastest *best =
        time->launches.count
            ? &fastest[key_find(&contests, contest_key(model, time, time->launches.items))]
            : NULL;
    rows[time - kernels.items].slowdown = best && best->has_rival ? time->each_us / best->us : NAN;
  }
}

// An autotuner's other choices take no time, and go by what one launch would.
static int by_time(const void *a, const void *b) {
  const RunRow *left = a, *right = b;
  if (!left->measured != !right->measured)
    return left->measured ? -1 : 1;
  double first = fmax(left->total_us, -1), second = fmax(right->total_us, -1);
  if (first != second)
    return first < second ? 1 : -1;
  if (!left->estimated || !right->estimated)
    return left->estimated ? -1
           : right->estimated
               ? 1
               : (left->measured > right->measured) - (left->measured < right->measured);
  first = fmax(left->estimated->each_us, -1);
  second = fmax(right->estimated->each_us, -1);
  return first != second
             ? (first > second) - (first < second)
             : (left->estimated > right->estimated) - (left->estimated < right->estimated);
}

RunTimes run_times(Arena *arena, const Model *model, KernelTimes kernels,
                   const Measurements *measurements, bool others) {
  RunTimes run = {.is_measured = measurements->is_joined};
  VEC_EACH (const KernelTime, kernel, &kernels) {
    const Measured *measured = measured_kernel(measurements, kernel->kernel);
    VEC_PUSH(arena, &run.rows,
             (RunRow){kernel, measured, measured ? measured->time.total_us : kernel->total_us});
  }
  if (run.rows.count)
    compare_variants(arena, model, kernels, run.rows.items);
  VEC_EACH (const Measured, measured, &measurements->rows)
    if (others && run.is_measured && measured->kernels.count != 1)
      VEC_PUSH(arena, &run.rows,
               (RunRow){NULL, measured, measured->time.total_us, .slowdown = NAN});
  VEC_EACH (const RunRow, row, &run.rows)
    run.total_us += run.is_measured && !row->measured ? 0 : fmax(row->total_us, 0);
  VEC_EACH (RunRow, row, &run.rows)
    row->share = row->measured     ? row->measured->time.share
                 : run.is_measured ? NAN
                                   : row->total_us / run.total_us;
  VEC_SORT(&run.rows, by_time);
  return run;
}
