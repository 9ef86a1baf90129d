// Findings of one kind that are small apart become one, if together they are more severe than any.
#include "analysis/findings/collector.h"
#include "base/order.h"

static bool is_part(const Finding *finding, FindingKind kind, unsigned ceiling) {
  return finding->kind == kind && finding_grade(finding) < ceiling;
}

static int by_line(const void *a, const void *b) {
  const FindingPlace *left = a, *right = b;
  int order = ORDER(left->stage_line, right->stage_line);
  return order ? order : ORDER(left->op, right->op);
}

// The sum keeps the layout and the pass of its first part, which is the largest.
static void absorb(Arena *arena, Finding *sum, const Finding *part) {
  if (!str_eq(sum->title, part->title) && finding_rule(sum->kind)->summed)
    sum->title = str_of(finding_rule(sum->kind)->summed);
  if (sum->fixed_bits.value != part->fixed_bits.value)
    sum->fixed_bits = (Figure){0};
  sum->is_out_of_reach &= part->is_out_of_reach;
  sum->estimated |= part->estimated;
  sum->impact += part->impact;
  sum->loop_depth = MAX(sum->loop_depth, part->loop_depth);
  sum->parts += part->parts;
  VEC_APPEND(arena, &sum->places, &part->places);
  VEC_APPEND(arena, &sum->ops, &part->ops);
  VEC_APPEND(arena, &sum->causes, &part->causes);
}

static void drop_repeated_causes(Arena *arena, CauseVec *causes) {
  Interner seen = {0};
  uint32_t kept = 0;
  VEC_EACH (const Cause, cause, causes)
    if (intern(arena, &seen,
               arena_printf(arena, "%s %.*s\n%s", cause->name, STR_ARG(cause->value),
                            fixes_key(arena, cause->fixes, true).ptr)) == kept)
      causes->items[kept++] = *cause;
  causes->count = kept;
}

// Of the findings under a grade. False unless it is more severe than each of them.
static bool sum_under(Collector *c, FindingKind kind, unsigned ceiling, Finding *sum) {
  unsigned largest = 0, count = 0;
  VEC_EACH (const Finding, finding, &c->findings) {
    if (!is_part(finding, kind, ceiling))
      continue;
    if (!count++)
      *sum = (Finding){kind,
                       finding->title,
                       UNWEIGHED,
                       .is_only_tried = c->is_only_tried,
                       .layout = finding->layout,
                       .pass = finding->pass,
                       .fixed_bits = finding->fixed_bits,
                       .is_out_of_reach = true};
    absorb(c->arena, sum, finding);
    largest = MAX(largest, finding_grade(finding));
  }
  if (count < 2)
    return false;
  finding_weigh(c, sum);
  return finding_grade(sum) > largest;
}

static void add_up_kind(Collector *c, FindingKind kind) {
  Finding sum;
  unsigned ceiling = GRADE_HIGH;
  while (ceiling && !sum_under(c, kind, ceiling, &sum))
    ceiling--;
  if (!ceiling)
    return;
  uint32_t kept = 0;
  VEC_EACH (const Finding, finding, &c->findings)
    if (!is_part(finding, kind, ceiling))
      c->findings.items[kept++] = *finding;
  c->findings.count = kept;
  VEC_SORT(&sum.places, by_line);
  drop_repeated_causes(c->arena, &sum.causes);
  VEC_PUSH(c->arena, &c->findings, sum);
}

void findings_add_up(Collector *c) {
  for (FindingKind kind = 0; kind < FINDING_KIND_COUNT; kind++)
    if (!finding_rule(kind)->is_never_summed)
      add_up_kind(c, kind);
}
