#include "cli/print/diff_print.h"

#include "base/english.h"
#include "diff/show.h"

// A longer file name gives way, so that the code keeps its room.
enum { MAX_PLACE_WIDTH = 28 };

typedef struct {
  Term *term;
  const Diff *diff;
  const SourceMap *maps[SIDE_COUNT];
  Str *places[SIDE_COUNT]; // for each source of the map
  Arena row_arena;
  int number_width;
  size_t place_width;
} Printer;

static Str place_text(Arena *arena, Source source) {
  Str place = frame_place(arena, source_user_frame(source));
  return place.len > MAX_PLACE_WIDTH ? str_drop(place, place.len - MAX_PLACE_WIDTH) : place;
}

static void print_line(Printer *p, const DiffRow *row, Side side, const StrVec *pieces) {
  static const struct {
    const char *sign;
    Style style, marked;
  } looks[] = {{"-", STYLE_BAD, STYLE_BAD_MARK},
               {"+", STYLE_GOOD, STYLE_GOOD_MARK},
               {" ", STYLE_PLAIN, STYLE_PLAIN}};
  size_t look = row->kind == ROW_SAME ? SIDE_COUNT : side;
  term_text(p->term, looks[look].style, str_of(looks[look].sign));
  uint32_t number = p->diff->text[side]->lines.items[row->line[side]].number;
  term_printf(p->term, STYLE_DIM, " %*u", p->number_width, number);
  term_text(p->term, STYLE_WARNING, row->moved ? S("~") : (Str){0});
  term_spaces(p->term, !row->moved + 1);

  Str place = p->places[side][source_map_index(p->maps[side], number)];
  term_text(p->term, STYLE_PLACE, place);
  if (p->place_width)
    term_spaces(p->term, p->place_width - MIN(term_width(place), p->place_width) + 1);
  for (uint32_t i = 0; i < pieces->count; i++)
    term_text(p->term, i % 2 ? looks[look].marked : looks[look].style, pieces->items[i]);
  term_newline(p->term);
}

static void print_row(Printer *p, const DiffRow *row) {
  ShownRow shown = diff_show_row(&p->row_arena, p->diff, row);
  bool is_renamed = row->cited && row->kind == ROW_SAME &&
                    !str_eq(shown.pieces[BEFORE].items[0], shown.pieces[AFTER].items[0]);
  if (is_renamed) { // the first text's name for it is the one in the removed lines
    Str name = str_before(shown.pieces[BEFORE].items[0], '=');
    shown.pieces[AFTER].items[0] =
        arena_printf(&p->row_arena, "%.*s  (was %.*s)", STR_ARG(shown.pieces[AFTER].items[0]),
                     STR_ARG(str_trim(name)));
  }
  if (row->kind == ROW_CHANGED || row->kind == ROW_REMOVED)
    print_line(p, row, BEFORE, &shown.pieces[BEFORE]);
  if (row->kind != ROW_REMOVED)
    print_line(p, row, AFTER, &shown.pieces[AFTER]);
  arena_reset(&p->row_arena);
}

static void measure_columns(Printer *p, Arena *arena) {
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    const SourceMap *map = diff_source_map(arena, p->diff->text[side]);
    p->maps[side] = map;
    int digits = (int)arena_printf(&p->row_arena, "%u", map->line_count).len;
    p->number_width = MAX(p->number_width, digits);
    p->places[side] = ARENA_NEW(arena, Str, map->sources.count);
    for (uint32_t i = 0; i < map->sources.count; i++) {
      p->places[side][i] = place_text(arena, map->sources.items[i]);
      p->place_width = MAX(p->place_width, term_width(p->places[side][i]));
    }
  }
}

void diff_print(Term *term, const Diff *diff, DiffPrintOptions options) {
  if (diff->same)
    return;
  Arena arena = {0};
  Printer p = {.term = term, .diff = diff};
  if (diff_forms_differ(diff))
    term_printf(term, STYLE_WARNING,
                "  Only one side is in generic form, so every op differs. Print both with\n"
                "  --mlir-print-op-generic, or neither.\n");
  measure_columns(&p, &arena);
  uint32_t room = options.max_rows ? options.max_rows : UINT32_MAX, next = 0, printed_to = 0;
  for (IdRange hunk; room && diff_next_hunk(diff, options.context, &next, &hunk);) {
    if (printed_to && hunk.first >= diff->first_code_row)
      term_printf(term, STYLE_DIM, "  %*s\n", p.number_width, "...");
    for (printed_to = hunk.first; printed_to < next && room; room--)
      print_row(&p, &diff->rows.items[printed_to++]);
  }
  uint32_t left = diff_changes_from(diff, printed_to);
  if (left)
    term_printf(term, STYLE_DIM, "  ... and %u more changed line%s%s%s\n", left, plural_s(left),
                options.hint ? "; " : "", options.hint ? options.hint : "");
  arena_free(&p.row_arena);
  arena_free(&arena);
}

Str diff_counts_phrase(Arena *arena, DiffCounts counts, const char *noun) {
  const struct {
    uint32_t count;
    const char *verb;
  } parts[] = {{counts.added, "added"},
               {counts.removed, "removed"},
               {counts.modified, "modified"},
               {counts.moved, "moved"}};
  Buf text = {0};
  for (size_t i = 0; i < COUNT_OF(parts); i++)
    if (parts[i].count && text.len)
      buf_printf(&text, ", %u %s", parts[i].count, parts[i].verb);
    else if (parts[i].count)
      buf_printf(&text, "%u %s%s %s", parts[i].count, noun, plural_s(parts[i].count),
                 parts[i].verb);
  return buf_finish(&text, arena);
}

Str diff_summary(Arena *arena, const Diff *diff) {
  if (diff->same)
    return diff->locations_differ ? S("no change but in locations") : S("no change");
  Str ops = diff_counts_phrase(arena, diff->ops,
                               diff->text[AFTER]->syntax == DIFF_MLIR ? "op" : "instruction");
  uint32_t lines = diff_changes_from(diff, 0);
  return ops.len ? ops : arena_printf(arena, "%u line%s changed", lines, plural_s(lines));
}
