#include "tritonparse/autotune_session.h"

static const char *const option_names[] = {"maxnreg", "num_ctas", "num_stages", "num_warps"};

static SessionConfig *config_of(const Emitter *out, SessionConfigs *configs, uint32_t index) {
  const Kernel *kernel = &out->model->kernels.items[index];
  VEC_EACH (SessionConfig, config, configs)
    if (view_kernel(config->view) == kernel)
      return config;
  SessionConfig config = {view_open(out->arena, out->model, kernel, out->warnings),
                          arena_str(out->arena, kernel->hash)};
  for (size_t i = 0; i < COUNT_OF(option_names); i++) {
    const Json *value = json_get(view_metadata(config.view), option_names[i]);
    if (json_integer(value).known)
      spread_add(out->arena, spread_named(out->arena, &config.options, str_of(option_names[i])), 0,
                 value->raw);
  }
  VEC_PUSH(out->arena, configs, config);
  return VEC_LAST(configs);
}

static void add_launch(const Emitter *out, Arena *scratch, Session *session, uint32_t kernel,
                       const PlannedEvent *planned) {
  Arena *arena = out->arena;
  const Json *record =
      planned ? tidy_record(scratch, out, planned->record, LAUNCH_STRING_LIMIT) : NULL;
  if (!record)
    return;
  uint32_t group = intern(arena, &session->groups, launch_group(scratch, record));
  if (group == session->diff.launch_count) {
    SessionConfig *config = config_of(out, &session->launched, kernel);
    JSON_EACH (argument, json_get(record, "extracted_args")) {
      Str name = json_key_text(scratch, argument);
      intern(arena, &session->argument_names, name);
      spread_add(arena, spread_named(arena, &config->arguments, name), group, argument->raw);
    }
    launch_diff_add(&session->diff, record);
  }
  U32Vec *ids = planned->record->is_benchmark ? &session->benchmarks : &session->runs;
  VEC_PUSH(arena, ids, planned->occurrence);
  if (!planned->record->is_benchmark) {
    session->winner = kernel;
    session->winner_group = session->groups.texts.items[group];
  }
}

Session session_at(const Emitter *out, uint32_t site) {
  Session session = {.winner = NO_INDEX, .diff = {out->arena}};
  SiteEvents events = tuning_events(out->arena, out->model, site);
  Arena scratch = {0};
  VEC_EACH (const SiteEvent, event, &events) {
    const PlannedKernel *kernel = planned_kernel(out->rank, event->kernel);
    if (event->kind == EVENT_RESULT)
      session.result = event->record;
    if (!kernel)
      continue;
    session.first = session.first ? session.first : event->record;
    if (event->kind == EVENT_COMPILE) {
      config_of(out, &session.compiled, event->kernel);
      session.first_compile = session.first_compile ? session.first_compile : event->record;
    } else {
      add_launch(out, &scratch, &session, event->kernel, planned_launch(kernel, event->record));
    }
    arena_reset(&scratch);
  }
  arena_free(&scratch);
  return session;
}

void emit_config_options(JsonWriter *json, const SessionConfig *config) {
  json_begin_object(json, "compilation_config_params");
  VEC_EACH (const Spread, option, &config->options.all)
    json_raw(json, option->name.ptr, option->values.items->text);
  json_end_object(json);
}

static Str values_json(Arena *arena, const Spread *spread) {
  JsonWriter *json = json_open(arena);
  json_int(json, "unique_count", spread->values.count);
  JSON_OBJECTS (json, "values", const SpreadValue, value, &spread->values) {
    json_raw(json, "value", value->text);
    json_int(json, "count", value->count);
  }
  return json_close(json, arena);
}

static void write_config_arguments(Emitter *out, const Session *session) {
  JsonWriter *json = &out->json;
  json_begin_object(json, "per_config_args");
  VEC_EACH (const SessionConfig, config, &session->launched) {
    json_begin_object(json, config->hash.ptr);
    VEC_EACH (const Spread, argument, &config->arguments.all)
      json_raw(json, argument->name.ptr, values_json(out->arena, argument));
    emit_config_options(json, config);
    json_end_object(json);
    deflater_drain(&out->deflater);
  }
  json_end_object(json);
}

// One row of the viewer's table of configs: the JSON of each config's value.
typedef struct {
  Str name;
  StrVec cells;
  bool varies;
} Row;

typedef VEC(Row) Rows;

// A tensor gets none, and nor does what no config has.
static void add_row(Arena *arena, Rows *rows, const Session *session, Str name, bool is_option) {
  Row row = {name};
  bool is_shown = false;
  VEC_EACH (const SessionConfig, config, &session->launched) {
    const Spreads *own = is_option ? &config->options : &config->arguments;
    uint32_t id = map_get(&own->by_name, name);
    Spread spread = id == NO_INDEX ? (Spread){0} : own->all.items[id];
    Str first = spread.values.count ? spread.values.items->text : S("null");
    if (argument_is(json_parse(arena, first).root, "tensor"))
      return;
    VEC_PUSH(arena, &row.cells, spread_varies(&spread) ? values_json(arena, &spread) : first);
    row.varies |= spread_varies(&spread) || !str_eq(first, row.cells.items[0]);
    is_shown |= id != NO_INDEX;
  }
  if (is_shown)
    VEC_PUSH(arena, rows, row);
}

static void write_config_table(Emitter *out, const Session *session) {
  JsonWriter *json = &out->json;
  Rows rows = {0};
  for (size_t i = 0; i < COUNT_OF(option_names); i++)
    add_row(out->arena, &rows, session, str_of(option_names[i]), true);
  VEC_EACH (const Str, name, &session->argument_names.texts)
    add_row(out->arena, &rows, session, *name, false);
  json_begin_object(json, "autotune_configs");
  json_begin_object(json, "sames");
  VEC_EACH (const Row, row, &rows)
    if (!row->varies)
      json_raw(json, row->name.ptr, row->cells.items[0]);
  json_end_object(json);
  json_begin_object(json, "varies");
  VEC_EACH (const Row, row, &rows) {
    if (!row->varies)
      continue;
    json_begin_object(json, row->name.ptr);
    for (uint32_t i = 0; i < row->cells.count; i++)
      json_raw(json, session->launched.items[i].hash.ptr, row->cells.items[i]);
    json_end_object(json);
  }
  json_end_object(json);
  json_end_object(json);
}

void emit_argument_summary(Emitter *out, const Session *session) {
  JsonWriter *json = &out->json;
  json_begin_object(json, "autotune_args_summary");
  json_int(json, "summary_version", 1);
  emit_same_arguments(out, &session->diff, "unchanged_args");
  write_config_arguments(out, session);
  json_strings(json, "arg_order", session->argument_names.texts);
  write_config_table(out, session);
  json_end_object(json);
}
