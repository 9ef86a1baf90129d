#include "model/load/trace.h"

#include "base/keys.h"
#include "io/file.h"
#include "model/load/record_reader.h"
#include "model/stack.h"

typedef struct {
  uint32_t site;
  bool is_benchmark;
  uint64_t hash; // of the stack's text
} Caller;

typedef struct {
  uint32_t kernel;
  TraceRecord record;
} Repeatable;

typedef struct {
  Model *model;
  TraceFile *file;
  RecordReader reader;
  Arena *scratch; // for one record
  Arena arena;    // for this file
  bool is_parsed; // TritonParse's `parse` has been through this file
  bool has_launches;
  U32Vec compiled; // kernels
  Interner unknown_events;
  Interner stacks;     // by hash
  VEC(Caller) callers; // in step with `stacks`
  Interner metadata;   // by hash, that of launches
  U32Vec launched;     // kernels, in step with `metadata`
  Map launch_by_time;  // of the hook's, into `repeatable`
  VEC(Repeatable) repeatable;
} Trace;

// A record, and the objects in it that were spooled as `{}`.
typedef struct {
  TraceRecord place;
  const Json *json;
  Str dropped[2];
  uint64_t stack_hash;
} Kept;

static uint32_t site_of(Trace *trace, Stack above_tuner, bool is_inductor) {
  Model *model = trace->model;
  const TraceFile *file = trace->file;
  TuningSite site = {stack_hash(above_tuner), trace->is_parsed, is_inductor};
  uint64_t parts[] = {site.stack_hash, site.is_parsed, str_hash(path_folder(str_of(file->path))),
                      file->named_rank.known ? (uint64_t)file->named_rank.value : UINT64_MAX};
  Str key = BYTES_OF(parts);
  uint32_t index = map_get(&model->tuning_site_by_key, key);
  if (index != NO_INDEX)
    return index;
  VEC_PUSH(&model->arena, &model->tuning_sites, site);
  return *map_at(&model->arena, &model->tuning_site_by_key, arena_str(&model->arena, key)) =
             model->tuning_sites.count - 1;
}

// Each distinct stack is parsed once.
static Caller caller_of(Trace *trace, const Json *stack_json) {
  if (!stack_json)
    return (Caller){.site = NO_INDEX};
  uint64_t hash = str_hash(stack_json->raw);
  uint32_t index = intern(&trace->arena, &trace->stacks, BYTES_OF(hash));
  if (index == trace->callers.count) {
    Stack stack = stack_may_hold_tuner(stack_json->raw)
                      ? stack_parse(trace->scratch, stack_json->raw)
                      : (Stack){0};
    TunerCall call = stack_tuner_call(stack);
    stack.count = call.depth;
    VEC_PUSH(&trace->arena, &trace->callers,
             (Caller){call.depth ? site_of(trace, stack, call.is_inductor) : NO_INDEX,
                      call.is_benchmark, hash});
  }
  return trace->callers.items[index];
}

static void spool_record(Trace *trace, Kept *kept) {
  Model *model = trace->model;
  kept->place.is_spooled = true;
  uint64_t start = model->spool.size;
  const char *at = kept->json->raw.ptr;
  for (size_t i = 0; i < COUNT_OF(kept->dropped) && kept->dropped[i].len; i++) {
    blob_spool(&model->spool, trace->file->path, str_between(at, kept->dropped[i].ptr + 1),
               BLOB_BYTES, &model->warnings);
    at = str_end(kept->dropped[i]) - 1;
  }
  blob_spool(&model->spool, trace->file->path, str_between(at, str_end(kept->json->raw)),
             BLOB_BYTES, &model->warnings);
  trace->reader.stops = model->spool.failed;
  kept->place.offset = start & RECORD_MAX_OFFSET;
  kept->place.length = (uint32_t)(model->spool.size - start);
}

// Before TritonParse 0.4.1 a parsed file keeps no order, but benchmarks precede their winner.
static uint32_t order_of(Trace *trace, Figure occurrence, Caller caller) {
  if (occurrence.known)
    return (uint32_t)occurrence.value;
  return trace->is_parsed ? !caller.is_benchmark : trace->model->raw_event_count++;
}

// Fills `kept->place`.
static void keep(Trace *trace, Kept *kept) {
  const RecordReader *reader = &trace->reader;
  Figure occurrence = json_integer(json_get(kept->json, "occurrence_id"));
  trace->is_parsed |= occurrence.known;
  Caller caller = caller_of(trace, json_get(kept->json, "stack"));
  kept->stack_hash = caller.hash;
  kept->place = (TraceRecord){.file = trace->file,
                              .is_benchmark = caller.is_benchmark,
                              .length = (uint32_t)kept->json->raw.len,
                              .line = (uint32_t)reader->line.number,
                              .order = order_of(trace, occurrence, caller),
                              .site = caller.site};
  if (reader->in_place && reader->stream->is_plain_file)
    kept->place.offset =
        (reader->line.offset + (uint64_t)(kept->json->raw.ptr - reader->line.text.ptr)) &
        RECORD_MAX_OFFSET;
  else
    spool_record(trace, kept);
}

static Blob part_of(const Kept *kept, const Json *value) {
  Blob blob = record_blob(&kept->place);
  blob.offset += (uint64_t)(value->raw.ptr - kept->json->raw.ptr);
  for (size_t i = 0; i < COUNT_OF(kept->dropped) && kept->place.is_spooled; i++)
    if (kept->dropped[i].len && kept->dropped[i].ptr < value->raw.ptr)
      blob.offset -= kept->dropped[i].len - 2;
  blob.length = value->raw.len;
  blob.form = value->kind == JSON_STRING ? BLOB_JSON_STRING : BLOB_BYTES;
  return blob;
}

static KernelEvents *events_of(Trace *trace, uint32_t index) {
  Kernel *kernel = &trace->model->kernels.items[index];
  return trace->is_parsed ? &kernel->parsed : &kernel->raw;
}

static void add_event(Trace *trace, uint32_t kernel, TraceRecords *events, TraceRecord record) {
  Model *model = trace->model;
  bool repeats_site = events->count && VEC_LAST(events)->site == record.site;
  VEC_PUSH(&model->arena, events, record);
  uint32_t pair[] = {record.site, kernel};
  if (record.site != NO_INDEX && !repeats_site &&
      intern_is_new(&model->arena, &model->site_kernel_pairs, BYTES_OF(pair)))
    VEC_PUSH(&model->arena, &model->tuning_sites.items[record.site].kernels, kernel);
}

// TritonParse writes a note such as "<file too large: ...>" in place of what it could not read.
static bool holds_text(const Json *content) {
  return content->kind == JSON_STRING && content->raw.len > 2 &&
         !str_starts(content->raw, S("\"<"));
}

static Stage stage_of_key(Trace *trace, const Json *member) {
  Stage stage = stage_named(path_extension(json_key_text(trace->scratch, member)));
  return stage != STAGE_COUNT && stage_is_text(stage) ? stage : STAGE_COUNT;
}

static bool adds_a_stage(Trace *trace, const Json *contents, const Kernel *known) {
  JSON_EACH (content, contents) {
    Stage stage = stage_of_key(trace, content);
    if (stage != STAGE_COUNT && holds_text(content) && !kernel_has(known, stage))
      return true;
  }
  return false;
}

// Source maps are worked out again, and a kernel's IR is needed once.
static void choose_dropped(Trace *trace, Kept *kept, const Json *payload, uint32_t known) {
  const Json *mappings = json_get(payload, "source_mappings");
  const Json *contents = json_get(payload, "file_content");
  bool repeats = known != NO_INDEX && events_of(trace, known)->compiles.count &&
                 !adds_a_stage(trace, contents, &trace->model->kernels.items[known]);
  size_t count = 0;
  JSON_EACH (member, payload)
    if (member->kind == JSON_OBJECT && (member == mappings || (member == contents && repeats)))
      kept->dropped[count++] = member->raw;
}

static void read_stages(Trace *trace, const Kept *kept, const Json *payload, Kernel *kernel) {
  bool mentioned[STAGE_COUNT] = {[STAGE_SOURCE] = true}; // a trace never holds this one's text
  JSON_EACH (content, json_get(payload, "file_content")) {
    Stage stage = stage_of_key(trace, content);
    if (stage == STAGE_COUNT)
      continue;
    mentioned[stage] = true;
    if (holds_text(content))
      kernel->stages[stage] = part_of(kept, content);
    else
      reader_warn(&trace->reader, "the trace holds no text for %.*s, only %.*s",
                  STR_ARG(content->key), STR_ARG(str_head(content->raw, 100)));
    if (!kernel->name.len)
      kernel->name =
          arena_str(&trace->model->arena, path_stem(json_key_text(trace->scratch, content)));
  }
  JSON_EACH (path, json_get(payload, "file_path")) {
    Stage stage = stage_of_key(trace, path);
    if (stage != STAGE_COUNT && !mentioned[stage])
      reader_warn(&trace->reader, "the text of %.*s is missing", STR_ARG(path->key));
  }
}

static RecordedPython read_python(Trace *trace, const Kept *kept, const Json *source) {
  const Json *code = json_get(source, "code");
  Figure first = json_integer(json_get(source, "start_line"));
  if (!code || code->kind != JSON_STRING || first.value < 0 || first.value > INT32_MAX)
    return (RecordedPython){0};
  Str path = json_text(trace->scratch, json_get(source, "file_path"));
  return (RecordedPython){arena_str(&trace->model->arena, path), (uint32_t)MAX(first.value, 1),
                          part_of(kept, code)};
}

// Notes where in the record they lie, unless they were dropped from it.
static void place_stages(Kept *kept, const Json *contents) {
  if (!contents || contents->kind != JSON_OBJECT)
    return;
  for (size_t i = 0; i < COUNT_OF(kept->dropped) && kept->place.is_spooled; i++)
    if (kept->dropped[i].ptr == contents->raw.ptr)
      return;
  kept->place.stages.offset = (uint32_t)(part_of(kept, contents).offset - kept->place.offset) + 1;
  kept->place.stages.length = (uint32_t)contents->raw.len - 2;
}

static void read_compilation(Trace *trace, const Json *record) {
  Model *model = trace->model;
  const Json *payload = json_get(record, "payload"), *metadata = json_get(payload, "metadata");
  if (!metadata && !json_get(payload, "file_content")) {
    reader_warn(&trace->reader, "skipped a compilation that has no metadata and no IR");
    return;
  }
  JSON_EACH (loss, json_get(record, TRACE_LOSSES_KEY))
    warn(&model->warnings, "%s is incomplete, as its input was: %.*s", trace->file->path,
         STR_ARG(json_text(trace->scratch, loss)));
  trace->is_parsed |= json_get(payload, "source_mappings") || json_get(record, "occurrence_id");
  Kernel kernel = {.origin = str_of(trace->file->path)};
  kernel_read_metadata(&model->arena, &kernel, metadata);
  Kept kept = {.json = record};
  choose_dropped(trace, &kept, payload, map_get(&model->kernel_by_hash, kernel.hash));
  keep(trace, &kept);
  place_stages(&kept, json_get(payload, "file_content"));
  if (metadata)
    kernel.metadata = part_of(&kept, metadata);
  const Json *provenance = json_get(payload, "provenance");
  if (provenance)
    kernel.provenance = part_of(&kept, provenance);
  kernel.python = read_python(trace, &kept, json_get(payload, "python_source"));
  read_stages(trace, &kept, payload, &kernel);
  kernel.name = str_or(kernel.name, S("unnamed"));
  uint32_t index = model_add_kernel(model, &kernel);
  VEC_PUSH(&trace->arena, &trace->compiled, index);
  if (!json_get(record, "is_fake"))
    add_event(trace, index, &events_of(trace, index)->compiles, kept.place);
}

// A kernel that was compiled before tracing began, or in a process that was not traced.
static uint32_t add_launched_kernel(Trace *trace, const Json *record, const Json *metadata) {
  Model *model = trace->model;
  Kernel kernel = {.origin = str_of(trace->file->path)};
  kernel_read_metadata(&model->arena, &kernel, metadata);
  if (!kernel.name.len)
    kernel.name = arena_str(&model->arena, json_text(trace->scratch, json_get(record, "name")));
  return model_add_kernel(model, &kernel);
}

// NO_INDEX if it names no hash. All launches of a kernel repeat its metadata, which is parsed once.
static uint32_t launched_kernel(Trace *trace, const Json *record) {
  const Json *unparsed = json_get(record, "compilation_metadata");
  if (!unparsed || unparsed->kind != JSON_OBJECT)
    return NO_INDEX;
  uint64_t key = str_hash(unparsed->raw);
  uint32_t id = intern(&trace->arena, &trace->metadata, BYTES_OF(key));
  if (id == trace->launched.count) {
    const Json *metadata = json_parse_padded(trace->scratch, unparsed->raw, NULL).root;
    Str hash = json_text(trace->scratch, json_get(metadata, "hash"));
    uint32_t index = hash.len ? map_get(&trace->model->kernel_by_hash, hash) : NO_INDEX;
    if (hash.len && index == NO_INDEX)
      index = add_launched_kernel(trace, record, metadata);
    VEC_PUSH(&trace->arena, &trace->launched, index);
  }
  return trace->launched.items[id];
}

static uint64_t call_hash(const Kept *kept) {
  static const Str keys[] = {S_INIT("\"grid\""), S_INIT("\"extracted_args\""),
                             S_INIT("\"extracted_inductor_args\"")};
  uint64_t hash = kept->stack_hash;
  JSON_EACH (member, kept->json)
    if (str_is_any(member->key, keys, COUNT_OF(keys)))
      hash = key_mix(hash, str_hash(member->raw));
  return hash;
}

static void read_launch(Trace *trace, const Json *record) {
  uint32_t index = launched_kernel(trace, record);
  if (index == NO_INDEX) {
    reader_warn(&trace->reader, "skipped a launch that names no kernel hash");
    return;
  }
  Kept kept = {.json = record};
  keep(trace, &kept);
  kept.place.call = call_hash(&kept);
  add_event(trace, index, &events_of(trace, index)->launches, kept.place);
  trace->has_launches = trace->model->kernels.items[index].launches_traced = true;
  if (trace->is_parsed || !json_get(record, "executed"))
    return;
  Str time = arena_str(&trace->arena, json_text(trace->scratch, json_get(record, "timestamp")));
  *map_at(&trace->arena, &trace->launch_by_time, time) = trace->repeatable.count;
  VEC_PUSH(&trace->arena, &trace->repeatable, (Repeatable){index, kept.place});
}

// The hook names by its timestamp each earlier launch that has been made again.
static void read_repeats(Trace *trace, const Json *record) {
  uint32_t lost = 0;
  JSON_EACH (time, json_get(record, "launches")) {
    uint32_t index = map_get(&trace->launch_by_time, json_text(trace->scratch, time));
    if (index == NO_INDEX) {
      lost++;
      continue;
    }
    Repeatable launch = trace->repeatable.items[index];
    launch.record.order = trace->model->raw_event_count++;
    add_event(trace, launch.kernel, &events_of(trace, launch.kernel)->launches, launch.record);
  }
  if (lost)
    reader_warn(&trace->reader, "skipped %u repeats of launches that the trace lacks", lost);
}

static void read_autotune(Trace *trace, const Json *record) {
  Kept kept = {.json = record};
  keep(trace, &kept);
  const Json *above_tuner = json_get(record, "session_stack");
  if (above_tuner)
    kept.place.site = site_of(trace, stack_parse(trace->scratch, above_tuner->raw), false);
  if (kept.place.site != NO_INDEX)
    VEC_PUSH(&trace->model->arena, &trace->model->tuning_sites.items[kept.place.site].results,
             kept.place);
}

static void read_autotune_analysis(Trace *trace, const Json *record) {
  if (json_get(record, "autotune_result"))
    read_autotune(trace, record);
}

// Events without a reader are known, and hold only what irlens works out itself or does not show.
static const struct {
  Str name;
  void (*read)(Trace *trace, const Json *record);
} events[] = {
    {S_INIT("launch"), read_launch},
    {S_INIT("compilation"), read_compilation},
    {S_INIT("autotune"), read_autotune},
    {S_INIT("autotune_analysis"), read_autotune_analysis},
    {S_INIT("autotune_summary"), NULL},
    {S_INIT("compilation_diff"), NULL},
    {S_INIT("ir_analysis"), NULL},
    {S_INIT("launch_diff"), NULL},
    {S_INIT("roofline"), NULL},
    {S_INIT("trace_diff"), NULL},
    {S_INIT("launch_repeats"), read_repeats},
};

static void read_event(void *context, const Json *record) {
  Trace *trace = context;
  Str name = json_text(trace->scratch, json_get(record, "event_type"));
  for (size_t i = 0; i < COUNT_OF(events); i++) {
    if (str_eq(name, events[i].name)) {
      if (events[i].read)
        events[i].read(trace, record);
      return;
    }
  }
  if (!name.len)
    reader_warn(&trace->reader, "skipped a record that has no event_type");
  else if (intern_is_new(&trace->arena, &trace->unknown_events, name))
    reader_warn(&trace->reader, "skipped the unknown event \"%.*s\", here and wherever it recurs",
                STR_ARG(str_head(name, 100)));
}

void trace_load(Model *model, Stream *stream) {
  static const char *const skipped[] = {
      "\"source_mappings\"",      "\"stack\"", "\"extracted_args\"", "\"diffs\"", "\"roofline\"",
      "\"compilation_metadata\"", NULL};
  Trace trace = {model, ARENA_NEW(&model->arena, TraceFile, 1)};
  *trace.file = trace_file_named(stream->name);
  trace.file->spool = &model->spool;
  VEC_PUSH(&model->arena, &model->traces, trace.file);
  trace.reader = (RecordReader){stream, model->progress, skipped, read_event, &trace};
  trace.scratch = &trace.reader.scratch;
  reader_run(&trace.reader);
  VEC_EACH (const uint32_t, index, &trace.compiled)
    model->kernels.items[*index].launches_traced |= trace.has_launches;
  arena_free(&trace.arena);
}
