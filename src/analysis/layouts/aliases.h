// Which values may name the same buffer, through views, loops and branches.
#pragma once

#include "ir/mlir.h"

// For each memdesc, the first value of its set; NO_INDEX for any other value.
const ValueId *buffer_aliases(Arena *arena, const MlirModule *module);
