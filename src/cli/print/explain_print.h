// A kernel's explained accesses for the terminal.
#pragma once

#include "analysis/explain/evidence.h"
#include "analysis/explain/explain.h"
#include "cli/term/term.h"

typedef struct {
  const Evidence *evidence; // may be NULL
  uint32_t kernel;          // its index in the model
  bool verbose;             // also the facts, and each cause's chain
} ExplainDisplay;

// The kernel, its tally, and what holds for all of its accesses.
void explain_print_heading(Term *term, const Explanation *explanation);
void explain_print_accesses(Term *term, const Explanation *explanation, ExplainDisplay display);
// "kernels.py:12", or without a source the line in the IR.
Str explain_place(const Explanation *explanation, const Access *access);
// "kernel.py:12" for the kernel's line that called the helper which holds `source`; else empty.
Str caller_place(Arena *arena, const Model *model, Source source);
