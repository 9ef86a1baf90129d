#include "analysis/check/annotations.h"

#include "base/english.h"

typedef struct {
  Arena *arena;
  Annotations all;
  Map by_key;
} Gatherer;

// Figures differ between variants, so the key leaves them out, but not those in a name such as
// `x1`.
static void add(Gatherer *g, Annotation annotation) {
  if (annotation.position.file.len)
    annotation.position.file = checkout_path(g->arena, annotation.position.file);
  VEC_EACH (Frame, frame, &annotation.related)
    frame->file = checkout_path(g->arena, frame->file);
  Buf key = {0};
  buf_printf(&key, "%.*s:%u %s %.*s ", STR_ARG(annotation.position.file), annotation.position.line,
             annotation.rule, STR_ARG(annotation.kernel));
  bool is_in_name = false;
  for (size_t i = 0; i < annotation.message.len; i++) {
    char c = annotation.message.ptr[i];
    is_in_name = char_is_digit(c) ? is_in_name : char_is_word(c);
    if (!annotation.kernel.len || !char_is_digit(c) || is_in_name)
      buf_add_char(&key, c);
  }
  uint32_t *index = map_at(g->arena, &g->by_key, buf_finish(&key, g->arena));
  if (*index >= g->all.list.count) {
    *index = g->all.list.count;
    VEC_PUSH(g->arena, &g->all.list, annotation);
    return;
  }
  Annotation *first = &g->all.list.items[*index];
  first->variants += annotation.variants;
  first->figures_vary |= !str_eq(first->message, annotation.message);
  if (!str_contains(first->targets, annotation.targets))
    first->targets =
        arena_printf(g->arena, "%.*s, %.*s", STR_ARG(first->targets), STR_ARG(annotation.targets));
}

static Str target_of(const Kernel *kernel) {
  return kernel ? kernel->target.arch : S("");
}

// A regression's message ends in its kind, which an annotation shows apart.
static Str message_of(Arena *arena, const Violation *violation) {
  Str message = violation->message,
      tail = arena_printf(arena, " (%s)", violation->kind ? violation->kind : "");
  return str_ends(message, tail) ? str_head(message, message.len - tail.len) : message;
}

Annotations annotations_of_check(Arena *arena, const Check *check) {
  Gatherer g = {arena, {.headline = check_headline(check), check->notes}};
  VEC_EACH (const Violation, violation, &check->violations)
    add(&g, (Annotation){ANNOTATION_ERROR, violation->kind ? violation->kind : violation->rule,
                         violation->name, target_of(violation->kernel), 1,
                         message_of(arena, violation), violation->position});
  VEC_EACH (const Exemption, unused, &check->unused)
    add(&g, (Annotation){ANNOTATION_WARNING, "unused_waiver",
                         .message = unused_waiver_text(arena, unused), unused->written});
  return g.all;
}

static Str finding_message(Arena *arena, const Finding *finding) {
  enum { MAX_CAUSES = 3 };
  Buf text = {0};
  buf_add(&text, finding->title);
  if (finding->gain >= 1.005)
    buf_printf(&text, ", for an estimated gain of %.2fx", finding->gain);
  for (uint32_t i = 0; i < MIN(finding->causes.count, MAX_CAUSES); i++) {
    const Cause *cause = &finding->causes.items[i];
    Str promise = fixes_promise(arena, cause->fixes);
    buf_printf(&text, "\nwhy: %.*s", STR_ARG(cause->why));
    if (cause->fixes.count)
      buf_printf(&text, "\nfix: %s", fixes_text(arena, cause->fixes).ptr);
    if (promise.len)
      buf_printf(&text, ", only if %.*s", STR_ARG(promise));
  }
  return buf_finish(&text, arena);
}

static const void *find_exemptions(const void *waivers, KernelView *view, Arena *arena,
                                   Warnings *warnings) {
  (void)warnings;
  Exemptions *exemptions = ARENA_NEW(arena, Exemptions, 1);
  *exemptions = waivers_of_kernel(arena, waivers, view);
  return exemptions;
}

// False if all its places are waived.
static bool add_finding(Gatherer *g, const Kernel *kernel, const RankedFinding *ranked,
                        const Exemptions *exemptions, Str input) {
  const Finding *finding = &ranked->finding;
  Annotation annotation = {(AnnotationLevel)finding_severity(finding),
                           finding_kind_name(finding->kind),
                           ranked->name,
                           target_of(kernel),
                           ranked->variants,
                           finding_message(g->arena, finding)};
  bool has_place = false;
  VEC_EACH (const FindingPlace, place, &finding->places) {
    Frame position =
        position_of(g->arena, kernel, *place, ranked->origin.len ? ranked->origin : input);
    if (exempts(exemptions, annotation.rule, place->source, &finding->causes))
      continue;
    if (has_place)
      VEC_PUSH(g->arena, &annotation.related, position);
    else
      annotation.position = position;
    has_place = true;
  }
  if (has_place)
    add(g, annotation);
  return has_place;
}

Annotations annotations_of_findings(KernelSet set, const Ranking *ranking,
                                    const Exemptions *waivers, Str input) {
  Gatherer g = {set.arena};
  const Kernel *kernels = set.model->kernels.items;
  set.kernels = (U32Vec){0};
  VEC_EACH (const RankedFinding, ranked, &ranking->findings)
    if (ranked->kernel != NO_INDEX)
      VEC_PUSH(set.arena, &set.kernels, ranked->kernel);
  const Exemptions **by_kernel =
      (const Exemptions **)kernels_analyse_some(set, NULL, find_exemptions, waivers);
  uint32_t count = 0;
  VEC_EACH (const RankedFinding, ranked, &ranking->findings) {
    const Kernel *kernel = ranked->kernel == NO_INDEX ? NULL : &kernels[ranked->kernel];
    Exemptions exemptions =
        kernel ? *by_kernel[ranked->kernel] : waivers_for(set.arena, waivers, ranked->name);
    count += add_finding(&g, kernel, ranked, &exemptions, input);
  }
  VEC_EACH (const Gap, gap, &ranking->gaps) {
    const Kernel *kernel = gap->index == NO_INDEX ? NULL : &kernels[gap->index];
    add(&g, (Annotation){ANNOTATION_WARNING, "input", gap->kernel, target_of(kernel), 1,
                         violation_of_gap(set.arena, gap).message,
                         position_of(set.arena, kernel,
                                     (FindingPlace){gap->source, .stage = STAGE_COUNT}, input)});
  }
  uint32_t waived = ranking->findings.count - count;
  g.all.headline = arena_printf(set.arena, "%u finding%s in %u kernel%s%s", count, plural_s(count),
                                ranking->judged, plural_s(ranking->judged),
                                ranking->gaps.count ? ", and a part was not judged" : "");
  if (waived)
    VEC_PUSH(set.arena, &g.all.notes,
             arena_printf(set.arena, "%u more %s waived", waived, waived == 1 ? "is" : "are"));
  return g.all;
}

Str annotation_subject(Arena *arena, const Annotation *annotation) {
  Buf text = {0};
  buf_add(&text, annotation->kernel);
  if (text.len && (annotation->targets.len || annotation->variants > 1)) {
    buf_printf(&text, " (%.*s", STR_ARG(annotation->targets));
    if (annotation->variants > 1)
      buf_printf(&text, "%s%u variants", annotation->targets.len ? ", " : "", annotation->variants);
    buf_add(&text, annotation->figures_vary ? S("; figures of the first)") : S(")"));
  }
  return buf_finish(&text, arena);
}

Str annotation_text(Arena *arena, const Annotation *annotation) {
  Str subject = annotation_subject(arena, annotation);
  return arena_printf(arena, "%s%s%.*s", subject.ptr, subject.len ? ": " : "",
                      STR_ARG(annotation->message));
}
