// Everything that some paths hold: kernels, logs and profiles. Loading only indexes them.
#pragma once

#include "base/progress.h"
#include "model/kernel.h"
#include "model/members.h"
#include "model/python.h"
#include "target/card.h"
#include "target/target.h"

// One of a capture's.
typedef struct {
  Str folder, kernel;
  Str note;    // its failure.txt
  Str warning; // that loading gave
} UnfinishedCompile;

typedef struct {
  Arena arena;
  Spool spool;
  Members members; // of the archives among the paths
  Warnings warnings;
  VEC(Kernel) kernels; // in the order found, one for each hash
  Blobs logs;          // files of pass dumps or debug records, in the order found
  Blobs transcripts;   // files that hold the compiler's messages, and no pass dumps
  Blobs baselines;     // of `irlens check`, that were named
  VEC(const struct Timings *) profiles; // see timings.h
  VEC(UnfinishedCompile) unfinished;
  Map kernel_by_hash;
  Map kernel_by_folder; // the first in each
  VEC(TraceFile *) traces;
  VEC(TuningSite) tuning_sites;
  Map tuning_site_by_key;
  Interner site_kernel_pairs;
  uint32_t raw_event_count;
  PythonFinder python;
  bool keeps_files_whole;     // though they hold several kernels, as MLIR test files do
  TargetClaim asked;          // by the user's options
  const Card *asked_card;     // likewise; may be NULL
  const char *ignored_folder; // that loading leaves out; may be NULL
  Progress *progress;         // may be NULL
  struct Store *store;        // what one view leaves for the next; may be NULL
} Model;

Model *model_new(void);
void model_free(Model *model);

// Adds a kernel, or merges it into the one with the same hash. Its text must be in `model->arena`.
// Returns its index.
uint32_t model_add_kernel(Model *model, const Kernel *kernel);

// Whether it holds something to show that is no kernel: a log, or the compiler's messages.
bool model_has_reports(const Model *model);

// Whether it holds a profiler's times, and nothing else.
bool model_has_only_times(const Model *model);

// Appends the paths of the traces, profiles, logs and kernels' files that were loaded.
void model_list_files(Arena *arena, const Model *model, StrVec *paths);
