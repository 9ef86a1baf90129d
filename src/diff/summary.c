// Where the changes of a finished diff are.
#include "diff/diff.h"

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

bool diff_forms_differ(const Diff *diff) {
  const MlirModule *a = diff->text[BEFORE]->module, *b = diff->text[AFTER]->module;
  return a && b && a->ops.count && b->ops.count &&
         a->ops.items[0].generic != b->ops.items[0].generic;
}
