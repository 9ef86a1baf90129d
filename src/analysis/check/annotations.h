// Findings and violations in the one form that pull requests take: a message on a line of a file.
#pragma once

#include "analysis/check/check.h"
#include "analysis/findings/ranking.h"

typedef enum { ANNOTATION_NOTE, ANNOTATION_WARNING, ANNOTATION_ERROR } AnnotationLevel;

typedef struct {
  AnnotationLevel level;
  const char *rule; // the kind by which a waiver names it, where it has one
  Str kernel;       // may be empty
  Str targets;      // "sm90, gfx942"; likewise
  uint32_t variants;
  Str message;        // a lower-case phrase, with the user's code in `backticks`
  Frame position;     // its line is 0 for a whole file
  VEC(Frame) related; // its other lines
  bool figures_vary;  // between its variants, and the message has those of the first
} Annotation;

typedef struct {
  VEC(Annotation) list;
  Str headline; // "check failed: 3 violations in 2 kernels"
  StrVec notes;
} Annotations;

// Both are in `arena`. What several variants have on one line is one annotation.
Annotations annotations_of_check(Arena *arena, const Check *check);
// Without the findings that are waived. `input` is the place of what has no other.
Annotations annotations_of_findings(KernelSet set, const Ranking *ranking,
                                    const Exemptions *waivers, Str input);
// "matmul (sm90, 3 variants)"; empty for what is no kernel's.
Str annotation_subject(Arena *arena, const Annotation *annotation);
// The subject and the message.
Str annotation_text(Arena *arena, const Annotation *annotation);
