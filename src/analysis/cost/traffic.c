#include "analysis/cost/traffic.h"

#include "analysis/cost/misses.h"
#include "analysis/dataflow/runs.h"
#include "base/buf.h"
#include "base/keys.h"
#include "base/store.h"

#include <math.h>

// In the evaluator's steps, of which a thousand take some 30 microseconds. A launch is followed in
// full for up to the first, and else sampled for about the second.
enum { STEPS_FOR_ALL = 100000, STEPS_FOR_SAMPLE = 30000, MAX_STEPS = 1 << 23 };
enum { LANES_PER_STEP = 2 };
// The first and the last, and four between.
enum { FEW_TRIPS = 6, MANY_TRIPS = 64 };
// The evaluator forgets its tables after so many steps, which bounds their memory.
enum { STEPS_BETWEEN_BEGINS = 1 << 14 };
// No GPU has a smaller L2, so less than this is never fetched twice.
enum { ALWAYS_CACHED = 4 << 20 };
enum { LARGEST_WAVE = 1 << (WAVE_SIZES - 1) };

typedef struct {
  uint32_t probe, run;
  Reading reading;
} Visit;

typedef struct {
  Arena *arena, *scratch;
  LaunchBinding binding;
  Evaluator *e;
  const MlirModule *module;
  const Probes *probes;
  const Architecture *arch;
  Traffic traffic;
  Runs runs;
  Figure program[GRID_AXES];
  VEC(Visit) visits;
  Touch *shares;          // of each stream, in the program at hand
  Watch *watches;         // of each probe
  uint64_t spent;         // before the evaluator was last begun
  uint64_t earlier_lanes; // that other launches cost the toucher, which must not sway the sample
  uint64_t deadline;
} Tracer;

// Tensors and streams

static uint32_t tensor_of(Tracer *t, const SubjectStage *written, Map *known,
                          const Access *access) {
  ValueId base = flow_base_pointer(written->flow, access->pointer);
  Argument argument = launch_parameter(&t->binding, base);
  TensorUse use = {name_value(written->namer, base), extent_of(&argument)};
  // A tensor that is passed twice is fetched once.
  Str key = extent_has_own_address(&use.extent)
                ? arena_printf(t->scratch, "%lld %lld", (long long)use.extent.address.value,
                               (long long)use.extent.span.value)
                : arena_printf(t->scratch, "%u", base);
  uint32_t *index = map_at(t->scratch, known, key);
  if (*index == NO_INDEX) {
    *index = t->traffic.tensors.count;
    VEC_PUSH(t->arena, &t->traffic.tensors, use);
  }
  return *index;
}

static OpId outermost_loop(const MlirModule *module, OpId op) {
  OpId loop = NO_INDEX;
  while ((op = mlir_enclosing(module, op, ROLE_LOOP)) != NO_INDEX)
    loop = op;
  return loop;
}

static void list_accesses(Tracer *t, const Explanation *explanation) {
  const SubjectStage *written = subject_written(&explanation->subject);
  Map tensors = {0}, streams = {0};
  VEC_EACH (const ExplainedAccess, explained, &explanation->accesses) {
    const Access *access = explained->access;
    TensorStream stream = {tensor_of(t, written, &tensors, access), access->kind,
                           outermost_loop(t->module, access->op)};
    uint32_t *index =
        map_at(t->scratch, &streams,
               arena_printf(t->scratch, "%u %d %u", stream.tensor, stream.kind, stream.loop));
    if (*index == NO_INDEX) {
      *index = t->traffic.streams.count;
      for (size_t size = 0; size < WAVE_SIZES; size++)
        stream.distinct[size] = 1;
      VEC_PUSH(t->arena, &t->traffic.streams, stream);
    }
    VEC_PUSH(t->arena, &t->traffic.accesses, (AccessTraffic){explained, *index});
  }
  t->shares = ARENA_NEW(t->scratch, Touch, t->traffic.streams.count);
  t->watches = ARENA_NEW(t->scratch, Watch, t->probes->all.count);
}

// Programs

static uint64_t spent(const Tracer *t) {
  uint64_t lanes = toucher_spent(t->probes->toucher) - t->earlier_lanes;
  return t->spent + evaluator_spent(t->e) + lanes / LANES_PER_STEP;
}

static void visit(void *context, BlockId block, bool is_certain) {
  Tracer *t = context;
  VEC_EACH (const uint32_t, index, &t->probes->of_block[block]) {
    t->runs.is_cut |= spent(t) > t->deadline;
    if (t->runs.is_cut)
      return;
    if (evaluator_trim(t->e))
      toucher_forget(t->probes->toucher);
    const Probe *probe = &t->probes->all.items[*index];
    Visit each = {*index, t->runs.blocks.count - 1, probe_read(t->probes, probe, &t->binding)};
    t->traffic.accesses.items[probe->explained].wraps |=
        !each.reading.is_scattered && probe_wrap(probe, t->e) != NO_INDEX;
    watch_access(&t->watches[*index], &t->binding, probe, &each.reading, is_certain, t->program);
    VEC_PUSH(t->scratch, &t->visits, each);
  }
}

static void begin(Tracer *t) {
  t->spent += evaluator_spent(t->e);
  evaluator_begin(t->e, launch_program(&t->binding), MAX_STEPS);
  toucher_forget(t->probes->toucher);
}

static double follow(Tracer *t, const GridSample *sample, int64_t index) {
  if (evaluator_spent(t->e) > STEPS_BETWEEN_BEGINS)
    begin(t);
  t->visits.count = 0;
  double weight = grid_sample_enter(sample, index, t->e, t->program);
  runs_count(t->scratch, t->e, launched_function(t->module), &t->runs);
  t->traffic.is_cut |= t->runs.is_cut || evaluator_spent(t->e) >= MAX_STEPS;
  return weight;
}

// DRAM moves pairs of sectors, or whole lines where the cache has no sectors.
static double dram_bytes(const Tracer *t, const Touch *touch) {
  return touch->touched[t->arch->rates.sector_bytes == LINE_BYTES ? 2 : 1];
}

static void add_program(Tracer *t, double weight) {
  Traffic *traffic = &t->traffic;
  memset(t->shares, 0, traffic->streams.count * sizeof *t->shares);
  VEC_EACH (const Visit, each, &t->visits) {
    const Reading *reading = &each->reading;
    double times = t->runs.blocks.items[each->run].times;
    AccessTraffic *access = &traffic->accesses.items[t->probes->all.items[each->probe].explained];
    touch_add(&access->touch, &reading->touch, times * weight);
    access->executions += times * weight;
    traffic->is_cut |= !(access->executions < LAUNCH_MAX_RUNS);
    access->least_sectors += times * weight * reading->least_sectors;
    access->is_scattered |= reading->is_scattered;
    access->is_unknown |= reading->is_unknown;
    traffic->streams.items[access->stream].is_scattered |= reading->is_scattered;
    touch_add(&t->shares[access->stream], &reading->touch, times);
  }
  VEC_EACH (TensorStream, stream, &traffic->streams) {
    const Touch *own = &t->shares[stream - traffic->streams.items];
    double bytes = dram_bytes(t, own), span = (double)(own->high - own->low);
    // Repeats apart, the bytes exceed the span only by what is cut at its ends.
    if (!stream->is_scattered && bytes > span + 2 * LINE_BYTES)
      bytes = MAX(span, 2 * SECTOR_BYTES);
    stream->bytes += weight * bytes;
    stream->most_bytes = MAX(stream->most_bytes, bytes * (double)t->binding.launch->programs.value);
    stream->useful += weight * MIN(own->bytes, bytes);
    touch_add(&stream->touch, own, weight);
  }
  traffic->is_lower_bound |= t->runs.is_lower_bound;
  traffic->is_sampled |= t->runs.is_sampled;
}

// Follows a program, and again now that its answers are known, to learn what one costs.
static double cost_of_program(Tracer *t, const GridSample *sample) {
  uint64_t before = spent(t);
  follow(t, sample, 0);
  if (evaluator_spent(t->e) < STEPS_BETWEEN_BEGINS) {
    before = spent(t);
    follow(t, sample, 0);
  }
  return (double)MAX(spent(t) - before, 1);
}

// It goes by the middle program. Where that returns at once, as in a padded grid, by the first.
static GridSample plan(Tracer *t) {
  const Launch *launch = t->binding.launch;
  GridSample middle = grid_sample(launch, 1),
             corners_only = grid_sample(launch, grid_corners(launch));
  t->runs.followed_trips = FEW_TRIPS;
  double cost = cost_of_program(t, &middle), times = 0;
  if (t->visits.count < t->probes->all.count)
    cost = fmax(cost, cost_of_program(t, &corners_only));
  unsigned depth = 0;
  VEC_EACH (const Visit, each, &t->visits) {
    times += t->runs.blocks.items[each->run].times;
    depth = MAX(depth, t->probes->all.items[each->probe].access->loop_depth);
  }
  double effort = distinct_effort(t->binding.view);
  double programs = (double)launch->programs.value, affordable = effort * STEPS_FOR_SAMPLE / cost;
  if (programs * cost * MAX(times, 1) / MAX(t->visits.count, 1) <= effort * STEPS_FOR_ALL) {
    t->runs.followed_trips = depth > 1 ? MANY_TRIPS : MAX((int64_t)times, MANY_TRIPS);
    return grid_sample(launch, launch->programs.value);
  }
  if (depth == 1)
    t->runs.followed_trips =
        (int64_t)fmin(FEW_TRIPS * fmax(affordable / programs, 1), MANY_TRIPS) & ~1;
  // Its corners are where a kernel misses its tensors, so they are worth some more.
  int64_t corners = grid_corners(launch);
  return grid_sample(launch, (double)corners * cost < 16 * STEPS_FOR_SAMPLE
                                 ? MAX((int64_t)affordable, corners)
                                 : 3);
}

// Sharing between programs

double traffic_compulsory(const Traffic *traffic, uint32_t tensor, AccessKind kind) {
  const Extent *extent = &traffic->tensors.items[tensor].extent;
  Touch all = {0};
  double bytes = 0;
  bool is_scattered = false;
  VEC_EACH (const TensorStream, stream, &traffic->streams)
    if (stream->tensor == tensor && stream->kind == kind) {
      // Programs that start at one address fetch as much as the one that goes farthest.
      bytes += MIN(stream->bytes, stream->most_bytes * stream->distinct[WAVE_SIZES - 1]);
      is_scattered |= stream->is_scattered;
      touch_add(&all, &stream->touch, 1);
    }
  if (is_scattered)
    return extent->span.known ? MIN(bytes, (double)extent->span.value) : bytes;
  bytes = MIN(bytes, ceil((double)(all.high - all.low) / SECTOR_BYTES) * SECTOR_BYTES);
  // A view with gaps, such as one of three heads side by side, has fewer bytes than its span.
  if (extent_spans(extent, all.low, all.high) && all.bytes > 0)
    bytes = MIN(bytes, (double)extent->bytes.value * MAX(all.touched[1] / all.bytes, 1));
  return bytes;
}

static const Probe *largest_probe(const Tracer *t, uint32_t stream) {
  const AccessTraffic *accesses = t->traffic.accesses.items;
  const Probe *largest = NULL;
  VEC_EACH (const Probe, probe, &t->probes->all)
    if (accesses[probe->explained].stream == stream && !accesses[probe->explained].is_unknown &&
        (!largest ||
         accesses[probe->explained].touch.sectors > accesses[largest->explained].touch.sectors))
      largest = probe;
  return largest;
}

static void find_sharing(Tracer *t, TensorStream *stream, const Probe *probe, uint32_t count) {
  uint64_t keys[LARGEST_WAVE];
  evaluator_trim(t->e);
  probe_identities(probe, t->e, keys, count);
  KeyTable seen = key_table(t->scratch, count);
  for (uint32_t i = 0; i < count; i++) {
    key_add(&seen, keys[i]);
    bool ends_wave = is_power_of_two(i + 1) || i + 1 == count;
    for (unsigned size = bit_width(i); ends_wave && size < WAVE_SIZES; size++)
      stream->distinct[size] = seen.count / (i + 1.0);
  }
}

// It is asked only of the few streams that matter, and that seem to repeat themselves.
static void find_all_sharing(Tracer *t) {
  Traffic *traffic = &t->traffic;
  Program program = launch_program(&t->binding);
  program.trip = figure_of(0);
  program.abreast = (uint32_t)MIN(t->binding.launch->programs.value, LARGEST_WAVE);
  evaluator_begin(t->e, program, MAX_STEPS);
  evaluator_suppose(t->e, (Supposing){DATA_SCATTERED});
  double total = 0;
  VEC_EACH (const TensorStream, stream, &traffic->streams)
    total += stream->bytes;
  for (uint32_t i = 0; total > ALWAYS_CACHED && i < traffic->streams.count; i++) {
    TensorStream *stream = &traffic->streams.items[i];
    if (stream->bytes < total / 64)
      continue;
    double once = traffic_compulsory(traffic, stream->tensor, stream->kind);
    const Probe *probe = largest_probe(t, i);
    bool in_callee = probe && mlir_enclosing(t->module, probe->access->op, ROLE_FUNCTION) !=
                                  launched_function(t->module);
    if (probe && !in_callee &&
        (stream->is_scattered || stream->bytes > 1.25 * once ||
         stream->useful < stream->bytes / 1.25))
      find_sharing(t, stream, probe, program.abreast);
  }
}

static void trace(Tracer *t) {
  Traffic *traffic = &t->traffic;
  begin(t);
  t->earlier_lanes = toucher_spent(t->probes->toucher);
  t->deadline = spent(t) + MAX_STEPS;
  GridSample sample = plan(t);
  for (int64_t i = 0; i < sample.count && !traffic->is_cut; i++)
    add_program(t, follow(t, &sample, i));
  traffic->programs_followed = sample.count;
  traffic->is_sampled |= sample.count < t->binding.launch->programs.value;
  for (uint32_t i = 0; i < t->probes->all.count; i++) {
    Miss found = watch_verdict(&t->watches[i]);
    Miss *miss = &traffic->accesses.items[t->probes->all.items[i].explained].miss;
    *miss = found.kind > miss->kind ? found : *miss;
  }
  if (!traffic->is_cut)
    find_all_sharing(t);
}

// Storing. A tuned kernel is opened twice: to choose among configs, and to show it.

static void save(const Traffic *traffic, Store *store, Str key) {
  Buf bytes = {0};
  buf_add(&bytes, (Str){(const char *)traffic, sizeof *traffic});
  VEC_EACH (const AccessTraffic, access, &traffic->accesses)
    buf_add(&bytes, (Str){(const char *)access, sizeof *access});
  VEC_EACH (const TensorStream, stream, &traffic->streams)
    buf_add(&bytes, (Str){(const char *)stream, sizeof *stream});
  store_put(store, key, buf_str(&bytes));
  buf_free(&bytes);
}

static void take(Str *bytes, void *into, size_t size) {
  memcpy(into, bytes->ptr, size);
  *bytes = str_drop(*bytes, size);
}

// The lists keep their own places, and what they hold of this view.
static void restore(Traffic *traffic, Str bytes) {
  Traffic listed = *traffic;
  take(&bytes, traffic, sizeof *traffic);
  traffic->accesses = listed.accesses;
  traffic->streams = listed.streams;
  traffic->tensors = listed.tensors;
  VEC_EACH (AccessTraffic, access, &traffic->accesses) {
    const ExplainedAccess *explained = access->explained;
    take(&bytes, access, sizeof *access);
    access->explained = explained;
  }
  VEC_EACH (TensorStream, stream, &traffic->streams)
    take(&bytes, stream, sizeof *stream);
}

Traffic traffic_of(Arena *arena, KernelView *view, const DistinctLaunch *distinct) {
  const Launch *launch = &distinct->launch;
  const Explanation *explanation = explain_kernel(view);
  const SubjectStage *written = subject_written(&explanation->subject);
  Arena scratch = {0};
  Tracer t = {arena,
              &scratch,
              {view, written->stage, launch},
              view_evaluator(view, written->stage),
              written->module,
              probes_of(view),
              explanation->subject.target->arch};
  t.runs = (Runs){.visit = visit, .context = &t};
  list_accesses(&t, explanation);
  Store *store = view_model(view)->store;
  const TraceRecord *record = &kernel_events(view_kernel(view))->launches.items[distinct->id];
  Str key = arena_printf(&scratch, "traffic %p %a", (const void *)record, distinct_effort(view));
  Str stored = store_get(store, key);
  if (stored.ptr) {
    restore(&t.traffic, stored);
  } else if (launch->programs.value) {
    trace(&t);
    save(&t.traffic, store, key);
  }
  arena_free(&scratch);
  return t.traffic;
}
