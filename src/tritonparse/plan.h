// Which events go into which file of TritonParse's parsed format, and how they are numbered.
#pragma once

#include "analysis/launch/torch_frame.h"
#include "model/each.h"

typedef struct {
  const TraceRecord *record;
  uint32_t occurrence; // among the rank's events
  uint32_t index;      // among the rank's launches; NO_INDEX for a compilation
} PlannedEvent;

// One kernel in one rank.
typedef struct {
  uint32_t kernel;
  uint32_t file;            // in the rank
  PlannedEvent compile;     // it has no record if no trace holds one
  uint32_t next_occurrence; // for the events worked out from its launches
  VEC(PlannedEvent) launches;
} PlannedKernel;

typedef struct {
  Str name;
  bool is_mapped; // it holds the kernels of no torch.compile frame
  U32Vec kernels; // in the rank
  U32Vec sites;   // the model's tuning sites
  uint32_t next_occurrence;
} PlannedFile;

typedef struct {
  Figure rank;
  const TraceFile *first_input;
  VEC(PlannedKernel) kernels; // by rising index in the model
  VEC(PlannedFile) files;
} PlannedRank;

typedef struct {
  const Model *model;
  VEC(PlannedRank) ranks;     // rising, then that of the processes without one
  uint32_t *first_benchmarks; // for each tuning site, the `order` of its first benchmark launch
} Plan;

typedef struct {
  bool joins_ranks; // a process's records from before it had a rank go to that rank
  bool by_rank;
  Figure rank;
  const TorchLogs *logs;
} PlanOptions;

Plan plan_output(KernelSet set, const PlanOptions *options);
// False where TorchInductor launches a kernel without tuning it.
bool plan_has_site(const Plan *plan, uint32_t site);
// These return NULL for what the rank does not hold.
const PlannedKernel *planned_kernel(const PlannedRank *rank, uint32_t kernel);
const PlannedEvent *planned_launch(const PlannedKernel *kernel, const TraceRecord *record);
