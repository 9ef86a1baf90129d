// Compiles recipes into a new capture, with python/irlens_hook/replay/, a process for each.
#pragma once

#include "capture/session.h"
#include "fix/python.h"
#include "fix/recipe.h"

typedef struct {
  const Recipe *recipe;
  Str patch;        // as the patcher describes it; may be empty
  bool is_baseline; // it is not compiled if it would have the recorded hash
} ReplayJob;

typedef VEC(ReplayJob) ReplayJobs;

// An argument or an option, and the values to compile it with, as Python literals or bare words.
typedef struct {
  Str name;
  StrVec values;
} Sweep;

typedef VEC(Sweep) Sweeps;

typedef struct {
  const char *python, *folder;
  Gpu target;
  unsigned processes;
  bool dumps_passes;
  bool keeps_jobs_apart; // each has its launches in its own folder, out of their order
  bool is_quiet;         // what the compiler prints is dropped
  Sweeps sweeps;         // each job is compiled for every combination of those that it has
  StrVec losses;         // the kernels that have no job, for the capture to warn of
} ReplayOptions;

typedef struct {
  uint32_t job;
  Str settings; // its part of the sweep, as "BLOCK=64 num_warps=2"
  Str error;    // empty if it compiled
  Str folder;   // of its process; empty for a baseline that was not compiled
} ReplayResult;

typedef struct {
  Halt halt;                       // then nothing was compiled
  bool lacks_triton, kept_earlier; // see CaptureOutcome
  VEC(ReplayResult) results;
} Replay;

// The environment is as it was afterwards.
Replay replay_run(Arena *arena, ReplayJobs jobs, const ReplayOptions *options, Warnings *warnings);
