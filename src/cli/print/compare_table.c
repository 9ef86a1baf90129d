// The table that a comparison of kernels opens with, and one pair's part of it.
#include "analysis/launch/units.h"
#include "analysis/launch/variant_labels.h"
#include "cli/print/compare.h"
#include "cli/print/prose.h"

#include <math.h>

enum { MAX_WORSE_ROWS = 20, MAX_BETTER_ROWS = 10, MAX_CAUSES_OF_ROW = 4 };
enum { MAX_NAME_WIDTH = 48, TIMES_WIDTH = 25, LEAST_CAUSE_WIDTH = 36, NOTE_INDENT = 6 };

bool print_toolchains(Term *out, Arena *arena, const DiffTable *table) {
  U32Vec rows = diff_table_toolchains(arena, table);
  VEC_EACH (const uint32_t, index, &rows) {
    const Toolchain *both = table->items[*index].toolchains;
    term_printf(out, STYLE_WARNING, "The toolchains differ: ");
    term_line(out, STYLE_PLAIN, toolchain_change_text(arena, both[BEFORE], both[AFTER]));
  }
  return rows.count;
}

static bool is_time(const Delta *delta) {
  return strcmp(delta->kind, "slower") == 0;
}

// The first of each kind stands for the others. Returns how many it stands for.
static uint32_t count_alike(const Delta *first, const Delta *end) {
  const Delta *next = first;
  while (next < end && next->effect == first->effect && strcmp(next->kind, first->kind) == 0)
    next++;
  return (uint32_t)(next - first);
}

// What concerns the whole kernel stands at its `def`, which says nothing here.
static Str place_of(Arena *arena, const Delta *delta) {
  return delta->is_of_kernel ? (Str){0}
                             : frame_place(arena, source_user_frame(delta->grounds.source));
}

static void print_note(Term *out, size_t indent, Str place, Style style, Str text) {
  term_spaces(out, indent);
  term_text(out, STYLE_PLACE, place);
  term_text(out, STYLE_PLAIN, place.len ? S(": ") : S(""));
  prose_fill(out, indent + term_width(place) + (place.len ? 2 : 0), style, text);
}

static void print_explanation(Term *out, Arena *arena, const DiffTableRow *row, size_t indent) {
  VEC_EACH (const GrownLine, line, &row->lines) {
    enum { MAX_QUOTED = 60 };
    Str python = str_head(line->python, MAX_QUOTED);
    while (python.len && python.len < line->python.len &&
           (line->python.ptr[python.len] & 0xc0) == 0x80)
      python.len--;
    print_note(out, indent, frame_place(arena, &line->frame), STYLE_PLAIN,
               python.len ? arena_printf(arena, "`%.*s%s` %s", STR_ARG(python),
                                         python.len < line->python.len ? "..." : "", line->text.ptr)
                          : arena_printf(arena, "the line %s", line->text.ptr));
  }
  // That the TTIR differs is no news after an edit, nor is a later difference under other options.
  bool is_expected =
      row->verdict.settings.len ||
      (row->beginning.where == BEGINS_IN_TTIR &&
       !toolchain_change_text(arena, row->toolchains[BEFORE], row->toolchains[AFTER]).len);
  if (row->beginning.pass.len || (row->beginning.where && !is_expected))
    print_note(out, indent, (Str){0}, STYLE_DIM, beginning_text(arena, row->beginning));
}

static Str percent_text(Arena *arena, const Verdict *verdict) {
  double ratio = verdict->us[AFTER] / verdict->us[BEFORE], percent = round(100 * (ratio - 1));
  return ratio >= 10    ? arena_printf(arena, "%.0fx", ratio)
         : percent != 0 ? arena_printf(arena, "%+.0f%%", percent)
                        : S("0%");
}

void print_verdict(Term *out, Arena *arena, const DiffTableRow *row) {
  enum { INDENT = 2 };
  const Verdict *verdict = &row->verdict;
  bool tells_time = false;
  VEC_EACH (const Delta, delta, &verdict->deltas) {
    print_note(out, INDENT, place_of(arena, delta),
               delta->effect == EFFECT_WORSE ? STYLE_BAD : STYLE_GOOD,
               delta_sentence(arena, delta));
    tells_time |= is_time(delta) && delta->to.known;
  }
  if (!tells_time && !isnan(verdict->us[AFTER]))
    print_note(out, INDENT, (Str){0}, STYLE_PLAIN,
               arena_printf(arena, "estimated time %s to %s",
                            time_text(arena, verdict->us[BEFORE]).ptr,
                            time_text(arena, verdict->us[AFTER]).ptr));
  print_explanation(out, arena, row, INDENT);
}

typedef struct {
  Term *out;
  Arena *arena;
  Map namesakes;     // for each name, how many pairs have it, less one
  const Str *labels; // of the second side's kernels; NULL if no row has a namesake
  bool has_targets, has_times;
  bool is_narrow; // so each cause has a line of its own
  size_t name_width;
} Printer;

static size_t cause_column(const Printer *p) {
  return 2 + p->name_width + (p->has_times ? TIMES_WIDTH : 0) + 2;
}

// What tells it from the other rows.
static Str detail_of(const Printer *p, const DiffTableRow *row) {
  const Kernel *kernel = row->kernels[AFTER];
  Str arch = p->has_targets ? kernel->target.arch : (Str){0};
  Str hash =
      map_get(&p->namesakes, kernel->name) ? str_head(kernel->hash, KERNEL_SHORT_HASH) : (Str){0};
  return arena_printf(p->arena, "%s%.*s%s%.*s", arch.len ? " " : "", STR_ARG(arch),
                      hash.len ? " " : "", STR_ARG(hash));
}

static void print_times(const Printer *p, const Verdict *verdict) {
  static const Style styles[] = {[EFFECT_WORSE] = STYLE_BAD, [EFFECT_BETTER] = STYLE_GOOD};
  if (isnan(verdict->us[AFTER])) {
    term_printf(p->out, STYLE_DIM, "%9s%9s%7s", "n/a", "n/a", "n/a");
    return;
  }
  for (Side side = BEFORE; side < SIDE_COUNT; side++)
    term_printf(p->out, STYLE_PLAIN, "%9s", time_text(p->arena, verdict->us[side]).ptr);
  term_printf(p->out, styles[verdict->effect], "%7s", percent_text(p->arena, verdict).ptr);
}

static Str cause_phrase(const Printer *p, const Delta *delta, uint32_t count) {
  Str place = place_of(p->arena, delta);
  Buf text = {0};
  buf_add(&text, place);
  buf_item(&text, ": ", "%.*s", STR_ARG(delta->text));
  if (count > 1)
    buf_printf(&text, " (and %u more)", count - 1);
  return buf_finish(&text, p->arena);
}

static void print_row(const Printer *p, const DiffTableRow *row) {
  const Verdict *verdict = &row->verdict;
  Term *out = p->out;
  Str name = row->kernels[AFTER]->name, detail = detail_of(p, row);
  size_t width = term_width(name) + term_width(detail);
  term_spaces(out, 2);
  term_text(out, STYLE_BOLD, name);
  term_text(out, STYLE_DIM, detail);
  size_t padding = MAX(p->name_width, width) - width;
  term_spaces(out, p->has_times ? padding : 0);
  if (p->has_times)
    print_times(p, verdict);
  if (p->is_narrow)
    term_newline(out);
  term_spaces(out, p->is_narrow ? NOTE_INDENT : 2 + (p->has_times ? 0 : padding));
  size_t margin = p->is_narrow ? NOTE_INDENT : cause_column(p) + width + padding - p->name_width;
  const Delta *delta = verdict->deltas.items, *end = delta + verdict->deltas.count;
  const Cause *cause = delta->grounds.causes.items;
  uint32_t count = count_alike(delta, end);
  // Its columns tell the time, so that is no cause, but what moved with it is.
  bool leads_with_cause = cause && is_time(delta) && delta->to.known;
  prose_fill(out, margin, STYLE_PLAIN,
             leads_with_cause ? cause->why : cause_phrase(p, delta, count));
  if (verdict->effect == EFFECT_BETTER)
    return;
  if (cause && !leads_with_cause)
    print_note(out, NOTE_INDENT, (Str){0}, STYLE_PLAIN, cause->why);
  for (uint32_t shown = 1; (delta += count) < end && shown < MAX_CAUSES_OF_ROW; shown++) {
    count = count_alike(delta, end);
    if (!is_time(delta))
      print_note(out, NOTE_INDENT, (Str){0},
                 delta->effect == EFFECT_WORSE ? STYLE_PLAIN : STYLE_GOOD,
                 cause_phrase(p, delta, count));
  }
  Str label = p->labels ? p->labels[row->pair.kernel[AFTER]] : (Str){0};
  if (label.len)
    print_note(out, NOTE_INDENT, (Str){0}, STYLE_DIM,
               arena_printf(p->arena, "the variant with %.*s",
                            STR_ARG(variant_label_cut(p->arena, label))));
  if (verdict->settings.len)
    print_note(out, NOTE_INDENT, (Str){0}, STYLE_PLAIN, verdict->settings);
  print_explanation(out, p->arena, row, NOTE_INDENT);
}

static void print_rows(const Printer *p, const DiffTable *table, Effect effect, uint32_t limit) {
  uint32_t count = 0;
  VEC_EACH (const DiffTableRow, row, table) {
    if (row->verdict.effect != effect || count++ >= limit)
      continue;
    if (count == 1) {
      term_printf(p->out, effect == EFFECT_WORSE ? STYLE_BAD : STYLE_GOOD, "%-*s",
                  (int)p->name_width + 2, effect == EFFECT_WORSE ? "WORSE" : "BETTER");
      term_printf(p->out, STYLE_DIM, "%s%s\n", p->has_times ? "EST. TIME      NOW CHANGE" : "",
                  p->is_narrow ? "" : "  CAUSE");
    }
    print_row(p, row);
  }
  term_more(p->out, 2, count, limit, ", which --stat lists");
  if (count)
    term_newline(p->out);
}

void print_diff_table(const CompareDisplay *display) {
  Cli *cli = display->cli;
  const DiffTable *table = &display->comparison->table;
  Printer p = {&cli->out, &cli->arena, .name_width = sizeof "BETTER"};
  VEC_EACH (const DiffTableRow, row, table) {
    ++*map_at(p.arena, &p.namesakes, row->kernels[AFTER]->name);
    p.has_targets |=
        !str_eq(row->kernels[AFTER]->target.arch, table->items->kernels[AFTER]->target.arch);
  }
  VEC_EACH (const DiffTableRow, row, table)
    if (row->verdict.effect != EFFECT_NEUTRAL) {
      size_t width = term_width(row->kernels[AFTER]->name) + term_width(detail_of(&p, row));
      p.name_width = MAX(p.name_width, MIN(width, MAX_NAME_WIDTH));
      p.has_times |= !isnan(row->verdict.us[AFTER]);
      if (!p.labels && map_get(&p.namesakes, row->kernels[AFTER]->name))
        p.labels = variant_labels(display->comparison->sets[AFTER]);
    }
  p.is_narrow = p.out->columns && p.out->columns < cause_column(&p) + LEAST_CAUSE_WIDTH;
  bool is_whole = display->stat || display->full;
  print_rows(&p, table, EFFECT_WORSE, is_whole ? UINT32_MAX : MAX_WORSE_ROWS);
  print_rows(&p, table, EFFECT_BETTER, is_whole ? UINT32_MAX : MAX_BETTER_ROWS);
}
