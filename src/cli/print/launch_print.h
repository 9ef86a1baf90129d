// What traces record, on the terminal.
#pragma once

#include "analysis/launch/compiles.h"
#include "analysis/launch/filter.h"
#include "analysis/launch/variants.h"
#include "cli/print/kernel_print.h"

// launch_detail.c: each kernel's compiles, launches, call stacks and roofline, under what
// `introduce` prints. It reads at most `limit` launches of each. Without --full, long lists are
// cut.
void print_histories(Cli *cli, KernelSet set, const TorchLogs *logs, uint32_t limit,
                     void (*introduce)(Term *out, KernelView *view));
// "0-3, 7, none"; empty if no process had a rank.
Str ranks_text(Arena *arena, const RankCounts *ranks);

// tuning_print.c: the autotuner's searches that involve any of the kernels.
void print_tunings(Cli *cli, const Model *model, U32Vec kernels);

// recompiles_print.c: why the functions of these kernels were compiled again. `known` is as for
// families_of.
void print_recompiles(Cli *cli, KernelSet set, const Compiled *const *known);

// launch_table.c: one row for each kernel that a trace names. Returns `known`, which it reads
// while it has each kernel open.
const Compiled **print_launch_table(Cli *cli, KernelSet set, const TorchLogs *logs);

// launch_list.c: one row for each launch that is chosen.
void print_launch_list(Cli *cli, KernelSet set, const LaunchChoice *choice);
