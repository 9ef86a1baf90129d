// What Triton knows about each integer and pointer, along each dimension: how long its runs of
// consecutive values are, what divides the first value of each run, and how long its runs of equal
// values are. These are the compiler's facts, not the best possible ones: where a release loses
// something, or claims too much, so does this.
#pragma once

#include "analysis/dataflow/debug.h"
#include "analysis/dataflow/flow.h"
#include "ir/typed.h"

// What divides 0.
#define AXIS_UNBOUNDED ((int64_t)1 << 62)

typedef enum { CONTIGUITY, DIVISIBILITY, CONSTANCY, FACT_COUNT } Fact;

typedef struct {
  int64_t of[FACT_COUNT]; // each at least 1; a pointer's divisibility is in bytes
} AxisDim;

typedef struct {
  uint32_t rank; // 1 for a scalar
  AxisDim *dims;
  Figure constant; // of every element
} AxisInfo;

typedef struct AxisFacts AxisFacts;

// What holds of any value.
static const AxisDim axis_nothing_known = {{1, 1, 1}};

static inline AxisDim axis_dim(const AxisInfo *info, uint32_t dim) {
  return dim < info->rank ? info->dims[dim] : axis_nothing_known;
}

// When the compiler runs the analysis. By the lowering, loops have become branches, so a counter is
// first taken to be its start, and what follows from it can keep a trace of that.
typedef enum { AT_COALESCING, AT_LOWERING } AxisTime;

// `trace` may be NULL.
const AxisFacts *axis_analyze(Arena *arena, const Flow *flow, const Rules *rules, AxisTime time,
                              DebugTrace *trace);

// Never NULL. NO_INDEX gets the facts of an unknown scalar.
const AxisInfo *axis_info(const AxisFacts *facts, ValueId value);
// 1 for a dimension that the value does not have.
int64_t axis_fact(const AxisFacts *facts, ValueId value, Fact fact, uint32_t dim);

const char *fact_name(Fact fact);
// As the compiler prints it: "contiguity = [1, 64], divisibility = [...], ...".
Str axis_describe(Arena *arena, const AxisInfo *info);
