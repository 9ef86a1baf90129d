// A kernel's explained accesses for the terminal.
#pragma once

#include "analysis/explain/evidence.h"
#include "analysis/explain/explain.h"
#include "cli/term/term.h"

// The kernel, its tally, and what holds for all of its accesses.
void explain_print_heading(Term *term, const Explanation *explanation);
// `evidence` may be NULL. `verbose` adds the facts, and each cause's chain.
void explain_print_accesses(Term *term, const Explanation *explanation, const Evidence *evidence,
                            bool verbose);
// "kernels.py:12", or without a source the line in the IR.
Str explain_place(const Explanation *explanation, const Access *access);
// "kernel.py:12" for the kernel's line that called the helper which holds `source`; else empty.
Str caller_place(Arena *arena, const Model *model, Source source);
