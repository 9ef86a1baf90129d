// Comparisons of kernels and of pipelines as JSON. Each writes fields of the object being written,
// as web/src/data/diff.ts describes them.
#pragma once

#include "analysis/compare/comparison.h"
#include "query/diff_json.h"

// Without `options`, each stage gets diff_page_options.
void json_kernel_diff_fields(JsonWriter *json, const KernelDiff *diff,
                             const DiffJsonOptions *options);

typedef struct {
  DiffJsonOptions diffs;
  bool is_brief; // without each line's growth, and without the passes of kernels
} CompareJsonOptions;

// Runs and ends a comparison that has begun.
void json_comparison(JsonWriter *json, Comparison *comparison, CompareJsonOptions options);

// diff_table_json.c: one row; and "table", with the rows of a sorted table that got worse or
// better, and "toolchain_changes".
void json_table_row_fields(JsonWriter *json, const DiffTableRow *row);
void json_diff_table(JsonWriter *json, const DiffTable *table);
// growth_json.c: "growth", the code that each Python line gained or lost.
void json_growth(JsonWriter *json, const KernelDiff *diff);
