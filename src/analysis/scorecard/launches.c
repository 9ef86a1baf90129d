#include "analysis/scorecard/launches.h"

#include "analysis/cost/kernel_cost.h"
#include "analysis/counts/config.h"
#include "base/keys.h"
#include "base/order.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct {
  double elements;
  Str text;
} Shape;

typedef struct {
  Arena *arena;
  VEC(Shape) shapes;
  VEC(int64_t) integers;
} Arguments;

static void add_argument(Arguments *all, const Json *info) {
  JSON_EACH (item, json_get(info, "items"))
    add_argument(all, item);
  // Triton makes a constant of a 1 unless it is told not to.
  Figure integer = json_integer(json_get(info, "value"));
  if (argument_is(info, "int") && integer.known && integer.value != 1)
    VEC_PUSH(all->arena, &all->integers, integer.value);
  Buf text = {0};
  double elements = 1;
  JSON_EACH (extent, json_get(info, "shape")) {
    elements *= (double)json_integer(extent).value;
    buf_item(&text, "x", "%lld", (long long)json_integer(extent).value);
  }
  if (text.len)
    VEC_PUSH(all->arena, &all->shapes, (Shape){elements, buf_finish(&text, all->arena)});
}

static int largest_first(const void *left, const void *right) {
  const Shape *a = left, *b = right;
  return a->elements != b->elements ? ORDER(b->elements, a->elements)
                                    : str_compare(a->text, b->text);
}

typedef struct {
  Shape largest; // its text is all the sizes
  uint64_t integers;
  uint32_t index; // among the distinct launches
} Candidate;

static Candidate candidate_of(Arena *arena, const Launch *launch, const Map *constants) {
  Arguments all = {arena};
  for (uint32_t i = 0; i < launch->arguments.count; i++) {
    const Argument *argument = &launch->arguments.items[i];
    if (map_get(constants, argument->name) == NO_INDEX &&
        map_get(constants, arena_printf(arena, "arg%u", i)) == NO_INDEX)
      add_argument(&all, argument->info);
  }
  VEC_SORT(&all.shapes, largest_first);
  VEC_SORT(&all.integers, order_i64s);
  Candidate candidate = {{all.shapes.count ? all.shapes.items->elements : 0}};
  Buf sizes = {0};
  for (uint32_t i = 0, shown = 0; i < all.shapes.count && shown < SCORED_SHAPES; i++)
    if (!i || !str_eq(all.shapes.items[i].text, all.shapes.items[i - 1].text))
      buf_printf(&sizes, "%s%s", shown++ ? " " : "", all.shapes.items[i].text.ptr);
  candidate.largest.text = buf_finish(&sizes, arena);
  for (uint32_t i = 0; i < all.integers.count; i++)
    if (!i || all.integers.items[i] != all.integers.items[i - 1])
      candidate.integers = key_mix(candidate.integers, (uint64_t)all.integers.items[i]);
  return candidate;
}

static int by_size(const void *left, const void *right) {
  const Candidate *a = left, *b = right;
  int order = largest_first(&a->largest, &b->largest);
  order = order ? order : ORDER(a->integers, b->integers);
  return order ? order : ORDER(a->index, b->index);
}

// As a baseline holds it, so that a capture and its baseline give one verdict.
static double rounded(double value) {
  char digits[32];
  snprintf(digits, sizeof digits, "%.3g", value);
  return strtod(digits, NULL);
}

static void add_time(Arena *scratch, const LaunchCost *cost, ScoredLaunch *launch) {
  const Estimate *estimate = &cost->estimate;
  const Work *work = cost->work;
  double factor = estimate->waves > 0 ? fmax(FULL_WAVES / estimate->waves, 1) : 1;
  Work filled = work_copy(scratch, work);
  work_multiply(&filled, factor);
  launch->us = rounded(estimate->us);
  launch->filled_us = rounded((estimate_of(&filled).us - estimate->limits[LIMIT_LAUNCH]) / factor);
  launch->is_lower_bound = work->is_lower_bound;
  launch->bound = str_of(bound_label(estimate->bound));
  launch->loads[LOAD_PROGRAMS] = work->programs;
  launch->loads[LOAD_INSTRUCTIONS] = rounded(work->programs * instructions_total(&work->mix.total));
  launch->loads[LOAD_DRAM] = rounded(estimate->needs[NEED_DRAM]);
  launch->loads[LOAD_L2] = rounded(estimate->needs[NEED_L2]);
}

// The slowest stands for those that look the same, such as launches on other grids.
static void add_launch(Arena *arena, Scorecard *card, ScoredLaunch launch) {
  ScoredLaunch *last = card->launches.count ? VEC_LAST(&card->launches) : NULL;
  if (!last || !str_eq(last->sizes, launch.sizes) || !str_eq(last->integers, launch.integers)) {
    VEC_PUSH(arena, &card->launches, launch);
    return;
  }
  double calls = last->calls + launch.calls;
  if (isnan(last->us) || launch.us > last->us)
    *last = launch;
  last->calls = calls;
}

void score_launches(Arena *arena, KernelView *view, bool wants_times, Scorecard *card) {
  const DistinctLaunches *distinct = distinct_launches(view);
  Arena *scratch = view_arena(view);
  Constants listed = config_constants(view);
  Map constants = {0};
  VEC_EACH (const Constant, constant, &listed)
    *map_at(scratch, &constants, constant->name) = 0;
  VEC(Candidate) candidates = {0};
  for (uint32_t i = 0; i < distinct->kept.count; i++) {
    Candidate candidate = candidate_of(scratch, &distinct->kept.items[i].launch, &constants);
    candidate.index = i;
    if (distinct->kept.items[i].launch.arguments.count)
      VEC_PUSH(scratch, &candidates, candidate);
  }
  card->is_only_tried = distinct->kept.count && !(distinct->calls > 0);
  VEC_SORT(&candidates, by_size);
  const KernelCost *cost = wants_times ? cost_of(view) : NULL;
  card->omits_launches = distinct->left_out;
  VEC_EACH (const Candidate, each, &candidates) {
    ScoredLaunch launch = {arena_str(arena, each->largest.text),
                           arena_printf(arena, "%06x", (unsigned)(each->integers >> 40)),
                           distinct->kept.items[each->index].count, NAN, NAN};
    if (cost && cost->launches.items[each->index].work) {
      add_time(scratch, &cost->launches.items[each->index], &launch);
      card->card = arena_str(arena, str_of(cost->card->name));
    }
    add_launch(arena, card, launch);
  }
  if (!cost || !cost->heaviest)
    return;
  LineShares lines = estimate_by_line(scratch, cost->heaviest->work, &cost->heaviest->estimate);
  VEC_EACH (const LineShare, line, &lines)
    if (line->source.count)
      VEC_PUSH(arena, &card->lines, (LineShare){source_copy(arena, line->source), line->share});
}
