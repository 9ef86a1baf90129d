#include "analysis/launch/units.h"
#include "cli/print/launch_print.h"
#include "cli/term/table.h"
#include "io/file.h"

#include <math.h>

enum { MAX_VALUES_SHOWN = 5, MAX_CALLERS_SHOWN = 3, MAX_FRAMES_SHOWN = 4 };

typedef struct {
  Term *out;
  Arena *arena;
  uint32_t first_id;
  bool full, hides_source;
} Printer;

static uint32_t shown(const Printer *printer, uint32_t count, uint32_t limit) {
  return printer->full ? count : MIN(count, limit);
}

Str ranks_text(Arena *arena, const RankCounts *ranks) {
  Buf text = {0};
  for (uint32_t i = 0, last; i < ranks->count && ranks->items[0].rank.known; i = last + 1) {
    for (last = i; last + 1 < ranks->count && ranks->items[last + 1].rank.known &&
                   ranks->items[last + 1].rank.value - 1 == ranks->items[last].rank.value;)
      last++;
    if (ranks->items[i].rank.known)
      buf_item(&text, ", ", "%lld", (long long)ranks->items[i].rank.value);
    else
      buf_item(&text, ", ", "none");
    if (last > i)
      buf_printf(&text, "-%lld", (long long)ranks->items[last].rank.value);
  }
  return buf_finish(&text, arena);
}

static void print_ranks(const Printer *printer, const RankCounts *ranks) {
  Str text = ranks_text(printer->arena, ranks);
  if (text.len)
    term_printf(printer->out, STYLE_PLAIN, ", on rank%s %s", plural_s(ranks->count), text.ptr);
}

// Innermost first. The short form passes over library frames.
static void add_stack(const Printer *printer, Table *table, Str label, Stack stack) {
  uint32_t printed = 0;
  for (uint32_t i = stack.count; i-- > 0 && (printer->full || printed < MAX_FRAMES_SHOWN);) {
    const StackFrame *frame = &stack.items[i];
    if (printed && !printer->full && stack_frame_is_library(frame))
      continue;
    table_row(table);
    table_text(table, STYLE_DIM, printed ? S("") : label);
    table_printf(table, printed ? STYLE_DIM : STYLE_PLACE, "%.*s:%lld",
                 STR_ARG(printer->full ? frame->file : path_base(frame->file)),
                 (long long)frame->line);
    table_text(table, STYLE_DIM, frame->function);
    if (!printer->hides_source)
      table_text(table, printed ? STYLE_DIM : STYLE_PLAIN, str_trim(str_before(frame->text, '\n')));
    printed++;
  }
}

static void print_compiles(const Printer *printer, const CompileSummary *summary) {
  Term *out = printer->out;
  Arena *arena = printer->arena;
  uint32_t misses = summary->count - summary->cache_hits;
  term_printf(out, STYLE_BOLD, "\nCompiles: ");
  term_printf(out, STYLE_PLAIN, "%u", misses);
  if (summary->cache_hits)
    term_printf(out, STYLE_PLAIN, " and %u cache hit%s", summary->cache_hits,
                plural_s(summary->cache_hits));
  print_ranks(printer, &summary->ranks);
  if (torch_frame_is_known(summary->frame))
    term_printf(out, STYLE_PLAIN, ", for torch.compile frame %s",
                torch_frame_text(arena, summary->frame).ptr);
  term_newline(out);
  if (summary->microseconds.known) {
    term_printf(out, STYLE_DIM, "  took  ");
    term_text(out, STYLE_PLAIN, microseconds_text(arena, summary->microseconds));
    VEC_EACH (const CompilePhase, phase, &summary->phases)
      term_printf(out, STYLE_DIM, "%s %.*s %s", phase == summary->phases.items ? ":" : ",",
                  STR_ARG(str_before(phase->name, '\n')),
                  microseconds_text(arena, figure_of(phase->microseconds)).ptr);
    term_newline(out);
  }
  Table table = {.arena = arena, .indent = 2};
  add_stack(printer, &table, S("from"), compile_stack(arena, summary));
  table_print(&table, out);
}

static void add_spread(const Printer *printer, Table *table, const Spread *spread) {
  bool varies = spread_varies(spread);
  uint32_t count = shown(printer, spread->values.count, MAX_VALUES_SHOWN);
  for (uint32_t i = 0; i < count; i++) {
    const SpreadValue *value = &spread->values.items[i];
    table_row(table);
    table_text(table, varies ? STYLE_WARNING : STYLE_PLAIN, i ? S("") : spread->name);
    table_text_or_na(table, STYLE_PLAIN, value->text);
    if (varies) {
      table_printf(table, STYLE_DIM, "%u x", value->count);
      table_printf(table, STYLE_DIM, "first #%u", printer->first_id + value->first);
    }
  }
  if (count < spread->values.count || spread->lacks_values) {
    table_row(table);
    table_text(table, STYLE_PLAIN, S(""));
    table_printf(table, STYLE_DIM, "and %s%u more", spread->lacks_values ? "over " : "",
                 spread->values.count - count);
  }
}

static void print_arguments(const Printer *printer, const LaunchSummary *summary) {
  term_printf(printer->out, STYLE_BOLD, "\nLaunches: ");
  term_printf(printer->out, STYLE_PLAIN, "%u", summary->count);
  if (summary->benchmarks)
    term_printf(printer->out, STYLE_PLAIN, " (%u by the autotuner, to time it)",
                summary->benchmarks);
  print_ranks(printer, &summary->ranks);
  term_printf(printer->out, STYLE_WARNING, "%s\n", summary->never_ran ? "; compiled, not run" : "");
  Table table = {.arena = printer->arena, .indent = 2, .right_aligned = 1 << 2};
  add_spread(printer, &table, &summary->grid);
  if (spread_varies(&summary->stream))
    add_spread(printer, &table, &summary->stream);
  VEC_EACH (const Spread, argument, &summary->arguments.all)
    add_spread(printer, &table, argument);
  table_print(&table, printer->out);
  if (summary->read < summary->count)
    term_printf(printer->out, STYLE_DIM,
                "  The counts here and below are of a sample of %u. `irlens launches` reads all.\n",
                summary->read);
  if (summary->note.len) {
    term_printf(printer->out, STYLE_DIM, "  Some have no arguments: ");
    term_line(printer->out, STYLE_DIM, summary->note);
  }
}

static void print_callers(const Printer *printer, const LaunchSummary *summary) {
  Table table = {.arena = printer->arena, .indent = 2, .right_aligned = 1};
  uint32_t count = shown(printer, summary->callers.count, MAX_CALLERS_SHOWN);
  for (const CallSite *site = summary->callers.items; site < summary->callers.items + count; site++)
    add_stack(printer, &table, arena_printf(printer->arena, "%u x", site->count), site->stack);
  term_printf(printer->out, STYLE_BOLD, "\nLaunched from\n");
  table_print(&table, printer->out);
  term_more(printer->out, 2, summary->callers.count, count, ", which --full shows");
}

static void print_rooflines(const Printer *printer, const LaunchSummary *summary) {
  Arena *arena = printer->arena;
  Table table = {.arena = arena, .indent = 2};
  table_heading(&table,
                ">LAUNCHES\t>FIRST\t>PROGRAMS\t>REQUESTED\t>TENSORS\t>DOT FLOPS\t>PER BYTE");
  uint32_t count = shown(printer, summary->rooflines.count, MAX_VALUES_SHOWN);
  bool is_lower_bound = false;
  for (uint32_t i = 0; i < count; i++) {
    const RooflineGroup *group = &summary->rooflines.items[i];
    double intensity = roofline_intensity(&group->roofline);
    is_lower_bound |= group->roofline.is_lower_bound;
    table_row(&table);
    table_figure(&table, STYLE_PLAIN, figure_of(group->count));
    table_printf(&table, STYLE_DIM, "#%u", printer->first_id + group->first);
    table_figure(&table, STYLE_PLAIN, group->roofline.programs);
    table_text_or_na(&table, STYLE_PLAIN, bytes_text(arena, group->roofline.requested_bytes));
    table_text_or_na(&table, STYLE_PLAIN, bytes_text(arena, group->roofline.tensor_bytes));
    table_text_or_na(&table, STYLE_PLAIN, count_text(arena, group->roofline.flops));
    table_text_or_na(&table, STYLE_PLAIN,
                     isnan(intensity) ? (Str){0} : arena_printf(arena, "%.1f", intensity));
  }
  term_printf(printer->out, STYLE_BOLD, "\nRoofline: ");
  term_printf(printer->out, STYLE_PLAIN, "estimated for one launch%s\n",
              is_lower_bound ? "; a loop of unknown length is counted once" : "");
  table_print(&table, printer->out);
  term_more(printer->out, 2, summary->rooflines.count, count, ", which --full shows");
}

static void print_launches(const Printer *printer, const LaunchSummary *summary) {
  print_arguments(printer, summary);
  if (summary->callers.count)
    print_callers(printer, summary);
  if (summary->rooflines.count)
    print_rooflines(printer, summary);
}

void print_histories(Cli *cli, KernelSet set, const TorchLogs *logs, uint32_t limit,
                     void (*introduce)(Term *out, KernelView *view)) {
  Arena arena = {0};
  Printer printer = {&cli->out, &arena, 0, cli_flag(cli, "full"), cli_flag(cli, "no-source")};
  for (uint32_t i = 0; i < set.kernels.count; i++, arena_reset(&arena)) {
    const Kernel *kernel = &set.model->kernels.items[set.kernels.items[i]];
    KernelView *view = view_open(&arena, set.model, kernel, set.warnings);
    term_printf(&cli->out, STYLE_PLAIN, "%s", i ? "\n\n" : "");
    introduce(&cli->out, view);
    if (kernel_events(kernel)->compiles.count)
      print_compiles(&printer, summarize_compiles(view, logs));
    if (kernel_launches(kernel).known)
      print_launches(&printer, summarize_launches(view, limit));
    printer.first_id += kernel_events(kernel)->launches.count;
  }
  arena_free(&arena);
}
