#include "cli/print/measured_print.h"

#include "analysis/launch/short_name.h"
#include "analysis/launch/units.h"
#include "cli/print/kernel_print.h"
#include "cli/term/table.h"
#include "query/kernel_json.h"

#include <math.h>

enum { MAX_WITH_GRIDS = 3, MAX_GRIDS_SHOWN = 8 };

static void add_time(Table *table, Style style, const MeasuredTime *time) {
  table_text_or_na(table, style,
                   isnan(time->share) ? (Str){0}
                                      : arena_printf(table->arena, "%.1f%%", 100 * time->share));
  table_text(table, style, time_text(table->arena, time->total_us));
  table_figure(table, style, figure_of(time->calls));
  table_text_or_na(table, style, time_text(table->arena, time->median_us));
}

static void add_grids(Table *table, const Measured *row, uint32_t limit) {
  for (uint32_t i = 0; i < MIN(row->grids.count, limit); i++) {
    const MeasuredGrid *grid = &row->grids.items[i];
    table_row(table);
    add_time(table, STYLE_DIM, &grid->time);
    table_printf(table, STYLE_DIM, "  grid %lld x %lld x %lld", (long long)grid->grid[0],
                 (long long)grid->grid[1], (long long)grid->grid[2]);
  }
}

static void add_row(Table *table, const Model *model, const Measured *row) {
  Arena *arena = table->arena;
  table_row(table);
  add_time(table, STYLE_PLAIN, &row->time);
  table_text(table, row->kernels.count ? STYLE_BOLD : STYLE_PLAIN,
             kernel_short_name(arena, row->name));
  if (row->kernels.count > 1)
    table_printf(table, STYLE_WARNING, "ambiguous: %s",
                 candidates_text(arena, model, row->kernels).ptr);
  else if (row->kernels.count)
    table_text(table, STYLE_DIM, candidates_text(arena, model, row->kernels));
  else if (row->caveat.len)
    table_text(table, STYLE_WARNING, S("another variant"));
}

void print_profile_sources(Cli *cli, const Measurements *all) {
  Term *out = &cli->out;
  uint32_t unused = 0;
  VEC_EACH (const ProfileUse, use, &all->profiles) {
    unused += !use->is_used && (use->kernels || !all->is_joined);
    if (!use->is_used)
      continue;
    term_printf(out, STYLE_BOLD, "%s by %s on ", use == all->profiles.items ? "Measured" : "and",
                use->timings->tool);
    term_text(out, STYLE_BOLD, device_text(&cli->arena, &use->device));
    term_printf(out, STYLE_DIM, "%s, from ",
                use->timings->kind == TIMING_ISOLATED ? ", each launch alone" : "");
    term_text(out, STYLE_DIM, use->timings->path);
    term_printf(out, STYLE_WARNING, "%s\n", use->timings->is_damaged ? ", which is damaged" : "");
  }
  if (unused)
    term_printf(out, STYLE_DIM, "Not added, as %s may show the same run: %u more profile%s\n",
                unused > 1 ? "they" : "it", unused, plural_s(unused));
}

static void print_rows(Cli *cli, KernelSet set, const Measurements *all, uint32_t limit) {
  bool *is_chosen = ARENA_NEW(set.arena, bool, set.model->kernels.count);
  VEC_EACH (const uint32_t, index, &set.kernels)
    is_chosen[*index] = true;
  Table table = {.arena = set.arena, .indent = 2};
  table_heading(&table, all->is_joined ? ">SHARE\t>TOTAL\t>CALLS\t>MEDIAN\tKERNEL\tHASH"
                                       : ">SHARE\t>TOTAL\t>CALLS\t>MEDIAN\tKERNEL");
  uint32_t shown = 0, left = 0;
  double left_us = 0;
  VEC_EACH (const Measured, row, &all->rows) {
    bool is_wanted = !cli_flag(cli, "kernel") ||
                     (!all->is_joined && selection_admits_name(cli_text(cli, "kernel"), row->name));
    VEC_EACH (const uint32_t, index, &row->kernels)
      is_wanted |= is_chosen[*index];
    if (is_wanted && shown++ < limit) {
      add_row(&table, set.model, row);
      if (set.kernels.count <= MAX_WITH_GRIDS && row->grids.count > 1)
        add_grids(&table, row, cli_flag(cli, "full") ? UINT32_MAX : MAX_GRIDS_SHOWN);
    } else if (is_wanted) {
      left++;
      left_us += row->time.total_us;
    }
  }
  print_profile_sources(cli, all);
  if (shown)
    table_print(&table, &cli->out);
  else
    term_printf(&cli->out, STYLE_DIM, "  It has no time for this kernel.\n");
  if (left)
    term_printf(&cli->out, STYLE_DIM, "  and %u more, of %s together, which `irlens info` lists\n",
                left, time_text(set.arena, left_us).ptr);
}

void print_measured(Cli *cli, KernelSet set, const Measurements *all, uint32_t limit) {
  if (!all->is_joined)
    return;
  term_newline(&cli->out);
  print_rows(cli, set, all, limit);
}

int print_profiles_alone(Cli *cli, const Model *model, uint32_t limit) {
  KernelSet set = cli_kernel_set(cli, model, (U32Vec){0});
  const Measurements *all = measure_kernels(set);
  if (cli->json) {
    json_kernels(cli_json(cli), set, NULL, all, KERNEL_COUNTS);
    return STATUS_OK;
  }
  print_rows(cli, set, all, limit);
  term_printf(&cli->out, STYLE_DIM,
              "\nA profile holds only times. For what is behind them, capture the same program:\n"
              "  irlens run -o capture -- python train.py\n  irlens capture ");
  term_line(&cli->out, STYLE_DIM, cli_quoted_operands(cli));
  return STATUS_OK;
}
