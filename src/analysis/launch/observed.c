#include "analysis/launch/observed.h"

#include "analysis/launch/units.h"
#include "base/english.h"

enum { MAX_VALUES_SHOWN = 3 };

static Str observe(Arena *arena, const Json *info, Observation what) {
  if (what == OBSERVE_SIZE)
    return bytes_text(arena, json_integer(json_get(info, "memory_usage")));
  Figure alignment = argument_alignment(info);
  if (what == OBSERVE_ALIGNMENT && alignment.known)
    return arena_printf(arena, "aligned to %d byte%s", (int)alignment.value,
                        plural_s(alignment.value));
  return argument_text(arena, info);
}

static StrVec sample_values(KernelView *view, Str parameter, Observation what) {
  Interner values = {0};
  Arena scratch = {0};
  VEC_EACH (const Launch, launch, view_launch_sample(view)) {
    Str text = observe(&scratch, launch_member(launch, parameter).info, what);
    if (text.len)
      intern(view_arena(view), &values, text);
  }
  arena_free(&scratch);
  return values.texts;
}

Str observed_argument(KernelView *view, Str parameter, Observation what) {
  const TraceRecords *launches = &kernel_events(view_kernel(view))->launches;
  StrVec values = sample_values(view, parameter, what);
  if (!values.count)
    return (Str){0};
  Buf text = {0};
  buf_printf(&text, "`%.*s` %s ", STR_ARG(parameter), what == OBSERVE_SIZE ? "held" : "was");
  for (uint32_t i = 0; i < MIN(values.count, MAX_VALUES_SHOWN); i++)
    buf_printf(&text, "%s%.*s", list_joint(i, values.count, " or "), STR_ARG(values.items[i]));
  if (values.count > MAX_VALUES_SHOWN)
    buf_printf(&text, " or one of %u more", values.count - MAX_VALUES_SHOWN);
  if (launches->count > view_launch_sample(view)->count)
    buf_printf(&text, " in a sample of the %u launches", launches->count);
  else if (values.count > 1)
    buf_printf(&text, " in the %u launches", launches->count);
  buf_add(&text, S(" here"));
  return buf_finish(&text, view_arena(view));
}
