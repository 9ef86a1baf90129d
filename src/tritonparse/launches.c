// A kernel's `launch` events, and the events that are worked out from them.
#include "analysis/launch/roofline.h"
#include "analysis/launch/units.h"
#include "tritonparse/launch_diff.h"

// The launches' rooflines as JSON fields, kept until the launches are written. Most repeat.
typedef struct {
  Interner distinct;
  uint32_t *ids; // for each launch
} Estimates;

Str launch_group(Arena *arena, const Json *launch) {
  uint64_t hash = 0;
  JSON_EACH (member, launch)
    if (!json_key_is(member, "pid") && !json_key_is(member, "timestamp") &&
        !json_key_is(member, "function"))
      hash = hash * 0x9e3779b97f4a7c15 + str_hash(member->raw);
  return hash_text(arena, hash);
}

// NULL for a launch that no autotuner chose.
static const char *launch_type(const Plan *plan, const TraceRecord *record) {
  if (record->site == NO_INDEX || !plan_has_site(plan, record->site))
    return NULL;
  if (record->is_benchmark)
    return "benchmark";
  return plan->first_benchmarks[record->site] < record->order ? "winner" : "cached_winner";
}

static void write_launch(Emitter *out, Arena *scratch, const PlannedEvent *planned,
                         const Json *launch) {
  emit_begin(out, "launch");
  JSON_EACH (member, launch)
    if (!json_key_is(member, "event_type"))
      emit_member(&out->json, member);
  json_string(&out->json, "launch_group_hash", launch_group(scratch, launch));
  if (launch_type(out->plan, planned->record))
    json_cstring(&out->json, "autotune_launch_type", launch_type(out->plan, planned->record));
  emit_end(out, planned->occurrence);
}

static Str estimate_fields(Arena *arena, KernelView *view, const Json *record) {
  Launch launch = launch_of(arena, record);
  Roofline roofline = roofline_of(view, &launch, LOOPS_ONCE);
  Buf text = {0};
  JsonWriter json = {.out = &text};
  json_raw(&json, "grid", roofline.programs.known ? launch.grid->raw : S("null"));
  json_figure(&json, "num_ctas", roofline.programs);
  json_figure(&json, "bytes_moved", roofline.bytes);
  json_figure(&json, "bytes_from_ir_x_grid", roofline.requested_bytes);
  json_figure(&json, "bytes_from_args", roofline.tensor_bytes);
  json_figure(&json, "flops", roofline.flops);
  json_real(&json, "arithmetic_intensity", roofline_intensity(&roofline));
  return buf_finish(&text, arena);
}

static void write_program_work(JsonWriter *json, KernelView *view) {
  const Workload *workload = workload_of(view);
  Roofline one = roofline_of(view, &(Launch){.programs = figure_of(1)}, LOOPS_ONCE);
  json_bool(json, "is_gemm", one.flops.known);
  json_cstring(json, "estimation_method", "ttir_static_x_launch");
  json_figure(json, "bytes_moved_per_cta", one.requested_bytes);
  json_figure(json, "flops_per_cta", one.flops);
  if (one.requested_bytes.known) {
    json_begin_object(json, "bytes_breakdown_per_cta");
    json_figure(json, "load", figure_near(workload->once.loaded));
    json_figure(json, "store", figure_near(workload->once.stored));
    json_end_object(json);
  }
  if (workload->has_loops)
    json_raw(json, "notes",
             S("[\"each loop is counted once; irlens launches counts iterations\"]"));
}

static void begin_about(Emitter *out, const char *event_type, const Kernel *kernel) {
  emit_begin(out, event_type);
  json_string(&out->json, "hash", kernel->hash);
  json_string(&out->json, "name", kernel->name);
}

static void write_roofline(Emitter *out, const PlannedKernel *planned, KernelView *view,
                           const Estimates *estimates) {
  JsonWriter *json = &out->json;
  begin_about(out, "roofline", view_kernel(view));
  json_begin_object(json, "roofline");
  write_program_work(json, view);
  JSON_OBJECTS_BY_INDEX (json, "per_launch", i, planned->launches.count) {
    json_int(json, "launch_index", planned->launches.items[i].index);
    json_int(json, "occurrence_id", planned->launches.items[i].occurrence);
    json_raw(json, NULL, estimates->distinct.texts.items[estimates->ids[i]]);
    deflater_drain(&out->deflater);
  }
  json_end_object(json);
  emit_end(out, planned->next_occurrence);
}

static void write_launch_diff(Emitter *out, const PlannedKernel *planned, const LaunchDiff *diff) {
  const Kernel *kernel = &out->model->kernels.items[planned->kernel];
  const PlannedEvent *launches = planned->launches.items;
  begin_about(out, "launch_diff", kernel);
  json_int(&out->json, "total_launches", planned->launches.count);
  json_begin_array(&out->json, "launch_index_map");
  for (uint32_t first = 0, last; first < planned->launches.count; first = last + 1) {
    for (last = first; last + 1 < planned->launches.count &&
                       launches[last + 1].index == launches[last].index + 1;)
      last++;
    json_range(&out->json, launches[first].index, launches[last].index);
    deflater_drain(&out->deflater);
  }
  json_end_array(&out->json);
  emit_launch_diff_fields(out, diff, true);
  emit_end(out, planned->next_occurrence + kernel_has(kernel, STAGE_TTIR));
}

void emit_launches(Emitter *out, const PlannedKernel *planned, KernelView *view) {
  uint32_t count = planned->launches.count;
  bool has_roofline = count && workload_of(view);
  Estimates estimates = {.ids = ARENA_NEW(out->arena, uint32_t, count)};
  LaunchDiff diff = {out->arena};
  Arena scratch = {0};
  for (uint32_t i = 0; i < count; i++, arena_reset(&scratch)) {
    const PlannedEvent *launch = &planned->launches.items[i];
    const Json *record = tidy_record(&scratch, out, launch->record, LAUNCH_STRING_LIMIT);
    if (record)
      write_launch(out, &scratch, launch, record);
    launch_diff_add(&diff, record);
    if (has_roofline)
      estimates.ids[i] =
          intern(out->arena, &estimates.distinct, estimate_fields(&scratch, view, record));
  }
  arena_free(&scratch);
  emit_ir_analysis(out, view);
  if (has_roofline)
    write_roofline(out, planned, view, &estimates);
  if (count)
    write_launch_diff(out, planned, &diff);
}
