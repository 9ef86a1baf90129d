#include "analysis/compare/highlights.h"
#include "analysis/launch/variant_labels.h"
#include "cli/print/compare.h"
#include "cli/print/kernel_print.h"
#include "cli/term/table.h"

#include <math.h>

enum { MAX_UNPAIRED_SHOWN = 10 };

static void print_identity(Term *out, Side side, KernelView *view) {
  const Kernel *kernel = view_kernel(view);
  term_printf(out, side == BEFORE ? STYLE_BAD : STYLE_GOOD, side == BEFORE ? "--- " : "+++ ");
  term_text(out, STYLE_BOLD, kernel->name);
  const Str facts[] = {kernel_setting(view_arena(view), view),
                       kernel->hash.len ? str_head(kernel->hash, KERNEL_SHORT_HASH)
                                        : kernel->origin};
  for (size_t i = 0; i < COUNT_OF(facts); i++) {
    term_spaces(
        out, facts[i].len && (i || kernel->name.len) && (kernel->name.len || facts[0].len) ? 2 : 0);
    term_text(out, i ? STYLE_DIM : STYLE_PLAIN, facts[i]);
  }
  term_newline(out);
}

// Whether the verdict, or the line about toolchains, has said it.
static bool is_told(const Verdict *verdict, const Highlight *highlight) {
  static const struct {
    const char *kind;
    Str part; // of a highlight's `what`
  } overlaps[] = {{"narrow_access", S_INIT("_bits")},
                  {"no_buffer_op", S_INIT("buffer_ops")},
                  {"not_pipelined", S_INIT("pipelined")},
                  {"shared_conversion", S_INIT("conver")},
                  {"spills", S_INIT("stack")},
                  {"spills", S_INIT("vgpr_spill")}};
  VEC_EACH (const Delta, delta, &verdict->deltas)
    for (size_t i = 0; i < COUNT_OF(overlaps); i++)
      if (strcmp(delta->kind, overlaps[i].kind) == 0 &&
          str_contains(str_of(highlight->what), overlaps[i].part))
        return true;
  return strcmp(highlight->what, "triton_version") == 0;
}

static void print_highlights(Term *out, const KernelDiff *diff, const DiffTableRow *row) {
  static const Style styles[] = {
      [EFFECT_WORSE] = STYLE_BAD, [EFFECT_BETTER] = STYLE_GOOD, [EFFECT_NEUTRAL] = STYLE_PLAIN};
  KernelView *view = diff->views[AFTER];
  Highlights highlights = highlights_of(diff);
  VEC_EACH (const Highlight, highlight, &highlights) {
    if (is_told(&row->verdict, highlight))
      continue;
    const Frame *frame = source_user_frame(highlight->source);
    term_spaces(out, 2);
    if (frame)
      term_printf(out, STYLE_PLACE,
                  "%.*s: ", STR_ARG(place_text(view_arena(view), highlight->source)));
    // A figure that the verdict passes over does no harm by itself.
    term_text(out, row->is_judged && !frame ? STYLE_PLAIN : styles[highlight->effect],
              highlight->text);
    Str python = view_python_line(view, frame);
    term_spaces(out, python.len ? 4 : 0);
    term_line(out, STYLE_DIM, python);
  }
}

static void print_stage_table(Term *out, const KernelDiff *diff) {
  Table table = {.arena = view_arena(diff->views[AFTER]), .indent = 2};
  VEC_EACH (const StageDiff, stage, &diff->stages) {
    table_row(&table);
    table_text(&table, STYLE_BOLD, str_of(stage_info(stage->stage[AFTER])->name));
    table_text(&table, stage->same ? STYLE_DIM : STYLE_PLAIN,
               diff_summary(table.arena, stage_diff(diff, stage)));
  }
  for (Side side = BEFORE; side < SIDE_COUNT; side++)
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
      if (diff->only_in[side][stage]) {
        table_row(&table);
        table_text(&table, STYLE_BOLD, str_of(stage_info(stage)->name));
        table_printf(&table, STYLE_DIM, "only in the %s", side == BEFORE ? "first" : "second");
      }
  term_newline(out);
  table_print(&table, out);
}

// Unasked, only the stage where the difference begins, and only if its lines can explain it.
static void print_stages(Term *out, const CompareDisplay *display, const KernelDiff *diff) {
  bool is_sole = comparison_has_sole_pair(display->comparison), is_one = diff->stages.count == 1;
  bool shows_all = display->wants_lines || (is_sole && is_one);
  const StageDiff *first = is_sole ? first_changed_stage(diff) : NULL;
  uint32_t changed = 0, shown = 0;
  VEC_EACH (const StageDiff, stage, &diff->stages)
    changed += !stage->same;
  uint32_t rows = display->full || (is_sole && is_one) ? 0
                  : is_sole && shows_all               ? ROWS_OF_ONE_PAIR
                                                       : ROWS_OF_MANY_PAIRS;
  VEC_EACH (const StageDiff, stage, &diff->stages) {
    bool explains =
        (is_sole && changed == 1) || (stage == first && stage->stage[AFTER] <= STAGE_TTGIR);
    if (stage->same || !(shows_all || explains))
      continue;
    term_newline(out);
    if (!is_one)
      term_printf(out, STYLE_BOLD, "%s\n", stage_info(stage->stage[AFTER])->title);
    diff_print(out, stage->diff, (DiffPrintOptions){display->context, rows, "--full shows them"});
    shown++;
  }
  if (is_sole && shown < changed)
    term_printf(out, STYLE_DIM,
                "\n--stage S shows the changed lines of one stage, and --full those of all.\n");
}

static void render_pair(const void *context, const KernelDiff *diff, const DiffTableRow *row,
                        Buf *text) {
  const CompareDisplay *display = context;
  bool is_sole = comparison_has_sole_pair(display->comparison);
  Arena *arena = view_arena(diff->views[AFTER]);
  Term part = term_part(&display->cli->out), *out = &part;
  if (!is_sole)
    term_newline(out);
  print_identity(out, BEFORE, diff->views[BEFORE]);
  print_identity(out, AFTER, diff->views[AFTER]);
  if (is_sole)
    print_toolchains(out, arena, &(DiffTable){(DiffTableRow *)row, 1});
  Term facts = term_part(out);
  print_verdict(&facts, arena, row);
  print_highlights(&facts, diff, row);
  if (facts.buf.len)
    term_newline(out);
  term_add_part(out, buf_finish(&facts.buf, arena));
  print_stage_table(out, diff);
  if (diff->differs && (is_sole || display->full))
    print_growth(out, diff, display->full);
  if (!display->stat)
    print_stages(out, display, diff);
  *text = part.buf;
}

static void print_unpaired(const CompareDisplay *display, Side side) {
  Cli *cli = display->cli;
  const Comparison *c = display->comparison;
  uint32_t count = 0, limit = display->stat || display->full ? UINT32_MAX : MAX_UNPAIRED_SHOWN;
  Table table = {.arena = &cli->arena, .indent = 2};
  const Str *labels = NULL;
  VEC_EACH (const KernelPair, pair, &c->unpaired) {
    if (unpaired_side(*pair) != side || count++ >= limit)
      continue;
    Arena scratch = {0};
    const Kernel *kernel = pair_kernel(c, *pair, side);
    KernelView *view = view_open(&scratch, c->sets[side].model, kernel, &cli->warnings);
    table_row(&table);
    table_text(&table, STYLE_BOLD, kernel->name);
    table_text(&table, STYLE_PLAIN, kernel_setting(&cli->arena, view));
    table_text(&table, STYLE_DIM,
               kernel->hash.len ? str_head(kernel->hash, KERNEL_SHORT_HASH) : kernel->origin);
    labels = labels ? labels : variant_labels(c->sets[side]);
    table_text(&table, STYLE_PLAIN, variant_label_cut(&cli->arena, labels[pair->kernel[side]]));
    arena_free(&scratch);
  }
  if (!table.cells.count)
    return;
  term_printf(&cli->out, STYLE_BOLD, "Only in %s\n", c->paths[side]);
  table_print(&table, &cli->out);
  term_more(&cli->out, 2, count, limit, ", which --stat lists");
  term_newline(&cli->out);
}

static void print_totals(Term *out, Arena *arena, const Comparison *c) {
  enum { NOT_JUDGED = EFFECT_NEUTRAL + 1, SAME, UNPAIRED, INCOMPLETE, SORT_COUNT };
  static const char *const words[SORT_COUNT] = {[EFFECT_WORSE] = "worse",
                                                [EFFECT_BETTER] = "better",
                                                [EFFECT_NEUTRAL] = "changed but no worse",
                                                [NOT_JUDGED] = "changed and not judged",
                                                [SAME] = "the same",
                                                [UNPAIRED] = "without a partner",
                                                [INCOMPLETE] = "incomplete"};
  uint32_t counts[SORT_COUNT] = {[UNPAIRED] = c->unpaired.count}, untimed = 0;
  VEC_EACH (const DiffTableRow, row, &c->table) {
    counts[row->is_judged ? (int)row->verdict.effect
           : row->differs ? NOT_JUDGED
           : row->same    ? SAME
                          : INCOMPLETE]++;
    untimed += row->is_judged && isnan(row->verdict.us[AFTER]);
  }
  Buf text = {0};
  for (size_t i = 0; i < SORT_COUNT; i++)
    if (counts[i])
      buf_item(&text, ",", " %u %s", counts[i], words[i]);
  term_printf(out, STYLE_BOLD, "Kernels:%s\n", buf_finish(&text, arena).ptr);
  if (untimed)
    term_printf(out, STYLE_DIM,
                "The times of %u could not be compared. That needs estimates of the same launches "
                "on both sides, as `irlens run` records.\n",
                untimed);
}

void print_kernel_pairs(const CompareDisplay *display) {
  Cli *cli = display->cli;
  Comparison *c = display->comparison;
  Term *out = &cli->out;
  Sink sink = {term_add_part, out};
  comparison_run(c, comparison_has_sole_pair(c) ? render_pair : NULL, display, sink);
  if (comparison_has_sole_pair(c))
    return;
  if (print_toolchains(out, &cli->arena, &c->table))
    term_newline(out);
  print_diff_table(display);
  print_unpaired(display, BEFORE);
  print_unpaired(display, AFTER);
  print_totals(out, &cli->arena, c);
  if (display->wants_pairs)
    comparison_revisit(c, render_pair, display, sink);
  else if (c->differing)
    term_printf(out, STYLE_DIM, "--kernel NAME shows one in detail, and --full all of them.\n");
}
