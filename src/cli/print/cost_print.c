#include "cli/print/cost_print.h"

#include "analysis/cost/limit_text.h"
#include "analysis/cost/occupancy_text.h"
#include "analysis/cost/registers.h"
#include "analysis/launch/units.h"
#include "base/order.h"
#include "cli/places.h"
#include "cli/print/kernel_print.h"
#include "cli/term/table.h"

#include <math.h>

enum { INDENT = 2, MAX_LINES = 12, MAX_ACCESSES = 16, MAX_LAUNCHES = 10 };
// A line's units are listed until their text is this long.
enum { UNITS_WIDTH = 20 };
// A limit or a line under this share of the time is left out.
static const double NEGLIGIBLE = 0.02;

static Str counted(Arena *arena, double count) {
  return count < 1e7 ? arena_printf(arena, "%.0f", count)
                     : count_text(arena, figure_near(fmin(count, 0x1p62)));
}

static void print_identity(Term *out, KernelView *view, const KernelCost *cost,
                           const Measured *measured) {
  Arena *arena = view_arena(view);
  const Kernel *kernel = view_kernel(view);
  const Architecture *arch = view_target(view)->arch;
  term_text(out, STYLE_BOLD, kernel->name);
  term_spaces(out, kernel->hash.len ? 2 : 0);
  term_text(out, STYLE_DIM, str_head(kernel->hash, KERNEL_SHORT_HASH));
  term_spaces(out, 2);
  term_text(out, STYLE_PLAIN, kernel->target.arch);
  if (cost->card)
    term_printf(out, STYLE_PLAIN, ", on the %s%s", cost->card->name, unchecked_note(cost->card));
  term_printf(out, STYLE_DIM, "%s\n",
              !cost->card || cost->card_from != CARD_USUAL ? ""
              : cost->card->is_checked                     ? " (--gpu chooses another card)"
                                                           : "; --gpu chooses another card");
  Str occupancy = occupancy_text(arena, arch, occupancy_of(view)),
      next = next_block_text(arena, occupancy_of(view));
  if (occupancy.len)
    term_printf(out, STYLE_PLAIN, "  %s%s%.*s\n", occupancy.ptr, next.len ? "; " : "",
                STR_ARG(next));
  if (kernel->pick)
    term_printf(out, STYLE_PLAIN, "  %s\n", pick_text(kernel->pick));
  if (measured)
    term_printf(out, STYLE_PLAIN, "  measured: %s in %lld call%s\n",
                time_text(arena, measured->time.total_us).ptr, (long long)measured->time.calls,
                plural_s(measured->time.calls));
  if (cost->why_unknown.len)
    term_printf(out, STYLE_WARNING, "  no estimate%s: %s\n",
                cost->heaviest ? " for some launches" : "", cost->why_unknown.ptr);
}

static void print_limits(Term *out, Arena *arena, const LaunchCost *launch) {
  const Estimate *estimate = &launch->estimate;
  Table table = {.arena = arena, .indent = INDENT};
  table_heading(&table, "LIMIT\t>TIME\tFROM");
  bool shown[LIMIT_COUNT] = {[LIMIT_LAUNCH] = true};
  for (Limit row = 0; row < LIMIT_COUNT; row++) {
    Limit next = LIMIT_LAUNCH;
    for (Limit limit = 0; limit < LIMIT_LAUNCH; limit++)
      if (!shown[limit] && estimate->limits[limit] >= 5 * NEGLIGIBLE * estimate->us &&
          (next == LIMIT_LAUNCH || estimate->limits[limit] > estimate->limits[next]))
        next = limit;
    Style style = next == estimate->bound ? STYLE_BOLD : STYLE_PLAIN;
    shown[next] = true;
    table_row(&table);
    table_text(&table, style, str_of(limit_label(next)));
    table_text(&table, style, time_text(arena, estimate->limits[next]));
    table_text(&table, STYLE_PLAIN, limit_reason(arena, launch->work, estimate, next));
    if (next == LIMIT_LAUNCH)
      break;
  }
  table_print(&table, out);
  term_printf(out, STYLE_DIM,
              "  The limits overlap: the longest counts in full, and the others as far as they "
              "come close to it.\n");
  if (estimate->limits[LIMIT_LATENCY] > estimate->limits[estimate->bound])
    term_printf(out, STYLE_DIM,
                "  Latency includes a program's own work, and binds only if the waiting alone is "
                "the longest.\n");
}

static bool is_same_line(Source a, Source b) {
  const Frame *first = source_user_frame(a), *second = source_user_frame(b);
  return first && second ? first->line == second->line && str_eq(first->file, second->file)
                         : first == second;
}

// "412: 256 fp32, 64 special, 32 global", for one warp.
static Str mix_text(Arena *arena, const Work *work, Source source) {
  Instructions sum = {0};
  VEC_EACH (const MixLine, line, &work->mix.lines)
    for (Unit unit = 0; unit < UNIT_COUNT && is_same_line(line->source, source); unit++)
      sum.count[unit] += line->executed.count[unit] / work->warps;
  double total = instructions_total(&sum);
  if (total < 0.5)
    return work->mix.stage == STAGE_COUNT ? (Str){0} : S("0");
  Buf text = {0};
  while (text.len < UNITS_WIDTH) {
    Unit most = 0;
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
      most = sum.count[unit] > sum.count[most] ? unit : most;
    if (sum.count[most] < fmax(total / 10, 0.5))
      break;
    buf_item(&text, ", ", "%s %s", counted(arena, sum.count[most]).ptr, unit_label(most));
    sum.count[most] = 0;
  }
  double rest = instructions_total(&sum);
  if (rest >= 0.5)
    buf_item(&text, ", ", "%s other", counted(arena, rest).ptr);
  return buf_finish(&text, arena);
}

static Figure registers_at(KernelView *view, Source source) {
  Figure most = {0};
  VEC_EACH (const RegisterLine, line, &live_registers_of(view)->lines) {
    Figure live = figure_or(line->live, line->needed);
    if (source.count && is_same_line(line->source, source) && live.known)
      most = figure_of(MAX(most.value, live.value));
  }
  return most;
}

static void print_register_peak(Term *out, KernelView *view) {
  Arena *arena = view_arena(view);
  const LiveRegisters *live = live_registers_of(view);
  if (!live->peak)
    return;
  term_printf(out, STYLE_BOLD, "\nRegisters");
  term_printf(out, STYLE_PLAIN, " peak at %s%lld, at ",
              live->most_live.known ? "" : "an estimated ",
              (long long)figure_or(live->most_live, live->most_needed).value);
  term_text(out, STYLE_PLACE, place_in_table(view, live->peak->source));
  Str held = held_values_text(arena, live);
  term_line(out, STYLE_PLAIN, held.len ? arena_printf(arena, ", where %s", held.ptr) : held);
}

static void print_lines(Term *out, KernelView *view, const LaunchCost *launch) {
  Arena *arena = view_arena(view);
  LineShares lines = estimate_by_line(arena, launch->work, &launch->estimate);
  Table table = {.arena = arena, .indent = INDENT};
  table_heading(&table, "LINE\t>TIME\tMOSTLY\t?>REGISTERS\t?INSTRUCTIONS OF A WARP\tSOURCE");
  for (uint32_t i = 0; i < MIN(lines.count, MAX_LINES) && lines.items[i].share >= NEGLIGIBLE / 2;
       i++) {
    const LineShare *line = &lines.items[i];
    const Frame *frame = source_user_frame(line->source);
    table_row(&table);
    table_text(&table, frame ? STYLE_PLACE : STYLE_DIM,
               frame ? place_in_table(view, line->source) : S("no line"));
    table_printf(&table, STYLE_PLAIN, "%.0f%%", 100 * line->share);
    table_text(&table, STYLE_PLAIN, str_of(bound_label(line->mostly)));
    table_figure(&table, STYLE_PLAIN, registers_at(view, line->source));
    table_text_or_na(&table, STYLE_PLAIN, mix_text(arena, launch->work, line->source));
    table_text(&table, STYLE_PLAIN, view_python_line(view, frame));
  }
  term_newline(out);
  table_print(&table, out);
}

static int by_sectors(const void *a, const void *b) {
  const AccessTraffic *left = a, *right = b;
  int order = ORDER(right->touch.sectors, left->touch.sectors);
  return order ? order : ORDER(left->explained, right->explained);
}

static void add_access(Table *table, KernelView *view, const Traffic *traffic,
                       const AccessTraffic *each) {
  Arena *arena = table->arena;
  const Touch *touch = &each->touch;
  const Access *access = each->explained->access;
  table_row(table);
  table_text(table, STYLE_PLACE, place_in_table(view, access->source));
  table_text(table, STYLE_PLAIN, str_of(access_kind_name(access->kind)));
  table_text(table, STYLE_PLAIN,
             traffic->tensors.items[traffic->streams.items[each->stream].tensor].name);
  Str sectors = access_has_range(each)
                    ? arena_printf(arena, "%s to %s", counted(arena, each->least_sectors).ptr,
                                   counted(arena, touch->sectors).ptr)
                    : counted(arena, touch->sectors);
  const Str cells[] = {counted(arena, touch->requests), sectors,
                       counted(arena, touch->ideal_sectors)};
  for (size_t i = 0; i < COUNT_OF(cells); i++)
    table_text_or_na(table,
                     i == 1 && !each->is_scattered && touch->sectors > 1.5 * touch->ideal_sectors
                         ? STYLE_BAD
                         : STYLE_PLAIN,
                     each->is_unknown ? (Str){0} : cells[i]);
}

static void print_accesses(Term *out, KernelView *view, const LaunchCost *launch) {
  Arena *arena = view_arena(view);
  const Traffic *traffic = launch->traffic;
  VEC(AccessTraffic) accesses = {0};
  bool has_range = false;
  VEC_EACH (const AccessTraffic, each, &traffic->accesses) {
    VEC_PUSH(arena, &accesses, *each);
    has_range |= access_has_range(each);
  }
  if (accesses.count > MAX_ACCESSES)
    VEC_SORT(&accesses, by_sectors);
  Table table = {.arena = arena, .indent = INDENT};
  table_heading(&table, "LINE\tACCESS\tTENSOR\t>REQUESTS\t>SECTORS\t>IDEAL");
  for (uint32_t i = 0; i < MIN(accesses.count, MAX_ACCESSES); i++)
    add_access(&table, view, traffic, &accesses.items[i]);
  term_newline(out);
  table_print(&table, out);
  term_more(out, INDENT, accesses.count, MAX_ACCESSES, ", which --json lists");
  int64_t programs = launch->launch->launch.programs.value;
  if (traffic->programs_followed < programs)
    term_printf(out, STYLE_DIM, "  From a sample: %lld of the %lld programs were followed.\n",
                (long long)traffic->programs_followed, (long long)programs);
  else if (traffic->is_sampled)
    term_printf(out, STYLE_DIM, "  From a sample of the loops' trips.\n");
  if (has_range)
    term_printf(out, STYLE_DIM, "  A range depends on data. The time is for its upper end.\n");
}

static void print_launch(Term *out, KernelView *view, const LaunchCost *launch,
                         const Measured *measured) {
  Arena *arena = view_arena(view);
  const DistinctLaunch *distinct = launch->launch;
  const MeasuredTime *time = measured_launch(measured, &distinct->launch);
  term_printf(out, STYLE_BOLD, "\nLaunch #%u", distinct->id);
  term_printf(out, STYLE_PLAIN, ", grid %s, ", launch_grid_text(arena, &distinct->launch).ptr);
  if (distinct->count)
    term_printf(out, STYLE_PLAIN, "%u call%s", distinct->count, plural_s(distinct->count));
  else
    term_printf(out, STYLE_PLAIN, "only tried by the autotuner");
  if (launch->work)
    term_printf(out, STYLE_BOLD, ": %s %s, bound by %s",
                launch->work->is_lower_bound ? "at least" : "an estimated",
                time_text(arena, launch->estimate.us).ptr, bound_label(launch->estimate.bound));
  if (time && !isnan(time->median_us))
    term_printf(out, STYLE_BOLD, "; measured %s", time_text(arena, time->median_us).ptr);
  term_newline(out);
  if (launch->work) {
    print_limits(out, arena, launch);
    print_lines(out, view, launch);
  }
  if (launch->traffic && launch->traffic->accesses.count)
    print_accesses(out, view, launch);
}

static void print_other_launches(Term *out, KernelView *view, const KernelCost *cost,
                                 const LaunchCost *shown) {
  Arena *arena = view_arena(view);
  Table table = {.arena = arena, .indent = INDENT};
  table_heading(&table, "LAUNCH\tGRID\t>CALLS\t>EACH\tBOUND");
  uint32_t count = 0;
  VEC_EACH (const LaunchCost, launch, &cost->launches) {
    if (launch == shown || count++ >= MAX_LAUNCHES)
      continue;
    table_row(&table);
    table_printf(&table, STYLE_PLAIN, "#%u", launch->launch->id);
    table_text_or_na(&table, STYLE_PLAIN, launch_grid_text(arena, &launch->launch->launch));
    table_figure(&table, STYLE_PLAIN, figure_of(launch->launch->count));
    table_text_or_na(&table, STYLE_PLAIN,
                     time_text(arena, launch->work ? launch->estimate.us : NAN));
    table_text_or_na(&table, STYLE_PLAIN,
                     launch->work ? str_of(bound_label(launch->estimate.bound)) : (Str){0});
  }
  term_printf(out, STYLE_BOLD, "\nLaunches with other arguments, which --full shows alike\n");
  table_print(&table, out);
  term_more(out, INDENT, count, MAX_LAUNCHES, ", which --json lists");
}

void print_kernel_cost(Term *out, KernelView *view, const Measured *measured, bool every_launch) {
  const KernelCost *cost = cost_of(view);
  const LaunchCost *shown = cost->heaviest ? cost->heaviest : cost->launches.items;
  print_identity(out, view, cost, measured);
  VEC_EACH (const LaunchCost, launch, &cost->launches)
    if (every_launch || launch == shown)
      print_launch(out, view, launch, measured);
  if (!every_launch && cost->launches.count > 1)
    print_other_launches(out, view, cost, shown);
  if (distinct_launches(view)->left_out)
    term_printf(out, STYLE_DIM, "  These stand for %u more sets of arguments.\n",
                distinct_launches(view)->left_out);
  print_dots(out, view);
  print_register_peak(out, view);
}
