#include "fix/replay.h"

#include "io/file.h"
#include "io/json_writer.h"
#include "model/capture.h"

#include <stdlib.h>

static Str plan_of(Arena *arena, ReplayJobs jobs, const ReplayOptions *options, Str capture) {
  JsonWriter *json = json_open(arena);
  json_string(json, "capture", capture);
  json_int(json, "processes", options->processes);
  json_bool(json, "apart", options->keeps_jobs_apart);
  json_bool(json, "quiet", options->is_quiet);
  json_strings(json, "losses", options->losses);
  JSON_OBJECTS (json, "sweeps", const Sweep, sweep, &options->sweeps) {
    json_string(json, "name", sweep->name);
    json_strings(json, "values", sweep->values);
  }
  JSON_OBJECTS (json, "jobs", const ReplayJob, job, &jobs) {
    json_raw(json, "recipe", job->recipe->json);
    json_raw(json, "patch", job->patch.len ? job->patch : S("{}"));
    json_bool(json, "is_baseline", job->is_baseline);
  }
  return json_close(json, arena);
}

static void read_results(Arena *arena, const Json *results, uint32_t jobs, Str capture,
                         Replay *replay) {
  Str processes = path_join(arena, capture, S(CAPTURE_PROCESSES));
  replay->lacks_triton = json_is_true(json_get(results, "lacks_triton"));
  replay->halt.error = result_text(arena, results, "error");
  JSON_EACH (each, json_get(results, "results")) {
    Str process = json_text(arena, json_get(each, "process"));
    ReplayResult result = {(uint32_t)json_integer(json_get(each, "job")).value,
                           result_text(arena, each, "settings"), result_text(arena, each, "error"),
                           process.len ? path_join(arena, processes, process) : process};
    if (result.job < jobs)
      VEC_PUSH(arena, &replay->results, result);
  }
}

static Replay run_in(Arena *arena, const CaptureSession *session, ReplayJobs jobs,
                     const ReplayOptions *options, Warnings *warnings) {
  unsetenv("IRLENS_CAPTURE"); // it attaches the hook itself
  PythonRun run = python_run(arena, options->python, "irlens_hook.replay",
                             path_join(arena, session->folder, S(CAPTURE_SCRATCH "/replay")),
                             plan_of(arena, jobs, options, session->recording));
  Replay replay = {run.halt};
  if (run.results)
    read_results(arena, run.results, jobs.count, session->folder, &replay);
  // Unlike a program's run, half of this is worth nothing.
  if (has_halted(replay.halt) || replay.lacks_triton) {
    capture_abandon(arena, session);
    return replay;
  }
  CaptureOutcome outcome = capture_end(arena, session, run.end, warnings);
  replay.kept_earlier = outcome.kept_earlier;
  if (outcome.error)
    replay.halt.error =
        arena_printf(arena, "cannot write %s: %s", options->folder, strerror(outcome.error));
  disassemble(arena, outcome.sass, options->processes, warnings);
  return replay;
}

Replay replay_run(Arena *arena, ReplayJobs jobs, const ReplayOptions *options, Warnings *warnings) {
  const char *path = getenv("PYTHONPATH");
  Str path_before = path ? arena_str(arena, str_of(path)) : (Str){0};
  CaptureOptions capture = {.program = path_base(str_of(options->python)),
                            .target = options->target,
                            .dumps_passes = options->dumps_passes,
                            .max_launches = INT32_MAX};
  CaptureSession session = capture_begin(arena, options->folder, &capture);
  Replay replay = session.error
                      ? (Replay){{arena_printf(arena, "%s %s", options->folder, session.error)}}
                      : run_in(arena, &session, jobs, options, warnings);
  path_before.ptr ? setenv("PYTHONPATH", path_before.ptr, true) : unsetenv("PYTHONPATH");
  return replay;
}
