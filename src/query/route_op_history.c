// Ops' ways through pipeline P. A report holds only the first of these documents:
//
//   history/P                 every op, which can take tens of megabytes
//   history/P/N/SIDE/LINE     the op on a line of the diff of pass N; SIDE is "before" or "after"
//   history/P/ready           true, once those come at once
#include "query/history_json.h"
#include "query/route.h"

#include <pthread.h>

// Following a pipeline takes as long as reading all its dumps, so the server keeps the last.
typedef struct {
  pthread_mutex_t lock;
  Arena arena;
  const History *history; // may be NULL
} Kept;

extern const Route route_op_history;

static void *prepare(const Page *page, Arena *arena, Warnings *warnings) {
  (void)page, (void)warnings;
  Kept *kept = ARENA_NEW(arena, Kept, 1);
  pthread_mutex_init(&kept->lock, NULL);
  return kept;
}

static void release(void *state) {
  Kept *kept = state;
  pthread_mutex_destroy(&kept->lock);
  arena_free(&kept->arena);
}

static StrVec pipeline_parts(const Request *request, uint32_t pipeline) {
  StrVec number = {0};
  VEC_PUSH(request->arena, &number, arena_printf(request->arena, "%u", pipeline));
  return number;
}

// Call it with the lock held.
static const History *recall(const Request *request, Kept *kept, uint32_t pipeline) {
  const PassLog *log = request->page->log;
  if (!kept->history || kept->history->pipeline != &log->pipelines.items[pipeline]) {
    arena_free(&kept->arena);
    kept->history = history_for_page(&kept->arena, log, pipeline, NULL, request->warnings);
  }
  return kept->history;
}

static bool write_story(const Request *request, const History *history, Str place,
                        JsonWriter *json) {
  uint32_t pass, line;
  if (!str_take_u32(&place, &pass) || pass >= history->pipeline->passes.count)
    return false;
  bool is_before = str_eat(&place, S("/before/"));
  if (!(is_before || str_eat(&place, S("/after/"))) || !str_take_u32(&place, &line) || place.len)
    return false;
  json_story_document(json, request->arena, history,
                      history_op_at(history, pass, is_before ? BEFORE : AFTER, line));
  return true;
}

static bool write(const Request *request, Str part, JsonWriter *json) {
  const PassLog *log = request->page->log;
  uint32_t pipeline;
  if (!log || !str_take_u32(&part, &pipeline) || pipeline >= log->pipelines.count)
    return false;
  if (!part.len) {
    json_history_document(
        json, request->arena,
        history_for_page(request->arena, log, pipeline, request->shelf, request->warnings));
    return true;
  }
  if (!str_eat(&part, S("/")))
    return false;
  Kept *kept = route_state(request->page, &route_op_history);
  pthread_mutex_lock(&kept->lock);
  const History *history = recall(request, kept, pipeline);
  bool is_probe = str_eq(part, S("ready"));
  if (is_probe)
    json_bool(json, NULL, true);
  bool found = is_probe || write_story(request, history, part, json);
  pthread_mutex_unlock(&kept->lock);
  return found;
}

const Route route_op_history = {.name = "history",
                                .prepare = prepare,
                                .release = release,
                                .pipeline_parts = pipeline_parts,
                                .write = write};
