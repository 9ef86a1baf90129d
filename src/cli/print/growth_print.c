#include "analysis/compare/growth.h"
#include "cli/print/compare.h"
#include "cli/term/table.h"

enum { USUAL_ROWS = 5 };

static void add_change(Table *table, long long change) {
  table_printf(table, change ? STYLE_PLAIN : STYLE_DIM, change ? "%+lld" : "%lld", change);
}

static void add_line(Table *table, const KernelDiff *diff, const Growth *growth,
                     const LineGrowth *line) {
  Side side = line->frames[AFTER].line ? AFTER : BEFORE;
  const Frame *frame = line->frames[side].line ? &line->frames[side] : NULL;
  table_row(table);
  if (frame)
    table_printf(table, STYLE_PLACE, "%s%s", frame_place(table->arena, frame).ptr,
                 side == BEFORE ? " (first)" : "");
  else
    table_text(table, STYLE_DIM, S("no line"));
  VEC_EACH (const Stage, stage, &growth->stages)
    add_change(table, growth_in(line, *stage));
  if (growth->has_registers)
    add_change(table, growth_in(line, MEASURE_REGISTERS));
  table_text(table, STYLE_DIM, view_python_line(diff->views[side], frame));
}

void print_growth(Term *out, const KernelDiff *diff, bool all) {
  Growth growth = growth_of(diff);
  if (!growth.lines.count)
    return;
  Table table = {.arena = view_arena(diff->views[AFTER]), .indent = 2};
  Buf titles = {0};
  buf_add(&titles, S("CODE OF"));
  VEC_EACH (const Stage, stage, &growth.stages) {
    buf_add(&titles, S("\t>"));
    for (const char *c = stage_info(*stage)->name; *c; c++)
      buf_add_char(&titles, (char)(*c - 'a' + 'A'));
  }
  buf_add(&titles, growth.has_registers ? S("\t>REGISTERS") : S(""));
  table_heading(&table, buf_finish(&titles, table.arena).ptr);
  uint32_t shown = all || growth.lines.count <= USUAL_ROWS + 1 ? growth.lines.count : USUAL_ROWS;
  for (uint32_t i = 0; i < shown; i++)
    add_line(&table, diff, &growth, &growth.lines.items[i]);
  term_newline(out);
  table_print(&table, out);
  term_more(out, 2, growth.lines.count, shown, " lines, which --full shows");
}
