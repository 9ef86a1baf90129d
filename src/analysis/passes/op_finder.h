// Finds the source of an op that a debug record prints. It has no location there, its values are
// numbered where a dump may name them, and the pass may have changed the IR since the last dump.
#pragma once

#include "ir/mlir.h"
#include "ir/source.h"

typedef struct OpCandidate OpCandidate;

// What the numbers of a printed op's values are worth.
typedef enum {
  NUMBERS_SHIFTED, // nothing: the pass may have given them to another op
  NUMBERS_HOLD,    // they are those of some IR that was added
  // They are those of the first IR until an op comes up again, and then those of the second: the
  // pass meets each op before it renumbers it, then goes over what is left once more.
  NUMBERS_SWEPT,
} Numbering;

// Set `arena`, and leave the rest zero.
typedef struct {
  Arena *arena;
  Interner descriptions;       // as their bytes
  VEC(OpCandidate) candidates; // in step with them
  uint32_t module_count;
  bool is_swept;
} OpFinder;

// Adds IR in which the op may be. `text` must outlive the finder.
void op_finder_add(OpFinder *finder, Str text);

// The op in a record's message, up to the end of its first line; empty if there is none.
Str op_in_message(Str message);
// "tt.load" for `%5 = tt.load %4`.
Str op_name_of(Arena *arena, Str op);
// Whether some op has just these numbers.
bool op_finder_has_numbers(OpFinder *finder, Arena *arena, Str op);
// Empty unless all the ops that it can be have one source.
Source op_finder_source(OpFinder *finder, Arena *arena, Str op, Numbering numbering);
