#include "model/trace.h"

#include "io/file.h"
#include "io/lines.h"
#include "io/text.h"

#include <inttypes.h>

// Past this many, a file's damaged records are only counted.
enum { MAX_RECORD_WARNINGS = 20 };

typedef struct {
  Model *model;
  Stream *stream;
  const char *path;
  Arena scratch; // for one record
  Line line;
  bool in_place;  // the record lies in `line`, so a piece of it has an offset in the file
  bool is_parsed; // TritonParse's `parse` has been through this file
  uint64_t warned;
  Arena arena;
  Interner unknown_events;
} Trace;

static void PRINTF_LIKE(2, 3) warn_of_record(Trace *trace, const char *format, ...) {
  if (trace->warned++ >= MAX_RECORD_WARNINGS)
    return;
  va_list args;
  va_start(args, format);
  Str message = arena_vprintf(&trace->scratch, format, args);
  va_end(args);
  warn(&trace->model->warnings, "%s:%" PRIu64 ": %s", trace->path, trace->line.number, message.ptr);
}

static Blob keep(Trace *trace, const Json *value) {
  Model *model = trace->model;
  BlobForm form = value->kind == JSON_STRING ? BLOB_JSON_STRING : BLOB_BYTES;
  Blob blob = {.path = trace->path, .length = value->raw.len, .form = form};
  if (trace->in_place && stream_is_plain_file(trace->stream))
    blob.offset = trace->line.offset + (uint64_t)(value->raw.ptr - trace->line.text.ptr);
  else
    blob = blob_spool(&model->spool, trace->path, value->raw, form, &model->warnings);
  blob.record = trace->line.number;
  return blob;
}

static const Kernel *known_kernel(Trace *trace, const Json *metadata) {
  Str hash = json_text(&trace->scratch, json_get(metadata, "hash"));
  uint32_t index = map_get(&trace->model->kernel_by_hash, hash);
  return index == NO_INDEX ? NULL : &trace->model->kernels.items[index];
}

// What this record adds to the kernel that `metadata` describes.
static Kernel sighting(Trace *trace, const Json *metadata, const Kernel *known, int64_t launches) {
  Kernel kernel = {.origin = str_of(trace->path)};
  if (known)
    kernel.hash = known->hash;
  else
    kernel_read_metadata(&trace->model->arena, &kernel, metadata);
  *(trace->is_parsed ? &kernel.parsed_launches : &kernel.raw_launches) = figure_of(launches);
  return kernel;
}

// TritonParse writes a note such as "<file too large: ...>" in place of what it could not read.
static bool is_placeholder(const Json *content) {
  return str_starts(content->raw, S("\"<"));
}

static Stage stage_of_key(Trace *trace, const Json *member) {
  Stage stage = stage_named(path_extension(json_key_text(&trace->scratch, member)));
  return stage != STAGE_COUNT && stage_is_text(stage) ? stage : STAGE_COUNT;
}

static void read_stages(Trace *trace, const Json *payload, const Kernel *known, Kernel *kernel) {
  bool mentioned[STAGE_COUNT] = {[STAGE_SOURCE] = true}; // a trace never holds this one's text
  JSON_EACH (content, json_get(payload, "file_content")) {
    Stage stage = stage_of_key(trace, content);
    if (stage == STAGE_COUNT)
      continue;
    mentioned[stage] = true;
    if (content->kind != JSON_STRING || content->raw.len == 2 || is_placeholder(content))
      warn_of_record(trace, "the trace holds no text for %.*s, only %.*s", STR_ARG(content->key),
                     STR_ARG(str_head(content->raw, 100)));
    else if (!known || !kernel_has(known, stage))
      kernel->stages[stage] = keep(trace, content);
    if (!kernel->name.len && !known)
      kernel->name =
          arena_str(&trace->model->arena, path_stem(json_key_text(&trace->scratch, content)));
  }
  JSON_EACH (path, json_get(payload, "file_path")) {
    Stage stage = stage_of_key(trace, path);
    if (stage != STAGE_COUNT && !mentioned[stage])
      warn_of_record(trace, "the text of %.*s is missing", STR_ARG(path->key));
  }
}

static RecordedPython read_python(Trace *trace, const Json *source) {
  const Json *code = json_get(source, "code");
  Figure first = json_integer(json_get(source, "start_line"));
  if (!code || code->kind != JSON_STRING || first.value < 0 || first.value > INT32_MAX)
    return (RecordedPython){0};
  Str path = json_text(&trace->scratch, json_get(source, "file_path"));
  return (RecordedPython){arena_str(&trace->model->arena, path), (uint32_t)MAX(first.value, 1),
                          keep(trace, code)};
}

static void read_compilation(Trace *trace, const Json *record) {
  const Json *payload = json_get(record, "payload"), *metadata = json_get(payload, "metadata");
  if (!metadata && !json_get(payload, "file_content")) {
    warn_of_record(trace, "skipped a compilation that has no metadata and no IR");
    return;
  }
  trace->is_parsed |= json_get(payload, "source_mappings") || json_get(record, "occurrence_id");
  const Kernel *known = known_kernel(trace, metadata);
  Kernel kernel = sighting(trace, metadata, known, 0);
  if (metadata && (!known || !known->metadata.record))
    kernel.metadata = keep(trace, metadata);
  if (!known || !known->python.code.path)
    kernel.python = read_python(trace, json_get(payload, "python_source"));
  read_stages(trace, payload, known, &kernel);
  if (!kernel.name.len && !known)
    kernel.name = S("unnamed");
  model_add_kernel(trace->model, &kernel);
}

static void read_launch(Trace *trace, const Json *record) {
  const Json *metadata = json_get(record, "compilation_metadata");
  if (!json_text(&trace->scratch, json_get(metadata, "hash")).len) {
    warn_of_record(trace, "skipped a launch that names no kernel hash");
    return;
  }
  const Kernel *known = known_kernel(trace, metadata);
  Kernel kernel = sighting(trace, metadata, known, 1);
  if (!known && !kernel.name.len)
    kernel.name =
        arena_str(&trace->model->arena, json_text(&trace->scratch, json_get(record, "name")));
  model_add_kernel(trace->model, &kernel);
}

// Events without a reader are known, and hold only what irlens works out itself or does not show.
static const struct {
  Str name;
  void (*read)(Trace *trace, const Json *record);
} events[] = {
    {S_INIT("compilation"), read_compilation},
    {S_INIT("launch"), read_launch},
    {S_INIT("autotune"), NULL},
    {S_INIT("autotune_analysis"), NULL},
    {S_INIT("autotune_summary"), NULL},
    {S_INIT("compilation_diff"), NULL},
    {S_INIT("ir_analysis"), NULL},
    {S_INIT("launch_diff"), NULL},
    {S_INIT("roofline"), NULL},
    {S_INIT("trace_diff"), NULL},
};

static void read_event(Trace *trace, const Json *record) {
  Str name = json_text(&trace->scratch, json_get(record, "event_type"));
  for (size_t i = 0; i < COUNT_OF(events); i++) {
    if (str_eq(name, events[i].name)) {
      if (events[i].read)
        events[i].read(trace, record);
      return;
    }
  }
  uint32_t known = trace->unknown_events.texts.count;
  if (!name.len)
    warn_of_record(trace, "skipped a record that has no event_type");
  else if (intern(&trace->arena, &trace->unknown_events, name) == known)
    warn_of_record(trace, "skipped the unknown event \"%.*s\", here and wherever it recurs",
                   STR_ARG(str_head(name, 100)));
}

static JsonResult parse_record(Trace *trace, Str text) {
  static const char *const skipped[] = {"\"source_mappings\"", "\"stack\"", NULL};
  Str braced = str_head(text, str_find_last_char(text, '}') + 1);
  text = braced.len ? braced : text;
  return trace->in_place ? json_parse_padded(&trace->scratch, text, skipped)
                         : json_parse(&trace->scratch, text);
}

// Inside a string a quote is escaped, so `{"event_type"` begins a record, or the launch that a
// launch_diff holds as "sames". Returns the length of `text` if no record begins after its start.
static size_t next_record(Str text) {
  for (size_t at = 1, found;
       (found = str_find(str_drop(text, at), S("{\"event_type\""))) != STR_NONE; at++) {
    at += found;
    if (!str_ends(str_trim(str_head(text, at)), S("\"sames\":")))
      return at;
  }
  return text.len;
}

// A line may hold other output around its record. After a program is killed, or when two write at
// once, it may also hold several records, whole or cut.
static void read_line(Trace *trace, Str text) {
  if (text.len && !str_starts(text, S("{"))) {
    size_t start = next_record(text);
    text = str_drop(text, start < text.len ? start : str_find_char(text, '{'));
    if (!text.len)
      warn_of_record(trace, "skipped a line that is not a record");
  }
  for (bool is_first = true; text.len; is_first = false) {
    JsonResult json = is_first ? parse_record(trace, text) : (JsonResult){0};
    bool fills_line = json.root && json.root->raw.len == text.len;
    size_t length = fills_line ? text.len : next_record(text);
    if (!fills_line)
      json = parse_record(trace, str_head(text, length));
    if (json.non_finite)
      warn_of_record(trace, "read a bare NaN or Infinity at column %zu as null",
                     (size_t)(json.non_finite - json.root->raw.ptr) + 1);
    if (json.root)
      read_event(trace, json.root);
    else
      warn_of_record(trace, "skipped a cut or corrupt record: %s", json.error);
    text = str_drop(text, length);
  }
}

// `jq .` spreads a record over lines, from a `{` to a `}` in the first column.
static Str gather_spread_record(Trace *trace, LineReader *reader) {
  Buf record = {0};
  buf_add_char(&record, '{');
  for (Line line; record.len < LINE_MAX_BYTES && lines_next(reader, &line);) {
    size_t start = record.len;
    buf_add(&record, line.text);
    record.len = start + text_clean(record.ptr + start, line.text.len);
    if (record.len > start && record.ptr[start] == '}')
      break;
  }
  return buf_finish(&record, &trace->scratch);
}

void trace_load(Model *model, Stream *stream) {
  Trace trace = {.model = model, .stream = stream, .path = stream_name(stream)};
  LineReader reader = {.stream = stream, .warnings = &model->warnings};
  while (lines_next(&reader, &trace.line)) {
    arena_reset(&trace.scratch);
    Str text = str_trim(trace.line.text);
    trace.in_place = str_starts(text, S("{\""));
    if (!trace.in_place)
      text = str_trim(text_clean_copy(&trace.scratch, text));
    read_line(&trace, str_eq(text, S("{")) ? gather_spread_record(&trace, &reader) : text);
  }
  if (trace.warned > MAX_RECORD_WARNINGS)
    warn(&model->warnings, "%s: and %" PRIu64 " more like these", trace.path,
         trace.warned - MAX_RECORD_WARNINGS);
  lines_free(&reader);
  arena_free(&trace.scratch);
  arena_free(&trace.arena);
}
