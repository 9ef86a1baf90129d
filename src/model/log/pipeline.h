// What a compiler's pass dumps say: pipelines of pass runs, each with the IR before and after it.
//
// Reading a log only indexes it. The IR stays in the file as snapshots, which any number of
// threads may load at once, so memory follows the largest dump and not the log.
#pragma once

#include "diff/text.h"
#include "model/model.h"

// One state of the IR. NO_INDEX stands for a state that the log does not show. Equal ids mean
// equal text; different ids may still have equal text.
typedef uint32_t SnapshotId;

typedef struct {
  SnapshotId before, after;
} Transition;

// A dump that a pass printed of its own accord, partway through its work.
typedef struct {
  Str name;
  Transition ir; // from the step before, or from the start of the pass
} PassStep;

typedef enum { ANSWER_UNKNOWN, ANSWER_NO, ANSWER_YES } Answer;

// One run of one pass on one op.
typedef struct {
  Str name;     // "TritonGPUCoalesce"
  Str argument; // "tritongpu-coalesce"; empty where the log does not say: see pass_label
  Str options;  // the inside of the braces in `Name: pass{options}`
  Str symbol;   // the function, or other nested op, that it ran on; empty for the whole module
  // Tells the op that it ran on from its siblings, which may share a name or have none. Empty if
  // the dump is of the outermost module.
  Str part;
  uint64_t line; // of its first header
  const char *path;
  // The run that this one is a part of, as the inliner runs the canonicalizer, or NO_INDEX. The
  // parent comes first, and its change includes its children's, so the runs without a parent tell
  // the whole story once.
  uint32_t parent;
  bool is_after_only; // no dump marks its start, so the runs that it ran have no parent
  bool is_on_loop;    // LLVM prints just that loop's blocks, so `whole` holds no more than they

  // The whole module, with dumps of single functions spliced in. Each side may be unknown, and
  // the last pass's `after` may be a kernel's LLVM IR although its `before` is MLIR.
  Transition whole;
  // The smallest pair of texts that holds the change: compare and show these. Where both are
  // known they have the same syntax.
  Transition focus;
  bool inexact;    // the texts may hold another pass's work too, or miss some of this one's
  bool is_partial; // they may miss some, so equal texts prove nothing
  // Set where the log tells whether it changed the IR, without showing how.
  Answer stated_change;

  bool failed;
  Str diagnostic; // the errors printed while it ran
  VEC(PassStep) steps;
} Pass;

// One compile.
typedef struct {
  Str kernel;             // its first public function; may be empty
  uint32_t joined_kernel; // the model's kernel that it produced, or NO_INDEX
  // The last pass that failed, or NO_INDEX. Those around it then fail too, and come before it.
  uint32_t failed_run;
  VEC(Pass) passes; // in log order; never empty
} Pipeline;

// Text between two dumps, where debug records and diagnostics are.
typedef struct {
  Blob text;
  uint64_t line;
  uint32_t pipeline, pass; // what was running, or NO_INDEX
  Str prefix;              // a launcher's tag on its lines
  bool ends_file;
  bool follows_triton_ir; // the dump before it is TTIR or TTGIR
} LogGap;

// See dump.h.
typedef struct Dump Dump;
typedef struct Snapshot Snapshot;
typedef VEC(Dump *) Dumps;

typedef struct PassLog {
  const Model *model;
  VEC(Pipeline) pipelines; // in the order of the model's logs
  VEC(LogGap) gaps;
  bool has_start; // the starting IR was given, and could be read
  Arena *arena;
  Dumps dumps;
  VEC(Snapshot) snapshots; // by SnapshotId
  Interner unit_keys;
  uint64_t (*stage_meanings)[STAGE_COUNT]; // for each of the model's kernels; 0 until needed
} PassLog;

// Indexes all the logs of `model`, which must outlive the result. `start_ir` is the path of the IR
// that the compiler was given, or empty.
PassLog *pass_log_read(Arena *arena, const Model *model, Str start_ir, unsigned jobs,
                       Warnings *warnings);

DiffSyntax snapshot_syntax(const PassLog *log, SnapshotId id);
// The one dump that it is; NULL if it is put together from several.
const Dump *snapshot_dump(const PassLog *log, SnapshotId id);
// Roughly how many bytes snapshot_load will return, for sharing out work.
uint64_t snapshot_weight(const PassLog *log, SnapshotId id);
// The IR as a file that the opt tool reads. The zero Str for NO_INDEX, or with a warning.
Str snapshot_load(Arena *arena, const PassLog *log, SnapshotId id, Warnings *warnings);
// The same, ready to compare; NULL for the zero Str.
DiffText *snapshot_prepare(Arena *arena, const PassLog *log, SnapshotId id, Warnings *warnings);

static inline bool snapshot_is_mlir(const PassLog *log, SnapshotId id) {
  return id != NO_INDEX && snapshot_syntax(log, id) == DIFF_MLIR;
}
static inline bool transition_is_known(Transition transition) {
  return transition.before != NO_INDEX && transition.after != NO_INDEX;
}
// The kernel that it produced, or NULL.
static inline const Kernel *pipeline_kernel(const PassLog *log, const Pipeline *pipeline) {
  uint32_t kernel = pipeline->joined_kernel;
  return kernel == NO_INDEX ? NULL : &log->model->kernels.items[kernel];
}
// The pass that was running, or NULL.
static inline const Pass *gap_pass(const PassLog *log, const LogGap *gap) {
  return gap->pass == NO_INDEX ? NULL
                               : &log->pipelines.items[gap->pipeline].passes.items[gap->pass];
}
// The argument, or the name where there is none.
static inline Str pass_label(const Pass *pass) {
  return pass->argument.len ? pass->argument : pass->name;
}
// Whether it only tidies up: canonicalize, CSE, DCE and the like.
bool pass_is_cleanup(const Pass *pass);
