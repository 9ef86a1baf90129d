#include "analysis/check/violation.h"

Violation violation_of_finding(Arena *arena, const Finding *finding) {
  const FindingPlace *place = finding->places.items;
  const Cause *cause = finding->causes.items;
  Buf text = {0};
  buf_add(&text, finding->title);
  if (finding_is_defect(finding) && finding->pass.len)
    buf_printf(&text, " in %.*s", STR_ARG(finding->pass));
  if (place->label.len)
    buf_printf(&text, ", at %.*s", STR_ARG(place->label));
  buf_printf(&text, ": %s%.*s", finding->parts > 1 ? "for one, " : "", STR_ARG(cause->why));
  if (!finding_is_defect(finding))
    buf_printf(&text, " (%s)", cause->name);
  const char *kind = finding_kind_name(finding->kind);
  Str message = buf_finish(&text, arena);
  return (Violation){kind,        false, message, place->source, place->stage, place->stage_line,
                     .kind = kind};
}

Violation violation_of_gap(Arena *arena, const Gap *gap) {
  return (Violation){"input", true, arena_printf(arena, "not judged: %.*s", STR_ARG(gap->why)),
                     gap->source, STAGE_COUNT};
}
