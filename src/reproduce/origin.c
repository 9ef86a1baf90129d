#include "reproduce/origin.h"

#include "model/stack.h"

static bool is_direct(Stack stack) {
  VEC_EACH (const StackFrame, frame, &stack)
    if (str_ends(frame->file, S("triton/runtime/jit.py")))
      return false;
  return stack.count > 0;
}

Origin origin_of(KernelView *view) {
  static const char *const skipped[] = {"\"stack\"", "\"source_mappings\"", NULL};
  Arena *arena = view_arena(view);
  const TraceRecord *compile = kernel_events(view_kernel(view))->compiles.items;
  if (!compile)
    return (Origin){0};
  const Json *event = record_read_without_stages(arena, compile, skipped, view_warnings(view)).root;
  const Json *source = json_get(json_get(event, "payload"), "python_source");
  // Without the first, the trace holds the function alone, or else its file from the top.
  Figure start = json_integer(json_get(source, "start_line"));
  return (Origin){is_direct(stack_of_event(arena, event)),
                  figure_or(json_integer(json_get(source, "function_start_line")),
                            (Figure){start.value, start.value > 1})};
}
