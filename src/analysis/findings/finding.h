// What is worth changing in a kernel, the most costly first.
//
// Where launches were recorded, a finding weighs what its fix would gain in their estimated time.
// Without them it weighs its impact: the memory instructions that each thread runs in vain, once
// for each trip of a loop, over those that the kernel's global accesses would take at full width.
#pragma once

#include "analysis/findings/dossier.h"
#include "analysis/findings/exemptions.h"
#include "model/log/pipeline.h"

#include <math.h>

typedef enum {
#define KIND(constant, name) FINDING_##constant,
#include "analysis/findings/kinds.def"
#undef KIND
  FINDING_KIND_COUNT,
} FindingKind;

typedef enum { SEVERITY_LOW, SEVERITY_MEDIUM, SEVERITY_HIGH } Severity;

// A defect has this impact, and no other finding has more.
enum { MAX_IMPACT = 1000000000 };

// One op that a finding is about.
typedef struct {
  Source source;
  Str text;            // of the Python line; the zero Str if that was not found
  Stage stage;         // STAGE_COUNT if it has no line in any
  uint32_t stage_line; // from 1
  const char *noun;    // "load", "loop"
  OpId op;             // in that stage; NO_INDEX unless it is MLIR
  Str label;           // stands for a source that names no file: "line 2 of helper"
} FindingPlace;

typedef VEC(FindingPlace) FindingPlaces;

// Ops that have the same trouble for the same reasons share one finding. So do the small
// findings of one kind that add up to a greater severity.
typedef struct {
  FindingKind kind;
  Str title; // "2 loads and 1 store move 32 of 128 bits"
  bool estimated;
  double impact;
  // Each is NaN where unknown:
  double gain;          // the kernel's time now, over its time with the fix
  double scaled_gain;   // the same on more data, for a launch that does not fill the GPU
  double saved_us;      // over all its launches
  bool is_only_tried;   // only the autotuner launched the kernel
  bool is_out_of_reach; // only an edit of code that torch.compile generated would help
  bool repeats_fix;     // an earlier finding of the kernel has the same fix
  const char *restates; // the kind of another that tells of its ops and causes too, or NULL
  U32Vec ops;           // all that it is about in the TTGIR
  unsigned loop_depth;  // the deepest of its places
  Str layout;           // the attribute in full; may be empty
  Str pass;             // its flag, or the assembler's name; empty where the author chose
  FindingPlaces places; // in the order of the IR; never empty
  CauseVec causes;
  Figure fixed_bits;         // of a narrow access, with all the fixes
  Figure pipeline, pass_run; // where a pass log shows `pass`, from 0
  uint32_t parts;            // the small findings that it is the sum of; else at most 1
  bool was_searched;         // for a better layout
} Finding;

typedef VEC(Finding) Findings;

// For an initializer.
#define UNWEIGHED .gain = NAN, .scaled_gain = NAN, .saved_us = NAN

// In the view's arena. `proposes_layouts` adds a better layout to the fix of a bank conflict, which
// takes as long as all the rest, and changes nothing else. `exemptions` may be NULL.
Findings findings_of(const Dossier *dossier, const Exemptions *exemptions, bool proposes_layouts);
// Without a log, a finding's pass is the one that usually decides such things. This looks up the
// one that did. `log` may be NULL.
void findings_attribute(Findings *findings, KernelView *view, const PassLog *log,
                        Warnings *warnings);

// How many of an access's causes are only its tile's size.
static inline uint32_t causes_about_size(const CauseVec *causes) {
  uint32_t count = 0;
  VEC_EACH (const Cause, cause, causes)
    count += cause_is_about_size(cause);
  return count;
}

// Their names in JSON.
const char *finding_kind_name(FindingKind kind);
const char *severity_name(Severity severity);
Severity finding_severity(const Finding *finding);
// Orders them as they are listed: defects, then by the time saved, then by impact.
int finding_compare(const Finding *left, const Finding *right);
// Whether the kernel is wrong or cannot run, and not merely slow.
bool finding_is_defect(const Finding *finding);
