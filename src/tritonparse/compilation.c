// The `compilation` event: as it was recorded, or made up for a kernel that has none.
#include "model/load/trace.h"
#include "model/view_target.h"
#include "tritonparse/emit.h"

// The viewer's panes.
static const struct {
  const char *name, *title, *syntax;
  int order;
  Vendor only;
  bool is_binary, is_unmapped;
} viewer_stages[] = {
    {"ttir", "TTIR", "mlir", 10},
    {"ttgir", "TTGIR", "mlir", 20},
    {"llir", "LLIR", "llvm", 30},
    {"ptx", "PTX", "ptx", 40, VENDOR_NVIDIA},
    {"amdgcn", "AMDGCN", "asm", 40, VENDOR_AMD},
    {"cubin", "CUBIN", "plaintext", 50, VENDOR_NVIDIA, .is_binary = true, .is_unmapped = true},
    {"sass", "SASS", "asm", 60, VENDOR_NVIDIA},
    {"json", "JSON", "json", 100, .is_unmapped = true},
};

static void write_stage_list(Emitter *out, Vendor vendor) {
  JsonWriter *json = &out->json;
  json_begin_array(json, "ir_stages");
  for (size_t i = 0; i < COUNT_OF(viewer_stages); i++) {
    if (viewer_stages[i].only && viewer_stages[i].only != vendor)
      continue;
    json_begin_object(json, NULL);
    json_cstring(json, "name", viewer_stages[i].name);
    json_string(json, "extension", arena_printf(out->arena, ".%s", viewer_stages[i].name));
    json_cstring(json, "display_name", viewer_stages[i].title);
    json_int(json, "display_order", viewer_stages[i].order);
    json_bool(json, "is_text", !viewer_stages[i].is_binary);
    json_bool(json, "supports_source_mapping", !viewer_stages[i].is_unmapped);
    json_cstring(json, "syntax_id", viewer_stages[i].syntax);
    json_end_object(json);
  }
  json_end_array(json);
}

static bool is_emitted(const Kernel *kernel, Stage stage) {
  return stage != STAGE_SOURCE && stage_is_text(stage) && kernel_has(kernel, stage);
}

static bool has_ir(const Kernel *kernel) {
  for (Stage stage = 0; stage < STAGE_COUNT; stage++)
    if (is_emitted(kernel, stage))
      return true;
  return false;
}

Str emitted_hash(KernelView *view) {
  const Kernel *kernel = view_kernel(view);
  uint64_t hash = 0;
  for (Stage stage = 0; stage < STAGE_COUNT && !kernel->hash.len; stage++)
    if (is_emitted(kernel, stage))
      hash = hash * 31 + str_hash(view_text(view, stage));
  return kernel->hash.len ? kernel->hash : hash_text(view_arena(view), hash);
}

static void write_metadata(Emitter *out, KernelView *view, const Json *metadata) {
  JsonWriter *json = &out->json;
  const Kernel *kernel = view_kernel(view);
  json_begin_object(json, "metadata");
  JSON_EACH (member, metadata && metadata->kind == JSON_OBJECT ? metadata : NULL) {
    json_key(json, json_key_text(out->arena, member));
    json_copy(json, NULL, member);
  }
  if (!json_get(metadata, "hash"))
    json_string(json, "hash", emitted_hash(view));
  if (!json_get(metadata, "name"))
    json_string(json, "name", kernel->name);
  Figure warps = view_requested_warps(view);
  if (kernel->num_warps.known && warps.value != kernel->num_warps.value &&
      !json_get(metadata, "num_warps_base"))
    json_figure(json, "num_warps_base", warps);
  json_end_object(json);
}

static void write_own_files(Emitter *out, KernelView *view, const char *key, bool as_paths) {
  const Kernel *kernel = view_kernel(view);
  json_begin_object(&out->json, key);
  for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
    if (!is_emitted(kernel, stage))
      continue;
    json_key(&out->json,
             arena_printf(out->arena, "%.*s.%s", STR_ARG(kernel->name), stage_info(stage)->name));
    json_string(&out->json, NULL,
                as_paths ? str_of(kernel->stages[stage].path) : view_text(view, stage));
    deflater_drain(&out->deflater);
  }
  json_end_object(&out->json);
}

// A capture's is made after its trace.
static bool lacks_sass(Arena *arena, KernelView *view, const Json *contents) {
  bool lacks = kernel_has(view_kernel(view), STAGE_SASS);
  JSON_EACH (content, contents)
    lacks &= !str_ends(json_key_text(arena, content), S(".sass"));
  return lacks;
}

// The viewer needs the IR with every rank's copy, but the model keeps it with the first alone.
static void write_contents(Emitter *out, KernelView *view, const Json *contents) {
  const TraceRecord *first = kernel_events(view_kernel(view))->compiles.items;
  if (!contents || !contents->first)
    contents = json_get(json_get(tidy_record(out->arena, out, first, ANY_LENGTH), "payload"),
                        "file_content");
  if (contents && contents->first && !lacks_sass(out->arena, view, contents))
    emit_member(&out->json, contents);
  else
    write_own_files(out, view, "file_content", false);
}

static void write_recorded_payload(Emitter *out, KernelView *view, const Json *payload) {
  JsonWriter *json = &out->json;
  write_metadata(out, view, json_get(payload, "metadata"));
  emit_members(json, payload, "metadata file_content source_mappings ir_stages python_source");
  emit_python_source(json, view, json_get(payload, "python_source"));
  if (!json_get(payload, "file_path"))
    write_own_files(out, view, "file_path", true);
  write_contents(out, view, json_get(payload, "file_content"));
}

static void write_own_payload(Emitter *out, KernelView *view, const Json *launch) {
  const Json *metadata = view_metadata(view);
  write_metadata(out, view, metadata ? metadata : json_get(launch, "compilation_metadata"));
  write_own_files(out, view, "file_path", true);
  write_own_files(out, view, "file_content", false);
  emit_python_source(&out->json, view, NULL);
}

// `event` is the recorded compilation, else the first launch, else NULL.
static void write_header(JsonWriter *json, const Json *event, bool is_recorded) {
  if (is_recorded)
    emit_members(json, event, "event_type payload");
  else
    JSON_EACH (member, event)
      if (json_key_is(member, "pid") || json_key_is(member, "timestamp") ||
          json_key_is(member, "stack"))
        emit_member(json, member);
  if (!json_get(event, "pid"))
    json_int(json, "pid", 0);
  if (!json_get(event, "timestamp"))
    json_string(json, "timestamp", S(""));
}

void emit_compilation(Emitter *out, const PlannedKernel *planned, KernelView *view) {
  JsonWriter *json = &out->json;
  const Kernel *kernel = view_kernel(view);
  const TraceRecord *record = planned->compile.record;
  bool is_recorded = record != NULL;
  if (!record && planned->launches.count)
    record = planned->launches.items[0].record;
  const Json *event = record ? tidy_record(out->arena, out, record, ANY_LENGTH) : NULL;
  emit_begin(out, "compilation");
  write_header(json, event, is_recorded);
  if (out->losses.count)
    json_strings(json, TRACE_LOSSES_KEY, out->losses);
  if (!is_recorded && !has_ir(kernel)) {
    json_bool(json, "is_fake", true);
    json_cstring(json, "fake_reason",
                 "The trace holds launches of this kernel, but no compilation");
  }
  json_begin_object(json, "payload");
  if (is_recorded)
    write_recorded_payload(out, view, json_get(event, "payload"));
  else
    write_own_payload(out, view, event);
  if (kernel->target.vendor)
    write_stage_list(out, kernel->target.vendor);
  if (has_ir(kernel))
    emit_mappings(out, view);
  json_end_object(json);
  emit_end(out, planned->compile.occurrence);
}
