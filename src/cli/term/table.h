// Aligned columns for the terminal.
//
//   Table table = {.arena = arena, .indent = 2};
//   table_heading(&table, "KERNEL\t>WARPS");
//   table_row(&table);
//   table_text(&table, STYLE_BOLD, name);
//   table_figure(&table, STYLE_PLAIN, warps);
//   table_print(&table, term);
#pragma once

#include "base/figure.h"
#include "base/vec.h"
#include "cli/term/term.h"

enum { TABLE_MAX_COLUMNS = 32 };

typedef struct {
  Str text;
  Style style;
  uint32_t column;
} TableCell;

typedef struct {
  Arena *arena;
  unsigned indent;
  uint32_t right_aligned, spare, optional, wanted; // one bit for each column
  VEC(TableCell) cells;
  uint32_t next_column;
} Table;

// A row of titles, separated by tabs. A title that begins with ">" aligns its column right.
// A "?" before that marks a spare column: where a terminal is too narrow, these are left out from
// the left until the rows fit, and a last line names them.
void table_heading(Table *table, const char *titles);
void table_row(Table *table);
// `text` must outlive the table.
void table_text(Table *table, Style style, Str text);
void table_printf(Table *table, Style style, const char *format, ...) PRINTF_LIKE(3, 4);
// A dim "n/a" where unknown.
void table_figure(Table *table, Style style, Figure figure);
void table_text_or_na(Table *table, Style style, Str text);
// Makes the column of the last cell optional: it appears only if some row wants it.
void table_show_if(Table *table, bool is_wanted);
// Adds the rows that a task put in a table of its own.
void table_append(Table *table, const Table *rows);
void table_print(const Table *table, Term *term);
