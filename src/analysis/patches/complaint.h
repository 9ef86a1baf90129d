// A finding as a patch needs it: where it is, and which changes might remove it.
#pragma once

#include "analysis/findings/finding.h"
#include "analysis/patches/change.h"

typedef VEC(Frame) Frames;

typedef struct {
  FindingKind kind;
  Severity severity;
  bool is_defect;
  Str title;
  double gain, saved_us;
  uint32_t kernel;
  Frames places;         // the user's lines; none for a finding about the whole kernel
  VEC(Changes) remedies; // to try one after another, the safest first; there may be none
  bool is_restated;      // another finding gives its advice
  Str advice;            // its fixes in words
} Complaint;

typedef VEC(Complaint) Complaints;

// In `arena`, with all its text. Its changes are marked as those of `kernel`.
Complaint complaint_of(Arena *arena, KernelView *view, const Finding *finding, uint32_t kernel);
// How safe the first patch to try would be; SAFETY_REWRITE if there is none. It needs no view, and
// so complaint_of may yet find that patch unsound, or no line for it.
Safety finding_patch_safety(const Finding *finding, const Kernel *kernel);
// Whether they are the same trouble, in two variants or in two builds of one.
bool complaints_overlap(const Complaint *a, const Complaint *b);
bool frames_include(Frames frames, Frame frame);
