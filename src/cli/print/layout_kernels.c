// `irlens layout PATH...`: chooses between a table of kernels, each in full, and JSON.
#include "cli/print/layout_print.h"
#include "cli/term/table.h"
#include "query/layout_survey_json.h"

// With more kernels than this, and no --kernel, a table comes first.
enum { MAX_IN_FULL = 3 };

typedef struct {
  const Term *out;
  Str *texts;
} Texts;

static void write_text(void *context, KernelView *view, const Task *task) {
  const Texts *texts = context;
  Term part = term_part(texts->out);
  LayoutSurvey survey = survey_layouts(view);
  layout_uses_warn(survey.layouts, &survey.uses);
  term_add_part(&part, task->index ? S("\n\n") : S(""));
  print_layout_survey(&part, &survey);
  texts->texts[task->index] = buf_finish(&part.buf, task->results);
}

static void print_in_full(Cli *cli, KernelSet set) {
  Texts texts = {&cli->out, ARENA_NEW(&cli->arena, Str, set.kernels.count)};
  kernels_each(set, write_text, &texts);
  for (uint32_t i = 0; i < set.kernels.count; i++)
    term_add_part(&cli->out, texts.texts[i]);
}

typedef struct {
  uint32_t layout_count, conflicts, through_memory;
  unsigned worst_ways;
  bool has_unknown_access, has_unknown_conversion;
} Result;

static void count(void *results, KernelView *view, const Task *task) {
  Result *result = (Result *)results + task->index;
  LayoutUses uses = layout_uses(kernel_layouts(view));
  Moves moves = moves_of(view);
  layout_uses_warn(kernel_layouts(view), &uses);
  result->layout_count = uses.list.count;
  VEC_EACH (const SharedAccess, access, &moves.accesses) {
    result->has_unknown_access |= !access->simulation;
    if (access_has_conflicts(access)) {
      result->conflicts++;
      result->worst_ways = MAX(result->worst_ways, access->simulation->ways);
    }
  }
  VEC_EACH (const LayoutChange, change, &moves.conversions) {
    result->has_unknown_conversion |= !change->known;
    result->through_memory += change->conversion.kind == CONVERT_SHARED_MEMORY;
  }
}

static void add_row(Table *table, const Kernel *kernel, const Result *result) {
  table_row(table);
  table_text(table, STYLE_BOLD, kernel->name);
  table_text_or_na(table, STYLE_DIM, str_head(kernel->hash, KERNEL_SHORT_HASH));
  table_text_or_na(table, STYLE_PLAIN, kernel->target.arch);
  table_printf(table, STYLE_PLAIN, "%u", result->layout_count);
  table_figure(table, result->through_memory ? STYLE_WARNING : STYLE_PLAIN,
               (Figure){result->through_memory, !result->has_unknown_conversion});
  table_figure(table, STYLE_PLAIN, kernel->shared_bytes);
  if (result->conflicts)
    table_printf(table, STYLE_BAD, "%u op%s, up to %u-way", result->conflicts,
                 plural_s(result->conflicts), result->worst_ways);
  else
    table_text(table, STYLE_DIM, result->has_unknown_access ? S("n/a") : S("none"));
}

static void print_table(Cli *cli, KernelSet set) {
  Result *results = ARENA_NEW(&cli->arena, Result, set.kernels.count);
  set.kernels = kernels_by_name(&cli->arena, set.model, set.kernels);
  kernels_each(set, count, results);
  Table table = {.arena = &cli->arena};
  table_heading(
      &table, "KERNEL\tHASH\tTARGET\t>LAYOUTS\t>COSTLY CONVERSIONS\t>SHARED BYTES\tBANK CONFLICTS");
  for (uint32_t i = 0; i < set.kernels.count; i++)
    add_row(&table, &set.model->kernels.items[set.kernels.items[i]], &results[i]);
  table_print(&table, &cli->out);
  term_printf(&cli->out, STYLE_DIM,
              "\nA costly conversion goes through shared memory. For one kernel's layouts add "
              "--kernel NAME; "
              "for all, --full.\n");
}

static KernelSet with_ttgir(Cli *cli, KernelSet set) {
  U32Vec kept = {0};
  VEC_EACH (const uint32_t, index, &set.kernels) {
    const Kernel *kernel = &set.model->kernels.items[*index];
    if (kernel_has(kernel, STAGE_TTGIR))
      VEC_PUSH(&cli->arena, &kept, *index);
    else
      warn(&cli->warnings, "%.*s: %.*s has no TTGIR", STR_ARG(kernel->origin),
           STR_ARG(kernel->name));
  }
  if (!kept.count)
    cli_fail(cli, "layouts are in a kernel's TTGIR, and there is none here. For a file of layout "
                  "aliases alone, use -i FILE -t TYPE");
  set.kernels = kept;
  return set;
}

int print_kernel_layouts(Cli *cli) {
  KernelSet set = with_ttgir(cli, cli_kernels(cli, cli_load_operands(cli)));
  if (cli->json) {
    json_kernel_layouts(cli_json(cli), set);
    return STATUS_OK;
  }
  bool in_full =
      cli_flag(cli, "full") || cli_flag(cli, "kernel") || set.kernels.count <= MAX_IN_FULL;
  (in_full ? print_in_full : print_table)(cli, set);
  return STATUS_OK;
}
