// What got worse or better between two builds of a kernel, and why. `diff` lists it, and `check`
// fails on what got worse.
#pragma once

#include "analysis/scorecard/scorecard.h"
#include "diff/diff.h"

// For the second kernel.
typedef enum { EFFECT_WORSE, EFFECT_BETTER, EFFECT_NEUTRAL } Effect;

const char *effect_name(Effect effect);

// What a change is to the others of its kernel.
typedef enum {
  DELTA_DEFECT,
  DELTA_UNEXPLAINED, // a loss of time that the causes are too small for
  DELTA_CAUSE,       // it explains a loss of time or of occupancy
  DELTA_MINOR,       // it seldom does
  DELTA_CONSEQUENCE, // time and occupancy
} DeltaRole;

// One change that matters.
typedef struct {
  const char *kind; // its name in JSON and in a waiver; that of a finding, where there is one
  DeltaRole role;
  Effect effect;
  Str text; // a lower-case phrase, with the user's code in `backticks`
  Figure from, to;
  bool is_unknown; // it cannot be told whether it got worse
  Grounds grounds;
  bool is_of_kernel; // so its source is the `def`
  bool is_local;     // what it costs is spent on its own line
} Delta;

typedef VEC(Delta) Deltas;

typedef struct {
  Figure tolerance;    // if known, the percent by which registers and shared memory may grow
  Figure max_slowdown; // in percent; unknown for the usual
} Leeway;

enum { USUAL_SLOWDOWN_PERCENT = 5 };

typedef struct {
  Effect effect; // worse if anything is; else better if anything is
  // By role, and what got worse first. Among them is nothing that is merely different.
  Deltas deltas;
  StrVec missing; // what only the first kernel's files show, such as "registers"
  Str settings;   // "num_warps 4 to 8, BLOCK 64 to 128"; empty if they are the same
  // Of the launch whose time changed most; NaN if no times could be compared, and then `untimed`
  // says why, unless the first kernel has none.
  double us[SIDE_COUNT];
  double added_us; // over all the calls that were compared
  const char *untimed;
} Verdict;

// In `arena`; it points into both cards. `before` is NULL for a new kernel, in which only a defect
// counts.
Verdict verdict_of(Arena *arena, const Scorecard *before, const Scorecard *after, Leeway leeway);
// Its text, and after a colon its first cause.
Str delta_sentence(Arena *arena, const Delta *delta);
