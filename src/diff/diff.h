// What changed between two prepared texts.
//
// Lines are paired by what they mean and by how values flow between them. A pair is the same only
// if its shapes are equal and each name in it stands for its partner, so a poor pairing can show
// too much, but never too little.
#pragma once

#include "diff/text.h"

typedef enum { BEFORE, AFTER, SIDE_COUNT } Side;

typedef enum {
  ROW_SAME,
  ROW_CHANGED, // one line on each side
  ROW_REMOVED,
  ROW_ADDED,
} DiffRowKind;

typedef struct {
  DiffRowKind kind;
  bool moved;                // removed here and added elsewhere, or the reverse
  uint32_t line[SIDE_COUNT]; // in DiffText.lines; NO_INDEX on the side that has none
  bool cited;                // the definition of an alias that some changed line gained or lost
} DiffRow;

// Of ops or instructions. One that became another kind of op is removed, and the other added.
typedef struct {
  uint32_t added, removed;
  uint32_t modified; // in its types, attributes or operands
  uint32_t moved;    // and otherwise the same
} DiffCounts;

typedef struct {
  const DiffText *text[SIDE_COUNT];
  bool same;
  bool locations_differ; // although it is the same
  DiffCounts ops;
  // Every line of both texts: the definitions of aliases, then the code in order. None if it is
  // the same.
  VEC(DiffRow) rows;
  uint32_t first_code_row;
  // For each line and each name, its partner on the other side, or NO_INDEX. A line's partner may
  // be another kind of op, which took its place.
  uint32_t *line_partner[SIDE_COUNT];
  uint32_t *name_partner[SIDE_COUNT];
} Diff;

// Both texts must outlive the result. To learn only whether they differ, compare their `meaning`.
Diff *diff_compare(Arena *arena, const DiffText *before, const DiffText *after);
// Whether one is MLIR in generic form and the other in custom form, so that every op differs.
bool diff_forms_differ(const Diff *diff);
// Whether a line has a partner that is the same kind of op.
bool diff_survives(const Diff *diff, Side side, uint32_t line);

// The next alias that a line mentions and its partner does not, as the line that defines it.
// NO_INDEX at the end.
uint32_t diff_next_own_alias(const Diff *diff, Side side, uint32_t line, NameCursor *cursor);

// The context that shows every row.
#define DIFF_ALL_CONTEXT UINT32_MAX

// Takes the next run of rows from *next_row on that holds changes or cited definitions, with
// `context` rows of code around them. False when there is none.
bool diff_next_hunk(const Diff *diff, uint32_t context, uint32_t *next_row, IdRange *hunk);
// How many rows from this one on are changes.
uint32_t diff_changes_from(const Diff *diff, uint32_t row);
