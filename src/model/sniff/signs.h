// What gives compiler output away. A line is clean, and without its indent.
#pragma once

#include "model/stage.h"

// The stage that such a line belongs to, with STAGE_MLIR for all of MLIR; or STAGE_COUNT.
Stage sign_of_stage(Str line);
// Whether it is the first line of a module of MLIR; of LLVM IR or a listing.
bool sign_of_module(Str line);
bool sign_of_lower_stage(Str line);
// Where the first `"""`, `'''` or three backticks are, which bound a long string or a block of
// Markdown. STR_NONE if there are none.
size_t fence_in(Str line);
enum { FENCE_BYTES = 3 };
// `[axis-info]: ...`
bool sign_of_debug_record(Str line);
// These two take any text.
bool sign_of_dump(Str text);
bool sign_of_event(Str text);

// A quick test of raw text, to pass over large files: false if it holds no whole stage, log or
// trace, however that was quoted.
bool signs_may_be_in(Str text);
