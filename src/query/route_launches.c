// "kernel/N/launches/PAGE": one page of a kernel's launches. Rows refer to a list of texts,
// because most of them repeat.
#include "model/launch.h"
#include "model/stack.h"
#include "query/route.h"

// The same as LAUNCHES_PER_PAGE in web/src/data/launches.ts.
enum { LAUNCHES_PER_PAGE = 500 };

typedef struct {
  Arena *arena;
  Interner columns, texts;
  Interner stacks;
  U32Vec callers; // in step with `stacks`
} Listing;

static const TraceRecords *launches_of(const Request *request) {
  return &kernel_events(view_kernel(request->view))->launches;
}

static uint32_t page_count(const Request *request) {
  return (launches_of(request)->count + LAUNCHES_PER_PAGE - 1) / LAUNCHES_PER_PAGE;
}

static StrVec parts(const Request *request) {
  StrVec names = {0};
  for (uint32_t page = 0; page < page_count(request); page++)
    VEC_PUSH(request->arena, &names, arena_printf(request->arena, "%u", page));
  return names;
}

static uint32_t caller_text(Listing *listing, Arena *scratch, const Launch *launch) {
  Str json = json_display(scratch, json_get(launch->record, "stack"));
  uint32_t id = intern(listing->arena, &listing->stacks, json);
  if (id == listing->callers.count)
    VEC_PUSH(
        listing->arena, &listing->callers,
        intern(listing->arena, &listing->texts, stack_place(scratch, stack_parse(scratch, json))));
  return listing->callers.items[id];
}

static void write_row(JsonWriter *json, Listing *listing, Arena *scratch, const TraceRecord *record,
                      const Launch *launch) {
  Arena *arena = listing->arena;
  json_begin_object(json, NULL);
  json_figure(json, "rank", record->file->rank);
  json_bool(json, "benchmark", record->is_benchmark);
  json_int(json, "grid", intern(arena, &listing->texts, launch_grid_text(scratch, launch)));
  json_int(json, "caller", caller_text(listing, scratch, launch));
  VEC_EACH (const Argument, argument, &launch->arguments)
    intern(arena, &listing->columns, argument->name);
  json_begin_array(json, "arguments");
  VEC_EACH (const Str, name, &listing->columns.texts)
    json_int(
        json, NULL,
        intern(arena, &listing->texts, argument_text(scratch, launch_argument(launch, *name))));
  json_end_array(json);
  json_end_object(json);
}

static bool write(const Request *request, Str part, JsonWriter *json) {
  uint32_t page;
  if (!str_take_u32(&part, &page) || part.len || page >= page_count(request))
    return false;
  const TraceRecords *launches = launches_of(request);
  uint32_t first = page * LAUNCHES_PER_PAGE, end = MIN(launches->count, first + LAUNCHES_PER_PAGE);
  Arena arena = {0}, scratch = {0};
  Listing listing = {&arena};
  json_begin_object(json, NULL);
  json_begin_array(json, "rows");
  for (uint32_t i = first; i < end; i++, arena_reset(&scratch)) {
    Launch launch = launch_read(&scratch, &launches->items[i], request->warnings);
    write_row(json, &listing, &scratch, &launches->items[i], &launch);
  }
  json_end_array(json);
  json_strings(json, "columns", listing.columns.texts);
  json_strings(json, "texts", listing.texts.texts);
  json_end_object(json);
  arena_free(&scratch);
  arena_free(&arena);
  return true;
}

const Route route_launches = {
    .name = "launches", .per_kernel = true, .parts = parts, .write = write};
