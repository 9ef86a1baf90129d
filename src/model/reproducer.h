// The options in the pipeline of an MLIR crash reproducer. Its module may be from before the pass
// that writes them into the IR.
#pragma once

#include "target/target.h"

// All unknown if `text` has no reproducer. Of options that disagree, the first pass's count.
TargetClaim reproducer_read(Arena *arena, Str text);
