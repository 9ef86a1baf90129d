#include "fix/python.h"

#include "io/file.h"
#include "io/signals.h"

#include <errno.h>
#include <stdlib.h>

PythonRun python_run(Arena *arena, const char *python, const char *module, Str folder, Str plan) {
  const char *plan_path = path_join(arena, folder, S("plan.json")).ptr;
  const char *results_path = path_join(arena, folder, S("results.json")).ptr;
  if (signals_are_waiting())
    return (PythonRun){.halt.signal = SIGINT};
  if (!folder_make(arena, folder) || !file_replace(plan_path, &plan, 1))
    return (PythonRun){.halt.error =
                           arena_printf(arena, "cannot write %s: %s", plan_path, strerror(errno))};
  // Else `-m` would let a file of the current folder stand in for a module.
  setenv("PYTHONSAFEPATH", "1", true);
  const char *argv[] = {python, "-m", module, plan_path, results_path, NULL};
  PythonRun run = {child_run((char *const *)argv)};
  // Python ends with 128 and the signal's number, once it has stopped its compiles.
  int handled = run.end.status - 128;
  if (run.end.was_interrupted)
    run.halt.signal = run.end.signal                            ? run.end.signal
                      : handled == SIGTERM || handled == SIGHUP ? handled
                                                                : SIGINT;
  if (!run.end.status)
    run.results = json_parse(arena, file_read(arena, results_path, INT32_MAX)).root;
  if (run.end.error)
    run.halt.error = arena_printf(arena, "cannot run %s: %s", python, strerror(run.end.error));
  else if (!run.results)
    run.halt.error =
        arena_printf(arena, "%s ended with status %d, and gave no results", python, run.end.status);
  return run;
}

Str result_text(Arena *arena, const Json *object, const char *key) {
  const Json *value = json_get(object, key);
  return value && value->kind == JSON_STRING ? arena_str(arena, json_text(arena, value)) : (Str){0};
}
