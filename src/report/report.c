#include "report/report.h"

#include "io/gzip.h"
#include "model/each.h"
#include "report/template.h"

#include <stdatomic.h>

typedef struct {
  Str path;
  Str encoded; // base64 of gzip
} Document;

typedef VEC(Document) Documents;

typedef struct {
  const Page *page;
  Documents *results; // for each task
  const Route *route; // with `parts`, what the tasks of a route of the whole page write
  StrVec parts;
  atomic_size_t bytes;
} Builder;

static Str base64(Arena *arena, Str bytes) {
  static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  size_t length = (bytes.len + 2) / 3 * 4;
  char *text = arena_bytes(arena, length), *out = text;
  for (size_t at = 0; at < bytes.len; at += 3) {
    size_t taken = MIN(3, bytes.len - at);
    uint32_t group = 0;
    for (size_t i = 0; i < 3; i++)
      group = group << 8 | (i < taken ? (unsigned char)bytes.ptr[at + i] : 0);
    for (size_t i = 0; i < 4; i++)
      *out++ = (char)(i <= taken ? digits[group >> (18 - 6 * i) & 63] : '=');
  }
  return (Str){text, length};
}

static bool is_too_big(Builder *builder) {
  return atomic_load(&builder->bytes) > REPORT_MAX_BYTES;
}

static void add_document(Builder *builder, const Task *task, const Request *request,
                         const Route *route, Str part) {
  Buf text = {0}, packed = {0};
  if (!is_too_big(builder) && route->write(request, part, &(JsonWriter){.out = &text})) {
    gzip_append(&packed, buf_str(&text));
    Document document = {arena_str(task->results, route_path(request, route, part)),
                         base64(task->results, buf_str(&packed))};
    atomic_fetch_add(&builder->bytes, document.encoded.len);
    VEC_PUSH(task->results, &builder->results[task->index], document);
  }
  buf_free(&text);
  buf_free(&packed);
}

static StrVec parts_of(const Request *request, const Route *route) {
  StrVec whole = {0};
  VEC_PUSH(request->arena, &whole, (Str){0});
  return route->parts ? route->parts(request) : whole;
}

static void write_kernel(void *context, KernelView *view, const Task *task) {
  Builder *builder = context;
  Request request = {builder->page, task->scratch, task->warnings, view,
                     builder->page->kernels.items[task->index]};
  const Route *route;
  for (size_t i = 0; (route = route_at(i)) && !is_too_big(builder); i++) {
    StrVec parts = route->per_kernel ? parts_of(&request, route) : (StrVec){0};
    VEC_EACH (Str, part, &parts)
      add_document(builder, task, &request, route, *part);
  }
}

static void write_part(void *context, const Task *task) {
  Builder *builder = context;
  Request request = {builder->page, task->scratch, task->warnings};
  add_document(builder, task, &request, builder->route, builder->parts.items[task->index]);
}

static void gather(Arena *arena, Documents *all, const Builder *builder, size_t task_count) {
  for (size_t i = 0; i < task_count; i++)
    VEC_EACH (Document, document, &builder->results[i])
      VEC_PUSH(arena, all, *document);
}

static void add_page_route(Arena *arena, Documents *all, Builder *builder, const Route *route,
                           Warnings *warnings) {
  builder->route = route;
  builder->parts = parts_of(&(Request){builder->page, arena, warnings}, route);
  builder->results = ARENA_NEW(arena, Documents, builder->parts.count);
  pool_run(builder->page->jobs, builder->parts.count, arena, warnings, write_part, builder);
  gather(arena, all, builder, builder->parts.count);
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
  StrVec text = {0};
  Map blobs = {0};
  Buf routes = {0};
  JsonWriter json = {.out = &routes};
  VEC_PUSH(arena, &text, template.before);
  json_begin_object(&json, NULL);
  VEC_EACH (const Document, document, documents) {
    uint32_t *blob = map_at(arena, &blobs, document->encoded);
    if (*blob == NO_INDEX) {
      *blob = blobs.count - 1;
      VEC_PUSH(
          arena, &text,
          arena_printf(arena, "<script type=\"application/octet-stream\" id=\"blob-%u\">", *blob));
      VEC_PUSH(arena, &text, document->encoded);
      VEC_PUSH(arena, &text, S("</script>\n"));
    }
    json_key(&json, document->path);
    json_int(&json, NULL, *blob);
  }
  json_end_object(&json);
  VEC_PUSH(arena, &text, S("<script type=\"application/json\" id=\"routes\">"));
  VEC_PUSH(arena, &text, script_safe(arena, buf_str(&routes)));
  VEC_PUSH(arena, &text, S("</script>"));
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
  routes_prepare(page, arena, warnings);
  Documents all = {0};
  Builder builder = {.page = page, .results = ARENA_NEW(arena, Documents, page->kernels.count)};
  kernels_each((KernelSet){page->model, page->kernels, page->jobs, arena, warnings}, write_kernel,
               &builder);
  gather(arena, &all, &builder, page->kernels.count);

  // The index comes last, because it lists the warnings of all the others.
  const Route *route, *index = NULL;
  for (size_t i = 0; (route = route_at(i)) && !is_too_big(&builder); i++) {
    if (strcmp(route->name, "index") == 0)
      index = route;
    else if (!route->per_kernel)
      add_page_route(arena, &all, &builder, route, warnings);
  }
  if (index)
    add_page_route(arena, &all, &builder, index, warnings);
  routes_release(page);
  return is_too_big(&builder) ? (StrVec){0} : assemble(arena, &all);
}
