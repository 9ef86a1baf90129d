#include "report/report.h"

#include "base/base64.h"
#include "io/gzip.h"
#include "model/each.h"
#include "report/template.h"

#include <stdatomic.h>

typedef struct {
  Str path;
  Str encoded;      // base64 of gzip
  bool is_overview; // of the whole page, which may open on it
} Document;

typedef VEC(Document) Documents;

// A document of the whole page that is still to be written.
typedef struct {
  const Route *route;
  Str part;
} Order;

typedef struct {
  const Page *page;
  Arena *arena;
  Warnings *warnings;
  Documents all;
  atomic_size_t bytes;
  VEC(Order) orders;
  U32Vec shelved;     // the pipelines that each make one task
  Documents *results; // for each task that is running
} Builder;

static bool is_too_big(Builder *builder) {
  return atomic_load(&builder->bytes) > REPORT_MAX_BYTES;
}

static void add_document(Builder *builder, const Task *task, const Request *request,
                         const Route *route, Str part) {
  Buf text = {0}, packed = {0};
  if (!is_too_big(builder) && route_write(request, route, part, &text)) {
    gzip_append(&packed, buf_str(&text));
    Document document = {arena_str(task->results, route_path(request, route, part)),
                         base64(task->results, buf_str(&packed)), !route->per_kernel && !part.len};
    atomic_fetch_add(&builder->bytes, document.encoded.len);
    VEC_PUSH(task->results, &builder->results[task->index], document);
  }
  buf_free(&text);
  buf_free(&packed);
}

static void add_documents(Builder *builder, const Task *task, const Request *request,
                          const Route *route, StrVec parts) {
  VEC_EACH (Str, part, &parts)
    add_document(builder, task, request, route, *part);
}

static StrVec parts_of(const Request *request, const Route *route) {
  StrVec whole = {0};
  if (!route_has_parts(route))
    VEC_PUSH(request->arena, &whole, (Str){0});
  return route->parts ? route->parts(request) : whole;
}

static void write_kernel(void *context, KernelView *view, const Task *task) {
  Builder *builder = context;
  Request request = {builder->page, task->scratch, task->warnings, view,
                     builder->page->kernels.items[task->index]};
  const Route *route;
  for (size_t i = 0; (route = route_at(i)) && !is_too_big(builder); i++)
    if (route->keep)
      route->keep(&request);
  for (size_t i = 0; (route = route_at(i)) && !is_too_big(builder); i++)
    if (route->per_kernel)
      add_documents(builder, task, &request, route, parts_of(&request, route));
}

static void write_pipeline(void *context, const Task *task) {
  Builder *builder = context;
  Request request = {builder->page, task->scratch, task->warnings,
                     .shelf = shelf_new(task->scratch, builder->page->log, task->warnings)};
  const Route *route;
  for (size_t i = 0; (route = route_at(i)) && !is_too_big(builder); i++)
    if (route->pipeline_parts)
      add_documents(builder, task, &request, route,
                    route->pipeline_parts(&request, builder->shelved.items[task->index]));
  progress_step(builder->page->model->progress);
}

static void write_order(void *context, const Task *task) {
  Builder *builder = context;
  const Order *order = &builder->orders.items[task->index];
  add_document(builder, task, &(Request){builder->page, task->scratch, task->warnings},
               order->route, order->part);
}

static void gather(Builder *builder, size_t task_count) {
  for (size_t i = 0; i < task_count; i++)
    VEC_EACH (Document, document, &builder->results[i])
      VEC_PUSH(builder->arena, &builder->all, *document);
}

static void run_tasks(Builder *builder, size_t count, void (*run)(void *, const Task *)) {
  builder->results = ARENA_NEW(builder->arena, Documents, count);
  pool_run(builder->page->jobs, count, builder->arena, builder->warnings, run, builder);
  gather(builder, count);
}

static void order_parts(Builder *builder, const Route *route, StrVec parts) {
  VEC_EACH (Str, part, &parts)
    VEC_PUSH(builder->arena, &builder->orders, (Order){route, *part});
}

static void write_orders(Builder *builder) {
  run_tasks(builder, builder->orders.count, write_order);
  builder->orders.count = 0;
}

static void add_kernels(Builder *builder) {
  const Page *page = builder->page;
  builder->results = ARENA_NEW(builder->arena, Documents, page->kernels.count);
  kernels_each(route_kernels(&(Request){page, builder->arena, builder->warnings}), write_kernel,
               builder);
  gather(builder, page->kernels.count);
}

// A small pipeline is one task, which reads each snapshot once. A large one is not held in memory:
// each of its documents is a task, and reads what it needs.
static void add_pipelines(Builder *builder) {
  const Page *page = builder->page;
  Request request = {page, builder->arena, builder->warnings};
  U32Vec large = {0};
  VEC_EACH (const uint32_t, pipeline, &page->pipelines) {
    bool fits = shelf_fits(page->log, &page->log->pipelines.items[*pipeline]);
    U32Vec *list = fits ? &builder->shelved : &large;
    VEC_PUSH(builder->arena, list, *pipeline);
  }
  progress_begin(page->model->progress, builder->shelved.count);
  run_tasks(builder, builder->shelved.count, write_pipeline);
  const Route *route;
  for (size_t i = 0; (route = route_at(i)) && !is_too_big(builder); i++)
    for (uint32_t at = 0; route->pipeline_parts && at < large.count; at++)
      order_parts(builder, route, route->pipeline_parts(&request, large.items[at]));
  write_orders(builder);
}

static void add_page_route(Builder *builder, const Route *route) {
  order_parts(builder, route,
              parts_of(&(Request){builder->page, builder->arena, builder->warnings}, route));
  write_orders(builder);
}

// JSON that a script element can hold: no `<` is left to close it or to open a comment.
static Str script_safe(Arena *arena, Str json) {
  Buf safe = {0};
  for (size_t i = 0; i < json.len; i++)
    buf_add(&safe, json.ptr[i] == '<' ? S("\\u003c") : (Str){json.ptr + i, 1});
  return buf_finish(&safe, arena);
}

// Equal documents, such as a Python file that many kernels share, are stored once.
static StrVec assemble(Arena *arena, const Documents *documents) {
  PageTemplate template = page_template();
  StrVec text = {0}, rest = {0};
  Map blobs = {0};
  Buf routes = {0};
  JsonWriter json = {.out = &routes};
  VEC_PUSH(arena, &text, template.before);
  json_begin_object(&json, NULL);
  VEC_EACH (const Document, document, documents) {
    uint32_t *blob = map_at(arena, &blobs, document->encoded);
    if (*blob == NO_INDEX) {
      *blob = blobs.count - 1;
      StrVec *place = document->is_overview ? &text : &rest;
      VEC_PUSH(
          arena, place,
          arena_printf(arena, "<script type=\"application/octet-stream\" id=\"blob-%u\">", *blob));
      VEC_PUSH(arena, place, document->encoded);
      VEC_PUSH(arena, place, S("</script>\n"));
    }
    json_key(&json, document->path);
    json_int(&json, NULL, *blob);
  }
  json_end_object(&json);
  VEC_PUSH(arena, &text, S("<script type=\"application/json\" id=\"routes\">"));
  VEC_PUSH(arena, &text, script_safe(arena, buf_str(&routes)));
  VEC_PUSH(arena, &text, S("</script>"));
  VEC_PUSH(arena, &text, template.script);
  VEC_EACH (const Str, part, &rest)
    VEC_PUSH(arena, &text, *part);
  VEC_PUSH(arena, &text, template.after);
  buf_free(&routes);
  return text;
}

static uint64_t stage_bytes(const Page *page) {
  uint64_t bytes = 0;
  VEC_EACH (const uint32_t, kernel, &page->kernels)
    for (Stage stage = 0; stage_is_text(stage); stage++)
      bytes += page->model->kernels.items[*kernel].stages[stage].length;
  return bytes;
}

StrVec report_build(Arena *arena, Page *page, Warnings *warnings) {
  if (stage_bytes(page) > REPORT_MAX_STAGE_BYTES)
    return (StrVec){0};
  page->memo = memo_for(page->model);
  routes_prepare(page, arena, warnings);
  Builder builder = {page, arena, warnings};
  add_kernels(&builder);
  add_pipelines(&builder);

  // The index comes last, because it lists the warnings of all the others.
  const Route *route, *index = NULL;
  for (size_t i = 0; (route = route_at(i)) && !is_too_big(&builder); i++) {
    if (strcmp(route->name, "index") == 0)
      index = route;
    else if (!route->per_kernel)
      add_page_route(&builder, route);
  }
  if (index)
    add_page_route(&builder, index);
  routes_release(page);
  memo_free(page->memo);
  page->memo = NULL;
  return is_too_big(&builder) ? (StrVec){0} : assemble(arena, &builder.all);
}
