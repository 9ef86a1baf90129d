// What a kernel's launches have in common, and what varies between them.
#pragma once

#include "analysis/launch/roofline.h"
#include "analysis/launch/spread.h"
#include "model/stack.h"

typedef struct {
  Stack stack; // down to the user's innermost frame
  uint32_t count;
} CallSite;

typedef struct {
  Figure rank; // unknown for a process that has none
  uint32_t count;
} RankCount;

typedef VEC(RankCount) RankCounts;

// Launches with the same estimate.
typedef struct {
  Roofline roofline;
  uint32_t first, count;
} RooflineGroup;

typedef struct {
  uint32_t count;
  uint32_t benchmarks; // those that the autotuner made to time it
  RankCounts ranks;    // by rank
  // The rest describes this many launches, a sample if it is under `count`:
  uint32_t read;
  Spread grid, stream;
  Spreads arguments;            // of argument_text
  bool never_ran;               // `irlens run --target` only compiled them
  Str note;                     // why some launches have no arguments
  VEC(CallSite) callers;        // the most frequent first
  VEC(RooflineGroup) rooflines; // in order of first appearance
} LaunchSummary;

// A `limit` under which a kernel opens at once, however many launches it has.
enum { LAUNCH_SAMPLE = 5000 };

// Reads at most `limit` of the kernel's launches. The result is in the view's arena.
LaunchSummary *summarize_launches(KernelView *view, uint32_t limit);
RankCounts count_by_rank(Arena *arena, const TraceRecords *records);
