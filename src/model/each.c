#include "model/each.h"

typedef struct {
  KernelSet set;
  void (*visit)(void *context, KernelView *view, const Task *task);
  void *context;
} Visit;

static void visit_one(void *context, const Task *task) {
  const Visit *visit = context;
  const Model *model = visit->set.model;
  const Kernel *kernel = &model->kernels.items[visit->set.kernels.items[task->index]];
  visit->visit(visit->context, view_open(task->scratch, model, kernel, task->warnings), task);
  progress_step(model->progress);
}

void kernels_each(KernelSet set, void (*visit)(void *context, KernelView *view, const Task *task),
                  void *context) {
  progress_begin(set.model->progress, set.kernels.count);
  pool_run(set.jobs, set.kernels.count, set.arena, set.warnings, visit_one,
           &(Visit){set, visit, context});
}
