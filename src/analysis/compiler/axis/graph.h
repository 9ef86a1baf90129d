// A module reduced to what the axis rules read: one node for each value, under the value's id.
#pragma once

#include "analysis/compiler/axis/axis.h"
#include "analysis/dataflow/walk.h"

typedef enum {
  RULE_OPAQUE,    // the compiler knows nothing of it
  RULE_PARAMETER, // its inputs are what the callers pass
  RULE_MERGE,     // any one of its inputs; of a loop, the first is the initial value
  RULE_COUNTER,   // of an scf.for; its inputs are the start and the step
  RULE_CONSTANT,
  RULE_RANGE,
  RULE_POISON,
  // These keep the elements of their one input.
  RULE_COPY,
  RULE_POINTER_CAST, // to elements of another size
  RULE_SPLAT,
  RULE_NEW_AXIS,
  RULE_BROADCAST,
  RULE_TRANSPOSE,
  RULE_RESHAPE,

  RULE_LOAD, // its inputs are the pointer and any mask
  RULE_SELECT,
  // These have two inputs.
  RULE_COMPARE,
  RULE_ADD, // also tt.addptr
  RULE_SUB,
  RULE_MUL,
  RULE_DIV,
  RULE_REM,
  RULE_SHL,
  RULE_SHR,
  RULE_AND,
  RULE_OR,
  RULE_XOR,
  RULE_MIN,
  RULE_MAX,
  RULE_COUNT,
} AxisRule;

typedef struct {
  AxisRule rule;
  OpId op;
  bool is_tensor, is_pointer;
  bool is_region_result;
  uint32_t rank;
  const int64_t *shape; // {1} for a scalar
  U32Vec inputs;
  // The constant, the range's start, the new axis, the Predicate, or the bytes of the element
  // that an addition counts in or that a cast comes from.
  int64_t number;
  const int64_t *order;             // of a transpose
  const int64_t *hints[FACT_COUNT]; // for each dimension; NULL without a hint
} AxisNode;

struct AxisFacts {
  const MlirModule *module;
  const Rules *rules;
  AxisTime time;
  VEC(AxisNode) nodes; // after the values come the results that the text does not name
  // For each node:
  U32Vec *users;
  AxisInfo *infos; // of rank 0 while it is being solved, and not known yet
  Worklist work;
};

static inline const AxisNode *axis_node(const AxisFacts *facts, ValueId value) {
  return &facts->nodes.items[value];
}

// graph.c: fills `nodes`.
void axis_read_nodes(Arena *arena, AxisFacts *facts, const Flow *flow);

// axis.c: gives the nodes room for their facts.
void axis_make_room(Arena *arena, AxisFacts *facts);
// Runs the rules to a fixed point. `ids` are in rising order, and hold all of their own inputs.
void axis_solve(Arena *arena, AxisFacts *facts, const U32Vec *ids);

// rules.c: fills `out`, whose `dims` has room for the node's rank, from the facts of its inputs.
// False if the node has to wait for one.
bool axis_evaluate(const AxisFacts *facts, const AxisNode *node, AxisInfo *out);
// Weakens `into` so that it also holds for `other`. True if that changed it.
bool axis_join(const Rules *rules, AxisInfo *into, const AxisInfo *other);
