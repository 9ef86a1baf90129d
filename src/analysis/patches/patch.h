// What `irlens fix` hands over. src/fix/ works it out.
#pragma once

#include "analysis/patches/standing.h"

typedef struct {
  Complaints complaints; // that it is for, in every variant; the weightiest first
  Changes changes;
  Safety safety;
  Str diff; // of these changes alone
  bool was_tried, is_verified;
  bool is_selected; // for the whole diff
  Str why_not;      // verified, or else selected
  // Of the first complaint's variant. There is no `after` unless it was tried and compiled.
  Standing *before;
  Standings after;
  uint32_t variants; // that were compiled with it
} Patch;

// The lines of its complaints in that variant.
Frames patch_places(Arena *arena, const Patch *patch);

typedef struct {
  Complaint complaint;
  Str why_no_patch; // where one was attempted
} Advised;

typedef struct {
  Str path;          // on this machine
  Str name;          // in the diffs
  Str before, after; // the selected patches
} PatchedFile;

typedef struct Patches {
  VEC(Patch) patches;     // the selected first, then by weight
  VEC(Advised) advice;    // the findings that have no patch, one for each trouble
  Str diff;               // of all the selected ones
  VEC(PatchedFile) files; // that it changes
  Str root;               // the folder that the diffs' paths start from
  Interner changed_files; // since the capture, so that they got no patch
  Str triton;             // its version; the zero Str if there was none, or no need for one
  bool is_proved;         // else no patch could be tried, and the selected are unverified
} Patches;
