// The true value of a kernel's integers, masks and addresses: in one program,
// on one trip of each loop, and wrapping at each type's own width as the GPU does.
//
// Unknown is what comes from memory, from floats, from an op without a rule, or from a parameter
// that was not given; a division by zero; and what takes more steps than the evaluator has left.
#pragma once

#include "analysis/dataflow/flow.h"
#include "analysis/dataflow/tile.h"
#include "model/launch.h"

// What the IR leaves open. The zero Program gives nothing.
typedef struct {
  // Optional. It is asked for each value first, and usually knows the parameters. A pointer is its
  // address.
  Figure (*given)(const void *context, ValueId value);
  const void *context;
  Figure id[GRID_AXES], grid[GRID_AXES];
  Figure trip; // of each loop, from 0, until evaluator_set_trip says otherwise
  // Unless 0, it follows so many of the grid's first programs at once, and of each tensor only
  // element 0. A tile's index is then a program's number.
  uint32_t abreast;
} Program;

// What some results rest on, as a set of bits. Loops take the others, and may share one.
typedef uint64_t Reliance;
enum {
  ON_PROGRAM = 1,
  ON_GIVEN = 2,
  ON_POSITION = 4,
  ON_DATA = 8,
  ON_WRAP = 16,
  FIRST_LOOP_BIT = 5
};

typedef struct Evaluator Evaluator;

Evaluator *evaluator_new(Arena *arena, const Flow *flow);
// The stage's own, kept on the view. Begin it before each use. NULL without a module.
Evaluator *view_evaluator(KernelView *view, Stage stage);
const Flow *evaluator_flow(const Evaluator *e);

// Forgets all that came before, and allows it `steps` ops.
void evaluator_begin(Evaluator *e, Program program, uint32_t steps);
// The steps that it has taken since.
uint64_t evaluator_spent(const Evaluator *e);
// If its tiles have come to take much memory, it forgets them and returns true. The program and
// the trips stay.
bool evaluator_trim(Evaluator *e);
// Turns to another program of the grid, and keeps what does not depend on that.
void evaluator_set_program(Evaluator *e, const Figure id[GRID_AXES]);
void evaluator_set_trip(Evaluator *e, OpId loop, Figure trip);
// Gives a function's parameters the operands of this call.
void evaluator_set_caller(Evaluator *e, OpId call);

// Where the truth is not the question. The zero Supposing asks for the truth.
typedef struct {
  // What memory holds, and floats give. DATA_INDEX leaves all unknown but loaded integers.
  enum { DATA_UNKNOWN, DATA_ZERO, DATA_SCATTERED, DATA_INDEX } data;
  int64_t index; // what each of those is
  bool no_wraps; // 32-bit sums and products go on in 64 bits
} Supposing;

void evaluator_suppose(Evaluator *e, Supposing supposing);

// Its elements are sign-extended, so true is -1. It lasts until the next begin or trim.
Tile evaluate_tile(Evaluator *e, ValueId id);
// Of a scalar access, a tensor of pointers or a buffer op.
Tile evaluate_addresses(Evaluator *e, const Access *access);
// `index` counts elements in row-major order.
Figure evaluate(Evaluator *e, ValueId id, int64_t index);
// How often the body of an scf.for or an scf.while runs.
Figure evaluate_trips(Evaluator *e, OpId loop);

// The first value on the way to this one that wrapped at 32 bits when it was last evaluated, or
// NO_INDEX.
ValueId evaluator_wrap_in(const Evaluator *e, ValueId id);

// What the results rest on, since it was begun or this was last set.
Reliance *evaluator_reliance(Evaluator *e);
static inline Reliance reliance_on_loop(OpId loop) {
  return (Reliance)1 << (FIRST_LOOP_BIT + loop % (64 - FIRST_LOOP_BIT));
}
