// An access that leaves gaps is often narrow for the same reason. Its user wants to hear that once.
#include "analysis/findings/collector.h"

// Gains that differ by less are the same.
static const double SAME_GAIN = 1.02;

// The finding of a kind that each op is in, or NULL.
static Finding **findings_by_op(const Collector *c, FindingKind kind, uint32_t op_count) {
  Finding **by_op = ARENA_NEW(c->arena, Finding *, op_count);
  VEC_EACH (Finding, finding, &c->findings)
    if (finding->kind == kind && finding_grade(finding) && !finding->restates)
      VEC_EACH (const OpId, op, &finding->ops)
        by_op[*op] = finding;
  return by_op;
}

static bool has_cause(const Finding *finding, const char *name) {
  VEC_EACH (const Cause, cause, &finding->causes)
    if (cause_is(cause, name))
      return true;
  return false;
}

// The one that has all its ops and causes, and weighs as much; else NULL.
static Finding *covering(Finding *const *by_op, const Finding *finding) {
  Finding *other = by_op[finding->ops.items[0]];
  if (!other || finding_grade(other) < finding_grade(finding) ||
      finding->gain > other->gain * SAME_GAIN)
    return NULL;
  VEC_EACH (const OpId, op, &finding->ops)
    if (by_op[*op] != other)
      return NULL;
  VEC_EACH (const Cause, cause, &finding->causes)
    if (!has_cause(other, cause->name))
      return NULL;
  return other;
}

static void mark_kind(Collector *c, FindingKind kind, FindingKind other_kind) {
  Finding **by_op = NULL;
  VEC_EACH (Finding, finding, &c->findings) {
    if (finding->kind != kind || !finding->ops.count || !finding_grade(finding))
      continue;
    by_op = by_op ? by_op : findings_by_op(c, other_kind, c->dossier->layouts->module->ops.count);
    Finding *other = covering(by_op, finding);
    finding->restates = other ? finding_kind_name(other_kind) : NULL;
    if (other && other->ops.count == finding->ops.count)
      other->title =
          arena_printf(c->arena, "%.*s, %.*s", STR_ARG(other->title), STR_ARG(finding->title));
  }
}

// Of two that gain the same, the narrow one is kept, since it says what width its fix reaches.
void findings_mark_restated(Collector *c) {
  mark_kind(c, FINDING_UNCOALESCED, FINDING_NARROW_ACCESS);
  mark_kind(c, FINDING_NARROW_ACCESS, FINDING_UNCOALESCED);
}
