// All that came through one autotuning site, gathered as TritonParse's format wants it.
#pragma once

#include "analysis/launch/tuning.h"
#include "tritonparse/launch_diff.h"

// A kernel that came through it. Each value is JSON.
typedef struct {
  KernelView *view;
  Str hash;
  Spreads options;   // those that Triton's configs set
  Spreads arguments; // over the groups of its launches
} SessionConfig;

typedef VEC(SessionConfig) SessionConfigs;

typedef struct {
  const TraceRecord *first, *first_compile, *result; // the last two may be NULL
  SessionConfigs compiled, launched;
  U32Vec benchmarks, runs; // occurrence ids
  Interner groups;         // of launch_group
  Str winner_group;
  uint32_t winner; // a kernel, or NO_INDEX
  // Over one launch of each group:
  LaunchDiff diff;
  Interner argument_names;
} Session;

// In `out->arena`.
Session session_at(const Emitter *out, uint32_t site);
// The field "autotune_args_summary".
void emit_argument_summary(Emitter *out, const Session *session);
// The field "compilation_config_params".
void emit_config_options(JsonWriter *json, const SessionConfig *config);
