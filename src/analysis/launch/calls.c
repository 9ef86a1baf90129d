#include "analysis/launch/calls.h"

#include "analysis/launch/distinct.h"
#include "base/keys.h"

static const void *find_calls(KernelView *view, Stage stage) {
  (void)stage;
  Arena *arena = view_arena(view), scratch = {0};
  Calls *calls = ARENA_NEW(arena, Calls, 1);
  const TraceRecords *records = &kernel_events(view_kernel(view))->launches;
  const uint32_t *id_of = distinct_launches(view)->id_of;
  KeyTable seen = key_table(arena, records->count);
  VEC_EACH (const TraceRecord, record, records) {
    Launch launch = launch_read(&scratch, record, view_warnings(view));
    uint64_t key = key_mix(stack_hash(stack_of_event(&scratch, launch.record)),
                           id_of[record - records->items]);
    uint32_t group = launch.record ? key_add(&seen, key) : NO_INDEX;
    if (group == calls->count) {
      launch = launch_read(arena, record, view_warnings(view));
      VEC_PUSH(arena, calls, (Call){launch, stack_of_event(arena, launch.record), record->order});
    }
    if (group != NO_INDEX)
      calls->items[group].count++;
    arena_reset(&scratch);
  }
  arena_free(&scratch);
  return calls;
}

const Calls *calls_of(KernelView *view) {
  return view_fact(view, find_calls, STAGE_COUNT);
}
