// A kernel's launches, each with its traffic and its time.
#pragma once

#include "analysis/cost/estimate.h"
#include "analysis/launch/distinct.h"

typedef struct {
  const DistinctLaunch *launch;
  const Traffic *traffic; // NULL without a grid, arguments or IR
  const Work *work;       // NULL where there is no estimate
  Estimate estimate;
} LaunchCost;

typedef enum { CARD_USUAL, CARD_RECORDED, CARD_SCALED, CARD_ASKED } CardChoice;

typedef struct {
  const Card *card; // NULL for a GPU that has none
  CardChoice card_from;
  VEC(LaunchCost) launches;
  Str why_unknown; // why it has no estimate, or some launch has none

  double calls;    // by the program, without the autotuner's
  double total_us; // of those; NaN where unknown
  bool is_lower_bound;
  bool is_only_tried;         // by the autotuner, which chose another variant
  const LaunchCost *heaviest; // the one with an estimate that takes most of the time, or NULL
} KernelCost;

// Kept on the view. It is for the model's `card`, if that is of the kernel's vendor.
const KernelCost *cost_of(KernelView *view);

// What a launch weighs among the kernel's. Where only the autotuner launched it, its launches
// count.
static inline double launch_weight(const KernelCost *cost, const LaunchCost *launch) {
  return cost->calls > 0 ? launch->launch->load : 1;
}
