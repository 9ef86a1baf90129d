#include "analysis/cost/misses.h"

// An address is near a tensor within the tensor's own size, or this many bytes.
enum { ALWAYS_NEAR = 4096 };
// A loaded index that is large enough to show its step through a division, and how often that step
// is looked for.
enum { TRIAL_INDEX = 1 << 12, MAX_STEP_TRIALS = 8 };

static bool is_empty(const Touch *touch) {
  return touch->low >= touch->high;
}

static bool is_inside(const Extent *tensor, const Touch *touch) {
  return extent_stores(tensor, touch->low, touch->high) ||
         extent_spans(tensor, touch->low, touch->high);
}

static bool is_near(const Extent *tensor, const Touch *touch) {
  int64_t start = tensor->storage_address.value, size = tensor->storage_bytes.value;
  int64_t margin = MAX(size, ALWAYS_NEAR);
  return !is_empty(touch) && touch->high > start - margin && touch->low < start + size + margin;
}

// A kernel may reach one tensor from another, by the difference of their addresses.
static bool is_in_argument(const Json *info, const Touch *touch) {
  JSON_EACH (item, json_get(info, "items"))
    if (is_in_argument(item, touch))
      return true;
  Extent extent = extent_of(&(Argument){.info = info, .address = argument_address(info)});
  return extent_has_own_address(&extent) && extent_stores(&extent, touch->low, touch->high);
}

static bool is_in_any_tensor(const Launch *launch, const Touch *touch) {
  VEC_EACH (const Argument, argument, &launch->arguments)
    if (is_in_argument(argument->info, touch))
      return true;
  return false;
}

// A hash wraps on purpose, and then stays in its table. An index that has passed 2^32 can also land
// inside a tensor, but a whole number of wraps short.
static bool overflows(const Extent *tensor, const Touch *actual, const Touch *meant) {
  int64_t shortfall = meant->low - actual->low;
  return !is_empty(meant) && is_inside(tensor, meant) &&
         (!is_inside(tensor, actual) ||
          (shortfall && !(shortfall & UINT32_MAX) && shortfall == meant->high - actual->high));
}

static void note(Watch *watch, MissKind kind, ValueId wrap, const Touch *touch,
                 const Figure program[GRID_AXES]) {
  const Extent *tensor = &watch->tensor;
  bool is_before = touch->low < figure_or(tensor->storage_address, tensor->address).value;
  watch->miss =
      (Miss){kind, watch->base, *tensor,
             .offset = (is_before ? touch->low : touch->high - 1) - tensor->address.value, wrap};
  memcpy(watch->miss.program, program, sizeof watch->miss.program);
}

static bool watch_overflow(Watch *watch, const Probe *probe, Supposing supposing,
                           const Figure program[GRID_AXES]) {
  const Probes *probes = watch->probes;
  Supposing wide = supposing;
  wide.no_wraps = true;
  Touch meant = probe_bounds(probes, probe, wide, false);
  Touch actual = probe_bounds(probes, probe, supposing, false);
  ValueId wrap = probe_wrap(probe, probes->e);
  if (wrap == NO_INDEX || is_empty(&actual) || !overflows(&watch->tensor, &actual, &meant))
    return false;
  note(watch, MISS_OVERFLOW, wrap, &meant, program);
  return true;
}

static IndexReach find_reach(const Watch *watch, const LaunchBinding *binding, const Probe *probe) {
  const Probes *probes = watch->probes;
  Touch near = probe_bounds(probes, probe, (Supposing){DATA_INDEX, TRIAL_INDEX, true}, false);
  Touch far = probe_bounds(probes, probe, (Supposing){DATA_INDEX, 2L * TRIAL_INDEX, true}, false);
  if (is_empty(&near) || is_empty(&far) || far.low <= near.low)
    return (IndexReach){0};
  Argument argument = launch_parameter(binding, watch->base);
  IndexReach reach = extent_index_reach(&argument, (double)(far.low - near.low) / TRIAL_INDEX);
  return reach.count >= 1 && reach.count <= INT32_MAX ? reach : (IndexReach){0};
}

// An index from memory may name any row of its tensor, so this tries the last. If that takes some
// program past the end, other terms choose among the outer dimensions, and the index does not.
static void watch_loaded_index(Watch *watch, const LaunchBinding *binding, const Probe *probe,
                               const Figure program[GRID_AXES]) {
  if (!(watch->reach.count > 0) && watch->steps_tried++ < MAX_STEP_TRIALS)
    watch->reach = find_reach(watch, binding, probe);
  if (!(watch->reach.count > 0))
    return;
  int64_t last = (int64_t)watch->reach.count - 1;
  if (watch->reach.is_merged) {
    Touch meant = probe_bounds(watch->probes, probe, (Supposing){DATA_INDEX, last, true}, false);
    watch->is_reach_refuted =
        !is_empty(&meant) && !extent_spans(&watch->tensor, meant.low, meant.high);
  }
  if (watch->is_reach_refuted && watch->miss.index.known)
    watch->miss = (Miss){0};
  if (!watch->is_reach_refuted && watch->miss.kind != MISS_OVERFLOW &&
      watch_overflow(watch, probe, (Supposing){DATA_INDEX, last}, program))
    watch->miss.index = figure_of(last);
}

void watch_access(Watch *watch, const LaunchBinding *binding, const Probe *probe,
                  const Reading *reading, bool is_certain, const Figure program[GRID_AXES]) {
  if (!watch->probes) {
    const Probes *probes = probes_of(binding->view);
    ValueId base = flow_sole_base(evaluator_flow(probes->e), probe->access->pointer);
    Argument argument = launch_parameter(binding, base);
    *watch = (Watch){probes, base, extent_of(&argument)};
  }
  const Extent *tensor = &watch->tensor;
  if (probe->access->form > ADDRESS_BUFFER || !tensor->address.known)
    return;
  if (reading->is_scattered && tensor->span.value > INT32_MAX && !watch->is_reach_refuted)
    watch_loaded_index(watch, binding, probe, program);
  if (reading->is_scattered || watch->miss.kind == MISS_OVERFLOW)
    return;
  const Probes *probes = watch->probes;
  bool may_overflow = probe_wrap(probe, probes->e) != NO_INDEX && !is_empty(&reading->touch) &&
                      (!is_inside(tensor, &reading->touch) || tensor->span.value > UINT32_MAX);
  if ((may_overflow && watch_overflow(watch, probe, (Supposing){0}, program)) || !is_certain ||
      is_empty(&reading->certain))
    return;
  watch->has_been_near |= is_near(tensor, &reading->certain);
  if (is_inside(tensor, &reading->certain) || !tensor->storage_bytes.known || watch->miss.kind)
    return;
  Touch actual = probe_bounds(probes, probe, (Supposing){0}, true);
  if (!is_empty(&actual) && !is_inside(tensor, &actual) &&
      !is_in_any_tensor(binding->launch, &actual))
    note(watch, MISS_OUT_OF_BOUNDS, NO_INDEX, &actual, program);
}
