#include "analysis/launch/torch_frame.h"

#include "io/file.h"
#include "io/lines.h"
#include "model/stack.h"

Str torch_frame_text(Arena *arena, TorchFrame frame) {
  if (!torch_frame_is_known(frame))
    return (Str){0};
  Buf text = {0};
  if (frame.compiled_autograd_id.known)
    buf_printf(&text, "!%lld/", (long long)frame.compiled_autograd_id.value);
  buf_printf(&text, "%lld/%lld", (long long)frame.frame_id.value,
             (long long)frame.frame_compile_id.value);
  if (frame.attempt.value)
    buf_printf(&text, "_%lld", (long long)frame.attempt.value);
  return buf_finish(&text, arena);
}

static TorchFrame frame_in(const Json *object) {
  return (TorchFrame){json_integer(json_get(object, "frame_id")),
                      json_integer(json_get(object, "frame_compile_id")),
                      json_integer(json_get(object, "attempt")),
                      json_integer(json_get(object, "compiled_autograd_id"))};
}

// log ::= (glog-prefix `] ` json-object newline (tab payload newline)*)*
static void read_log(Arena *arena, TorchLogs *logs, Stream *stream) {
  Arena scratch = {0};
  bool in_output_code = false;
  for (Line line; lines_next(stream, &line); arena_reset(&scratch)) {
    Str text = line.text;
    if (!str_starts(text, S("\t"))) {
      const Json *header = str_contains(text, S("\"inductor_output_code\""))
                               ? json_parse(&scratch, str_after(text, S("] "))).root
                               : NULL;
      in_output_code = json_get(header, "inductor_output_code");
      if (in_output_code)
        VEC_PUSH(arena, &logs->frames, frame_in(header));
    } else if (in_output_code && str_eat(&text, S("\t# kernel path: "))) {
      *map_at(arena, &logs->by_kernel_path, arena_str(arena, str_trim(text))) =
          logs->frames.count - 1;
    }
  }
  arena_free(&scratch);
}

bool torch_logs_add(Arena *arena, TorchLogs *logs, const char *folder, Warnings *warnings) {
  StrVec names = {0};
  if (!folder_list(arena, folder, &names))
    return false;
  VEC_EACH (const Str, name, &names) {
    if (!str_contains(*name, S("dedicated_log_torch_trace_")) ||
        !str_eq(path_extension(*name), S("log")))
      continue;
    const char *path = path_join(arena, str_of(folder), *name).ptr;
    Stream *stream = path_is_file(path) ? stream_open(path, warnings) : NULL;
    if (stream) {
      read_log(arena, logs, stream);
      stream_close(stream);
    }
  }
  return true;
}

TorchLogs torch_logs_beside(Arena *arena, const Model *model, Warnings *warnings) {
  TorchLogs logs = {0};
  Interner folders = {0};
  for (uint32_t i = 0; i < model->traces.count; i++)
    intern(arena, &folders, path_folder(str_of(model->traces.items[i]->path)));
  VEC_EACH (const Str, folder, &folders.texts)
    torch_logs_add(arena, &logs, folder->ptr, warnings);
  return logs;
}

static TorchFrame frame_in_logs(Arena *arena, const Json *event, const TorchLogs *logs) {
  const Json *source = json_get(json_get(event, "payload"), "python_source");
  if (!logs->frames.count)
    return (TorchFrame){0};
  uint32_t id = map_get(&logs->by_kernel_path, json_text(arena, json_get(source, "file_path")));
  Stack stack = id == NO_INDEX ? stack_of_event(arena, event) : (Stack){0};
  for (uint32_t i = 0; i < stack.count && id == NO_INDEX; i++)
    id = map_get(&logs->by_kernel_path, stack.items[i].file);
  return id == NO_INDEX ? (TorchFrame){0} : logs->frames.items[id];
}

static Figure take_id(Str *name, Str label) {
  int64_t id;
  return str_eat(name, label) && str_take_i64(name, &id) ? figure_of(id) : (Figure){0};
}

// name ::= `f` id `_fc` id `_a` id `_cai` (id | `-`)
static TorchFrame frame_in_name(Str name) {
  TorchFrame frame = {.frame_id = take_id(&name, S("f"))};
  frame.frame_compile_id = take_id(&name, S("_fc"));
  frame.attempt = take_id(&name, S("_a"));
  frame.compiled_autograd_id = take_id(&name, S("_cai"));
  return frame.frame_id.known && frame.attempt.known ? frame : (TorchFrame){0};
}

TorchFrame torch_frame_of(Arena *arena, const Json *event, const TraceFile *file,
                          const TorchLogs *logs) {
  TorchFrame frame = frame_in(json_get(json_get(event, "payload"), "pt_info"));
  if (!torch_frame_is_known(frame))
    frame = frame_in_logs(arena, event, logs);
  return torch_frame_is_known(frame) ? frame : frame_in_name(path_base(str_of(file->path)));
}
