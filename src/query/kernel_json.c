#include "query/kernel_json.h"

#include "analysis/counts/config.h"
#include "analysis/explain/pipelining.h"
#include "model/provenance.h"
#include "query/dots_json.h"
#include "query/explain_json.h"
#include "query/measured_json.h"
#include "query/occupancy_json.h"
#include "query/source_json.h"

static void write_identity(JsonWriter *json, Arena *arena, const Kernel *kernel) {
  json_string(json, "name", kernel->name);
  json_variant_fields(json, kernel);
  json_cstring(json, "vendor", vendor_name(kernel->target.vendor));
  json_string_or_null(json, "triton_version", kernel->triton_version);
  json_string(json, "origin", kernel->origin);
  json_strings(json, "stages", kernel_stage_names(arena, kernel));
  json_figure(json, "launches", kernel_launches(kernel));
  json_bool(json, "traced", kernel_events(kernel)->compiles.count || kernel_launches(kernel).known);
}

static void write_provenance(JsonWriter *json, const KernelProvenance *provenance) {
  json_string_or_null(json, "llvm_version", provenance->llvm_version);
  json_string_or_null(json, "ptxas_version", provenance->ptxas_version);
  json_string_or_null(json, "gpu_name", provenance->gpu_name);
  if (!json_begin_object_if(json, "generated", provenance->is_generated))
    return;
  json_truth(json, "backward", provenance->is_backward);
  json_strings(json, "ops", provenance->ops);
  JSON_OBJECTS (json, "lines", const ModelLine, line, &provenance->lines) {
    json_string(json, "file", line->frame.file);
    json_int(json, "line", line->frame.line);
    json_string(json, "function", line->function);
  }
  json_end_object(json);
}

static void write_config(JsonWriter *json, KernelView *view) {
  const Kernel *kernel = view_kernel(view);
  json_begin_object(json, "config");
  json_figure(json, "num_warps", kernel->num_warps);
  json_figure(json, "num_stages", kernel->num_stages);
  json_figure(json, "num_ctas", kernel->num_ctas);
  json_string_or_null(json, "tile", config_tile(view));
  json_begin_object(json, "constants");
  Constants constants = config_constants(view);
  VEC_EACH (Constant, constant, &constants) {
    json_key(json, constant->name);
    json_string(json, NULL, constant->value);
  }
  json_end_object(json);
  json_end_object(json);
}

static void write_resources(JsonWriter *json, const Profile *profile, Vendor vendor) {
  json_begin_object(json, "resources");
  for (Resource r = 0; r < RESOURCE_COUNT; r++)
    if (resource_applies(r, vendor))
      json_figure(json, resource_key(r), profile->resources[r]);
  json_end_object(json);
}

static void write_widths(JsonWriter *json, const char *key, Widths widths) {
  JSON_OBJECTS (json, key, Width, width, &widths) {
    json_int(json, "bits", width->bits);
    json_int(json, "count", width->count);
  }
}

static void write_kind_widths(JsonWriter *json, Arena *arena, const StageCounts *isa) {
  if (!json_begin_object_if(json, "widths", isa))
    return;
  json_cstring(json, "stage", stage_info(isa->stage)->name);
  for (MemoryKind kind = MEMORY_LOAD; kind < MEMORY_KIND_COUNT; kind++)
    write_widths(json, memory_kind_key(kind), widths_of_kind(arena, isa, kind));
  json_end_object(json);
}

static void write_split(JsonWriter *json, const char *key, const StageCounts *counts) {
  if (!json_begin_object_if(json, key, counts))
    return;
  BufferSplit split = buffer_split(counts);
  json_cstring(json, "verdict", split_verdict_name(split.verdict));
  for (MemoryKind kind = MEMORY_LOAD; kind <= MEMORY_ATOMIC; kind++) {
    json_begin_object(json, memory_kind_key(kind));
    json_int(json, "buffer", split.buffer[kind]);
    json_int(json, "global", split.global[kind]);
    json_end_object(json);
  }
  json_end_object(json);
}

static void write_buffer_ops(JsonWriter *json, const Profile *profile, Vendor vendor) {
  if (!json_begin_object_if(json, "buffer_ops", vendor == VENDOR_AMD))
    return;
  json_cstring(json, "verdict", split_verdict_name(buffer_split(profile->buffer_stage).verdict));
  write_split(json, "ttgir", profile->counts[STAGE_TTGIR]);
  write_split(json, "amdgcn", profile->counts[STAGE_AMDGCN]);
  json_end_object(json);
}

static void write_names(JsonWriter *json, NameCounts names) {
  json_begin_object(json, "by_name");
  VEC_EACH (NameCount, name, &names) {
    json_key(json, name->name);
    json_int(json, NULL, name->count);
  }
  json_end_object(json);
}

static void write_counts(JsonWriter *json, Arena *arena, const Profile *profile) {
  json_begin_object(json, "counts");
  for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
    const StageCounts *counts = profile->counts[stage];
    if (!op_classes(stage).count || !json_begin_object_if(json, stage_info(stage)->name, counts))
      continue;
    for (uint32_t c = 0; c < counts->classes.count; c++)
      if (!counts->classes.items[c].is_extra)
        json_int(json, counts->classes.items[c].key, counts->totals[c]);
    write_names(json, names_of_class(arena, counts, NULL));
    json_end_object(json);
  }
  json_end_object(json);
}

static void write_class(JsonWriter *json, Arena *arena, const StageCounts *counts, uint32_t index) {
  const OpClass *op_class = &counts->classes.items[index];
  Figure first_line = {0};
  for (uint32_t i = 0; i < counts->ops.count && !first_line.known; i++)
    if (counts->ops.items[i].op_class == op_class)
      first_line = figure_of(counts->ops.items[i].line);
  json_begin_object(json, NULL);
  json_cstring(json, "key", op_class->key);
  json_cstring(json, "label", op_class->label);
  json_int(json, "count", counts->totals[index]);
  write_widths(json, "widths", widths_of_class(arena, counts, op_class));
  write_names(json, names_of_class(arena, counts, op_class));
  json_figure(json, "stage_line", first_line);
  json_end_object(json);
}

static void write_classes(JsonWriter *json, Arena *arena, const Profile *profile) {
  json_begin_array(json, "op_classes");
  for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
    const StageCounts *counts = profile->counts[stage];
    if (!counts)
      continue;
    json_begin_object(json, NULL);
    json_cstring(json, "stage", stage_info(counts->stage)->name);
    json_begin_array(json, "classes");
    for (uint32_t c = 0; c < counts->classes.count; c++)
      if (counts->totals[c] || !counts->classes.items[c].is_extra)
        write_class(json, arena, counts, c);
    json_end_array(json);
    json_end_object(json);
  }
  json_end_array(json);
}

static void write_global_lines(JsonWriter *json, KernelView *view, const StageCounts *counts) {
  if (json_null_if(json, "global_lines", !counts))
    return;
  GlobalLines lines = global_lines(view, counts);
  JSON_OBJECTS (json, "global_lines", GlobalLine, line, &lines) {
    json_site_fields(json, view, line->source);
    json_cstring(json, "kind", memory_kind_key(line->kind));
    json_int(json, "count", line->count);
    json_cstring(json, "stage", stage_info(counts->stage)->name);
    json_int(json, "stage_line", line->stage_line);
  }
}

static void write_steps(JsonWriter *json, const char *key, KernelView *view, LoopSteps steps) {
  JSON_OBJECTS (json, key, LoopStep, step, &steps) {
    const MlirOp *op = &view_module(view, STAGE_TTGIR)->ops.items[step->op];
    json_site_fields(json, view, step->source);
    json_cstring(json, "kind", step->kind);
    json_string(json, "op", op->name);
    json_int(json, "stage_line", op->line);
  }
}

static void write_loops(JsonWriter *json, KernelView *view) {
  const MlirModule *module = view_module(view, STAGE_TTGIR);
  if (json_null_if(json, "loops", !module))
    return;
  LoopVerdicts verdicts = loop_verdicts(view);
  JSON_OBJECTS (json, "loops", const LoopVerdict, verdict, &verdicts) {
    const Loop *loop = verdict->loop;
    json_site_fields(json, view, loop->source);
    json_int(json, "stage_line", module->ops.items[loop->op].line);
    json_int(json, "depth", loop->depth);
    json_bool(json, "pipelined", loop->pipelined);
    json_bool(json, "warp_specialized", loop->warp_specialized);
    json_int(json, "prefetched", loop->prefetched);
    json_figure(json, "requested_stages", loop->requested_stages);
    json_causes(json, "causes", &verdict->causes);
    JSON_OBJECTS_BY_INDEX (json, "left_out", i, loop->pipelined ? verdict->waiting.count : 0) {
      WaitingLoad *load = &verdict->waiting.items[i];
      json_site_fields(json, view, load->source);
      json_causes(json, "causes", &(CauseVec){&load->cause, 1});
    }
    write_steps(json, "prologue", view, loop->prologue);
    write_steps(json, "body", view, loop->body);
    write_steps(json, "epilogue", view, loop->epilogue);
  }
}

static void write_all_but_id(JsonWriter *json, KernelView *view, KernelDepth depth) {
  const Kernel *kernel = view_kernel(view);
  const Profile *profile = profile_of(view);
  Arena *arena = view_arena(view);
  write_identity(json, arena, kernel);
  write_provenance(json, view_provenance(view));
  write_config(json, view);
  write_resources(json, profile, kernel->target.vendor);
  json_figure(json, "registers", profile->registers);
  json_figure(json, "spills", profile->spills);
  json_occupancy(json, view);
  write_kind_widths(json, arena, profile->isa);
  write_buffer_ops(json, profile, kernel->target.vendor);
  if (depth >= KERNEL_COUNTS)
    write_counts(json, arena, profile);
  if (depth >= KERNEL_DETAIL) {
    write_classes(json, arena, profile);
    write_global_lines(json, view, profile->buffer_stage);
    write_loops(json, view);
    json_dots(json, view);
  }
}

void json_kernel_fields(JsonWriter *json, KernelView *view, uint32_t id, KernelDepth depth) {
  json_int(json, "id", id);
  write_all_but_id(json, view, depth);
}

// Gives the fields as a C string.
static const void *describe(const void *depth, KernelView *view, Arena *arena, Warnings *warnings) {
  (void)warnings;
  Buf text = {0};
  write_all_but_id(&(JsonWriter){.out = &text}, view, *(const KernelDepth *)depth);
  return buf_finish(&text, arena).ptr;
}

void json_kernels_keep(KernelView *view, Memo *memo, KernelDepth depth) {
  memo_keep(memo, view, describe, &depth);
}

void json_kernels(JsonWriter *json, KernelSet set, Memo *memo, const Measurements *times,
                  KernelDepth depth) {
  bool is_measured = times && times->profiles.count;
  const void **fields = kernels_analyse(set, memo, describe, &depth);
  JSON_OBJECTS_BY_INDEX (json, "kernels", i, set.kernels.count) {
    json_int(json, "id", set.kernels.items[i]);
    json_raw(json, NULL, str_of(fields[i]));
    if (is_measured)
      json_measured(json, measured_kernel(times, set.kernels.items[i]));
  }
  if (is_measured)
    json_measurements(json, set.arena, set.model, times);
}
