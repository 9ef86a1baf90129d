#include "analysis/launch/short_name.h"
#include "analysis/launch/units.h"
#include "analysis/launch/variant_labels.h"
#include "cli/print/cost_print.h"
#include "cli/print/measured_print.h"
#include "cli/term/table.h"

#include <math.h>

typedef struct {
  const Model *model;
  const RunTimes *run;
  const Str *labels; // NULL unless some row has one
  Str function;      // if all rows are its variants
  bool has_rivals;
} Listing;

const char *pick_text(Pick pick) {
  static const char *const texts[] = {
      [PICK_FIRST] = "the autotuner's first config, since none was timed or has an estimate",
      [PICK_ESTIMATE] =
          "the autotuner's likely choice: nothing was timed, and it has the best estimate",
      [PICK_PROFILE] = "the autotuner's choice, going by the profile"};
  return texts[pick];
}

static const Kernel *kernel_of(const Listing *listing, const RunRow *row) {
  return row->estimated ? &listing->model->kernels.items[row->estimated->kernel] : NULL;
}

static bool is_folded(const Listing *listing, const RunRow *row) {
  return row->estimated && row->estimated->is_only_tried && !row->measured &&
         !(listing->function.len && listing->labels);
}

static Listing listing_of(const Model *model, const RunTimes *run, const Str *labels) {
  Listing listing = {model, run, labels};
  const Kernel *first = kernel_of(&listing, run->rows.items);
  listing.function = first && run->rows.count > 1 && labels ? first->name : (Str){0};
  VEC_EACH (const RunRow, row, &run->rows)
    if (!row->estimated || !str_eq(kernel_of(&listing, row)->name, listing.function))
      listing.function = (Str){0};
  bool has_label = false;
  VEC_EACH (const RunRow, row, &run->rows) {
    has_label |= labels && row->estimated && labels[row->estimated->kernel].len;
    listing.has_rivals |= listing.function.len && !isnan(row->slowdown);
  }
  listing.labels = has_label ? labels : NULL;
  return listing;
}

static void print_title(Cli *cli, const Listing *listing, const Measurements *measurements) {
  const RunTimes *run = listing->run;
  Interner cards = {0};
  Buf names = {0};
  VEC_EACH (const RunRow, row, &run->rows) {
    uint32_t known = cards.texts.count;
    if (row->estimated && !isnan(row->estimated->each_us) &&
        intern(&cli->arena, &cards, str_of(row->estimated->card->name)) == known)
      buf_printf(&names, "%s%s%s", known ? " and the " : "", row->estimated->card->name,
                 unchecked_note(row->estimated->card));
  }
  Str listed = buf_finish(&names, &cli->arena);
  if (run->is_measured)
    print_profile_sources(cli, measurements);
  else
    term_printf(&cli->out, STYLE_BOLD, "Estimated for the %s: %s in all\n", listed.ptr,
                time_text(&cli->arena, run->total_us).ptr);
  if (listing->function.len) {
    term_printf(&cli->out, STYLE_PLAIN, "%u variants of ", run->rows.count);
    term_line(&cli->out, STYLE_BOLD, listing->function);
  }
}

static void add_bounded(Table *table, Style style, double us, bool is_lower_bound) {
  Str text = time_text(table->arena, us);
  table_text_or_na(table, style,
                   is_lower_bound && text.len ? arena_printf(table->arena, ">= %s", text.ptr)
                                              : text);
}

static void add_identity(Table *table, const Listing *listing, const RunRow *row) {
  Arena *arena = table->arena;
  const Kernel *kernel = kernel_of(listing, row);
  if (!listing->function.len)
    table_text(table, kernel ? STYLE_BOLD : STYLE_PLAIN,
               kernel_short_name(arena, kernel ? kernel->name : row->measured->name));
  if (!kernel) {
    if (row->measured->kernels.count)
      table_printf(table, STYLE_WARNING, "ambiguous: %s",
                   candidates_text(arena, listing->model, row->measured->kernels).ptr);
    return;
  }
  table_printf(table, STYLE_DIM, "%.*s%s", STR_ARG(str_head(kernel->hash, KERNEL_SHORT_HASH)),
               kernel->pick ? "*" : "");
  Str label = listing->labels ? listing->labels[row->estimated->kernel] : (Str){0};
  if (label.len)
    table_text(table, STYLE_PLAIN, variant_label_cut(arena, label));
}

static void add_row(Table *table, const Listing *listing, const RunRow *row) {
  Arena *arena = table->arena;
  const RunTimes *run = listing->run;
  const KernelTime *time = row->estimated;
  Style style = row->total_us > 0 ? STYLE_PLAIN : STYLE_DIM;
  bool is_least = time && time->is_lower_bound;
  table_row(table);
  table_text_or_na(table, style,
                   isnan(row->share) ? (Str){0} : arena_printf(arena, "%.1f%%", 100 * row->share));
  add_bounded(table, style, run->is_measured && !row->measured ? NAN : row->total_us,
              is_least && !row->measured);
  table_figure(table, style,
               figure_of(row->measured ? row->measured->time.calls : (int64_t)time->calls));
  if (run->is_measured)
    add_bounded(table, style, row->measured ? row->measured->time.median_us : NAN, false);
  add_bounded(table, style, time ? time->each_us : NAN, is_least);
  if (listing->has_rivals)
    table_text_or_na(table, row->slowdown == 1 ? STYLE_GOOD : style,
                     isnan(row->slowdown) ? (Str){0}
                     : row->slowdown == 1 ? S("fastest")
                                          : arena_printf(arena, "%.2fx", row->slowdown));
  table_text_or_na(table, style,
                   time && time->bound != LIMIT_COUNT ? str_of(bound_label(time->bound))
                                                      : (Str){0});
  table_text_or_na(table, style,
                   time && time->warps.known
                       ? arena_printf(arena, "%lld/%lld", (long long)time->warps.value,
                                      (long long)time->most_warps.value)
                       : (Str){0});
  add_identity(table, listing, row);
}

// A reason is given once, with the first kernel that it holds for.
static void print_unknowns(Cli *cli, const Listing *listing) {
  enum { MAX_REASONS = 3 };
  Interner reasons = {0};
  uint32_t first[MAX_REASONS] = {0}, counts[MAX_REASONS] = {0};
  bool has_least = false;
  VEC_EACH (const RunRow, row, &listing->run->rows) {
    const KernelTime *time = is_folded(listing, row) ? NULL : row->estimated;
    has_least |= time && time->is_lower_bound;
    uint32_t id =
        time && time->why_unknown.len ? intern(&cli->arena, &reasons, time->why_unknown) : NO_INDEX;
    if (id < MAX_REASONS && !counts[id]++)
      first[id] = time->kernel;
  }
  if (has_least)
    term_printf(
        &cli->out, STYLE_DIM,
        "  >= marks a kernel with a loop whose trips depend on data. It was counted once.\n");
  for (uint32_t id = 0; id < MIN(reasons.texts.count, MAX_REASONS); id++) {
    term_printf(&cli->out, STYLE_DIM, "  No estimate for ");
    term_text(&cli->out, STYLE_DIM, listing->model->kernels.items[first[id]].name);
    if (counts[id] > 1)
      term_printf(&cli->out, STYLE_DIM, " and %u more", counts[id] - 1);
    term_printf(&cli->out, STYLE_DIM, ": %s.\n", reasons.texts.items[id].ptr);
  }
}

bool print_run_times(Cli *cli, const Model *model, const RunTimes *run,
                     const Measurements *measurements, uint32_t limit, const Str *labels) {
  if (!run->rows.count || isnan(run->rows.items->total_us))
    return false;
  Term *out = &cli->out;
  Listing listing = listing_of(model, run, labels);
  Table table = {.arena = &cli->arena, .indent = 2};
  table_heading(&table,
                arena_printf(&cli->arena, ">SHARE\t>TOTAL\t>CALLS\t%s\t%sBOUND\t?>WARPS\t%sHASH%s",
                             run->is_measured ? ">MEDIAN\t>ESTIMATE" : ">EACH",
                             listing.has_rivals ? ">VS BEST\t" : "",
                             listing.function.len ? "" : "KERNEL\t",
                             listing.labels ? "\tVARIANT" : "")
                    .ptr);
  double left_us = 0;
  uint32_t listed = 0, folded = 0;
  bool is_picked[PICK_PROFILE + 1] = {0};
  VEC_EACH (const RunRow, row, &run->rows)
    if (is_folded(&listing, row)) {
      folded++;
    } else if (listed++ < limit) {
      add_row(&table, &listing, row);
      is_picked[row->estimated ? kernel_of(&listing, row)->pick : PICK_NONE] = true;
    } else {
      left_us += fmax(row->total_us, 0);
    }
  print_title(cli, &listing, measurements);
  table_print(&table, out);
  if (listed > limit)
    term_printf(out, STYLE_DIM, "  and %u more, of %s together, which `irlens cost` lists\n",
                listed - limit, time_text(&cli->arena, left_us).ptr);
  if (folded)
    term_printf(out, STYLE_DIM,
                "  and %u that only the autotuner tried, which `irlens cost --kernel NAME` lists\n",
                folded);
  const char *mark = "*";
  for (Pick pick = PICK_FIRST; pick <= PICK_PROFILE; pick++)
    if (is_picked[pick]) {
      term_printf(out, STYLE_DIM, "  %s %s\n", mark, pick_text(pick));
      mark = "  or";
    }
  print_unknowns(cli, &listing);
  return true;
}
