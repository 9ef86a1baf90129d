// Kernels on the terminal.
#pragma once

#include "analysis/counts/line_counts.h"
#include "cli/cli.h"

// kernel_table.c: one row for each kernel, by name, and at most `limit`.
void print_kernel_table(Cli *cli, KernelSet set, uint32_t limit);
// kernel_detail.c: everything that `info` knows of one.
void print_kernel_detail(Term *out, KernelView *view);
// Each with its instruction, and what keeps it from the best. Nothing for a kernel that has none.
void print_dots(Term *out, KernelView *view);
// python_listing.c: the kernel's Python, with the code that each line became in each stage.
void print_python_listing(Cli *cli, const PythonListing *listing);

// "kernel.py:12" for the user's frame, in the view's arena; "?" for an empty source.
Str place_text(Arena *arena, Source source);
