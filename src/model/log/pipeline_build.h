// The steps from a series of dumps to pipelines, in the order that pass_log_read takes them.
#pragma once

#include "model/log/dump.h"

// dump_tree.c: `--mlir-print-ir-tree-dir` writes each dump to a file of its own.

// The folder that holds the whole tree, if `path` is named like such a file; else the zero Str.
Str dump_tree_root(Str path);
// Puts one tree's dumps in the order that the passes ran.
void dump_tree_sort(Arena *scratch, Dumps dumps);

// pipeline_runs.c

// Adds the pipeline of one compile, if its dumps name any pass, and ties their gaps to it.
// `gap_before` is the text before the first dump, or NO_INDEX.
void pipeline_add(PassLog *log, Dumps dumps, uint32_t gap_before, Warnings *warnings);

// pipeline_join.c

// Finds the kernel that the last pipeline produced, which may show what its last pass did.
void pipeline_join(PassLog *log, Dumps dumps, Warnings *warnings);

// diagnostic.c

// The text of a gap from its first error on. With `crashes_only`, only a failed assertion and the
// like count. Empty if there is none.
Str diagnostic_in(Arena *arena, const LogGap *gap, bool crashes_only, Warnings *warnings);
