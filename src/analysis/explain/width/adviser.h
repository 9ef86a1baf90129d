// What the files that explain each Fault share. Only they include this; see advice.h.
#pragma once

#include "analysis/explain/width/advice.h"

#include <inttypes.h>

typedef struct {
  const Site *site;
  const AxisFacts *facts;
  const Demand *demands; // of the inquiry
  Arena *arena;
  const MlirModule *module;
  // Of the value at fault:
  Demand demand;
  const AxisNode *node;
  const char *name, *expression;
  int64_t have;
  Advice advice;
} Adviser;

// A launch tells the compiler whether an integer or an address is a multiple of this, and no more.
enum { LAUNCH_DIVISOR = 16 };

static inline const AxisNode *adviser_node(const Adviser *a, ValueId value) {
  return axis_node(a->facts, value);
}
static inline const char *words_for(const Adviser *a, ValueId value) {
  return stage_words(a->site->stage, value);
}
static inline const char *expression_for(const Adviser *a, ValueId value) {
  return name_expression(a->site->stage->namer, value).ptr;
}
// Under any broadcasts and casts.
static inline ValueId adviser_operand(const Adviser *a, uint32_t index) {
  return value_unwrapped(a->module, a->node->inputs.items[index]);
}
static inline bool is_scalar_argument(const Adviser *a, ValueId value) {
  return adviser_node(a, value)->rule == RULE_PARAMETER && !adviser_node(a, value)->is_tensor;
}
// Whether the address and the mask use the value, or one that it wraps, more than once.
bool has_several_uses(const Adviser *a, ValueId value);
// The nearest demand on the way here that is not of a mere broadcast or cast; else the last.
Demand adviser_user(const Adviser *a);
// Away from 0, as padding grows.
int64_t rounded_up(int64_t number, int64_t multiple);

#define PHRASE(a, ...) arena_printf((a)->arena, __VA_ARGS__)
// Gives the cause its name in JSON, and the words for what is at fault.
void blame(Adviser *a, const char *name, const char *value, const char *why, ...) PRINTF_LIKE(4, 5);
// A fix that names no value concerns the one that was blamed.
void offer(Adviser *a, Fix fix);
// A change for the analysis to try. A hint goes along the dimension that is demanded.
void edit(Adviser *a, ValueId value, EditKind kind, int64_t amount);
void edit_hint(Adviser *a, ValueId value, Fact fact, int64_t amount);

// The compiler keeps a hint only on the result of a plain op.
bool takes_hint(const Adviser *a);
// False where the kernel's own arithmetic shows that a hint on the value at fault would be false.
bool hint_may_hold(const Adviser *a);
// The largest power of two, up to 16, that divides what recorded launches passed for an argument.
Figure launched_divisor(const Adviser *a, ValueId argument);
void offer_rounding(Adviser *a, ValueId argument, int64_t multiple);
// Where the launches already pass a good enough multiple, the fix is to tell the compiler so.
bool fix_by_rounding(Adviser *a, ValueId argument, Figure launched);
// The hint that makes runs of the value at fault.
void offer_runs(Adviser *a);
// Returns whether there is a hint that meets the demand, and may hold.
bool fix_with_hint(Adviser *a);

// What a mask compares against: `value`, or one more than that.
typedef struct {
  const char *name;
  int64_t divisor;
  ValueId value;
  bool is_past;
} MaskBound;

MaskBound bound_at(const Adviser *a, ValueId value);
// One past `last`, such as `n` for `n - 1`.
MaskBound bound_past(const Adviser *a, ValueId last);
// A fix that brings in a mask also needs its bound to be a multiple.
void require_multiple(Adviser *a, MaskBound bound);

// advice_alignment.c
void advise_unaligned(Adviser *a);
void advise_odd_constant(Adviser *a);

// advice_runs.c
void advise_step(Adviser *a);
void advise_div_mod(Adviser *a);
void advise_gather(Adviser *a);
void advise_opaque(Adviser *a);
void advise_clamp(Adviser *a);
void advise_short_range(Adviser *a);
void advise_uniform(Adviser *a);

// advice_mask.c
void advise_varying_mask(Adviser *a);
void advise_inclusive(Adviser *a);
