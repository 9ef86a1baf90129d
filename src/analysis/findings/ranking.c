#include "analysis/findings/ranking.h"

#include "analysis/findings/collector.h"
#include "base/chars.h"
#include "base/order.h"
#include "model/provenance.h"

static Str copy_text(Arena *arena, Str text) {
  return text.ptr ? arena_str(arena, text) : text;
}

// Without its chain, which only `irlens explain` shows.
static Cause copy_cause(Arena *arena, const Cause *from) {
  Cause to = *from;
  to.value = copy_text(arena, from->value);
  to.why = copy_text(arena, from->why);
  to.observed = copy_text(arena, from->observed);
  to.source = source_copy(arena, from->source);
  to.fixes = fixes_copy(arena, from->fixes);
  memset(&to.chain, 0, sizeof to.chain);
  return to;
}

static Finding copy_finding(Arena *arena, const Finding *from) {
  Finding to = *from;
  to.title = copy_text(arena, from->title);
  to.layout = copy_text(arena, from->layout);
  to.pass = copy_text(arena, from->pass);
  to.places = (FindingPlaces){0};
  VEC_APPEND(arena, &to.places, &from->places);
  VEC_EACH (FindingPlace, place, &to.places) {
    place->source = source_copy(arena, place->source);
    place->text = copy_text(arena, place->text);
  }
  to.ops = (U32Vec){0};
  to.causes = (CauseVec){0};
  VEC_RESERVE(arena, &to.causes, from->causes.count);
  VEC_EACH (const Cause, cause, &from->causes)
    VEC_PUSH(arena, &to.causes, copy_cause(arena, cause));
  return to;
}

// Its findings do not yet name their kernel.
static Ranking *rank_kernel(Arena *arena, KernelView *view, const RankOptions *options,
                            bool proposes_layouts, Warnings *warnings) {
  Dossier dossier = dossier_gather(view);
  Ranking ranking = {.gaps = gaps_of_kernel(arena, &dossier, warnings, NULL),
                     .examined = dossier_has_ir(&dossier) || dossier.spills.known};
  ranking.judged = ranking.examined && !dossier.explanation->flaw.len;
  ranking.assumed = ranking.examined ? dossier_assumptions(arena, &dossier) : (Str){0};
  Findings findings = findings_of(&dossier, NULL, proposes_layouts);
  findings_attribute(&findings, view, options->log, warnings);
  Str own_file = findings.count ? copy_text(arena, view_definition(view).file) : (Str){0};
  const KernelProvenance *provenance = view_provenance(view);
  Frame model_line = provenance->lines.count ? provenance->lines.items->frame : (Frame){0};
  model_line.file = copy_text(arena, model_line.file);
  for (uint32_t i = 0; i < findings.count; i++)
    VEC_PUSH(arena, &ranking.findings,
             (RankedFinding){copy_finding(arena, &findings.items[i]), NO_INDEX, i, 1, own_file,
                             .model_line = model_line});
  VEC_PUSH(arena, &ranking.times, kernel_time(arena, view));
  if (compile_is_traced(view_kernel(view)))
    ranking.compiled = compiled_of(arena, view);
  Ranking *kept = ARENA_NEW(arena, Ranking, 1);
  *kept = ranking;
  return kept;
}

static const void *rank(const void *options, KernelView *view, Arena *arena, Warnings *warnings) {
  return rank_kernel(arena, view, options, false, warnings);
}

static const void *rank_and_propose(const void *options, KernelView *view, Arena *arena,
                                    Warnings *warnings) {
  return rank_kernel(arena, view, options, true, warnings);
}

const Ranking *findings_keep(KernelView *view, RankOptions options) {
  const Ranking *plain = memo_keep(options.memo, view, rank, &options);
  VEC_EACH (const RankedFinding, ranked, &plain->findings)
    if (ranked->finding.kind == FINDING_BANK_CONFLICTS)
      return memo_keep(options.memo, view, rank_and_propose, &options);
  return plain;
}

const void **kernels_analyse_some(KernelSet set, Memo *memo, KernelAnalysis *analysis,
                                  const void *context) {
  const void **results = ARENA_NEW(set.arena, const void *, set.model->kernels.count);
  bool *is_listed = ARENA_NEW(set.arena, bool, set.model->kernels.count);
  KernelSet distinct = set;
  distinct.kernels = (U32Vec){0};
  VEC_EACH (const uint32_t, kernel, &set.kernels) {
    if (!is_listed[*kernel])
      VEC_PUSH(set.arena, &distinct.kernels, *kernel);
    is_listed[*kernel] = true;
  }
  const void **each = kernels_analyse(distinct, memo, analysis, context);
  for (uint32_t i = 0; i < distinct.kernels.count; i++)
    results[distinct.kernels.items[i]] = each[i];
  return results;
}

const Ranking *const *findings_of_each(KernelSet set, RankOptions options) {
  return (const Ranking *const *)kernels_analyse(set, options.memo, rank, &options);
}

bool finding_is_worth_telling(const Finding *finding) {
  return !finding->repeats_fix &&
         (finding_severity(finding) > SEVERITY_LOW ||
          (finding->gain >= 1.02 && !finding->is_only_tried && !finding->is_out_of_reach));
}

void finding_locate(KernelSet set, RankedFinding *ranked, uint32_t ptx_line) {
  Arena scratch = {0};
  Warnings unused = {0};
  KernelView *view =
      view_open(&scratch, set.model, &set.model->kernels.items[ranked->kernel], &unused);
  FindingPlace *first = ranked->finding.places.items;
  const SourceMap *ptx = ptx_line ? view_map(view, STAGE_PTX) : NULL;
  Frame definition = view_definition(view);
  if (ptx) {
    first->source = source_copy(set.arena, source_map_at(ptx, ptx_line));
    first->stage = STAGE_PTX;
    first->stage_line = ptx_line;
  }
  if (!first->source.count && !first->label.len)
    first->source = source_copy(set.arena, (Source){&definition, definition.file.len > 0});
  VEC_EACH (FindingPlace, place, &ranked->finding.places)
    if (!place->text.len)
      place->text = arena_str(set.arena, view_python_line(view, source_user_frame(place->source)));
  ranked->own_file = arena_str(set.arena, definition.file);
  warnings_free(&unused);
  arena_free(&scratch);
}

// It does if the line has its trouble or a cause of that. The places on the line then come first.
static bool concerns_line(Arena *arena, RankedFinding *ranked, LineQuery line) {
  if (!line.line)
    return true;
  FindingPlaces there = {0}, elsewhere = {0};
  VEC_EACH (const FindingPlace, place, &ranked->finding.places)
    if (line_query_matches(line, place->source))
      VEC_PUSH(arena, &there, *place);
    else
      VEC_PUSH(arena, &elsewhere, *place);
  bool does = there.count || line_query_matches(line, (Source){&ranked->model_line, 1});
  VEC_APPEND(arena, &there, &elsewhere);
  ranked->finding.places = there;
  VEC_EACH (const Cause, cause, &ranked->finding.causes)
    does |= line_query_matches(line, cause->source);
  return does;
}

// One that is no single kernel's. Here, as for a gap, what has no line may be about any.
static void add_finding(Arena *arena, RankedFindings *list, RankedFinding ranked, LineQuery line) {
  bool has_line = ranked.finding.places.items->source.count;
  if (concerns_line(arena, &ranked, line) || !has_line)
    VEC_PUSH(arena, list, ranked);
}

static void add_gap(Arena *arena, Ranking *all, Gap gap, LineQuery line) {
  if (!gap.source.count || line_query_admits(line, gap.source))
    VEC_PUSH(arena, &all->gaps, gap);
}

static bool concerns(Str only, Str kernel) {
  return !only.len || str_eq(only, kernel);
}

// A ranking begins with the intake. `index` is that of one kernel, or NO_INDEX for all.
static Ranking begin_ranking(KernelSet set, const RankOptions *options, uint32_t index) {
  const Intake *intake = options->intake;
  Str only = index == NO_INDEX ? (Str){0} : set.model->kernels.items[index].name;
  Ranking all = {.measurements = options->measurements};
  VEC_EACH (const Failure, failure, &intake->messages.failures)
    if (concerns(only, failure->kernel))
      add_finding(set.arena, &all.findings, finding_of_failure(set, failure), options->line);
  VEC_EACH (const Diagnostic, diagnostic, &intake->messages.diagnostics)
    if (concerns(only, diagnostic->kernel) &&
        line_query_admits(options->line, spots_source(set.arena, diagnostic->spots, 0)))
      VEC_PUSH(set.arena, &all.diagnostics, *diagnostic);
  VEC_EACH (const Gap, gap, &intake->gaps)
    if (only.len && gap->index != NO_INDEX ? gap->index == index : concerns(only, gap->kernel))
      add_gap(set.arena, &all, *gap, options->line);
  return all;
}

// Adds all of a kernel's own ranking but the findings, which it returns. A memo may have kept that
// from a model in which the kernel had another index.
static RankedFindings add_kernel(KernelSet set, const RankOptions *options, uint32_t index,
                                 const Ranking *own, Ranking *all) {
  VEC_PUSH(set.arena, &all->times, own->times.items[0]);
  VEC_LAST(&all->times)->kernel = index;
  all->judged += own->judged;
  all->examined += own->examined;
  all->assumed = all->assumed.len ? all->assumed : own->assumed;
  VEC_EACH (const Gap, gap, &own->gaps)
    add_gap(set.arena, all, (Gap){gap->kind, gap->kernel, gap->why, gap->source, index},
            options->line);
  const Measured *measured =
      options->measurements ? measured_kernel(options->measurements, index) : NULL;
  RankedFindings findings = {0};
  VEC_EACH (const RankedFinding, found, &own->findings) {
    RankedFinding ranked = *found;
    ranked.kernel = index;
    ranked.name = set.model->kernels.items[index].name;
    if (measured && !ranked.finding.is_only_tried && !isnan(ranked.finding.gain))
      ranked.finding.saved_us = measured->time.total_us * (1 - 1 / ranked.finding.gain);
    if ((options->keeps_restated || !ranked.finding.restates) &&
        concerns_line(set.arena, &ranked, options->line))
      VEC_PUSH(set.arena, &findings, ranked);
  }
  return findings;
}

Ranking findings_rank_one(KernelSet set, KernelView *view, RankOptions options) {
  uint32_t index = (uint32_t)(view_kernel(view) - set.model->kernels.items);
  const Ranking *own = options.memo ? findings_keep(view, options)
                                    : rank_kernel(set.arena, view, &options, true, set.warnings);
  Ranking ranking = begin_ranking(set, &options, set.kernels.count > 1 ? index : NO_INDEX);
  RankedFindings findings = add_kernel(set, &options, index, own, &ranking);
  VEC_APPEND(set.arena, &ranking.findings, &findings);
  return ranking;
}

// Few variants are left after merging, and only those are worth the search.
static void propose_layouts(KernelSet set, RankOptions options, RankedFindings *list) {
  set.kernels = (U32Vec){0};
  VEC_EACH (const RankedFinding, ranked, list)
    if (ranked->finding.kind == FINDING_BANK_CONFLICTS)
      VEC_PUSH(set.arena, &set.kernels, ranked->kernel);
  options.log = NULL;
  const void **by_kernel = kernels_analyse_some(set, options.memo, rank_and_propose, &options);
  VEC_EACH (RankedFinding, ranked, list) {
    const Ranking *again = by_kernel[ranked->kernel];
    if (again && ranked->rank < again->findings.count)
      ranked->finding.causes = again->findings.items[ranked->rank].finding.causes;
  }
}

// Figures differ between variants, so they are no part of it, nor are expressions that may hold
// one.
static Str variant_key(Arena *arena, const Kernel *kernel, const Finding *finding) {
  Buf key = {0};
  buf_printf(&key, "%.*s %.*s %d", STR_ARG(kernel->name), STR_ARG(kernel->target.arch),
             finding->kind);
  const FindingPlace *place = &finding->places.items[0];
  const Frame *frame = source_user_frame(place->source);
  bool has_place = !finding_rule(finding->kind)->is_about_kernel;
  if (frame && has_place)
    buf_printf(&key, " %.*s:%u", STR_ARG(frame->file), frame->line);
  else if (has_place)
    buf_printf(&key, " %u", place->stage_line);
  for (uint32_t i = 0; finding->parts <= 1 && i < finding->causes.count; i++) {
    const Cause *cause = &finding->causes.items[i];
    bool is_name = str_is_all(cause->value, char_is_dotted) && !char_is_digit(cause->value.ptr[0]);
    buf_printf(&key, " %s %.*s", cause->name, STR_ARG(is_name ? cause->value : S("")));
    // A whole kernel's trouble has one name, whichever setting is behind it.
    if (!has_place && cause->fixes.count)
      buf_printf(&key, " %d", cause->fixes.items->kind);
  }
  return buf_finish(&key, arena);
}

static int by_weight(const void *a, const void *b) {
  const RankedFinding *left = a, *right = b;
  int order = finding_compare(&left->finding, &right->finding);
  order = order ? order : ORDER(left->kernel, right->kernel);
  order = order ? order
                : ORDER(left->finding.places.items->stage_line,
                        right->finding.places.items->stage_line);
  return order ? order : str_compare(left->finding.title, right->finding.title);
}

// It is shown as in the variant where it is most severe, and saves what it does in all.
static void merge_variant(Arena *arena, RankedFinding *listed, RankedFinding other) {
  double first = listed->finding.saved_us, second = other.finding.saved_us;
  int severer = (int)finding_severity(&other.finding) - (int)finding_severity(&listed->finding);
  if (!listed->merged.count)
    VEC_PUSH(arena, &listed->merged, listed->kernel);
  VEC_PUSH(arena, &listed->merged, other.kernel);
  other.merged = listed->merged;
  other.variants = ++listed->variants;
  if (severer > 0 || (!severer && finding_compare(&other.finding, &listed->finding) < 0))
    *listed = other;
  listed->finding.saved_us = isnan(first) || isnan(second) ? fmax(first, second) : first + second;
}

// A severe finding whose saving is unknown goes after the last severe one whose saving is known.
static void add_in_order(Arena *arena, RankedFindings list, RankedFindings *all) {
  VEC_SORT(&list, by_weight);
  const RankedFinding *last = NULL;
  VEC_EACH (const RankedFinding, ranked, &list)
    if (finding_is_defect(&ranked->finding) ||
        (finding_severity(&ranked->finding) > SEVERITY_LOW && !isnan(ranked->finding.saved_us)))
      last = ranked;
  RankedFindings rest = {0};
  VEC_EACH (const RankedFinding, ranked, &list) {
    bool is_early = (last && ranked <= last) || finding_severity(&ranked->finding) > SEVERITY_LOW;
    VEC_PUSH(arena, is_early ? all : &rest, *ranked);
  }
  VEC_APPEND(arena, all, &rest);
}

Ranking findings_rank(KernelSet set, RankOptions options) {
  const Ranking *const *each = findings_of_each(set, options);
  Ranking all = begin_ranking(set, &options, NO_INDEX);
  const Compiled **compiled = ARENA_NEW(set.arena, const Compiled *, set.kernels.count);
  RankedFindings merged = {0};
  Interner keys = {0};
  for (uint32_t i = 0; i < set.kernels.count; i++) {
    compiled[i] = each[i]->compiled;
    RankedFindings own = add_kernel(set, &options, set.kernels.items[i], each[i], &all);
    Map seen = {0}; // a kernel's second finding with one key is the other variants' second
    VEC_EACH (const RankedFinding, ranked, &own) {
      Str key = variant_key(set.arena, &set.model->kernels.items[ranked->kernel], &ranked->finding);
      uint32_t repeats = ++*map_at(set.arena, &seen, key);
      uint32_t index = intern(set.arena, &keys, arena_printf(set.arena, "%u %s", repeats, key.ptr));
      if (index < merged.count)
        merge_variant(set.arena, &merged.items[index], *ranked);
      else
        VEC_PUSH(set.arena, &merged, *ranked);
    }
  }
  propose_layouts(set, options, &merged);
  RecompilesList recompiles = recompiles_of(set, compiled);
  VEC_EACH (const Recompiles, function, &recompiles)
    if (recompiles_are_needless(function))
      add_finding(set.arena, &merged, finding_of_recompiles(set, function), options.line);
  add_in_order(set.arena, merged, &all.findings);
  return all;
}
