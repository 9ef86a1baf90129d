#include "cli/print/findings_print.h"

#include "cli/print/explain_print.h"
#include "cli/print/kernel_print.h"
#include "cli/print/prose.h"

enum { INDENT = 2, MAX_PLACES_SHOWN = 4 };

Ranking cli_rank_findings(Cli *cli, const Model *model, U32Vec kernels, ExplainOptions options) {
  const PassLog *log = model->logs.count && kernels.count
                           ? pass_log_read(&cli->arena, model, (Str){0}, &cli->warnings)
                           : NULL;
  return findings_rank(cli_kernel_set(cli, model, kernels), (RankOptions){log, .explain = options});
}

static Str place_name(Arena *arena, const FindingPlace *place) {
  if (place->source.count || place->stage == STAGE_COUNT)
    return place_text(arena, place->source);
  return arena_printf(arena, "%s:%u", stage_info(place->stage)->name, place->stage_line);
}

static void print_places(Cli *cli, const Finding *finding) {
  Term *out = &cli->out;
  const Frame *previous = NULL;
  Str previous_caller = {0};
  uint32_t shown = 0, left = finding->places.count;
  for (const FindingPlace *place = finding->places.items; left && shown < MAX_PLACES_SHOWN;
       place++, left--) {
    const Frame *frame = source_user_frame(place->source);
    Str caller = caller_place(&cli->arena, place->source);
    if ((!frame && place->stage == STAGE_COUNT) ||
        (frame && previous && frame->line == previous->line &&
         str_eq(frame->file, previous->file) && str_eq(caller, previous_caller)))
      continue;
    previous = frame;
    previous_caller = caller;
    shown++;
    term_spaces(out, INDENT);
    term_text(out, STYLE_PLACE, place_name(&cli->arena, place));
    term_spaces(out, place->text.len ? 2 : 0);
    term_text(out, STYLE_PLAIN, place->text);
    if (caller.len)
      term_printf(out, STYLE_DIM, "  called from %s", caller.ptr);
    term_newline(out);
  }
  if (left)
    term_printf(out, STYLE_DIM, "%*sand %u more\n", INDENT, "", left);
}

static void print_cause(Cli *cli, const Cause *cause) {
  Term *out = &cli->out;
  Str gain = cause->fixed_bits.value > cause->limit_bits.value
                 ? arena_printf(&cli->arena, "->  %lld bits", (long long)cause->fixed_bits.value)
                 : (Str){0};
  prose_print(out, "why", STYLE_PLAIN, cause->why, STYLE_PLAIN, (Str){0});
  if (cause->observed.len)
    prose_print(out, "", STYLE_DIM, cause->observed, STYLE_PLAIN, (Str){0});
  if (cause->fix.len)
    prose_print(out, "fix", STYLE_PLAIN, cause->fix, STYLE_GOOD, gain);
  if (cause->promise.len)
    prose_print(out, "", STYLE_WARNING,
                arena_printf(&cli->arena, "only if %.*s", STR_ARG(cause->promise)), STYLE_PLAIN,
                (Str){0});
}

static void print_heading(Cli *cli, const Kernel *kernel, const RankedFinding *ranked,
                          bool names_kernel) {
  static const Style styles[] = {STYLE_DIM, STYLE_WARNING, STYLE_ERROR};
  Term *out = &cli->out;
  Severity severity = finding_severity(&ranked->finding);
  term_printf(out, styles[severity], "%s", severity_name(severity));
  term_spaces(out, 2);
  term_text(out, STYLE_BOLD, ranked->finding.title);
  term_printf(out, STYLE_PLAIN, "%s%s", ranked->finding.loop_depth ? ", in a loop" : "",
              ranked->finding.estimated ? " (estimated)" : "");
  if (names_kernel) {
    term_spaces(out, 2);
    term_text(out, STYLE_PLAIN, kernel->name);
    Str details[] = {kernel->target.arch, str_head(kernel->hash, KERNEL_SHORT_HASH)};
    for (size_t i = 0; i < COUNT_OF(details); i++) {
      term_spaces(out, details[i].len != 0);
      term_text(out, STYLE_DIM, details[i]);
    }
  }
  if (ranked->variants > 1)
    term_printf(out, STYLE_DIM, " and %u more variant%s", ranked->variants - 1,
                ranked->variants > 2 ? "s" : "");
  term_newline(out);
}

static void print_origin(Cli *cli, const Finding *finding) {
  const FindingPlace *place = &finding->places.items[0];
  Buf text = {0};
  buf_add(&text, finding->pass);
  if (place->stage != STAGE_COUNT)
    buf_printf(&text, "; %s line %u", stage_info(place->stage)->title, place->stage_line);
  prose_print(&cli->out, "pass", STYLE_DIM, buf_finish(&text, &cli->arena), STYLE_PLAIN, (Str){0});
}

void print_finding_list(Cli *cli, const Model *model, const Ranking *ranking, uint32_t limit) {
  uint32_t count = ranking->findings.count;
  if (!count)
    term_printf(&cli->out, STYLE_GOOD, "No findings\n");
  for (uint32_t i = 0; i < MIN(count, limit); i++) {
    const RankedFinding *ranked = &ranking->findings.items[i];
    if (i)
      term_newline(&cli->out);
    print_heading(cli, &model->kernels.items[ranked->kernel], ranked, ranking->judged > 1);
    print_places(cli, &ranked->finding);
    VEC_EACH (const Cause, cause, &ranked->finding.causes)
      print_cause(cli, cause);
    if (ranked->finding.causes.count > 1 && ranked->finding.fixed_bits.known)
      prose_print(
          &cli->out, "", STYLE_PLAIN, S("all of these together"), STYLE_GOOD,
          arena_printf(&cli->arena, "->  %lld bits", (long long)ranked->finding.fixed_bits.value));
    print_origin(cli, &ranked->finding);
  }
  if (count > limit)
    term_printf(&cli->out, STYLE_DIM, "\nand %u more, which `irlens findings` lists\n",
                count - limit);
  if (ranking->assumed.len)
    term_printf(&cli->out, STYLE_DIM, "%sassuming %s, which the input does not record\n",
                count ? "\n" : "", ranking->assumed.ptr);
  if (ranking->without_ir)
    term_printf(&cli->out, STYLE_DIM, "%s%u kernel%s no TTIR or TTGIR, and so only spills count\n",
                count ? "\n" : "", ranking->without_ir,
                ranking->without_ir == 1 ? " has" : "s have");
}

void print_findings(Cli *cli, const Model *model, const Ranking *ranking, uint32_t limit) {
  if (!ranking->judged)
    return;
  if (ranking->findings.count)
    term_printf(&cli->out, STYLE_BOLD, "Findings\n");
  print_finding_list(cli, model, ranking, limit);
  term_newline(&cli->out);
}
