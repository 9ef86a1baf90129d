#include "analysis/compare/row.h"

#include "analysis/compare/growth.h"
#include "analysis/cost/registers.h"
#include "base/english.h"
#include "base/order.h"

#include <math.h>

// A line is named if it has this part of the kernel's growth, and that is no mere noise.
enum { MAX_LINES = 2, PART_OF_GROWTH = 4, LEAST_REGISTERS = 4, LEAST_PERCENT_OF_CODE = 5 };

static bool is_about_registers(const Verdict *verdict) {
  VEC_EACH (const Delta, delta, &verdict->deltas)
    if (delta->effect == EFFECT_WORSE &&
        (strcmp(delta->kind, "spills") == 0 || strcmp(delta->kind, "low_occupancy") == 0))
      return true;
  return false;
}

static int by_rise(const void *left, const void *right) {
  const GrownLine *a = left, *b = right;
  int order = ORDER(b->to - b->from, a->to - a->from);
  return order ? order : ORDER(a->frame.line, b->frame.line);
}

// Without their texts.
static GrownLines largest_rises(KernelView *view, const Growth *growth, Measure measure,
                                int64_t least) {
  GrownLines lines = {0};
  VEC_EACH (const LineGrowth, line, &growth->lines)
    if (line->frames[AFTER].line && growth_in(line, measure) >= least)
      VEC_PUSH(view_arena(view), &lines,
               (GrownLine){measure == MEASURE_REGISTERS ? "registers" : "instructions",
                           line->counts[BEFORE][measure], line->counts[AFTER][measure],
                           .frame = line->frames[AFTER]});
  VEC_SORT(&lines, by_rise);
  lines.count = MIN(lines.count, MAX_LINES);
  VEC_EACH (GrownLine, line, &lines)
    line->python = view_python_line(view, &line->frame);
  return lines;
}

static GrownLines register_lines(const KernelDiff *diff, const Growth *growth) {
  long long from = live_registers_of(diff->views[BEFORE])->most_live.value,
            to = live_registers_of(diff->views[AFTER])->most_live.value;
  if (to <= from)
    return (GrownLines){0};
  GrownLines lines = largest_rises(diff->views[AFTER], growth, MEASURE_REGISTERS,
                                   MAX((to - from) / PART_OF_GROWTH, LEAST_REGISTERS));
  VEC_EACH (GrownLine, line, &lines)
    line->text =
        arena_printf(view_arena(diff->views[AFTER]),
                     "holds %lld of the %lld live registers at the peak, up from %lld of %lld",
                     (long long)line->to, to, (long long)line->from, from);
  return lines;
}

// Where instructions only moved between lines, the kernel's total shows it.
static GrownLines instruction_lines(const KernelDiff *diff, const Growth *growth) {
  Stage last = growth->stages.count ? *VEC_LAST(&growth->stages) : STAGE_SOURCE;
  int64_t size = 0, rise = 0;
  VEC_EACH (const StageDiff, stage, &diff->stages)
    size = stage->stage[BEFORE] == last ? stage_diff(diff, stage)->text[BEFORE]->op_count : size;
  VEC_EACH (const LineGrowth, line, &growth->lines)
    rise += growth_in(line, last);
  if (stage_info(last)->syntax != SYNTAX_ASSEMBLY || 100 * rise < LEAST_PERCENT_OF_CODE * size)
    return (GrownLines){0};
  GrownLines lines =
      largest_rises(diff->views[AFTER], growth, last, 1 + (rise - 1) / PART_OF_GROWTH);
  VEC_EACH (GrownLine, line, &lines)
    line->text =
        arena_printf(view_arena(diff->views[AFTER]), "has %lld instruction%s, up from %lld",
                     (long long)line->to, plural_s(line->to), (long long)line->from);
  return lines;
}

static bool can_be_judged(const KernelDiff *diff) {
  const Kernel *a = view_kernel(diff->views[BEFORE]), *b = view_kernel(diff->views[AFTER]);
  return diff->only == STAGE_COUNT && diff->differs && !diff->is_incomplete &&
         !kernel_has(a, STAGE_MLIR) && !kernel_has(b, STAGE_MLIR) &&
         (!a->target.arch.len || !b->target.arch.len || str_eq(a->target.arch, b->target.arch));
}

DiffTableRow table_row_of(const KernelDiff *diff, const Scorecard *const cards[SIDE_COUNT],
                          const PipelineDiff *pipelines) {
  Arena *arena = view_arena(diff->views[AFTER]);
  DiffTableRow row = {
      .same = diff->same, diff->differs, can_be_judged(diff), {EFFECT_NEUTRAL, .us = {NAN, NAN}}};
  Scorecard scored[SIDE_COUNT];
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    KernelView *view = diff->views[side];
    row.kernels[side] = view_kernel(view);
    row.pair.kernel[side] = (uint32_t)(view_kernel(view) - view_model(view)->kernels.items);
    row.toolchains[side] = toolchain_of(arena, view);
    if (row.is_judged)
      scored[side] = cards && cards[side] ? *cards[side] : scorecard_of(arena, view);
  }
  if (row.is_judged)
    row.verdict = verdict_of(arena, &scored[BEFORE], &scored[AFTER], (Leeway){0});
  if (diff->differs)
    row.beginning = beginning_of(diff, pipelines);
  if (row.verdict.effect != EFFECT_WORSE)
    return row;
  Growth growth = growth_of(diff);
  if (growth.has_registers && is_about_registers(&row.verdict))
    row.lines = register_lines(diff, &growth);
  GrownLines longer = instruction_lines(diff, &growth);
  VEC_APPEND(arena, &row.lines, &longer);
  return row;
}

DiffTableRow table_row_copy(Arena *arena, const DiffTableRow *row) {
  DiffTableRow copy = *row;
  copy.verdict.missing = (StrVec){0};
  copy.verdict.settings = arena_str(arena, row->verdict.settings);
  for (Side side = BEFORE; side < SIDE_COUNT; side++) {
    copy.toolchains[side].llvm = arena_str(arena, row->toolchains[side].llvm);
    copy.toolchains[side].ptxas = arena_str(arena, row->toolchains[side].ptxas);
  }
  copy.verdict.deltas = (Deltas){0};
  VEC_APPEND(arena, &copy.verdict.deltas, &row->verdict.deltas);
  VEC_EACH (Delta, delta, &copy.verdict.deltas) {
    delta->text = arena_str(arena, delta->text);
    delta->grounds = grounds_of(arena, delta->grounds.source, &delta->grounds.causes);
  }
  copy.lines = (GrownLines){0};
  VEC_APPEND(arena, &copy.lines, &row->lines);
  VEC_EACH (GrownLine, line, &copy.lines) {
    line->text = arena_str(arena, line->text);
    line->frame.file = arena_str(arena, line->frame.file);
    line->python = arena_str(arena, line->python);
  }
  return copy;
}

static bool has_defect(const Verdict *verdict) {
  return verdict->deltas.count && verdict->deltas.items->role == DELTA_DEFECT;
}

// 0 where the time stayed within the noise, or is unknown. The first figure's change must then do.
static double time_moved(const Verdict *verdict) {
  if (!verdict->deltas.count || !(fabs(verdict->us[AFTER] / verdict->us[BEFORE] - 1) > 0.01))
    return 0;
  return verdict->effect == EFFECT_BETTER ? -verdict->added_us : verdict->added_us;
}

static double figure_moved(const Verdict *verdict) {
  const Delta *first = verdict->deltas.items;
  return first ? fabs(log(((double)first->to.value + 1) / ((double)first->from.value + 1))) : 0;
}

static int worst_first(const void *left, const void *right) {
  const DiffTableRow *a = left, *b = right;
  const Verdict *x = &a->verdict, *y = &b->verdict;
  int order = ORDER(x->effect, y->effect);
  order = order ? order : ORDER(has_defect(y), has_defect(x));
  order = order ? order : ORDER(time_moved(y), time_moved(x));
  order = order ? order : ORDER(figure_moved(y), figure_moved(x));
  order = order ? order : str_compare(a->kernels[AFTER]->name, b->kernels[AFTER]->name);
  order = order ? order : ORDER(a->pair.kernel[BEFORE], b->pair.kernel[BEFORE]);
  return order ? order : ORDER(a->pair.kernel[AFTER], b->pair.kernel[AFTER]);
}

void diff_table_sort(DiffTable *table) {
  VEC_SORT(table, worst_first);
}

U32Vec diff_table_toolchains(Arena *arena, const DiffTable *table) {
  Interner changes = {0};
  U32Vec rows = {0};
  for (uint32_t i = 0; i < table->count; i++) {
    const Toolchain *both = table->items[i].toolchains;
    Str change = toolchain_change_text(arena, both[BEFORE], both[AFTER]);
    if (change.len && intern_is_new(arena, &changes, change))
      VEC_PUSH(arena, &rows, i);
  }
  return rows;
}
