// Finds the source of an op that a debug record prints. It has no location there, its values are
// numbered where a dump may name them, and the pass may have changed the IR since the last dump.
#pragma once

#include "ir/mlir.h"
#include "ir/source.h"

typedef struct OpCandidate OpCandidate;

// Set `arena`, and leave the rest zero.
typedef struct {
  Arena *arena;
  VEC(OpCandidate) candidates;
  Map by_spelling, by_form, by_outline; // to the first candidate
  uint32_t module_count;
} OpFinder;

// Adds IR in which the op may be. `text` must outlive the finder.
void op_finder_add(OpFinder *finder, Str text);

// The op in a record's message, up to the end of its first line; empty if there is none.
Str op_in_message(Str message);
// "tt.load" for `%5 = tt.load %4`.
Str op_name_of(Arena *arena, Str op);
// Empty unless all the ops that it can be have one source. `numbers_hold` says that the pass has
// not renumbered the values in a way that makes one op look like another.
Source op_finder_source(OpFinder *finder, Arena *arena, Str op, bool numbers_hold);
