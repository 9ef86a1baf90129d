// The `[channel]: message` records that `-debug`, `-debug-only` and TRITON_LLVM_DEBUG_ONLY print.
#pragma once

#include "ir/mlir.h"
#include "ir/source.h"
#include "model/log/pipeline.h"

typedef struct {
  Str channel;
  Str message;   // may hold several lines
  uint64_t line; // in the log
  // The rest is filled by log_records_each.
  Str pass;       // its argument; empty if unknown
  uint32_t group; // the record that names the op which this one concerns, or NO_INDEX
  Str op;         // the first line of that op, as it was printed
  Str op_name;    // "tt.load"
  Source source;  // of that op; empty if unknown or ambiguous
} LogRecord;

typedef VEC(LogRecord) LogRecords;

uint64_t log_records_count(const LogGap *gap, Warnings *warnings);

// Calls `visit` with the records of each gap that has any, tied to their pass, op and source; with
// those of a long gap, several times. They live until it returns. `kernels` are the model's kernels
// in which to look for an op where the log has no dumps.
void log_records_each(const PassLog *log, IdRange gaps, U32Vec kernels, Warnings *warnings,
                      void (*visit)(void *context, const LogGap *gap, const LogRecords *records),
                      void *context);
