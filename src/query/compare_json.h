// Comparisons of kernels and of pipelines as JSON. Each writes fields of the object being written.
#pragma once

#include "analysis/compare/kernels.h"
#include "analysis/compare/pipelines.h"
#include "query/diff_json.h"

// Comparison in web/src/data/diff.ts. Without `options`, each stage gets diff_page_options.
void json_kernel_diff_fields(JsonWriter *json, const KernelDiff *diff,
                             const DiffJsonOptions *options);
void json_pipeline_diff_fields(JsonWriter *json, const PipelineDiff *diff, DiffJsonOptions options,
                               Warnings *warnings);
