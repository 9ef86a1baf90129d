// The small record of a kernel by which two builds of it are compared, and which a baseline stores.
//
// Nothing that is compared depends on a line number or a file's name. Sources and causes serve
// only the messages, and a scorecard from a baseline file has none.
#pragma once

#include "analysis/cost/estimate.h"
#include "analysis/findings/finding.h"

// Each is empty if unknown.
typedef struct {
  Str triton, llvm, ptxas;
} Toolchain;

Toolchain toolchain_of(Arena *arena, KernelView *view);
// "Triton 3.6.0 to 3.9.0, LLVM 22.0.0git to 24.0.0git"; empty unless a part that both know differs.
Str toolchain_change_text(Arena *arena, Toolchain from, Toolchain to);

// What a launch asks of the GPU, which explains a change in its time.
typedef enum { LOAD_PROGRAMS, LOAD_INSTRUCTIONS, LOAD_DRAM, LOAD_L2, LOAD_COUNT } Load;

// So few keep a baseline small.
enum { SCORED_SHAPES = 3 };

// A launch is known by its arguments, whatever the kernel's names, blocks and grid are.
typedef struct {
  Str sizes;    // of its largest tensors: "64x4096 4096"
  Str integers; // a hash of those that are no constants
  double calls;
  // NaN without an estimate. `filled_us` is its share of a launch that is repeated until it fills
  // the GPU, so it shows what a small test's fixed costs hide.
  double us, filled_us;
  bool is_lower_bound;
  Str bound;
  double loads[LOAD_COUNT];
} ScoredLaunch;

// Where something is, and why.
typedef struct {
  Source source;
  CauseVec causes; // only their names and reasons
} Grounds;

// In `arena`. `causes` may be NULL.
Grounds grounds_of(Arena *arena, Source source, const CauseVec *causes);

typedef struct {
  AccessKind kind;
  Str tensor; // the parameter that it goes through; empty if there is none
  bool has_width;
  Figure bits;
  Figure is_special; // a buffer op on AMD, block IO on Intel; unknown where neither can be
  Grounds width, special;
} ScoredAccess;

typedef VEC(ScoredAccess) ScoredAccesses;

typedef struct {
  Str instruction;
  bool is_matrix;
  int64_t rate; // FLOPs in a clock of one multiprocessor; 0 if unknown
  Grounds grounds;
} ScoredDot;

typedef struct {
  FindingKind kind;
  Str noun, value; // "store" and its tensor, which may be empty
  Str title;
  Grounds grounds;
} ScoredDefect;

typedef VEC(ScoredDefect) ScoredDefects;

// The figures of the whole kernel.
typedef enum {
  SCORE_REGISTERS,
  SCORE_SPILLS, // bytes on NVIDIA, and registers on AMD
  SCORE_SHARED,
  SCORE_OCCUPANCY, // resident warps, by the resources that are known
  SCORE_PIPELINED_LOOPS,
  SCORE_PLAIN_LOOPS, // that load tensors, and are not pipelined
  SCORE_LOADS_AHEAD,
  SCORE_LOADS_WAITING,
  SCORE_FP64, // ops on tensors
  SCORE_CONVERSIONS,
  SCORE_CONFLICT_WAYS,
  SCORE_NARROWEST_LOAD, // these two of the instructions, for a kernel that comes without IR
  SCORE_NARROWEST_STORE,
  SCORE_COUNT,
} Score;

// Their names in a baseline.
const char *score_key(Score score);
const char *load_key(Load load);

typedef struct {
  // Which variant it is
  const Kernel *kernel; // its name, target, options and any hash
  Str tile;
  Str signature;      // "*f16:16 i32": types, with alignment, and ":s" for a tensor under 2 GiB
  Str constants;      // "BLOCK=64 EVEN=true"; only traces record them
  uint64_t program;   // the meaning of its TTIR; 0 if unknown
  bool is_only_tried; // by the autotuner
  VEC(ScoredLaunch) launches; // from the largest to the smallest
  bool omits_launches;        // so those are a sample
  Toolchain toolchain;

  // What it costs
  Source source; // of its `def`
  Str card;      // that its times are for
  Str estimator; // the release of irlens that made them
  Figure scores[SCORE_COUNT];
  Grounds grounds[SCORE_COUNT];
  Str limited_by; // see limiter_key
  bool has_ir;
  ScoredAccesses accesses; // atomics, and what moves tensors, in the order of the IR
  VEC(ScoredDot) dots;
  ScoredDefects defects;
  LineShares lines; // of the time of its heaviest launch; a baseline file has none
} Scorecard;

typedef VEC(Scorecard) Scorecards;

// All are in `arena`.
Scorecard scorecard_of(Arena *arena, KernelView *view);
// Only which variant it is. That takes little time, unless its launches are to have their times.
Scorecard scorecard_identity(Arena *arena, KernelView *view, bool wants_times);
// "num_warps 4 to 8, BLOCK 64 to 128"; empty if they are the same.
Str settings_change_text(Arena *arena, const Scorecard *from, const Scorecard *to);
