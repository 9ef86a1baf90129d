#include "analysis/compare/compiles.h"

#include "base/order.h"

typedef struct {
  const TraceRecord *record;
  uint32_t kernel;
} Event;

static int by_place(const void *left, const void *right) {
  const TraceRecord *a = ((const Event *)left)->record, *b = ((const Event *)right)->record;
  int order = strcmp(a->file->path, b->file->path);
  return order ? order : ORDER(a->line, b->line);
}

U32Vec compiles_in_order(Arena *arena, const Model *model, U32Vec kernels) {
  VEC(Event) events = {0};
  VEC_EACH (const uint32_t, index, &kernels)
    VEC_EACH (const TraceRecord, record, &kernel_events(&model->kernels.items[*index])->compiles)
      VEC_PUSH(arena, &events, (Event){record, *index});
  VEC_SORT(&events, by_place);
  U32Vec compiles = {0};
  VEC_EACH (const Event, event, &events)
    VEC_PUSH(arena, &compiles, event->kernel);
  VEC_EACH (const uint32_t, index, &kernels)
    if (!kernel_events(&model->kernels.items[*index])->compiles.count)
      VEC_PUSH(arena, &compiles, *index);
  return compiles;
}
