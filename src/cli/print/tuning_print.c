#include "analysis/launch/tuning.h"
#include "cli/print/launch_print.h"
#include "cli/term/table.h"

#include <math.h>

enum { MAX_SEARCHES_SHOWN = 5 };
enum { MAX_SETTINGS_SHOWN = TABLE_MAX_COLUMNS - 8 };

static bool involves(const Tuning *tuning, const bool *is_chosen) {
  VEC_EACH (const TunedConfig, config, &tuning->configs)
    if (config->kernel != NO_INDEX && is_chosen[config->kernel])
      return true;
  return false;
}

static void print_heading(Term *out, Arena *arena, const SiteTunings *site, const Tuning *tuning) {
  term_printf(out, STYLE_BOLD, "\nAutotuning of ");
  term_text(out, STYLE_BOLD, site->name);
  term_printf(out, STYLE_PLAIN, " at ");
  term_text(out, STYLE_PLACE, stack_place(arena, site->caller));
  Stack outer = stack_of_user(site->caller);
  if (outer.count > 1) {
    outer.count--;
    term_printf(out, STYLE_DIM, " from ");
    term_text(out, STYLE_DIM, stack_place(arena, outer));
  }
  if (site->rank.known)
    term_printf(out, STYLE_PLAIN, " on rank %lld", (long long)site->rank.value);
  if (tuning->key.len) {
    term_printf(out, STYLE_PLAIN, " for ");
    term_text(out, STYLE_PLAIN, tuning->key);
  }
  if (tuning->untimed)
    term_printf(out, STYLE_WARNING, ": nothing was timed, so the choice means nothing");
  else if (tuning->from_cache)
    term_printf(out, STYLE_DIM, ", read from the autotuner's cache");
  else if (isfinite(tuning->seconds))
    term_printf(out, STYLE_DIM, ", in %.2f s", tuning->seconds);
  term_newline(out);
}

static Str time_cell(Arena *arena, double milliseconds) {
  if (isnan(milliseconds))
    return (Str){0};
  return isinf(milliseconds) ? S("failed") : arena_printf(arena, "%.4f ms", milliseconds);
}

static void add_config(Table *table, const Tuning *tuning, uint32_t index) {
  const TunedConfig *config = &tuning->configs.items[index];
  Style style = index == tuning->winner ? STYLE_GOOD : STYLE_PLAIN;
  table_row(table);
  table_text_or_na(table, style, str_head(config->hash, KERNEL_SHORT_HASH));
  for (uint32_t i = 0; i < MIN(tuning->varying.count, MAX_SETTINGS_SHOWN); i++)
    table_text_or_na(table, style, tuned_setting(config, tuning->varying.items[i]));
  table_text_or_na(table, isinf(config->milliseconds) ? STYLE_BAD : STYLE_PLAIN,
                   time_cell(table->arena, config->milliseconds));
  table_figure(table, STYLE_PLAIN, config->registers);
  table_figure(table, config->spills.value ? STYLE_BAD : STYLE_PLAIN, config->spills);
  table_figure(table, STYLE_PLAIN, config->shared_bytes);
  if (index == tuning->winner)
    table_printf(table, STYLE_GOOD, "%s, launched %u x", tuning->untimed ? "taken" : "winner",
                 tuning->runs);
}

static void print_configs(Term *out, Arena *arena, const Tuning *tuning) {
  Table table = {.arena = arena, .indent = 2};
  Buf titles = {0};
  buf_add(&titles, S("HASH"));
  for (uint32_t i = 0; i < MIN(tuning->varying.count, MAX_SETTINGS_SHOWN); i++)
    buf_printf(&titles, "\t>%.*s", STR_ARG(str_before(tuning->varying.items[i], '\t')));
  buf_add(&titles, S("\t>TIME\t>REGS\t>SPILLS\t>SHARED"));
  table_heading(&table, buf_finish(&titles, arena).ptr);
  for (uint32_t i = 0; i < tuning->configs.count; i++)
    add_config(&table, tuning, i);
  table_print(&table, out);
}

void print_tunings(Cli *cli, const Model *model, U32Vec kernels) {
  bool *is_chosen = ARENA_NEW(&cli->arena, bool, model->kernels.count);
  VEC_EACH (const uint32_t, kernel, &kernels)
    is_chosen[*kernel] = true;
  U32Vec sites = tuning_sites_of(&cli->arena, model, kernels);
  uint32_t found = 0, limit = cli_flag(cli, "full") ? UINT32_MAX : MAX_SEARCHES_SHOWN;
  Arena arena = {0};
  for (uint32_t i = 0; i < sites.count && found <= limit; i++, arena_reset(&arena)) {
    SiteTunings site = tunings_at(&arena, model, sites.items[i], &cli->warnings);
    VEC_EACH (const Tuning, tuning, &site.tunings)
      if (involves(tuning, is_chosen) && found++ < limit) {
        print_heading(&cli->out, &arena, &site, tuning);
        print_configs(&cli->out, &arena, tuning);
      }
  }
  arena_free(&arena);
  if (found > limit)
    term_printf(&cli->out, STYLE_DIM, "\nThe autotuner made more searches, which --full shows.\n");
}
