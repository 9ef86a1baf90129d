// Which values control flow passes into each block argument, and into each result of a loop or
// a branch.
#pragma once

#include "analysis/axis/axis.h"

// One list for each value of the module, empty for an ordinary result or a parameter. What a loop
// starts with comes first.
const U32Vec *inflow_lists(Arena *arena, const AxisFacts *facts);

// Whether the value counts the trips of an scf.for.
bool value_is_induction(const MlirModule *module, ValueId value);
// Whether a loop passes the value from one trip to the next, or has it as a result.
bool value_is_loop_carried(const MlirModule *module, ValueId value);
