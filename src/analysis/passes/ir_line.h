// Finds the op on one line of some IR in the history of a pipeline.
#pragma once

#include "analysis/passes/history.h"

// A line of one of the texts that a pipeline's passes show.
typedef struct {
  uint32_t pipeline, pass;
  Side side;
  uint32_t line;   // from 1, in that side of the pass's `focus`
  const char *why; // it was not found, as a phrase; else NULL
} IrLine;

// `where.file` is the log, a file that means the same as one of its dumps, or a stage of the
// pipeline's kernel, such as "ttgir"; that is also the default.
IrLine ir_line_find(Arena *arena, const PassLog *log, U32Vec pipelines, LineQuery where,
                    Warnings *warnings);
