#include "model/join.h"

static void move_sites(Arena *arena, TraceRecords *records, uint32_t by) {
  TraceRecords moved = {0};
  VEC_RESERVE(arena, &moved, records->count);
  VEC_EACH (const TraceRecord, record, records) {
    VEC_PUSH(arena, &moved, *record);
    VEC_LAST(&moved)->site += record->site == NO_INDEX ? 0 : by;
  }
  *records = moved;
}

void model_join(Arena *arena, Model *joined, const Model *from, const uint32_t *originals) {
  VEC_APPEND(arena, &joined->python.copies, &from->python.copies);
  uint32_t first_site = joined->tuning_sites.count;
  uint32_t *places = no_indices(arena, from->kernels.count);
  for (uint32_t i = 0; i < joined->kernels.count && from->tuning_sites.count; i++) {
    if (originals[i] == NO_INDEX)
      continue;
    places[originals[i]] = MIN(places[originals[i]], i);
    Kernel *kernel = &joined->kernels.items[i];
    TraceRecords *lists[] = {&kernel->raw.compiles, &kernel->raw.launches, &kernel->parsed.compiles,
                             &kernel->parsed.launches};
    for (size_t list = 0; first_site && list < COUNT_OF(lists); list++)
      move_sites(arena, lists[list], first_site);
  }
  VEC_EACH (const TuningSite, site, &from->tuning_sites) {
    TuningSite moved = *site;
    moved.kernels = (U32Vec){0};
    VEC_EACH (const uint32_t, kernel, &site->kernels)
      if (places[*kernel] != NO_INDEX)
        VEC_PUSH(arena, &moved.kernels, places[*kernel]);
    move_sites(arena, &moved.results, first_site);
    VEC_PUSH(arena, &joined->tuning_sites, moved);
  }
}
