// When a kernel was compiled, for whom, and how long that took.
#pragma once

#include "analysis/launch/summary.h"
#include "analysis/launch/torch_frame.h"

typedef struct {
  Str name; // "frontend", a stage, or "cache"
  int64_t microseconds;
} CompilePhase;

typedef struct {
  uint32_t count, cache_hits;
  RankCounts ranks;
  TorchFrame frame;
  // Of the first compile that was no cache hit, else of the first:
  Str stack; // as JSON; see compile_stack
  VEC(CompilePhase) phases;
  Figure microseconds; // unknown for a cache hit
} CompileSummary;

// Kept on the view, unless the logs attribute some kernel.
const CompileSummary *summarize_compiles(KernelView *view, const TorchLogs *logs);

// Down to the user's innermost frame.
static inline Stack compile_stack(Arena *arena, const CompileSummary *summary) {
  return stack_of_user(stack_parse(arena, summary->stack));
}
