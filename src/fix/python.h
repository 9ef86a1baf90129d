// Runs a module of python/irlens_hook/ that reads a plan and writes results, both as JSON.
#pragma once

#include "capture/child.h"
#include "io/json.h"

// Why work has ended early. The zero Halt says that it has not.
typedef struct {
  Str error;  // as a sentence without its full stop
  int signal; // with which the user interrupted it
} Halt;

static inline bool has_halted(Halt halt) {
  return halt.error.len || halt.signal;
}

typedef struct {
  ChildEnd end;
  const Json *results; // NULL unless it ran to its end
  Halt halt;
} PythonRun;

// A string among the results, ending in NUL; the zero Str if there is none.
Str result_text(Arena *arena, const Json *object, const char *key);
// The hook must be on PYTHONPATH. Both files are kept in `folder`, which the plan may name.
PythonRun python_run(Arena *arena, const char *python, const char *module, Str folder, Str plan);
