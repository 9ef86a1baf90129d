// The line that MLIR and LLVM print above each dump of the IR.
#pragma once

#include "diff/text.h"

typedef enum {
  DUMP_BEFORE,
  DUMP_AFTER,
  DUMP_FAILED,
  DUMP_STEP,  // printed by a pass itself
  DUMP_START, // the IR that the compiler was given
} DumpKind;

typedef struct {
  DumpKind kind;
  DiffSyntax syntax; // MLIR, LLVM IR or machine code
  Str name, argument, options;
  // Under module scope MLIR names the op that the pass ran on, and prints the whole module.
  Str scope_op;
  Str symbol;     // of that op; in LLVM, the function or loop
  bool unchanged; // LLVM says so in place of the dump
  size_t column;  // where it begins, which is after any output that lacked its newline
  size_t glued;   // how much of the line is the dump's first, for some of LLVM's end in no newline
} DumpHeader;

// The result points into `line`.
bool dump_header_parse(Str line, DumpHeader *header);
// A quick test that every header of MLIR's and LLVM's own passes.
static inline bool dump_header_is_possible(Str line) {
  return line.len > 1 && ((line.ptr[line.len - 1] == '/' && line.ptr[line.len - 2] == '/') ||
                          line.ptr[line.len - 2] == '*');
}
