// Two kernels, compared stage by stage.
#pragma once

#include "diff/diff.h"
#include "model/view.h"

typedef struct {
  Stage stage[SIDE_COUNT]; // the same, but for two single files of one syntax
  bool same;
  const Diff *diff; // NULL where the texts are identical; see stage_diff
} StageDiff;

typedef struct {
  KernelView *views[SIDE_COUNT];
  // The stages that both have mean the same, and their resources are equal. False where they have
  // no stage in common, or `is_incomplete`.
  bool same;
  bool is_incomplete; // a stage is empty or damaged, which is warned of, or one side `lacks` it
  // A stage that the other has, and a whole compile should; else STAGE_COUNT.
  Stage lacks[SIDE_COUNT];
  bool differs; // in what could be compared
  bool resources_differ;
  Stage only; // that was asked for, or STAGE_COUNT for all
  VEC(StageDiff) stages;
  bool only_in[SIDE_COUNT][STAGE_COUNT]; // the text stages that the other side lacks
} KernelDiff;

// In the second view's arena.
KernelDiff *compare_kernels(KernelView *before, KernelView *after, Stage only);
// Identical texts are not read line by line until this asks for it.
const Diff *stage_diff(const KernelDiff *diff, const StageDiff *stage);
