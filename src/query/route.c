#include "query/route.h"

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
  page->states = ARENA_NEW(arena, void *, COUNT_OF(routes));
  for (size_t i = 0; routes[i]; i++)
    if (routes[i]->prepare)
      page->states[i] = routes[i]->prepare(page, arena, warnings);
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

// Takes "kernel/N" from the path, and opens that kernel if the page has it.
static bool take_kernel(Request *request, Str *path) {
  Str number;
  int64_t wanted;
  if (!str_next(path, '/', &number) || !str_to_i64(number, &wanted))
    return false;
  const Model *model = request->page->model;
  VEC_EACH (const uint32_t, kernel, &request->page->kernels)
    if (*kernel == wanted) {
      request->kernel = *kernel;
      request->view =
          view_open(request->arena, model, &model->kernels.items[*kernel], request->warnings);
    }
  return request->view != NULL;
}

bool route_answer(const Page *page, Str path, Arena *arena, Warnings *warnings, JsonWriter *json) {
  Request request = {page, arena, warnings};
  bool per_kernel = str_eat(&path, S("kernel/"));
  if (per_kernel && !take_kernel(&request, &path))
    return false;
  for (const Route *const *route = routes; *route; route++) {
    Str part = path;
    if ((*route)->per_kernel == per_kernel && str_eat(&part, str_of((*route)->name)) &&
        ((*route)->parts ? str_eat(&part, S("/")) && part.len : !part.len))
      return (*route)->write(&request, part, json);
  }
  return false;
}
