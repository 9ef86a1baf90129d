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
