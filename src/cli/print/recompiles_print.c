#include "analysis/launch/recompiles.h"
#include "analysis/launch/units.h"
#include "cli/print/launch_print.h"
#include "cli/term/table.h"

enum { MAX_FUNCTIONS_SHOWN = 5, MAX_CAUSES_SHOWN = 6, MAX_VALUES_SHOWN = 4 };

static void print_heading(Term *out, Arena *arena, const Model *model, const Recompiles *each) {
  term_printf(out, STYLE_BOLD, "\nRecompiles of ");
  term_text(out, STYLE_BOLD, each->name);
  Str arch = model->kernels.items[each->kernels.items[0]].target.arch;
  term_printf(out, STYLE_PLAIN, "%s", arch.len ? " for " : "");
  term_text(out, STYLE_PLAIN, arch);
  term_printf(out, STYLE_PLAIN, ": %u of %u variants", each->again.variants, each->kernels.count);
  if (each->again.microseconds.known)
    term_printf(out, STYLE_PLAIN, ", in %s",
                microseconds_text(arena, each->again.microseconds).ptr);
  if (each->avoidable.variants)
    term_printf(out, each->is_storm ? STYLE_BAD : STYLE_PLAIN, "; %s%u could be avoided",
                each->is_storm ? "a storm, of which " : "", each->avoidable.variants);
  term_newline(out);
}

static void print_causes(Term *out, Arena *arena, const Recompiles *each, bool in_full) {
  Table table = {.arena = arena, .indent = 2};
  table_heading(&table, "ARGUMENT\t>VARIANTS\t>COMPILE\tWHAT CHANGED\t?SEEN");
  uint32_t shown = in_full ? each->causes.count : MIN(each->causes.count, MAX_CAUSES_SHOWN);
  for (uint32_t i = 0; i < shown; i++) {
    const RecompileCause *cause = &each->causes.items[i];
    table_row(&table);
    table_text(&table, each->is_storm && cause->intent ? STYLE_BAD : STYLE_PLAIN, cause->name);
    table_figure(&table, STYLE_PLAIN, figure_of(cause->cost.variants));
    table_text_or_na(&table, STYLE_PLAIN, microseconds_text(arena, cause->cost.microseconds));
    table_text(&table, STYLE_PLAIN, changes_text(arena, cause));
    table_text(&table, STYLE_PLAIN,
               seen_values_text(arena, cause, in_full ? UINT32_MAX : MAX_VALUES_SHOWN));
  }
  table_print(&table, out);
  term_more(out, 2, each->causes.count, shown, ", which --full shows");
}

void print_recompiles(Cli *cli, KernelSet set, const Compiled *const *known) {
  RecompilesList list = recompiles_of(set, known);
  bool in_full = cli_flag(cli, "full");
  uint32_t shown = in_full ? list.count : MIN(list.count, MAX_FUNCTIONS_SHOWN);
  for (uint32_t i = 0; i < shown; i++) {
    print_heading(&cli->out, set.arena, set.model, &list.items[i]);
    print_causes(&cli->out, set.arena, &list.items[i], in_full);
  }
  if (shown < list.count)
    term_printf(&cli->out, STYLE_DIM, "\nMore kernels were compiled again, which --full shows.\n");
}
