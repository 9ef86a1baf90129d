#include "analysis/check/check.h"

#include "analysis/findings/ranking.h"
#include "base/english.h"
#include "io/file.h"

#include <unistd.h>

// Where there is no limit for all kernels, and no baseline.
static bool check_judges_findings(const Check *check) {
  for (Rule rule = 0; rule < RULE_TOLERANCE; rule++)
    if (check->settings.limits.of[rule].known)
      return false;
  return !check->has_baseline && !check->only_records;
}

// A limit that needs a width, or IR, says itself that it cannot be evaluated.
static bool fails_check(const Check *check, const CheckLimits *limits, const Gap *gap) {
  bool compares_widths = check->has_baseline && !limits->of[RULE_MIN_WIDTH].known;
  return gap->kind == GAP_INPUT || check_judges_findings(check) ||
         (gap->kind == GAP_WIDTH && compares_widths);
}

static Violations violations_of(const Check *check, const Dossier *dossier,
                                const Findings *findings, const Exemptions *exemptions,
                                const Warnings *warnings) {
  Arena *arena = dossier->arena;
  CheckLimits limits = check->only_records
                           ? (CheckLimits){0}
                           : settings_for(arena, &check->settings, dossier->kernel->name);
  Violations violations = limits_check(&limits, exemptions, dossier);
  VEC_EACH (const Finding, finding, findings)
    if (check_judges_findings(check) && finding_severity(finding) == SEVERITY_HIGH &&
        !finding->restates)
      VEC_PUSH(arena, &violations, violation_of_finding(arena, finding));
  Gaps gaps = gaps_of_kernel(arena, dossier, warnings, exemptions);
  VEC_EACH (const Gap, gap, &gaps)
    if (fails_check(check, &limits, gap) && !exempts_source(exemptions, "input", gap->source))
      VEC_PUSH(arena, &violations, violation_of_gap(arena, gap));
  return violations;
}

static void visit(void *context, KernelView *view, const Task *task) {
  const Check *check = context;
  Dossier dossier = dossier_gather(view);
  CheckOutcome *outcome = &check->outcomes.items[task->index];
  *outcome =
      (CheckOutcome){dossier.kernel, dossier.kernel->name,
                     .exemptions = waivers_of_kernel(task->results, &check->settings.waivers, view),
                     .vendor = dossier.explanation->subject.target->gpu.vendor,
                     .assumed = dossier_assumptions(task->results, &dossier)};
  // A waiver that hides a finding is in use, even where findings fail nothing.
  bool wants_findings = check_judges_findings(check) || outcome->exemptions.count;
  Findings findings =
      wants_findings ? findings_of(&dossier, &outcome->exemptions, false) : (Findings){0};
  if (check->cards.count)
    check->cards.items[task->index] = scorecard_of(task->results, view);
  Violations violations =
      violations_of(check, &dossier, &findings, &outcome->exemptions, task->warnings);
  VEC_EACH (Violation, violation, &violations) {
    violation->message = arena_str(task->results, violation->message);
    violation->source = source_copy(task->results, violation->source);
    VEC_PUSH(task->results, &outcome->violations, *violation);
  }
}

void check_reject(Check *check, const Kernel *kernel, Str name, Violation violation) {
  Arena *arena = check->set.arena;
  CheckOutcome outcome = {kernel, name};
  if (name.len)
    outcome.exemptions = waivers_for(arena, &check->settings.waivers, name);
  if (!exempts_source(&outcome.exemptions, violation.rule, violation.source))
    VEC_PUSH(arena, &outcome.violations, violation);
  VEC_PUSH(arena, &check->outcomes, outcome);
}

static void require_vendor(Check *check, Rule rule, Vendor vendor, const char *name) {
  bool is_met = !check->settings.limits.of[rule].known || check->only_records;
  VEC_EACH (const CheckOutcome, outcome, &check->outcomes)
    is_met |= outcome->vendor == vendor;
  Str message =
      arena_printf(check->set.arena, "cannot be evaluated, because no kernel is for %s", name);
  if (!is_met)
    check_reject(check, NULL, (Str){0},
                 (Violation){rule_info(rule)->name, true, message, .stage = STAGE_COUNT});
}

void check_kernels(Check *check, KernelSet set) {
  check->set = set;
  VEC_RESERVE(set.arena, &check->outcomes, set.kernels.count);
  check->outcomes.count = set.kernels.count;
  if (check->has_baseline || check->only_records) {
    VEC_RESERVE(set.arena, &check->cards, set.kernels.count);
    check->cards.count = set.kernels.count;
  }
  kernels_each(set, visit, check);
  VEC_EACH (const CheckOutcome, outcome, &check->outcomes)
    if (outcome->assumed.len && !check->notes.count)
      VEC_PUSH(set.arena, &check->notes,
               arena_printf(set.arena, "assuming %s, which the input does not record",
                            outcome->assumed.ptr));
  require_vendor(check, RULE_BUFFER_OPS, VENDOR_AMD, "AMD");
  require_vendor(check, RULE_BLOCK_IO, VENDOR_INTEL, "Intel");
}

// Where it is meant to fail, nothing is held against the stages that it left behind either.
static void add_failure(Check *check, const Failure *failure) {
  KernelSet set = check->set;
  RankedFinding ranked = finding_of_failure(set, failure);
  CheckOutcome *stages = NULL;
  for (uint32_t i = 0; i < set.kernels.count; i++)
    stages = set.kernels.items[i] == ranked.kernel ? &check->outcomes.items[i] : stages;
  CheckOutcome outcome = {stages ? stages->kernel : NULL, ranked.name, ranked.origin,
                          stages ? stages->exemptions
                                 : waivers_for(set.arena, &check->settings.waivers, ranked.name)};
  Violation violation = violation_of_finding(set.arena, &ranked.finding);
  bool is_meant = false;
  VEC_EACH (const FindingPlace, place, &ranked.finding.places)
    is_meant |= exempts(&outcome.exemptions, violation.kind, place->source, &ranked.finding.causes);
  if (!is_meant)
    VEC_PUSH(set.arena, &outcome.violations, violation);
  else if (stages)
    stages->violations.count = 0;
  VEC_PUSH(set.arena, &check->outcomes, outcome);
}

static void find_unused(Check *check) {
  Arena *arena = check->set.arena;
  Exemptions all = {0};
  VEC_APPEND(arena, &all, &check->settings.waivers);
  // A table of settings is a waiver of sorts, and as easily misspelt.
  VEC_EACH (const KernelLimits, table, &check->settings.kernels) {
    Exemption waiver = {.text = arena_printf(arena, "[kernels.%s]", table->kernels.ptr),
                        table->written};
    VEC_EACH (const CheckOutcome, outcome, &check->outcomes)
      if (!waiver.was_used && outcome->name.len)
        waiver.was_used = glob_matches(arena, table->kernels, outcome->name);
    VEC_PUSH(arena, &all, waiver);
  }
  VEC_EACH (const CheckOutcome, outcome, &check->outcomes)
    VEC_APPEND(arena, &all, &outcome->exemptions);
  Exemptions unused = waivers_unused(arena, &all);
  VEC_EACH (const Exemption, each, &unused)
    if (!check->is_partial || !each->written.file.len)
      VEC_PUSH(arena, &check->unused, *each);
}

// The path that a message names, else the first.
static Str input_in(const Check *check, Str message) {
  Str named = str_after(message, S("not judged: ")), best = {0};
  for (uint32_t i = 0; i < check->input_count; i++) {
    Str input = str_of(check->inputs[i]);
    if (str_starts(named, input) && input.len > best.len)
      best = input;
  }
  return best.len ? best : str_of(check->inputs[0]);
}

void check_finish(Check *check, const Intake *intake) {
  Arena *arena = check->set.arena;
  VEC_EACH (const Failure, failure, &intake->messages.failures)
    add_failure(check, failure);
  VEC_EACH (const Gap, gap, &intake->gaps)
    check_reject(check, NULL, gap->kernel, violation_of_gap(arena, gap));
  VEC_EACH (const CheckOutcome, outcome, &check->outcomes)
    VEC_EACH (Violation, violation, &outcome->violations) {
      FindingPlace place = {violation->source, .stage = violation->stage, violation->stage_line};
      Str input = outcome->origin.len ? outcome->origin : input_in(check, violation->message);
      violation->kernel = outcome->kernel;
      violation->name = outcome->name;
      violation->position = position_of(arena, outcome->kernel, place, input);
      VEC_PUSH(arena, &check->violations, *violation);
    }
  if (!check->only_records)
    find_unused(check);
}

Str check_headline(const Check *check) {
  uint32_t failures = check->violations.count, checked = check->set.kernels.count;
  if (failures && !checked)
    return S("check failed: no kernel compiled");
  if (failures)
    return arena_printf(check->set.arena, "check failed: %u violation%s in %u kernel%s", failures,
                        plural_s(failures), checked, plural_s(checked));
  return arena_printf(check->set.arena, "check passed: %s%u kernel%s",
                      check_judges_findings(check) ? "no high finding in " : "", checked,
                      plural_s(checked));
}

Str unused_waiver_text(Arena *arena, const Exemption *exemption) {
  return arena_printf(arena, "`%s%.*s` matches nothing",
                      exemption->written.file.len ? "" : "--ignore ", STR_ARG(exemption->text));
}

Str checkout_path(Arena *arena, Str path) {
  char folder[4096];
  path = path_normal(arena, path);
  Str rest = path;
  return getcwd(folder, sizeof folder) && str_eat(&rest, str_of(folder)) && str_eat(&rest, S("/"))
             ? rest
             : path;
}

Frame position_of(Arena *arena, const Kernel *kernel, FindingPlace place, Str input) {
  const Frame *frame = source_user_frame(place.source);
  if (frame)
    return (Frame){checkout_path(arena, frame->file), frame->line};
  if (!kernel || place.stage == STAGE_COUNT)
    return (Frame){kernel ? kernel->origin : input};
  const Blob *blob = &kernel->stages[place.stage];
  return (Frame){str_of(blob->path), blob->record ? (uint32_t)blob->record : place.stage_line};
}
