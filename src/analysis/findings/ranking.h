// The findings of many kernels in one list. Autotuning compiles a kernel many times, so a finding
// that several variants share is listed once, as it is in the variant where it weighs most.
#pragma once

#include "analysis/cost/run_time.h"
#include "analysis/findings/finding.h"
#include "analysis/findings/intake.h"
#include "analysis/launch/recompiles.h"
#include "model/memo.h"

typedef struct {
  Finding finding;
  uint32_t kernel;   // index into the model; NO_INDEX for a compile that left no IR
  uint32_t rank;     // among that kernel's findings, from 0
  uint32_t variants; // that have it, this one included
  Str own_file;      // where that kernel is defined; may be empty
  Str name;          // of the kernel; may be empty for a failed compile
  Str origin;        // of a failed compile, the input that tells of it
  Frame model_line;  // of the user's, for a kernel that torch.compile made of it; else empty
  U32Vec merged;     // the kernels of its variants; none where it has only one
} RankedFinding;

typedef VEC(RankedFinding) RankedFindings;

typedef struct {
  RankedFindings findings;          // defects, then the most costly first
  const Measurements *measurements; // the options'
  KernelTimes times;                // of the set's kernels
  Diagnostics diagnostics;
  Gaps gaps;
  uint32_t examined;        // kernels that have IR, or a register count, to judge by
  uint32_t judged;          // those of them whose IR has no flaw
  Str assumed;              // see dossier_assumptions; of the first kernel that has any
  const Compiled *compiled; // only in a traced kernel's own ranking
} Ranking;

// Whether there was no kernel to judge, and the compiler said nothing.
static inline bool ranking_is_blank(const Ranking *ranking) {
  return !ranking->examined && !ranking->findings.count && !ranking->diagnostics.count;
}

typedef struct {
  const Intake *intake;
  const PassLog *log;               // the model's, or NULL
  Memo *memo;                       // may be NULL; it must not outlive `log`
  const Measurements *measurements; // may be NULL
  bool keeps_restated;              // for programs, which look for one kind
  LineQuery line;                   // unless zero, findings_rank keeps only what concerns it
} RankOptions;

// In the set's arena, and in any memo.
Ranking findings_rank(KernelSet set, RankOptions options);
// The same for one of the set's kernels, whose view has the set's arena and warnings. Where the set
// has others, it takes from the intake only what names this kernel.
Ranking findings_rank_one(KernelSet set, KernelView *view, RankOptions options);
// Puts a kernel's own findings in the options' memo, while its view is open anyway.
const Ranking *findings_keep(KernelView *view, RankOptions options);
// As kernels_analyse, for a set that may repeat a kernel. The results go by the index in the model,
// and are NULL for other kernels.
const void **kernels_analyse_some(KernelSet set, Memo *memo, KernelAnalysis *analysis,
                                  const void *context);
// Each kernel's own findings and time, in step with the set. They do not name their kernel.
const Ranking *const *findings_of_each(KernelSet set, RankOptions options);
// Whether a summary should mention it.
bool finding_is_worth_telling(const Finding *finding);

// For one that was found without its kernel's view. From that it takes the file, its places' texts,
// and its first place: that of `ptx_line` unless that is 0, or the `def` where it has none.
void finding_locate(KernelSet set, RankedFinding *ranked, uint32_t ptx_line);
// In kinds/. Their results are in the set's arena.
RankedFinding finding_of_failure(KernelSet set, const Failure *failure);
RankedFinding finding_of_recompiles(KernelSet set, const Recompiles *recompiles);
