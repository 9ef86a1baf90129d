#include "cli/print/findings_print.h"

#include "analysis/launch/units.h"
#include "cli/places.h"
#include "cli/print/explain_print.h"
#include "cli/print/kernel_print.h"
#include "cli/print/prose.h"

enum { INDENT = 2, MAX_PLACES_SHOWN = 4, MAX_SUMMED_CAUSES_SHOWN = 3 };

Given cli_given(Cli *cli, const Model *model) {
  Str wanted = cli_text(cli, "kernel");
  Given given = {cli_named_kernels(cli, model)};
  given.is_for_programs = cli->json;
  if (model->logs.count)
    given.log = pass_log_read(&cli->arena, model, (Str){0}, cli->jobs, &cli->warnings);
  given.intake = intake_of(given.set, given.log, wanted);
  return given;
}

void given_keep_line(Given *given, LineQuery line) {
  KernelSet *set = &given->set;
  LineOwners owners = kernels_at_line(*set, line);
  VEC_EACH (const uint32_t, index, &owners.unlocated)
    VEC_PUSH(set->arena, &given->intake.gaps,
             (Gap){GAP_INPUT, set->model->kernels.items[*index].name,
                   S("it records no source lines"), .index = *index});
  set->kernels = owners.with_line;
  given->line = line;
}

Ranking cli_rank_findings(const Given *given) {
  return findings_rank(given->set, (RankOptions){&given->intake, given->log,
                                                 .measurements = measure_kernels(given->set),
                                                 .keeps_restated = given->is_for_programs,
                                                 .line = given->line});
}

static Str place_name(Arena *arena, const Model *model, const FindingPlace *place) {
  if (place->label.len)
    return place->label;
  if (place->source.count)
    return place_to_open(arena, model, source_user_frame(place->source));
  if (place->stage == STAGE_COUNT)
    return S("?");
  return arena_printf(arena, "%s:%u", stage_info(place->stage)->name, place->stage_line);
}

static void print_places(Cli *cli, const Model *model, const Finding *finding, uint32_t limit) {
  Term *out = &cli->out;
  const Frame *previous = NULL;
  Str previous_caller = {0};
  uint32_t shown = 0, left = finding->places.count;
  for (const FindingPlace *place = finding->places.items; left && shown < limit; place++, left--) {
    const Frame *frame = source_user_frame(place->source);
    Str caller = finding->kind == FINDING_COMPILE_FAILED
                     ? (Str){0}
                     : caller_place(&cli->arena, model, place->source);
    if ((!frame && place->stage == STAGE_COUNT && !place->label.len) ||
        (frame && previous && frame->line == previous->line &&
         str_eq(frame->file, previous->file) && str_eq(caller, previous_caller)))
      continue;
    previous = frame;
    previous_caller = caller;
    shown++;
    term_spaces(out, INDENT);
    term_text(out, STYLE_PLACE, place_name(&cli->arena, model, place));
    term_spaces(out, place->text.len ? 2 : 0);
    term_text(out, STYLE_PLAIN, place->text);
    if (caller.len)
      term_printf(out, STYLE_DIM, "  called from %s", caller.ptr);
    term_newline(out);
  }
  if (left && limit > 1)
    term_printf(out, STYLE_DIM, "%*sand %u more\n", INDENT, "", left);
}

static Str bits_text(Cli *cli, Figure bits) {
  return arena_printf(&cli->arena, "->  %lld bits", (long long)bits.value);
}

static void print_model_line(Cli *cli, const Model *model, const RankedFinding *ranked) {
  if (ranked->model_line.file.len)
    prose_print(&cli->out, "from", STYLE_PLACE,
                place_to_open(&cli->arena, model, &ranked->model_line), STYLE_DIM,
                S("through torch.compile"));
}

static bool have_same_fix(Arena *arena, const Cause *a, const Cause *b) {
  return a->fixes.count && !a->fixed_bits.known &&
         str_eq(fixes_key(arena, a->fixes, true), fixes_key(arena, b->fixes, true));
}

static void print_reason(Cli *cli, const Cause *cause) {
  prose_field(&cli->out, "why", STYLE_PLAIN, cause->why);
  prose_field(&cli->out, "", STYLE_DIM, cause->observed);
}

static void print_fix(Cli *cli, const Cause *cause) {
  bool widens = cause->fixed_bits.value > cause->limit_bits.value;
  if (cause->fixes.count)
    prose_print(&cli->out, "fix", STYLE_PLAIN, fixes_text(&cli->arena, cause->fixes), STYLE_GOOD,
                widens ? bits_text(cli, cause->fixed_bits) : (Str){0});
  Str promise = fixes_promise(&cli->arena, cause->fixes);
  if (promise.len)
    prose_field(&cli->out, "", STYLE_WARNING,
                arena_printf(&cli->arena, "only if %.*s", STR_ARG(promise)));
}

// A sum may have a cause for each of hundreds of ops, so one example of each sort stands for them.
static void print_causes(Cli *cli, const Finding *finding) {
  Interner sorts = {0};
  uint32_t shown = 0;
  bool shows_all = finding->parts <= 1 || finding->causes.count <= MAX_SUMMED_CAUSES_SHOWN;
  VEC_EACH (const Cause, cause, &finding->causes) {
    if (!shows_all && (shown == MAX_SUMMED_CAUSES_SHOWN ||
                       !intern_is_new(&cli->arena, &sorts, str_of(cause->name))))
      continue;
    shown++;
    print_reason(cli, cause);
    if (!shows_all || cause == VEC_LAST(&finding->causes) ||
        !have_same_fix(&cli->arena, cause, cause + 1))
      print_fix(cli, cause);
  }
  uint32_t left = finding->causes.count - shown;
  if (left)
    prose_field(&cli->out, "", STYLE_DIM,
                arena_printf(&cli->arena, "and %u more reason%s, which --json lists", left,
                             plural_s(left)));
  else if (finding->is_out_of_reach)
    prose_field(&cli->out, "fix", STYLE_DIM,
                S("none but in the code that torch.compile generated"));
  else if (shown > 1 && finding->fixed_bits.known && finding->parts <= 1)
    prose_print(&cli->out, "", STYLE_PLAIN, S("all of these together"), STYLE_GOOD,
                bits_text(cli, finding->fixed_bits));
}

static void print_kernel(Term *out, const Model *model, Str name, uint32_t index) {
  const Kernel *kernel = index == NO_INDEX || !model ? &(Kernel){0} : &model->kernels.items[index];
  term_spaces(out, name.len ? 2 : 0);
  term_text(out, STYLE_PLAIN, name);
  Str details[] = {kernel->target.arch, str_head(kernel->hash, KERNEL_SHORT_HASH)};
  for (size_t i = 0; i < COUNT_OF(details); i++) {
    term_spaces(out, details[i].len != 0);
    term_text(out, STYLE_DIM, details[i]);
  }
}

static void print_heading(Cli *cli, const Model *model, const RankedFinding *ranked,
                          bool names_kernel) {
  static const Style styles[] = {STYLE_DIM, STYLE_WARNING, STYLE_ERROR};
  Term *out = &cli->out;
  Severity severity = finding_severity(&ranked->finding);
  term_printf(out, styles[severity], "%s", severity_name(severity));
  term_spaces(out, 2);
  term_text(out, STYLE_BOLD, ranked->finding.title);
  term_printf(out, STYLE_PLAIN, "%s%s", ranked->finding.loop_depth ? ", in a loop" : "",
              ranked->finding.estimated ? " (estimated)" : "");
  if (names_kernel)
    print_kernel(out, model, ranked->name, ranked->kernel);
  if (ranked->variants > 1)
    term_printf(out, STYLE_DIM, " and %u more variant%s", ranked->variants - 1,
                plural_s(ranked->variants - 1));
  term_newline(out);
}

static void print_gain(Cli *cli, const Finding *finding, Pick pick) {
  Buf text = {0};
  Str saved = time_text(&cli->arena, finding->saved_us);
  if (finding->gain >= 1.005)
    buf_printf(&text, "an estimated %.*fx", finding->gain < 9.995 ? 2 : 0, finding->gain);
  else if (!isnan(finding->gain))
    buf_add(&text, S("none that shows in the recorded launches"));
  if (finding->is_only_tried && !finding_is_defect(finding))
    buf_printf(&text, "%sthe autotuner only tried this variant", text.len ? "; " : "none, since ");
  else if (finding->saved_us > 0 && !(finding->gain < 1.005))
    buf_printf(&text, text.len ? ", or %s over the run" : "%s of compiling", saved.ptr);
  if (finding->scaled_gain >= 1.05 * finding->gain)
    buf_printf(&text, "; %.*fx on enough data to fill the GPU",
               finding->scaled_gain < 9.995 ? 2 : 0, finding->scaled_gain);
  if (pick && text.len)
    buf_add(&text, pick == PICK_FIRST ? S("; in the autotuner's first config")
                                      : S("; in the autotuner's likely choice"));
  prose_field(&cli->out, "gain", STYLE_PLAIN, buf_finish(&text, &cli->arena));
}

static void print_origin(Cli *cli, const Finding *finding) {
  const FindingPlace *place = &finding->places.items[0];
  Buf text = {0};
  buf_add(&text, finding->pass);
  if (place->stage != STAGE_COUNT)
    buf_item(&text, "; ", "%s line %u", stage_info(place->stage)->title, place->stage_line);
  prose_field(&cli->out, finding->pass.len ? "pass" : "in", STYLE_DIM,
              buf_finish(&text, &cli->arena));
}

// After a blank line, unless it is indented.
static void print_rest(Cli *cli, int indent, uint32_t count, uint32_t limit) {
  if (count > limit && !indent)
    term_newline(&cli->out);
  term_more(&cli->out, indent, count, limit, ", which `irlens findings` lists");
}

typedef struct {
  const Diagnostic *first;
  const Spot *spot; // may be NULL
  uint32_t count;
} Repeat;

typedef VEC(Repeat) Repeats;

// Those on one line that are the same up to their first figure.
static Repeats fold_repeats(Arena *arena, const Diagnostics *diagnostics) {
  Repeats repeats = {0};
  Interner keys = {0};
  VEC_EACH (const Diagnostic, diagnostic, diagnostics) {
    uint32_t index = spots_user_index(diagnostic->spots);
    const Spot *spot = index == NO_INDEX ? NULL : &diagnostic->spots.items[index];
    Frame frame = spot ? spot->frame : (Frame){0};
    Str words = str_head(diagnostic->message, str_find(diagnostic->message, S(" = ")));
    uint32_t id = intern(arena, &keys,
                         arena_printf(arena, "%.*s:%u %d %.*s", STR_ARG(frame.file), frame.line,
                                      diagnostic->level, STR_ARG(words)));
    if (id >= repeats.count)
      VEC_PUSH(arena, &repeats, (Repeat){diagnostic, spot});
    repeats.items[id].count++;
  }
  return repeats;
}

static void print_diagnostics(Cli *cli, const Model *model, const Diagnostics *diagnostics,
                              uint32_t limit) {
  Term *out = &cli->out;
  Repeats repeats = fold_repeats(&cli->arena, diagnostics);
  term_printf(out, STYLE_BOLD, "\nThe compiler said\n");
  for (uint32_t i = 0; i < MIN(repeats.count, limit); i++) {
    const Repeat *repeat = &repeats.items[i];
    Str text = arena_printf(&cli->arena, "%s: %.*s", message_level_name(repeat->first->level),
                            STR_ARG(repeat->first->message));
    if (repeat->spot) {
      term_spaces(out, INDENT);
      term_text(out, STYLE_PLACE, place_to_open(&cli->arena, model, &repeat->spot->frame));
      term_spaces(out, repeat->spot->text.len ? 2 : 0);
      term_line(out, STYLE_PLAIN, repeat->spot->text);
    }
    prose_print(out, "", STYLE_PLAIN, text, STYLE_DIM,
                repeat->count > 1 ? arena_printf(&cli->arena, "(and %u like it)", repeat->count - 1)
                                  : (Str){0});
  }
  print_rest(cli, INDENT, repeats.count, limit);
}

void print_gaps(Cli *cli, const Model *model, const Gaps *gaps, uint32_t limit) {
  Term *out = &cli->out;
  for (uint32_t i = 0; i < MIN(gaps->count, limit); i++) {
    const Gap *gap = &gaps->items[i];
    Str place = model ? place_to_open(&cli->arena, model, source_user_frame(gap->source))
                      : frame_place(&cli->arena, source_user_frame(gap->source));
    print_kernel(out, model, gap->kernel, gap->index);
    term_spaces(out, place.len ? 2 : 0);
    term_text(out, STYLE_PLACE, place);
    term_spaces(out, 2);
    term_line(out, STYLE_PLAIN, gap->why);
    cli_told_of_gap(cli, gap->why);
  }
  print_rest(cli, INDENT, gaps->count, limit);
}

static void print_remainder(Cli *cli, const Model *model, const Ranking *ranking, uint32_t limit) {
  Term *out = &cli->out;
  uint32_t count = ranking->findings.count;
  if (ranking->assumed.len)
    term_printf(out, STYLE_DIM, "%sassuming %s, which the input does not record\n",
                count ? "\n" : "", ranking->assumed.ptr);
  if (ranking->diagnostics.count)
    print_diagnostics(cli, model, &ranking->diagnostics, limit);
  if (ranking->gaps.count)
    term_printf(out, STYLE_WARNING, "\nNot judged\n");
  print_gaps(cli, model, &ranking->gaps, limit);
}

static void print_nothing_found(Term *out, const Ranking *ranking) {
  if (!ranking->judged)
    term_line(out, STYLE_WARNING, S("Nothing could be judged"));
  else if (ranking->gaps.count)
    term_line(out, STYLE_WARNING, S("Nothing was found in the part that could be judged"));
  else
    term_line(out, STYLE_GOOD, S("No findings"));
}

void print_finding_list(Cli *cli, const Model *model, const Ranking *ranking, uint32_t limit) {
  Term *out = &cli->out;
  uint32_t count = ranking->findings.count;
  if (!count)
    print_nothing_found(out, ranking);
  for (uint32_t i = 0; i < MIN(count, limit); i++) {
    const RankedFinding *ranked = &ranking->findings.items[i];
    if (i)
      term_newline(out);
    print_heading(cli, model, ranked, ranking->examined > 1 || finding_is_defect(&ranked->finding));
    print_places(cli, model, &ranked->finding, MAX_PLACES_SHOWN);
    print_model_line(cli, model, ranked);
    print_gain(cli, &ranked->finding,
               ranked->kernel == NO_INDEX ? PICK_NONE : model->kernels.items[ranked->kernel].pick);
    print_causes(cli, &ranked->finding);
    print_origin(cli, &ranked->finding);
  }
  print_rest(cli, 0, count, limit);
  print_remainder(cli, model, ranking, limit);
}

void print_findings(Cli *cli, const Model *model, const Ranking *ranking, uint32_t limit) {
  if (ranking_is_blank(ranking))
    return;
  if (ranking->findings.count)
    term_printf(&cli->out, STYLE_BOLD, "Findings\n");
  print_finding_list(cli, model, ranking, limit);
  term_newline(&cli->out);
}

static void print_briefly(Cli *cli, const Model *model, const RankedFinding *ranked,
                          Brevity brevity) {
  const Finding *finding = &ranked->finding;
  print_heading(cli, model, ranked, true);
  if (ranked->model_line.file.len)
    print_model_line(cli, model, ranked);
  else
    print_places(cli, model, finding, 1);
  print_gain(cli, finding, PICK_NONE);
  for (uint32_t i = 0; i < MIN(finding->causes.count, brevity.causes); i++) {
    const Cause *cause = &finding->causes.items[i];
    if (brevity.gives_reasons || finding_is_defect(finding) || !cause->fixes.count)
      print_reason(cli, cause);
    print_fix(cli, cause);
  }
}

// Returns how many it printed.
static uint32_t print_section(Cli *cli, const Model *model, const Ranking *ranking, bool of_defects,
                              Brevity brevity) {
  enum { MAX_CHANGES = 3 };
  uint32_t count = 0, shown = 0;
  VEC_EACH (const RankedFinding, ranked, &ranking->findings)
    count += finding_is_defect(&ranked->finding);
  VEC_EACH (const RankedFinding, ranked, &ranking->findings) {
    if (finding_is_defect(&ranked->finding) != of_defects ||
        (!of_defects && !finding_is_worth_telling(&ranked->finding)) ||
        shown == (of_defects ? brevity.defects : MAX_CHANGES))
      continue;
    if (!shown && of_defects)
      term_printf(&cli->out, STYLE_BOLD, "\n%u defect%s\n", count, plural_s(count));
    else if (!shown)
      term_printf(&cli->out, STYLE_BOLD, "\nThe changes that save most\n");
    else if (brevity.gives_reasons)
      term_newline(&cli->out);
    print_briefly(cli, model, ranked, brevity);
    shown++;
  }
  return shown;
}

void print_best_changes(Cli *cli, const Model *model, const Ranking *ranking, Brevity brevity) {
  Term *out = &cli->out;
  uint32_t count = ranking->findings.count;
  uint32_t shown = print_section(cli, model, ranking, true, brevity);
  shown += print_section(cli, model, ranking, false, brevity);
  if (!shown)
    term_newline(out);
  if (!count)
    print_nothing_found(out, ranking);
  else if (shown)
    print_rest(cli, 0, count, shown);
  else
    term_printf(out, STYLE_PLAIN,
                "No change saves time in these launches. `irlens findings` lists %u that might in "
                "others.\n",
                count);
  print_remainder(cli, model, ranking, brevity.defects);
}
