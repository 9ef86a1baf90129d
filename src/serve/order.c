#include "serve/order.h"

static Str identity(Arena *arena, const Kernel *kernel) {
  if (kernel->hash.len)
    return kernel->hash;
  return arena_printf(arena, "%.*s %.*s %.*s", STR_ARG(kernel->origin), STR_ARG(kernel->name),
                      STR_ARG(kernel->target.arch));
}

bool order_like(Model *model, const Model *earlier) {
  Arena scratch = {0};
  uint32_t count = model->kernels.count, *places = no_indices(&scratch, count), next = 0;
  Kernel *kernels = ARENA_NEW(&scratch, Kernel, count);
  Map by_identity = {0};
  for (uint32_t i = 0; i < count; i++) {
    kernels[i] = model->kernels.items[i];
    *map_at(&scratch, &by_identity, identity(&scratch, &kernels[i])) = i;
  }
  VEC_EACH (const Kernel, kernel, &earlier->kernels) {
    uint32_t index = map_get(&by_identity, identity(&scratch, kernel));
    if (index != NO_INDEX && places[index] == NO_INDEX)
      places[index] = next++;
  }
  bool keeps_all = next == earlier->kernels.count;
  for (uint32_t i = 0; i < count; i++) {
    places[i] = places[i] == NO_INDEX ? next++ : places[i];
    model->kernels.items[places[i]] = kernels[i];
  }
  map_renumber(&model->kernel_by_hash, places);
  map_renumber(&model->kernel_by_folder, places);
  VEC_EACH (TuningSite, site, &model->tuning_sites)
    VEC_EACH (uint32_t, kernel, &site->kernels)
      *kernel = places[*kernel];
  arena_free(&scratch);
  return keeps_all;
}
