// Gathers the lines of one input into failures and diagnostics.
//
// An `error:` alone proves little, since linters print them too. It counts if MLIR's pass manager
// then says that it failed, or if it has MLIR's form or wording.
#pragma once

#include "model/messages/traceback.h"

typedef struct {
  Diagnostic diagnostic;
  bool is_sure; // that the compiler printed it
} Heard;

typedef struct {
  Arena *arena;
  Messages messages;
  TracebackReader traceback;
  // Set these for the lines that follow, where they are known.
  bool is_compiler_output; // and nothing else
  bool is_mid_compile;     // so a fatal signal is the compiler's

  VEC(Heard) heard; // since the last failure
  Failure failure;  // so far; its phase is known once something says that the compile failed
  bool is_rejected; // by the autotuner, which then tries another config
  Str pipeline;     // of the last reproducer
  Buf quote;        // the line after the last diagnostic
  unsigned lines_after_diagnostic;
  uint32_t quoted_spot; // of the last of `heard`, or NO_INDEX
} MessageReader;

// `python` may be NULL. The reader must not move.
void message_reader_open(MessageReader *reader, Arena *arena, const PythonFinder *python);
void message_reader_take(MessageReader *reader, Str line);
// Ends a stretch of lines, and brings `messages` up to date. With `compile_went_on`, an error is no
// failure unless something said so.
void message_reader_settle(MessageReader *reader, bool compile_went_on);
// All three, on clean text and up to its first failure.
Messages message_reader_skim(Arena *arena, Str text, bool is_compiler_output);
