// How values move through a module: into their users, and through loops, branches and calls.
#pragma once

#include "model/view.h"

typedef struct {
  const MlirModule *module;
  // For each value, the ops that use it, in text order.
  U32Vec *users;
  // For each block argument and each result of a loop or a branch, the values that are passed into
  // it. What a loop starts with comes first. Empty for a parameter and a loop's counter.
  U32Vec *inflows;
  U32Vec *outflows;   // the reverse
  OpId *callees;      // for each op; NO_INDEX unless it calls a function of the module
  U32Vec *successors; // of each block, as its branch lists them; NO_INDEX for an undefined one
} Flow;

const Flow *flow_of(Arena *arena, const MlirModule *module);
// Kept on the view. NULL where that stage has no module.
const Flow *view_flow(KernelView *view, Stage stage);

// The pointer that an address is an offset from: a parameter, unless it was loaded or computed.
// Where a loop or a branch passes several, the first.
ValueId flow_base_pointer(const Flow *flow, ValueId address);
// The same if all that they pass have one base; else NO_INDEX.
ValueId flow_sole_base(const Flow *flow, ValueId address);

// The arguments of the entry block of an op's region, and the op that ends that block.
IdRange region_arguments(const MlirModule *module, OpId op, uint32_t region);
OpId region_terminator(const MlirModule *module, OpId op, uint32_t region);
