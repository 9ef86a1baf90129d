// How each tensor is connected to the dots that Intel's matrix units compute. The layout passes
// spread a dot's layouts along these same paths, so this foresees which accesses will have them.
#pragma once

#include "analysis/dataflow/flow.h"

typedef enum {
  FLOW_FROM_RESULT = 1,     // it is computed from a dot's result
  FLOW_TO_RESULT = 2,       // it is combined with one, or is accumulated into
  FLOW_TO_A = 4,            // it becomes a first operand
  FLOW_TO_B = 8,            // or a second
  FLOW_TO_TRANSPOSED_B = 16 // it is transposed, and then becomes a second operand
} DotFlow;

// A set of DotFlow for each value.
const unsigned *dot_flows(Arena *arena, const Flow *flow);
