#include "model/stack.h"

#include "base/buf.h"
#include "io/file.h"

Stack stack_parse(Arena *arena, Str text) {
  Stack stack = {0};
  if (!str_starts(text, S("[")))
    return stack;
  const Json *root = json_parse(arena, arena_printf(arena, "{\"\":%.*s}", STR_ARG(text))).root;
  JSON_EACH (frame, root ? root->first : NULL)
    VEC_PUSH(arena, &stack,
             (StackFrame){.file = json_text(arena, json_get(frame, "filename")),
                          .function = json_text(arena, json_get(frame, "name")),
                          .text = json_text(arena, json_get(frame, "loc")),
                          .line = json_integer(json_get(frame, "line")).value});
  return stack;
}

Stack stack_of_event(Arena *arena, const Json *event) {
  const Json *list = json_get(event, "stack");
  return list ? stack_parse(arena, list->raw) : (Stack){0};
}

bool stack_frame_is_library(const StackFrame *frame) {
  static const Str marks[] = {
      S_INIT("/triton/runtime/"),   S_INIT("/triton/compiler/"),
      S_INIT("/triton/backends/"),  S_INIT("/triton/knobs.py"),
      S_INIT("/triton/testing.py"), S_INIT("-packages/torch/"),
      S_INIT("/torch/_inductor/"),  S_INIT("/torch/_dynamo/"),
      S_INIT("/torch/_functorch/"), S_INIT("/structured_logging.py"),
      S_INIT("/irlens_hook/"),      S_INIT("<frozen "),
      S_INIT("<string>"),           S_INIT("/irlens/_capture.py"),
  };
  if (str_contains_any(frame->file, marks, COUNT_OF(marks)))
    return true;
  return (str_contains(frame->file, S("/lib/python3.")) ||
          str_contains(frame->file, S("/lib64/python3."))) &&
         !str_contains(frame->file, S("-packages/"));
}

Stack stack_of_user(Stack stack) {
  uint32_t count = stack.count;
  while (count && stack_frame_is_library(&stack.items[count - 1]))
    count--;
  stack.count = count ? count : stack.count;
  return stack;
}

Str stack_place(Arena *arena, Stack stack) {
  if (!stack.count)
    return (Str){0};
  stack = stack_of_user(stack);
  const StackFrame *frame = VEC_LAST(&stack);
  return arena_printf(arena, "%.*s:%lld", STR_ARG(path_base(frame->file)), (long long)frame->line);
}

uint64_t stack_hash(Stack stack) {
  Buf places = {0};
  VEC_EACH (const StackFrame, frame, &stack)
    buf_printf(&places, "%.*s:%lld\n", STR_ARG(frame->file), (long long)frame->line);
  uint64_t hash = str_hash(buf_str(&places));
  buf_free(&places);
  return hash;
}

static const struct {
  Str file, benchmark;
  bool is_inductor;
} tuners[] = {
    {S_INIT("triton/runtime/autotuner.py"), S_INIT("_bench")},
    {S_INIT("_inductor/runtime/triton_heuristics.py"), S_INIT("bench"), true},
};

TunerCall stack_tuner_call(Stack stack) {
  TunerCall call = {0};
  for (uint32_t i = stack.count; i-- > 0;)
    for (size_t t = 0; t < COUNT_OF(tuners); t++) {
      const StackFrame *frame = &stack.items[i];
      bool is_benchmark = str_eq(frame->function, tuners[t].benchmark);
      if (str_ends(frame->file, tuners[t].file) &&
          (is_benchmark || str_eq(frame->function, S("run"))))
        call = (TunerCall){i, call.is_benchmark || is_benchmark, tuners[t].is_inductor};
    }
  return call;
}

bool stack_may_hold_tuner(Str text) {
  return str_contains(text, S("autotuner.py")) || str_contains(text, S("triton_heuristics.py"));
}
