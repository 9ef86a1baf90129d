// What a reader asks of a finished diff: which ops came and went, and where the changes are.
#include "diff/diff.h"

static int compare_tallies(const void *left, const void *right) {
  const DiffTally *a = left, *b = right;
  uint32_t total = a->added + a->removed, other = b->added + b->removed;
  return total != other ? (total < other) - (total > other) : str_compare(a->name, b->name);
}

DiffTallies diff_tally(Arena *arena, const Diff *diff) {
  DiffTallies tallies = {0};
  Arena scratch = {0};
  Map by_name = {0};
  for (Side side = BEFORE; side < SIDE_COUNT && !diff->same; side++)
    for (uint32_t line = 0; line < diff->text[side]->code_count; line++) {
      Str name = diff->text[side]->lines.items[line].op_name;
      if (!name.len || diff_survives(diff, side, line))
        continue;
      uint32_t *index = map_at(&scratch, &by_name, name);
      if (!tallies.items || *index == NO_INDEX) {
        *index = tallies.count;
        VEC_PUSH(arena, &tallies, (DiffTally){.name = arena_str(arena, name)});
      }
      ++*(side == BEFORE ? &tallies.items[*index].removed : &tallies.items[*index].added);
    }
  arena_free(&scratch);
  VEC_SORT(&tallies, compare_tallies);
  return tallies;
}

static bool is_shown(const DiffRow *row) {
  return row->kind != ROW_SAME || row->cited;
}

bool diff_next_hunk(const Diff *diff, uint32_t context, uint32_t *next_row, IdRange *hunk) {
  const DiffRow *rows = diff->rows.items;
  uint32_t start = *next_row, first = start, count = diff->rows.count;
  if (context == DIFF_ALL_CONTEXT) {
    *hunk = (IdRange){start, count - start};
    *next_row = count;
    return start < count;
  }
  while (first < count && !is_shown(&rows[first]))
    first++;
  if (first == count)
    return false;
  if (first < diff->first_code_row) { // definitions have no order, and so no context
    count = diff->first_code_row;
    context = 0;
  } else {
    start = MAX(start, diff->first_code_row);
  }
  uint32_t last = first;
  for (uint32_t row = first + 1; row < count && row - last <= 2 * (uint64_t)context + 1; row++)
    if (is_shown(&rows[row]))
      last = row;
  first -= MIN(context, first - start);
  *next_row = last + 1 + MIN(context, count - last - 1);
  *hunk = (IdRange){first, *next_row - first};
  return true;
}

uint32_t diff_changes_from(const Diff *diff, uint32_t row) {
  uint32_t changes = 0;
  for (; row < diff->rows.count; row++)
    changes += diff->rows.items[row].kind != ROW_SAME;
  return changes;
}
