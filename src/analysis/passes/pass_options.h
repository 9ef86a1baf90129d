// The options that a pass ran with. MLIR prints them in a dump's header only since the LLVM of
// Triton 3.8; for an older log they follow from the kernel, as in Triton's own pipelines.
#pragma once

#include "model/log/pipeline.h"

typedef struct {
  Str text;         // "num-stages=3 dump=false"; may be empty
  bool is_inferred; // the log does not print them
  StrVec unknown;   // the names of those that could not be inferred either
} PassOptions;

PassOptions pass_options_of(Arena *arena, const PassLog *log, const Pipeline *pipeline,
                            uint32_t index, Warnings *warnings);
