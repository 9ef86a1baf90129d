#include "cli/print/timeline_print.h"

#include "cli/print/diff_print.h"
#include "cli/term/table.h"

// Triton's mangled names run to hundreds of characters.
enum { MAX_SYMBOL_SHOWN = 32, MAX_HIGHLIGHTS = 8 };

static Str short_symbol(Arena *arena, Str symbol) {
  if (symbol.len <= MAX_SYMBOL_SHOWN)
    return symbol;
  str_eat(&symbol, S("triton.language."));
  size_t mangling = str_find(str_drop(symbol, 1), S("__"));
  size_t kept = MIN(mangling == STR_NONE ? symbol.len : mangling + 1, MAX_SYMBOL_SHOWN);
  while (kept && kept < symbol.len && (symbol.ptr[kept] & 0xc0) == 0x80)
    kept--;
  return arena_printf(arena, "%.*s...", STR_ARG(str_head(symbol, kept)));
}

static Str entry_name(Arena *arena, const Timeline *timeline, const TimelineEntry *entry) {
  const Pass *pass = entry->pass;
  Buf name = {0};
  buf_add(&name, pass_label(pass));
  if (pass->symbol.len && (pass->parent != NO_INDEX || timeline->has_several_functions))
    buf_printf(&name, " @%.*s", STR_ARG(short_symbol(arena, pass->symbol)));
  if (entry->folded.count)
    buf_printf(&name, " +%u", entry->folded.count);
  return buf_finish(&name, arena);
}

static Str notes_on(Arena *arena, const Change *change, const TimelineEntry *entry) {
  Buf notes = {0};
  if (entry && entry->pass->failed)
    buf_item(&notes, ", ", "FAILED");
  for (Watched watched = 0; watched < WATCHED_COUNT; watched++)
    if (change_moves(change, watched))
      buf_item(&notes, ", ", "%s %u -> %u", watched_label(watched),
               change->size[BEFORE].watched[watched], change->size[AFTER].watched[watched]);
  if (change->locations_differ && change->changed == ANSWER_NO)
    buf_item(&notes, ", ", "locations only");
  if (entry && entry->inexact && change->changed == ANSWER_YES)
    buf_item(&notes, ", ", "estimated");
  return buf_finish(&notes, arena);
}

static void add_count(Table *table, const Change *change, Style style, const char *sign,
                      uint32_t count) {
  if (change->counted && count)
    table_printf(table, style, "%s%u", sign, count);
  else
    table_text(table, STYLE_DIM, change->counted || !change->changed ? S("") : S("n/a"));
}

static void add_cells(Table *table, const Change *change, const TimelineEntry *entry) {
  static const Str answers[] = {
      [ANSWER_UNKNOWN] = S_INIT("n/a"), [ANSWER_NO] = S_INIT("no"), [ANSWER_YES] = S_INIT("yes")};
  Style style = change->changed == ANSWER_YES ? STYLE_PLAIN : STYLE_DIM;
  table_text(table, style, answers[change->changed]);
  add_count(table, change, STYLE_GOOD, "+", change->ops.added);
  add_count(table, change, STYLE_BAD, "-", change->ops.removed);
  add_count(table, change, STYLE_WARNING, "~", change->ops.modified + change->ops.moved);
  table_figure(table, style, change->size[AFTER].ops);
  Str notes = notes_on(table->arena, change, entry);
  if (notes.len)
    table_text(table, entry && entry->pass->failed ? STYLE_ERROR : STYLE_PLACE, notes);
}

void timeline_print_title(Term *term, const PassLog *log, const Timeline *timeline) {
  const Pipeline *pipeline = timeline->pipeline;
  const Kernel *kernel = pipeline_kernel(log, pipeline);
  uint32_t counts[ANSWER_YES + 1] = {0};
  VEC_EACH (const TimelineEntry, entry, &timeline->entries)
    counts[timeline_change(timeline, entry).changed]++;
  term_text(term, STYLE_BOLD,
            pipeline->kernel.len ? pipeline->kernel : str_of(pipeline->passes.items[0].path));
  if (kernel)
    term_printf(term, STYLE_PLAIN, "  %.*s %.*s", STR_ARG(kernel->target.arch),
                STR_ARG(str_head(kernel->hash, KERNEL_SHORT_HASH)));
  term_printf(term, STYLE_PLAIN, "  ");
  if (timeline->entries.count != pipeline->passes.count)
    term_printf(term, STYLE_PLAIN, "%u of ", timeline->entries.count);
  term_printf(term, STYLE_PLAIN, "%u pass%s, %u changed the IR", pipeline->passes.count,
              pipeline->passes.count == 1 ? "" : "es", counts[ANSWER_YES]);
  if (counts[ANSWER_UNKNOWN])
    term_printf(term, STYLE_PLAIN, ", %u unknown", counts[ANSWER_UNKNOWN]);
  term_newline(term);
}

void print_diagnostic(Term *term, const Pass *pass) {
  term_printf(term, STYLE_ERROR, "%.*s failed%s\n", STR_ARG(pass_label(pass)),
              pass->diagnostic.len ? ":" : ", and the log holds no diagnostic");
  for (Str rest = pass->diagnostic, line; str_next_line(&rest, &line);)
    term_printf(term, STYLE_PLAIN, "  %.*s\n", STR_ARG(line));
}

static void print_diagnostics(Term *term, const Timeline *timeline) {
  VEC_EACH (const TimelineEntry, entry, &timeline->entries)
    if (entry->pass->failed) {
      term_newline(term);
      print_diagnostic(term, entry->pass);
    }
}

void timeline_print_table(Term *term, Arena *arena, const Timeline *timeline, bool all) {
  Table table = {.arena = arena};
  table_heading(&table, ">#\tPASS\tCHANGED\t>ADDED\t>REMOVED\t>EDITED\t>OPS\t");
  VEC_EACH (const TimelineEntry, entry, &timeline->entries) {
    Change change = timeline_change(timeline, entry);
    if (!all && change.changed == ANSWER_NO && !entry->pass->failed)
      continue;
    table_row(&table);
    table_printf(&table, STYLE_DIM, "%u", entry->index + 1);
    table_printf(&table, change.changed == ANSWER_YES ? STYLE_BOLD : STYLE_DIM, "%s%s",
                 entry->pass->parent == NO_INDEX ? "" : "  ",
                 entry_name(arena, timeline, entry).ptr);
    add_cells(&table, &change, entry);
    for (uint32_t i = 0; i < entry->pass->steps.count; i++) {
      table_row(&table);
      table_text(&table, STYLE_PLAIN, S(""));
      table_printf(&table, STYLE_PLAIN, "  %.*s", STR_ARG(entry->pass->steps.items[i].name));
      add_cells(&table, &timeline->changes.items[entry->change + 1 + i], NULL);
    }
  }
  table_print(&table, term);
  print_diagnostics(term, timeline);
}

void timeline_print_highlights(Term *term, Arena *arena, const Timeline *timeline) {
  Table table = {.arena = arena, .indent = 2, .right_aligned = 1};
  uint32_t shown = 0;
  VEC_EACH (const TimelineEntry, entry, &timeline->entries) {
    Change change = timeline_change(timeline, entry);
    bool moves = false;
    for (Watched watched = 0; watched < WATCHED_COUNT; watched++)
      moves |= change_moves(&change, watched);
    if (!moves || shown++ >= MAX_HIGHLIGHTS)
      continue;
    table_row(&table);
    table_printf(&table, STYLE_DIM, "%u", entry->index + 1);
    table_text(&table, STYLE_PLAIN, entry_name(arena, timeline, entry));
    table_text(&table, STYLE_PLACE, notes_on(arena, &change, entry));
  }
  table_print(&table, term);
  term_more(term, 2, shown, MAX_HIGHLIGHTS, "");
  print_diagnostics(term, timeline);
}

void timeline_print_heading(Term *term, Arena *arena, const Timeline *timeline,
                            const TimelineEntry *entry, uint32_t step) {
  Change change =
      step ? timeline->changes.items[entry->change + step] : timeline_change(timeline, entry);
  term_printf(term, STYLE_BOLD, "\n=== %u %s", entry->index + 1,
              entry_name(arena, timeline, entry).ptr);
  if (step)
    term_printf(term, STYLE_BOLD, ", step %.*s", STR_ARG(entry->pass->steps.items[step - 1].name));
  term_printf(term, STYLE_PLAIN, ": ");
  Str counts = diff_counts_phrase(arena, change.ops, "op");
  if (change.changed == ANSWER_NO)
    term_printf(term, STYLE_DIM, "no change");
  else if (change.counted)
    term_text(term, STYLE_PLAIN, counts.len ? counts : S("changed"));
  else
    term_printf(term, STYLE_DIM, "%sthe log does not show the IR %s it",
                change.changed ? "changed, but " : "",
                change.ir.after == NO_INDEX ? "after" : "before");
  Str notes = notes_on(arena, &change, step ? NULL : entry);
  if (notes.len)
    term_printf(term, STYLE_PLACE, " (%s)", notes.ptr);
  term_newline(term);
}
