// Follows a fact that is too small back through the values that limit it, to those that nothing
// else limits. Each rule of the analysis is read backwards: "what would the inputs have to be?"
#pragma once

#include "analysis/compiler/axis/graph.h"

// What a value is to the access.
typedef enum {
  FOR_OFFSET,
  FOR_STRIDE, // a factor of an index, or a loop's step
  FOR_BOUND,  // a side of a mask's comparison, where its divisibility counts
  FOR_MASK,
} Purpose;

typedef struct {
  ValueId value;
  Fact fact;
  uint32_t dim;
  int64_t want;
  Purpose purpose;
  uint32_t parent; // the demand that led to this one, or NO_INDEX
} Demand;

typedef enum {
  FAULT_UNALIGNED,    // a pointer or an integer that is not known to be a multiple
  FAULT_ODD_CONSTANT, // a constant, or a range's start, that is known not to be
  FAULT_STEP,         // a product, shift, sum or difference whose elements are not 1 apart
  FAULT_MODULO,
  FAULT_DIVISION,
  FAULT_GATHER,
  FAULT_CLAMP,
  FAULT_OPAQUE,
  FAULT_SHORT_RANGE,
  FAULT_UNIFORM,   // every element has the same address
  FAULT_INCLUSIVE, // `i <= n` and its like
  FAULT_VARYING_MASK,
  FAULT_UNKNOWN_OP,
  FAULT_COUNT,
} Fault;

typedef struct {
  Fault fault;
  uint32_t demand; // that was not met
} Culprit;

typedef struct {
  const AxisFacts *facts;
  VEC(Demand) demands;
  VEC(Culprit) culprits; // in the order written, left to right
} Inquiry;

typedef struct Inquirer Inquirer;

Inquirer *inquirer_new(Arena *arena, const AxisFacts *facts);
// Finds no culprit if the demand is met. The result is good until the next call.
const Inquiry *inquire(Inquirer *q, const AxisFacts *facts, Demand demand);

// Whether all of a value's elements are equal along a dimension.
bool is_uniform(const AxisFacts *facts, ValueId value, uint32_t dim);
// Which input of a binary op is the index: the second if the first is uniform, except in a shift.
uint32_t varying_side(const AxisFacts *facts, const AxisNode *node, uint32_t dim);
// For `i * h * w` with uniform factors: that value, `i * h`, and `i`. For any other value, itself.
U32Vec product_chain(Arena *arena, const AxisFacts *facts, ValueId product, uint32_t dim);
