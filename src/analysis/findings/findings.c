#include "analysis/findings/collector.h"

#include "analysis/dataflow/evaluate.h"
#include "analysis/explain/cause/generated.h"
#include "base/english.h"
#include "base/order.h"
#include "model/provenance.h"

#include <math.h>

// A loop whose bounds are not constants is taken to run this often, and none to run more often:
// what is in a loop should outrank what is not, without hiding it.
enum { ASSUMED_TRIPS = 16, MAX_WEIGHTED_DEPTH = 3 };

// Impacts. Below the first, a finding is noise.
static const double NOTICEABLE = 0.03, MEDIUM = 0.15, HIGH = 0.75;
// The same for gains.
static const double NOTICEABLE_GAIN = 1.02, MEDIUM_GAIN = 1.1, HIGH_GAIN = 1.3;

static const struct {
  const char *name;
  const FindingRule *rule;
} kinds[FINDING_KIND_COUNT] = {
#define KIND(constant, name) {#name, &name##_rule},
#include "analysis/findings/kinds.def"
#undef KIND
};

const char *finding_kind_name(FindingKind kind) {
  return kinds[kind].name;
}

const FindingRule *finding_rule(FindingKind kind) {
  return kinds[kind].rule;
}

const char *severity_name(Severity severity) {
  static const char *const names[] = {"low", "medium", "high"};
  return names[severity];
}

static unsigned impact_grade(double impact) {
  return (impact >= NOTICEABLE ? 1U : 0U) + (impact >= MEDIUM) + (impact >= HIGH);
}

// What costs nothing in the recorded launches is still listed, if it would in others.
unsigned finding_grade(const Finding *finding) {
  const FindingRule *rule = finding_rule(finding->kind);
  double gain = finding->gain;
  if (rule->is_defect)
    return GRADE_HIGH;
  if (rule->least_gain > 0 && !(gain >= rule->least_gain))
    return 0;
  bool is_listed = rule->is_always_listed || impact_grade(finding->impact) ||
                   gain >= NOTICEABLE_GAIN || finding->scaled_gain >= MEDIUM_GAIN;
  if (!is_listed || finding->is_only_tried || finding->is_out_of_reach)
    return is_listed;
  return isnan(gain) ? MAX(impact_grade(finding->impact), 1)
                     : 1U + (gain >= MEDIUM_GAIN) + (gain >= HIGH_GAIN);
}

Severity finding_severity(const Finding *finding) {
  return (Severity)(MAX(finding_grade(finding), 1) - 1);
}

int finding_compare(const Finding *left, const Finding *right) {
  int order = ORDER(finding_is_defect(right), finding_is_defect(left));
  order = order ? order : ORDER(fmax(right->saved_us, -1), fmax(left->saved_us, -1));
  order = order ? order : ORDER(fmax(right->gain, -1), fmax(left->gain, -1));
  return order ? order : ORDER(right->impact, left->impact);
}

bool finding_is_defect(const Finding *finding) {
  return finding_rule(finding->kind)->is_defect;
}

bool finding_is_noticeable(const Finding *finding) {
  return impact_grade(finding->impact);
}

static double trips_of(Evaluator *evaluator, OpId loop) {
  enum { MAX_STEPS = 256 };
  evaluator_begin(evaluator, (Program){0}, MAX_STEPS);
  Figure trips = evaluate_trips(evaluator, loop);
  return trips.known ? (double)MAX(1, MIN(trips.value, ASSUMED_TRIPS)) : ASSUMED_TRIPS;
}

double times_run(const Collector *c, Stage stage, OpId op) {
  const MlirModule *module = op == NO_INDEX ? NULL : view_module(c->dossier->view, stage);
  double times = 1;
  for (unsigned depth = 0; module && depth < MAX_WEIGHTED_DEPTH; depth++) {
    if ((op = mlir_enclosing(module, op, ROLE_LOOP)) == NO_INDEX)
      break;
    times *= trips_of(view_evaluator(c->dossier->view, stage), op);
  }
  return times;
}

static Str merge_key(const Collector *c, const Trouble *trouble) {
  Buf key = {0};
  buf_printf(&key, "%d %lld %.*s\n", c->kind, (long long)trouble->figure, STR_ARG(trouble->group));
  for (uint32_t i = 0; !trouble->group.len && i < trouble->causes.count; i++) {
    const Cause *cause = &trouble->causes.items[i];
    buf_printf(&key, "%s\n%s", cause->name, fixes_key(c->arena, cause->fixes, false).ptr);
  }
  return buf_finish(&key, c->arena);
}

// A fix for one value leaves the others as they are, so the finding lists it for each.
static void repeat_fixes(Arena *arena, Cause *merged, const Cause *cause) {
  for (uint32_t i = 0; i < MIN(cause->fixes.count, merged->fixes.count); i++) {
    Fix fix = cause->fixes.items[i];
    if (fix.kind != merged->fixes.items[i].kind || str_eq(fix.value, merged->fixes.items[i].value))
      continue;
    fix.joint = JOINT_LIKEWISE;
    VEC_PUSH(arena, &merged->fixes, fix);
  }
}

static CauseVec own_causes(Arena *arena, const CauseVec *causes) {
  CauseVec own = {0};
  VEC_EACH (const Cause, cause, causes) {
    VEC_PUSH(arena, &own, *cause);
    VEC_LAST(&own)->fixes = fixes_copy(arena, cause->fixes);
  }
  return own;
}

// Until the end, a finding's title is only its predicate.
static Finding *finding_for(Collector *c, const Trouble *trouble) {
  uint32_t *index = map_at(c->arena, &c->by_key, merge_key(c, trouble));
  if (*index >= c->values.count) {
    *index = c->findings.count;
    VEC_PUSH(c->arena, &c->findings,
             (Finding){c->kind, trouble->predicate, UNWEIGHED, .is_only_tried = c->is_only_tried,
                       .layout = trouble->layout, .pass = str_of(trouble->pass), .parts = 1,
                       .causes = own_causes(c->arena, &trouble->causes),
                       .fixed_bits = trouble->fixed_bits});
    VEC_PUSH(c->arena, &c->values, ARENA_NEW(c->arena, Interner, trouble->causes.count));
  }
  Finding *finding = &c->findings.items[*index];
  for (uint32_t i = 0; i < MIN(trouble->causes.count, finding->causes.count); i++) {
    const Cause *cause = &trouble->causes.items[i];
    Interner *values = &c->values.items[*index][i];
    if (cause->value.len && intern_is_new(c->arena, values, cause->value) &&
        values->texts.count > 1)
      repeat_fixes(c->arena, &finding->causes.items[i], cause);
  }
  return finding;
}

static void mention_other_values(Arena *arena, Cause *cause, const StrVec *values) {
  if (values->count < 2 || !str_contains(cause->why, cause->value))
    return;
  StrVec others = {values->items + 1, values->count - 1};
  cause->why = arena_printf(arena, "%.*s; likewise %s", STR_ARG(cause->why),
                            names_listed(arena, others).ptr);
}

bool trouble_is_exempt(const Collector *c, const Trouble *trouble) {
  return exempts(c->exemptions, finding_kind_name(c->kind), trouble->source, &trouble->causes);
}

Finding *collect(Collector *c, const Trouble *trouble) {
  if (trouble_is_exempt(c, trouble))
    return NULL;
  KernelView *view = c->dossier->view;
  FindingPlace place = {trouble->source, view_python_line(view, source_user_frame(trouble->source)),
                        trouble->stage,  trouble->stage_line,
                        trouble->noun,   trouble->op};
  Finding *finding = finding_for(c, trouble);
  if (trouble->op != NO_INDEX) {
    const MlirModule *module = view_module(view, trouble->stage);
    place.stage_line = module->ops.items[trouble->op].line;
    unsigned depth = op_loop_depth(module, trouble->op);
    finding->loop_depth = MAX(finding->loop_depth, depth);
    if (trouble->stage == STAGE_TTGIR)
      VEC_PUSH(c->arena, &finding->ops, trouble->op);
  }
  finding->loop_depth = MAX(finding->loop_depth, trouble->loop_depth);
  finding->estimated |= trouble->estimated || c->target->is_estimate;
  finding->impact += trouble->cost * times_run(c, trouble->stage, trouble->op) / c->ideal_cost;
  // Unrolling and pipelining copy an op. Its user wrote it once.
  enum { RECENT_PLACES = 32 };
  for (uint32_t i = finding->places.count - MIN(finding->places.count, RECENT_PLACES);
       place.source.count && i < finding->places.count; i++)
    if (source_eq(finding->places.items[i].source, place.source) &&
        strcmp(finding->places.items[i].noun, place.noun) == 0)
      return finding;
  VEC_PUSH(c->arena, &finding->places, place);
  return finding;
}

static Str title_of(Arena *arena, const Finding *finding) {
  if (finding_rule(finding->kind)->is_about_kernel)
    return finding->title;
  Interner nouns = {0};
  U32Vec counts = {0};
  VEC_EACH (const FindingPlace, place, &finding->places) {
    uint32_t id = intern(arena, &nouns, str_of(place->noun));
    if (id >= counts.count)
      VEC_PUSH(arena, &counts, 0);
    counts.items[id]++;
  }
  Buf title = {0};
  for (uint32_t i = 0; i < counts.count; i++) {
    buf_add(&title, str_of(list_joint(i, counts.count, " and ")));
    if (finding->places.count > 1)
      buf_printf(&title, "%u ", counts.items[i]);
    buf_printf(&title, "%s%s", nouns.texts.items[i].ptr, plural_s(counts.items[i]));
  }
  buf_printf(&title, " %.*s", STR_ARG(finding->title));
  return buf_finish(&title, arena);
}

static int by_weight(const void *a, const void *b) {
  const Finding *left = a, *right = b;
  int order = finding_compare(left, right);
  order = order ? order : ORDER(left->places.items->stage_line, right->places.items->stage_line);
  return order ? order : ORDER(left->kind, right->kind);
}

// Weighing takes time in proportion to the kernel, so of each kind only those with the most impact
// are weighed. The others count in its sum.
static void weigh_and_sort(Collector *c) {
  enum { MAX_WEIGHED_APART = 32 };
  uint32_t weighed[FINDING_KIND_COUNT] = {0};
  VEC_SORT(&c->findings, by_weight);
  VEC_EACH (Finding, finding, &c->findings)
    if (weighed[finding->kind]++ < MAX_WEIGHED_APART)
      finding_weigh(c, finding);
  VEC_SORT(&c->findings, by_weight);
}

// A fix that names no value, such as smaller blocks, may mean another change in each finding.
static void mark_repeated_fixes(Arena *arena, Findings *findings) {
  Interner seen = {0};
  VEC_EACH (Finding, finding, findings) {
    uint32_t known = seen.texts.count;
    finding->repeats_fix = finding->causes.count > 0;
    if (finding->restates) // and so must not take the place of the one that is shown
      continue;
    VEC_EACH (const Cause, cause, &finding->causes) {
      Fix first = cause->fixes.count ? cause->fixes.items[0] : (Fix){0};
      finding->repeats_fix &=
          first.value.len &&
          intern(arena, &seen, fixes_key(arena, (Fixes){&first, 1}, true)) < known;
    }
  }
}

static void address_caller(Arena *arena, Finding *finding) {
  causes_for_caller(arena, &finding->causes);
  finding->is_out_of_reach = true;
  VEC_EACH (const Cause, cause, &finding->causes)
    finding->is_out_of_reach &= !cause->fixes.count;
}

Findings findings_of(const Dossier *dossier, const Exemptions *exemptions, bool proposes_layouts) {
  enum { MAX_LAYOUT_SEARCHES = 8 };
  const Subject *subject = &dossier->explanation->subject;
  Collector c = {dossier, dossier->arena, subject->target, .exemptions = exemptions,
                 proposes_layouts ? MAX_LAYOUT_SEARCHES : 0};
  VEC_EACH (const ExplainedAccess, explained, &dossier->explanation->accesses)
    c.ideal_cost += access_weight(&c, explained);
  c.ideal_cost = c.ideal_cost > 0 ? c.ideal_cost : 1;
  c.cost = cost_of(dossier->view);
  c.is_only_tried = c.cost->is_only_tried ||
                    (!(c.cost->calls > 0) && occupancy_cannot_launch(occupancy_of(dossier->view)) &&
                     dossier_is_tuned(dossier));
  VEC_EACH (const LaunchCost, launch, &c.cost->launches)
    c.traffic = !c.traffic || launch == c.cost->heaviest ? launch->traffic : c.traffic;
  for (c.kind = 0; c.kind < FINDING_KIND_COUNT; c.kind++) {
    const FindingRule *rule = finding_rule(c.kind);
    if (rule->collect && !(rule->reads_compiled && subject->is_hypothetical))
      rule->collect(&c);
  }
  VEC_EACH (Finding, finding, &c.findings) {
    const Interner *values = c.values.items[finding - c.findings.items];
    for (uint32_t i = 0; i < finding->causes.count; i++)
      mention_other_values(c.arena, &finding->causes.items[i], &values[i].texts);
    if (view_is_generated(dossier->view))
      address_caller(c.arena, finding);
  }
  weigh_and_sort(&c);
  findings_add_up(&c);
  findings_mark_restated(&c);
  arena_free(&c.scratch);
  Findings kept = {0};
  VEC_EACH (Finding, finding, &c.findings)
    if (finding_grade(finding)) {
      // Some kinds weigh only by their time.
      finding->impact = finding_is_defect(finding) ? MAX_IMPACT
                        : finding->impact > 0      ? finding->impact
                                                   : fmax(finding->gain - 1, 0);
      finding->title = title_of(c.arena, finding);
      VEC_PUSH(c.arena, &kept, *finding);
    }
  VEC_SORT(&kept, by_weight);
  mark_repeated_fixes(c.arena, &kept);
  return kept;
}
