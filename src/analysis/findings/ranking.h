// The findings of many kernels in one list. Autotuning compiles a kernel many times, so a finding
// that several variants share is listed once, as it is in the variant where it weighs most.
#pragma once

#include "analysis/findings/finding.h"
#include "model/memo.h"

typedef struct {
  Finding finding;
  uint32_t kernel;   // index into the model
  uint32_t rank;     // among that kernel's findings, from 0
  uint32_t variants; // that have it, this one included
  Str own_file;      // where that kernel is defined; may be empty
} RankedFinding;

typedef struct {
  VEC(RankedFinding) findings; // the most costly first
  uint32_t judged;             // kernels that have IR, or a register count, to judge by
  uint32_t without_ir;         // those of them that have only the count
  Str assumed;                 // see dossier_assumptions; of the first kernel that has any
} Ranking;

typedef struct {
  const PassLog *log; // the model's, or NULL
  Memo *memo;         // may be NULL; it must serve only one `explain`
  ExplainOptions explain;
} RankOptions;

// In the set's arena, and in any memo.
Ranking findings_rank(KernelSet set, RankOptions options);
// The same for one kernel, in the view's arena.
Ranking findings_rank_one(KernelView *view, uint32_t kernel, const PassLog *log,
                          Warnings *warnings);
