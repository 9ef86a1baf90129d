// The parts of `irlens diff`: the table, each pair of kernels, and pass pipelines.
#pragma once

#include "analysis/compare/comparison.h"
#include "cli/cli.h"
#include "cli/print/diff_print.h"

typedef struct {
  Cli *cli;
  Comparison *comparison;
  uint32_t context;
  bool full, stat;
  bool wants_lines; // an option asks for the changed lines of every stage
  bool wants_pairs; // one asks for each pair, however many there are
} CompareDisplay;

// How many rows of each diff are shown without --full.
enum { ROWS_OF_ONE_PAIR = 120, ROWS_OF_MANY_PAIRS = 24 };

// compare_table.c. The first returns false where all are the same, and it printed nothing.
bool print_toolchains(Term *out, Arena *arena, const DiffTable *table);
void print_diff_table(const CompareDisplay *display);
// All that a row holds, for one pair.
void print_verdict(Term *out, Arena *arena, const DiffTableRow *row);

// growth_print.c. After a blank line: the few Python lines whose code changed most, or `all`.
void print_growth(Term *out, const KernelDiff *diff, bool all);
// compare_kernels.c. It runs the comparison.
void print_kernel_pairs(const CompareDisplay *display);
// compare_pipelines.c
void print_pipeline_diffs(const CompareDisplay *display);
