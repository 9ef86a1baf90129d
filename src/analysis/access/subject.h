// What the analyses of a kernel's accesses work on: its IR, and how it was compiled.
#pragma once

#include "analysis/access/access.h"
#include "analysis/access/names/naming.h"
#include "analysis/compiler/axis/axis.h"
#include "analysis/dataflow/values.h"
#include "model/view_target.h"

// One stage, analysed. All is zero where the kernel lacks it.
typedef struct {
  const MlirModule *module;
  Stage stage;
  const Flow *flow;
  AccessVec accesses;
  const AxisFacts *facts;
  Namer *namer;
  Arena *arena;           // the view's
  int64_t largest_tile;   // the elements of its largest access
  bool combines_elements; // in a reduction or a scan
} SubjectStage;

typedef struct {
  KernelView *view;
  Arena *arena; // the view's
  DebugTrace *trace;
  const Target *target;
  // The options differ from those that it was compiled with, so only its TTIR counts.
  bool is_hypothetical;
  SubjectStage ttir, ttgir;
} Subject;

// `trace` may be NULL.
Subject subject_open(KernelView *view, DebugTrace *trace);
// Only the TTGIR, as it was compiled, whatever the options ask.
Subject subject_open_compiled(KernelView *view);
// An environment variable that the kernel was compiled under, as its metadata records it.
bool subject_switch(const Subject *subject, const char *name, bool by_default);

// The stage closest to the Python. Its `module` is NULL if the kernel has neither.
static inline const SubjectStage *subject_written(const Subject *subject) {
  return subject->ttir.module ? &subject->ttir : &subject->ttgir;
}

// The value in the user's words.
static inline const char *stage_words(const SubjectStage *stage, ValueId value) {
  return name_value(stage->namer, value).ptr;
}

static inline bool subject_has_ir(const Subject *subject) {
  return subject_written(subject)->module != NULL;
}
