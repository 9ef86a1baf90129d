// A diff on the terminal.
#pragma once

#include "cli/term/term.h"
#include "diff/diff.h"

enum { DIFF_DEFAULT_CONTEXT = 3 };

typedef struct {
  uint32_t context;  // unchanged lines around each change
  uint32_t max_rows; // then it says how many changes are left; 0 for no limit
  const char *hint;  // on how to see those; may be NULL
} DiffPrintOptions;

// Unified hunks, each line beside its Python line. Prints nothing if the texts are the same.
void diff_print(Term *term, const Diff *diff, DiffPrintOptions options);
// "3 ops added, 1 removed, 2 modified", where `noun` is "op"; empty if all are 0.
Str diff_counts_phrase(Arena *arena, DiffCounts counts, const char *noun);
// The same, or "2 lines changed", or "no change".
Str diff_summary(Arena *arena, const Diff *diff);
