// What the kinds of finding share. Each reports one op at a time, and findings.c merges them.
#pragma once

#include "analysis/cost/kernel_cost.h"
#include "analysis/findings/finding.h"

typedef struct {
  const Dossier *dossier;
  Arena *arena;
  const Target *target;
  FindingKind kind;             // that is being collected
  const Exemptions *exemptions; // may be NULL
  unsigned layout_searches;     // that may still be made
  double ideal_cost;            // of the kernel's global accesses at full width
  Findings findings;
  Map by_key;
  VEC(Interner *) values; // for each cause of each finding, the values that it holds of
  const KernelCost *cost;
  const Traffic *traffic; // of its heaviest launch, or NULL
  bool is_only_tried;     // the autotuner passed over the kernel
  Arena scratch;
} Collector;

// One op's trouble.
typedef struct {
  const char *noun;
  Str predicate; // completes "1 load ..." and "2 loads ..." alike: "at 32 of 128 bits"
  // Troubles merge if their figures are equal, and so are their groups. Without a group, their
  // causes and fixes must be, but for the values at fault.
  int64_t figure;
  Str group;
  bool estimated;
  double cost; // for one execution
  Stage stage;
  OpId op;             // in that stage, if it is MLIR; else NO_INDEX
  uint32_t stage_line; // where there is no `op`
  Source source;
  Str layout;
  const char *pass;
  CauseVec causes;
  Figure fixed_bits;
  unsigned loop_depth; // as it was written, if the op may be a copy outside the loop
} Trouble;

// A finding's fix, to be made in the work of one launch.
typedef struct {
  const Collector *collector;
  const MlirModule *module; // the TTGIR
  const Finding *finding;
  const bool *is_its_op; // by op
  const Work *before;
  Work *work;
  WorkItem *saving; // one of its items, empty at first
} Remedy;

typedef struct {
  void (*collect)(Collector *collector); // NULL if it is found in no single kernel
  void (*relieve)(const Remedy *remedy); // NULL if its gain cannot be estimated
  double least_gain;                     // if set, it is listed only from this gain on
  bool is_defect;
  bool reads_compiled;  // the TTGIR or later, so it is not foreseen for other options
  bool is_about_kernel; // its predicate is its title, and its place may differ between variants
  bool is_about_grid;   // so its gain says nothing of a larger launch
  bool is_never_summed;
  bool is_always_listed; // although it costs nothing
  const char *summed;    // the predicate for a sum of findings whose own differ
  // Optional. The op whose creating pass is at fault for an op of the TTGIR, or NO_INDEX.
  OpId (*op_to_blame)(KernelView *view, OpId op);
} FindingRule;

#define KIND(constant, name) extern const FindingRule name##_rule;
#include "analysis/findings/kinds.def"
#undef KIND

const FindingRule *finding_rule(FindingKind kind);

// Returns the finding that it joined, which is good until the next call; NULL if it is exempt.
Finding *collect(Collector *collector, const Trouble *trouble);
// Whether `check --ignore` names its line, its causes or the kind at hand.
bool trouble_is_exempt(const Collector *collector, const Trouble *trouble);
// 0 for noise, then one more than the Severity.
unsigned finding_grade(const Finding *finding);
enum { GRADE_HIGH = SEVERITY_HIGH + 1 };
// Whether it weighs enough, so far, to be listed.
bool finding_is_noticeable(const Finding *finding);
// How often an op of an MLIR stage is taken to run.
double times_run(const Collector *collector, Stage stage, OpId op);

// troubles.c

// The instructions that each thread needs for all runs and copies of an access, at full width.
double access_weight(const Collector *collector, const ExplainedAccess *explained);
// The same for one block's traffic in shared memory.
double shared_cost(const Collector *collector, double bytes);
// It points into the TTGIR, where the layout is, if the access is found there.
Trouble trouble_at(const Collector *collector, const ExplainedAccess *explained);
// For what concerns the kernel as a whole, at its `def`.
Trouble trouble_of_kernel(const Collector *collector, const char *noun);
// Calls `visit` for each access with such a miss, in the first launch that has it.
void each_miss(Collector *collector, MissKind kind,
               void (*visit)(Collector *, const LaunchCost *, const AccessTraffic *));
// "in launch #3, program (7, 0)"
Str miss_place(const Collector *collector, const LaunchCost *launch, const Miss *miss);
// Whether an `if` has a wider twin of it in the other branch, which moves at least as much. That is
// what masking only the last block leaves.
bool access_is_remainder(const Collector *collector, const ExplainedAccess *explained);
// Whether a hash or the like sends its lanes all over the tensor, as the algorithm means it to.
bool access_is_hashed(const Collector *collector, const ExplainedAccess *explained);
// Whether it keeps neighbouring elements from being neighbours in memory.
bool cause_breaks_runs(const Cause *cause);
// Whether it follows from the algorithm or the hardware, and not from how the kernel is written.
bool cause_is_inherent(const Cause *cause);
// Collects an access that missed a backend's faster form, if the user can remove all the causes.
// `cost` is against its instructions at full width.
void collect_fallback(Collector *collector, const ExplainedAccess *explained,
                      const CauseVec *causes, Str predicate, const char *pass, double cost);
// In Gluon the author makes the choices of such a pass, so there it is NULL.
const char *pass_unless_gluon(const Collector *collector, const char *pass);

// neighbours.c

// Corrects the fixes for a short row or a stride by what the heaviest launch does with the gaps.
void advise_by_neighbours(const Collector *collector, const ExplainedAccess *explained,
                          CauseVec *causes);
// Whether it is one of a stencil's loads, which no padding can align all at once.
bool access_reaches_neighbours(const Collector *collector, const ExplainedAccess *explained);

// gain.c

// Sets its gain and its saving.
void finding_weigh(Collector *collector, Finding *finding);
static inline bool remedy_has_op(const Remedy *remedy, const WorkItem *item) {
  return item->op != NO_INDEX && remedy->is_its_op[item->op];
}
// Whether an item has the instructions of a line that holds one of the finding's ops.
bool remedy_has_line(const Remedy *remedy, const WorkItem *item);
// Takes so many instructions of a warp off the launch.
void remedy_save(const Remedy *remedy, Unit unit, double count);
// An access moves its bytes as consecutive runs, in so many requests.
void remedy_coalesce(const Remedy *remedy, WorkItem *item, double requests);
// A wait's loads are issued ahead.
void remedy_pipeline(WorkItem *item, double stages);
void item_scale(WorkItem *item, double factor);

// sums.c and restated.c. The findings are weighed, and their titles are still only predicates. For
// the first they are in order.
void findings_add_up(Collector *collector);
void findings_mark_restated(Collector *collector);
