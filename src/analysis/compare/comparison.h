// All that `irlens diff` compares: the kernels of two inputs, and their pass pipelines.
#pragma once

#include "analysis/compare/pairing.h"
#include "analysis/compare/row.h"
#include "analysis/findings/gaps.h"

typedef struct {
  const char *paths[SIDE_COUNT];
  KernelSet sets[SIDE_COUNT]; // with one arena, which holds the rest, and one list of warnings
  const PassLog *logs[SIDE_COUNT];
  U32Vec chosen_pipelines[SIDE_COUNT];
  Stage stage; // STAGE_COUNT for all
  bool of_kernels, of_logs;
  Gaps gaps;
  // Set by comparison_begin:
  uint32_t first_loss;
  KernelPairs pairs, paired, unpaired;  // the first holds the other two
  const Scorecard **scored[SIDE_COUNT]; // see pair_kernels
  PipelineDiffs pipelines;
  Str divergence;                // the first_divergence of the first pipeline that has one
  uint32_t *pipelines_by_kernel; // of the second side: places in `pipelines`, or NO_INDEX
  // Set by comparison_run:
  DiffTable table; // sorted, with a row for each pair
  uint32_t differing;
} Comparison;

// Pairs the kernels, and compares the pipelines.
void comparison_begin(Comparison *comparison);
// Compares the paired kernels. `render` may be NULL. It runs on any thread, and the sink gets its
// texts in order.
typedef void PairRender(const void *context, const KernelDiff *diff, const DiffTableRow *row,
                        Buf *out);
void comparison_run(Comparison *comparison, PairRender *render, const void *context, Sink sink);
// Afterwards: renders the pairs that are not the same, in the table's order.
void comparison_revisit(Comparison *comparison, PairRender *render, const void *context, Sink sink);
// Adds a gap for whatever was lost since it began.
void comparison_end(Comparison *comparison);
// In all that could be compared.
bool comparison_is_same(const Comparison *comparison);

static inline bool comparison_has_sole_pair(const Comparison *comparison) {
  return comparison->paired.count == 1 && !comparison->unpaired.count;
}
static inline Side unpaired_side(KernelPair pair) {
  return pair.kernel[BEFORE] == NO_INDEX ? AFTER : BEFORE;
}
static inline const Kernel *pair_kernel(const Comparison *comparison, KernelPair pair, Side side) {
  return &comparison->sets[side].model->kernels.items[pair.kernel[side]];
}
