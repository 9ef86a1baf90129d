#include "analysis/cost/occupancy.h"
#include "analysis/counts/config.h"
#include "analysis/counts/profile.h"
#include "cli/print/kernel_print.h"
#include "cli/term/table.h"

// "128", or "128/32" for several.
static void add_widths(Table *table, const StageCounts *isa, MemoryKind kind) {
  Buf text = {0};
  Widths widths = isa ? widths_of_kind(table->arena, isa, kind) : (Widths){0};
  VEC_EACH (const Width, width, &widths)
    buf_item(&text, "/", "%u", width->bits);
  buf_add(&text, isa && !isa->by_kind[kind] ? S("-") : S(""));
  table_text_or_na(table, STYLE_PLAIN, buf_finish(&text, table->arena));
  table_show_if(table, kind != MEMORY_ASYNC_COPY || widths.count);
}

// The warps that a multiprocessor holds of this kernel, and of any.
static void add_occupancy(Table *table, const Occupancy *occupancy) {
  if (occupancy->warps.known)
    table_printf(table, occupancy->warps.value ? STYLE_PLAIN : STYLE_BAD, "%lld/%lld",
                 (long long)occupancy->warps.value, (long long)occupancy->most_warps.value);
  else
    table_figure(table, STYLE_PLAIN, occupancy->warps);
}

static void fill_row(void *rows, KernelView *view, const Task *task) {
  const Kernel *kernel = view_kernel(view);
  const Profile *profile = profile_of(view);
  bool is_amd = kernel->target.vendor == VENDOR_AMD;
  Table *row = (Table *)rows + task->index;
  row->arena = task->results;
  table_text(row, STYLE_BOLD, kernel->name);
  table_text_or_na(row, STYLE_DIM, str_head(kernel->hash, KERNEL_SHORT_HASH));
  table_text_or_na(row, STYLE_PLAIN, kernel->target.arch);
  table_text_or_na(row, STYLE_PLAIN, arena_str(row->arena, config_tile(view)));
  table_figure(row, STYLE_PLAIN, kernel->num_warps);
  table_figure(row, STYLE_PLAIN, kernel->num_stages);
  add_occupancy(row, occupancy_of(view));
  table_figure(row, STYLE_PLAIN, profile->registers);
  if (profile->spills.value)
    table_printf(row, STYLE_BAD, "%lld%s", (long long)profile->spills.value, is_amd ? "" : " B");
  else
    table_figure(row, STYLE_PLAIN, profile->spills);
  table_figure(row, STYLE_PLAIN, kernel->shared_bytes);
  add_widths(row, profile->isa, MEMORY_LOAD);
  add_widths(row, profile->isa, MEMORY_STORE);
  add_widths(row, profile->isa, MEMORY_ASYNC_COPY);
  SplitVerdict split = buffer_split(profile->buffer_stage).verdict;
  Style style = split == SPLIT_ALL ? STYLE_GOOD : is_amd ? STYLE_BAD : STYLE_DIM;
  table_text_or_na(row, style, is_amd ? str_of(split_verdict_name(split)) : S("-"));
  table_show_if(row, is_amd);
  table_figure(row, STYLE_PLAIN, kernel_launches(kernel));
  table_show_if(row, kernel_launches(kernel).value > 0);
}

void print_kernel_table(Cli *cli, KernelSet set, uint32_t limit) {
  KernelSet shown = set;
  shown.kernels = kernels_by_name(set.arena, set.model, set.kernels);
  shown.kernels.count = MIN(shown.kernels.count, limit);
  Table table = {.arena = set.arena}, *rows = ARENA_NEW(set.arena, Table, shown.kernels.count);
  kernels_each(shown, fill_row, rows);
  const Str *labels = cli_variant_labels(cli, shown);
  table_heading(&table,
                "KERNEL\tHASH\tTARGET\t?TILE\t?>WARPS\t?>STAGES\t?>OCCUPANCY\t>REGS\t>SPILLS\t"
                "?>SHARED\t>LOAD BITS\t>STORE BITS\t?>ASYNC BITS\t?BUFFER OPS\t?>LAUNCHES\t"
                "VARIANT");
  for (uint32_t i = 0; i < shown.kernels.count; i++) {
    table_append(&table, &rows[i]);
    table_text(&table, STYLE_PLAIN, labels[shown.kernels.items[i]]);
    table_show_if(&table, labels[shown.kernels.items[i]].len);
  }
  table_print(&table, &cli->out);
  term_more(&cli->out, 0, set.kernels.count, limit, ", which `irlens info` lists");
}

Str place_text(Arena *arena, Source source) {
  const Frame *frame = source_user_frame(source);
  return frame ? frame_place(arena, frame) : S("?");
}
