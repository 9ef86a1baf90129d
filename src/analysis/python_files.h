// The Python files behind a kernel, and how much code each of their lines became.
#pragma once

#include "model/view.h"

// Every file that a location names, the kernel's own first.
Interner python_files(KernelView *view);

typedef struct {
  uint32_t line, count;
} LineCount;

typedef VEC(LineCount) LineCounts;

// The ops or instructions of a stage for each line of a file that has any, by rising line.
// Inlined code counts for the line that it is on and for each that called it.
LineCounts python_line_counts(KernelView *view, Stage stage, Str file);
