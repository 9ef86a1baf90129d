#include "model/messages/messages.h"

#include "io/file.h"
#include "model/log/log_lines.h"
#include "model/messages/captured.h"
#include "model/messages/reader.h"

typedef struct {
  Arena *arena;
  const Model *model;
  const PassLog *log;
  Warnings *warnings;
  Messages all;
  Map kernel_by_place; // see index_kernels
} Gatherer;

const char *message_level_name(MessageLevel level) {
  static const char *const names[] = {"remark", "warning", "error", "note"};
  return names[level];
}

Source spots_source(Arena *arena, Spots spots, uint32_t first) {
  SourceBuilder builder = {0};
  for (uint32_t i = first; i < spots.count && spots.items[first].frame.file.len; i++)
    source_add(&builder, spots.items[i].frame);
  return source_copy(arena, source_of(&builder));
}

uint32_t spots_user_index(Spots spots) {
  for (uint32_t i = 0; i < spots.count; i++)
    if (i + 1 == spots.count || !source_is_library(spots.items[i].frame.file))
      return i;
  return NO_INDEX;
}

static Str place_key(Arena *arena, Str path, Str name) {
  return arena_printf(arena, "%.*s\n%.*s", STR_ARG(path), STR_ARG(name));
}

// A compile that failed has no metadata. Its IR is found by its file or folder and its name, and
// without a name if it is the only kernel there.
static void index_kernels(Gatherer *g) {
  enum { SEVERAL = NO_INDEX - 1 };
  for (uint32_t i = 0; i < g->model->kernels.count; i++) {
    const Kernel *kernel = &g->model->kernels.items[i];
    Stage stage = 0;
    while (stage < STAGE_COUNT && !kernel_has(kernel, stage))
      stage++;
    if (kernel->metadata.path || stage == STAGE_COUNT)
      continue;
    Str file = str_of(kernel->stages[stage].path);
    const Str keys[] = {place_key(g->arena, file, kernel->name),
                        place_key(g->arena, file, (Str){0}),
                        place_key(g->arena, path_folder(file), (Str){0})};
    for (size_t k = 0; k < COUNT_OF(keys); k++) {
      uint32_t *slot = map_at(g->arena, &g->kernel_by_place, keys[k]);
      *slot = *slot == NO_INDEX || *slot == i ? i : SEVERAL;
    }
  }
}

static uint32_t kernel_at(const Gatherer *g, Str path, Str name) {
  uint32_t index = map_get(&g->kernel_by_place, place_key(g->arena, path, name));
  return index < g->model->kernels.count ? index : NO_INDEX;
}

static void read_blob(const Gatherer *g, MessageReader *reader, const Blob *blob, Str prefix) {
  LogLines lines = {.blob = blob, .warnings = g->warnings, .prefix = prefix};
  for (const LogLine *line; (line = log_lines_next(&lines));)
    message_reader_take(reader, line->text);
  log_lines_free(&lines);
}

// Takes what a reader found in one file. A traceback repeats, with less detail, what the compiler
// printed before it.
static void keep(Gatherer *g, const Messages *found, const char *path) {
  bool has_detail[PHASE_COUNT] = {0};
  VEC_EACH (const Failure, failure, &found->failures) {
    has_detail[failure->phase] |= !failure->is_vague || failure->pass.len;
    has_detail[PHASE_UNKNOWN] |= failure->phase != PHASE_UNKNOWN;
  }
  VEC_EACH (Failure, failure, &found->failures) {
    if (failure->is_vague && !failure->pass.len && has_detail[failure->phase])
      continue;
    failure->path = path;
    bool may_have_ir = failure->phase == PHASE_PASSES;
    failure->stages = may_have_ir ? kernel_at(g, str_of(path), failure->kernel) : NO_INDEX;
    VEC_PUSH(g->arena, &g->all.failures, *failure);
  }
  VEC_EACH (const Diagnostic, diagnostic, &found->diagnostics)
    VEC_PUSH(g->arena, &g->all.diagnostics, *diagnostic);
}

static void read_transcript(Gatherer *g, const Blob *transcript) {
  MessageReader reader;
  message_reader_open(&reader, g->arena, &g->model->python);
  read_blob(g, &reader, transcript, (Str){0});
  message_reader_settle(&reader, false);
  keep(g, &reader.messages, transcript->path);
}

static void tie_to_run(Gatherer *g, Failure *failure, uint32_t index, uint32_t run) {
  const Pipeline *pipeline = &g->log->pipelines.items[index];
  g->all.pipeline_has_failed[index] = true;
  failure->kernel = pipeline->kernel;
  if (run == NO_INDEX || failure->phase != PHASE_PASSES)
    return;
  failure->pass = pass_label(&pipeline->passes.items[run]);
  failure->pipeline = figure_of(index);
  failure->pass_run = figure_of(run);
}

// What follows a pipeline's last dump may be about a later compile, which printed none.
static void tie_to_gap(Gatherer *g, Failure *failure, const LogGap *gap, bool is_mid_compile) {
  const Pipeline *pipeline = &g->log->pipelines.items[gap->pipeline];
  uint32_t run = pipeline->failed_run;
  bool is_its_own = failure->kernel.len ? str_eq(failure->kernel, pipeline->kernel)
                                        : is_mid_compile || run != NO_INDEX;
  if (failure->phase == PHASE_PTXAS ? !is_mid_compile
                                    : failure->phase == PHASE_PASSES && is_its_own) {
    bool is_echo =
        failure->is_vague && !failure->pass.len && g->all.pipeline_has_failed[gap->pipeline];
    if (run == NO_INDEX && !failure->pass.len)
      run = gap->pass;
    tie_to_run(g, failure, gap->pipeline, is_echo ? NO_INDEX : run);
  }
}

static void read_gap(Gatherer *g, MessageReader *reader, const LogGap *gap) {
  const Pipeline *pipeline =
      gap->pipeline == NO_INDEX ? NULL : &g->log->pipelines.items[gap->pipeline];
  bool goes_on = pipeline && VEC_LAST(&pipeline->passes)->line > gap->line;
  Messages *found = &reader->messages;
  uint32_t failures = found->failures.count, diagnostics = found->diagnostics.count;
  bool has_failed = pipeline && pipeline->failed_run != NO_INDEX;
  reader->is_mid_compile = has_failed || gap->follows_triton_ir;
  read_blob(g, reader, &gap->text, gap->prefix);
  const Kernel *kernel = pipeline ? pipeline_kernel(g->log, pipeline) : NULL;
  const Pass *pass = pipeline ? gap_pass(g->log, gap) : NULL;
  message_reader_settle(reader,
                        !(pass && pass->failed) && (goes_on || (kernel && kernel->hash.len)));
  for (uint32_t i = failures; pipeline && i < found->failures.count; i++)
    tie_to_gap(g, &found->failures.items[i], gap, reader->is_mid_compile);
  for (uint32_t i = diagnostics; pass && i < found->diagnostics.count; i++)
    found->diagnostics.items[i].kernel = pipeline->kernel;
}

static void read_gaps(Gatherer *g) {
  const PassLog *log = g->log;
  for (uint32_t i = 0; i < log->gaps.count;) {
    const char *path = log->gaps.items[i].text.path;
    MessageReader reader;
    message_reader_open(&reader, g->arena, &g->model->python);
    for (; i < log->gaps.count && log->gaps.items[i].text.path == path; i++)
      read_gap(g, &reader, &log->gaps.items[i]);
    keep(g, &reader.messages, path);
  }
}

// A dump's header may be all that says so.
static void add_silent_failures(Gatherer *g) {
  for (uint32_t i = 0; i < g->log->pipelines.count; i++) {
    const Pipeline *pipeline = &g->log->pipelines.items[i];
    uint32_t run = pipeline->failed_run;
    if (run == NO_INDEX || g->all.pipeline_has_failed[i])
      continue;
    const Pass *pass = &pipeline->passes.items[run];
    Failure failure = {PHASE_PASSES, .stages = NO_INDEX, .path = pass->path};
    Str error = str_before(pass->diagnostic, '\n');
    VEC_PUSH(g->arena, &failure.errors,
             error.len ? error : S("the pass failed, and printed no error"));
    tie_to_run(g, &failure, i, run);
    VEC_PUSH(g->arena, &g->all.failures, failure);
  }
}

// Where the compile's own log tells of the failure too, it tells more.
static void add_captured_failures(Gatherer *g) {
  Map by_folder = {0};
  g->all.has_failed = ARENA_NEW(g->arena, bool, g->model->unfinished.count);
  for (uint32_t i = g->all.failures.count; i-- > 0;)
    *map_at(g->arena, &by_folder, path_folder(str_of(g->all.failures.items[i].path))) = i;
  VEC_EACH (const UnfinishedCompile, compile, &g->model->unfinished) {
    uint32_t index = map_get(&by_folder, compile->folder);
    Failure noted;
    if (index >= g->all.failures.count) {
      if (!captured_failure_read(g->arena, compile->note, &noted))
        continue;
      index = g->all.failures.count;
      VEC_PUSH(g->arena, &g->all.failures, noted);
    }
    Failure *failure = &g->all.failures.items[index];
    g->all.has_failed[compile - g->model->unfinished.items] = true;
    failure->path = compile->folder.ptr;
    failure->stages = kernel_at(g, compile->folder, (Str){0});
    failure->kernel = str_or(failure->kernel, compile->kernel);
  }
}

// Numbers the distinct messages.
static uint32_t number_of(Arena *arena, Interner *seen, Str head, Str message, Spots spots) {
  Spot spot = spots.count ? spots.items[0] : (Spot){0};
  return intern(arena, seen,
                arena_printf(arena, "%.*s\n%.*s\n%.*s:%u %u", STR_ARG(head), STR_ARG(message),
                             STR_ARG(spot.frame.file), spot.frame.line, spot.function_line));
}

static void forget_quotes(Spots spots) {
  VEC_EACH (Spot, spot, &spots)
    spot->text = (Str){0};
}

static Messages distinct(const Gatherer *g) {
  Messages kept = {.has_failed = g->all.has_failed, g->all.pipeline_has_failed};
  Interner failures = {0}, diagnostics = {0};
  VEC_EACH (Failure, failure, &g->all.failures) {
    if (failure->stages != NO_INDEX)
      failure->kernel = g->model->kernels.items[failure->stages].name;
    if (g->model->python.disabled)
      forget_quotes(failure->spots);
    uint32_t id =
        number_of(g->arena, &failures, failure->kernel, failure->errors.items[0], failure->spots);
    if (id >= kept.failures.count)
      VEC_PUSH(g->arena, &kept.failures, *failure);
    kept.failures.items[id].count++;
  }
  VEC_EACH (const Diagnostic, diagnostic, &g->all.diagnostics) {
    if (g->model->python.disabled)
      forget_quotes(diagnostic->spots);
    uint32_t id =
        number_of(g->arena, &diagnostics, (Str){0}, diagnostic->message, diagnostic->spots);
    if (id >= kept.diagnostics.count)
      VEC_PUSH(g->arena, &kept.diagnostics, *diagnostic);
    // A helper's line may be in several kernels.
    Diagnostic *first = &kept.diagnostics.items[id];
    first->kernel = str_eq(first->kernel, diagnostic->kernel) ? first->kernel : (Str){0};
  }
  return kept;
}

Messages messages_read(Arena *arena, const Model *model, const PassLog *log, Warnings *warnings) {
  Gatherer g = {arena, model, log, warnings};
  index_kernels(&g);
  VEC_EACH (const Blob, transcript, &model->transcripts)
    read_transcript(&g, transcript);
  if (log) {
    g.all.pipeline_has_failed = ARENA_NEW(arena, bool, log->pipelines.count);
    read_gaps(&g);
    add_silent_failures(&g);
  }
  add_captured_failures(&g);
  return distinct(&g);
}

bool messages_are_in(Str text) {
  Arena arena = {0};
  Messages messages = message_reader_skim(&arena, text, false);
  bool found = messages.failures.count || messages.diagnostics.count;
  arena_free(&arena);
  return found;
}
