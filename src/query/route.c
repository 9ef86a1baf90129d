#include "query/route.h"

#include "analysis/launch/selection.h"

#define ROUTE(name) extern const Route route_##name;
#include "routes.inc"
#undef ROUTE

static const Route *const routes[] = {
#define ROUTE(name) &route_##name,
#include "routes.inc"
#undef ROUTE
    NULL,
};

const Route *route_at(size_t index) {
  return index < COUNT_OF(routes) ? routes[index] : NULL;
}

void routes_prepare(Page *page, Arena *arena, Warnings *warnings) {
  page->warnings = warnings;
  if (page->model->logs.count) {
    page->log = pass_log_read(arena, page->model, page->start_ir, page->jobs, warnings);
    page->pipelines = pipelines_select(arena, page->log, page->wanted);
  }
  page->states = ARENA_NEW(arena, void *, COUNT_OF(routes));
  for (size_t i = 0; routes[i]; i++)
    if (routes[i]->prepare)
      page->states[i] = routes[i]->prepare(page, arena, warnings);
}

void routes_release(const Page *page) {
  for (size_t i = 0; routes[i]; i++)
    if (routes[i]->release)
      routes[i]->release(page->states[i]);
}

void *route_state(const Page *page, const Route *route) {
  size_t i = 0;
  while (routes[i] && routes[i] != route)
    i++;
  return page->states[i];
}

Str route_path(const Request *request, const Route *route, Str part) {
  Buf path = {0};
  if (route->per_kernel)
    buf_printf(&path, "kernel/%u%s", request->kernel, *route->name ? "/" : "");
  buf_printf(&path, "%s%s%.*s", route->name, part.len ? "/" : "", STR_ARG(part));
  return buf_finish(&path, request->arena);
}

uint32_t route_take_kernel(const Page *page, Str *part) {
  Str number;
  int64_t wanted;
  if (str_next(part, '/', &number) && str_to_i64(number, &wanted))
    VEC_EACH (const uint32_t, kernel, &page->kernels)
      if (*kernel == wanted)
        return *kernel;
  return NO_INDEX;
}

KernelView *route_open_kernel(const Request *request, uint32_t kernel) {
  const Model *model = request->page->model;
  return view_open(request->arena, model, &model->kernels.items[kernel], request->warnings);
}

KernelSet route_kernels(const Request *request) {
  const Page *page = request->page;
  return (KernelSet){page->model, page->kernels, page->jobs, request->arena, request->warnings};
}

bool route_write(const Request *request, const Route *route, Str part, Buf *out) {
  JsonWriter json = {.out = out};
  if (route->write)
    return route->write(request, part, &json);
  json_begin_object(&json, NULL);
  route->fields(request, &json);
  json_end_object(&json);
  return true;
}

bool route_answer(const Page *page, Str path, Arena *arena, Warnings *warnings, Buf *out) {
  Request request = {page, arena, warnings};
  bool per_kernel = str_eat(&path, S("kernel/"));
  if (per_kernel) {
    request.kernel = route_take_kernel(page, &path);
    if (request.kernel == NO_INDEX)
      return false;
    request.view = route_open_kernel(&request, request.kernel);
  }
  for (const Route *const *route = routes; *route; route++) {
    Str part = path;
    if ((*route)->per_kernel == per_kernel && str_eat(&part, str_of((*route)->name)) &&
        (route_has_parts(*route) ? str_eat(&part, S("/")) && part.len : !part.len))
      return route_write(&request, *route, part, out);
  }
  return false;
}
