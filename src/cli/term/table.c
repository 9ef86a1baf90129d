#include "cli/term/table.h"

#include <assert.h>

enum { COLUMN_GAP = 2 };
// A longer cell pushes its own row aside, and does not widen the column for all.
enum { MAX_COLUMN_WIDTH = 60 };

void table_heading(Table *table, const char *titles) {
  table_row(table);
  for (Str rest = str_of(titles), title; str_next(&rest, '\t', &title);) {
    if (str_eat(&title, S("?")))
      table->spare |= 1U << table->next_column;
    if (str_eat(&title, S(">")))
      table->right_aligned |= 1U << table->next_column;
    table_text(table, STYLE_DIM, title);
  }
}

void table_row(Table *table) {
  table->next_column = 0;
}

void table_text(Table *table, Style style, Str text) {
  assert(table->next_column < TABLE_MAX_COLUMNS);
  VEC_PUSH(table->arena, &table->cells, (TableCell){text, style, table->next_column});
  table->next_column++;
}

void table_printf(Table *table, Style style, const char *format, ...) {
  va_list args;
  va_start(args, format);
  table_text(table, style, arena_vprintf(table->arena, format, args));
  va_end(args);
}

void table_text_or_na(Table *table, Style style, Str text) {
  table_text(table, text.len ? style : STYLE_DIM, text.len ? text : S("n/a"));
}

void table_figure(Table *table, Style style, Figure figure) {
  table_text_or_na(table, style,
                   figure.known ? arena_printf(table->arena, "%lld", (long long)figure.value)
                                : (Str){0});
}

void table_show_if(Table *table, bool is_wanted) {
  table->optional |= 1U << (table->next_column - 1);
  table->wanted |= (uint32_t)is_wanted << (table->next_column - 1);
}

void table_append(Table *table, const Table *rows) {
  VEC_APPEND(table->arena, &table->cells, &rows->cells);
  table->optional |= rows->optional;
  table->wanted |= rows->wanted;
  table->next_column = rows->next_column;
}

// Takes their widths away, and returns their titles.
static StrVec drop_spare_columns(const Table *table, size_t *widths, unsigned room) {
  size_t total = table->indent + widths[0];
  for (unsigned column = 1; column < TABLE_MAX_COLUMNS; column++)
    total += widths[column] ? COLUMN_GAP + widths[column] : 0;
  StrVec dropped = {0};
  for (unsigned column = 1; column < TABLE_MAX_COLUMNS && room && total > room; column++)
    if ((table->spare >> column) & 1 && widths[column]) {
      VEC_PUSH(table->arena, &dropped, table->cells.items[column].text);
      total -= COLUMN_GAP + widths[column];
      widths[column] = 0;
    }
  return dropped;
}

void table_print(const Table *table, Term *term) {
  size_t widths[TABLE_MAX_COLUMNS] = {0};
  uint32_t unwanted = table->optional & ~table->wanted;
  VEC_EACH (const TableCell, cell, &table->cells) {
    size_t width = (unwanted >> cell->column) & 1 ? 0 : term_width(cell->text);
    widths[cell->column] = MAX(widths[cell->column], MIN(width, MAX_COLUMN_WIDTH));
  }
  StrVec dropped = drop_spare_columns(table, widths, term->columns);

  size_t owed = 0; // spaces are written only before text, so that no line ends in them
  VEC_EACH (const TableCell, cell, &table->cells) {
    size_t room = widths[cell->column], width = room ? term_width(cell->text) : 0;
    size_t padding = room > width ? room - width : 0;
    bool is_right = (table->right_aligned >> cell->column) & 1;
    owed = cell->column ? owed + (room ? COLUMN_GAP : 0) : table->indent;
    owed += is_right ? padding : 0;
    if (width) {
      term_spaces(term, owed);
      term_text(term, cell->style, cell->text);
      owed = 0;
    }
    owed += is_right ? 0 : padding;
    if (cell == VEC_LAST(&table->cells) || !cell[1].column)
      term_newline(term);
  }
  if (dropped.count)
    term_printf(term, STYLE_DIM, "No room for %s; a pipe gets them all\n",
                strs_join(table->arena, dropped, ", ").ptr);
}
