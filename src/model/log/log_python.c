#include "model/log/log_python.h"

#include "ir/mlir_loc.h"
#include "model/python_check.h"

static CompiledFrom first_dump(LogPython *python) {
  const Pipeline *pipeline = python->pipeline;
  CompiledFrom ir = {pipeline && pipeline->kernel.len ? pipeline->kernel : S("the kernel")};
  Transition whole = pipeline ? pipeline->passes.items[0].whole : (Transition){NO_INDEX, NO_INDEX};
  SnapshotId first = whole.before == NO_INDEX ? whole.after : whole.before;
  if (!snapshot_is_mlir(python->log, first))
    return ir;
  Arena *arena = &python->arena;
  ir.module = mlir_parse(arena, snapshot_load(arena, python->log, first, python->warnings));
  ir.map = mlir_source_map(arena, ir.module);
  return ir;
}

Str log_python_line(LogPython *python, const Pipeline *pipeline, const char *input,
                    const Frame *frame) {
  if (!frame)
    return (Str){0};
  if (pipeline != python->pipeline) {
    log_python_free(python);
    python->pipeline = pipeline;
  }
  Arena *arena = &python->arena;
  const PythonFinder *finder = &python->log->model->python;
  uint32_t index = intern(arena, &python->paths, frame->file);
  if (index == python->files.count) {
    Str path = python->paths.texts.items[index];
    FoundPython found = python_find(arena, finder, path, input, python->warnings);
    CompiledFrom ir = found.text.ptr && !found.is_copy ? first_dump(python) : (CompiledFrom){0};
    VEC_PUSH(arena, &python->files, python_check(arena, path, found, &ir, python->warnings));
  }
  return str_trim(python_quote(finder, python->files.items[index], frame->line));
}

void log_python_free(LogPython *python) {
  arena_free(&python->arena);
  *python = (LogPython){python->log, python->warnings};
}
