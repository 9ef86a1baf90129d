// One compiled kernel: what is known of it at once, and where to read the rest. See view.h.
#pragma once

#include "base/figure.h"
#include "io/blob.h"
#include "io/json.h"
#include "model/record.h"
#include "model/stage.h"

// How much of a hash is shown.
enum { KERNEL_SHORT_HASH = 8 };

// The kernel's Python as a trace recorded it: its function, or its whole file.
typedef struct {
  Str path;
  uint32_t first_line;
  Blob code;
} RecordedPython;

// What traces saw of a kernel, in the order read.
typedef struct {
  TraceRecords compiles; // cache hits included
  TraceRecords launches;
} KernelEvents;

// What a recorded launch stands for.
typedef struct {
  uint32_t calls; // by the program; none for the autotuner's
  double load;    // their work, counted in launches like this one
} LaunchRole;

// Why a variant is taken for its autotuner's choice, where no GPU timed the configs.
typedef enum { PICK_NONE, PICK_FIRST, PICK_ESTIMATE, PICK_PROFILE } Pick;

typedef struct {
  Str name;
  Str hash;           // empty without metadata
  Str triton_version; // empty if not recorded, as before 3.2
  Str origin;         // the folder or file that it came from
  Gpu target;
  Figure num_warps, num_stages, num_ctas, warp_size, shared_bytes;
  KernelEvents raw, parsed; // apart, because a trace and its parsed form hold the same events
  bool launches_traced;     // a trace that names it also records launches
  Blob stages[STAGE_COUNT];
  Blob metadata;   // Triton's JSON
  Blob provenance; // the hook's; see provenance.h
  RecordedPython python;
  // See analysis/cost/choice.h.
  Pick pick;
  const LaunchRole *roles; // in step with its launches; NULL if each is as recorded
} Kernel;

static inline bool kernel_has(const Kernel *kernel, Stage stage) {
  return kernel->stages[stage].path != NULL;
}

// Those of its stages that are text, in order.
StrVec kernel_stage_names(Arena *arena, const Kernel *kernel);
// Takes the name, hash, target and options from Triton's metadata, copying them into `arena`.
void kernel_read_metadata(Arena *arena, Kernel *kernel, const Json *metadata);
// Fills what `kernel` lacks from another sighting of it, which has no events.
void kernel_merge(Kernel *kernel, const Kernel *other);
// The fuller of `raw` and `parsed`.
const KernelEvents *kernel_events(const Kernel *kernel);
// Unknown unless it came from a trace that records launches.
Figure kernel_launches(const Kernel *kernel);
LaunchRole kernel_launch_role(const Kernel *kernel, uint32_t launch);
