#include "analysis/explain/cause/explanation.h"

Cause *causes_add(const SubjectStage *stage, CauseVec *causes, const char *name, ValueId value,
                  Fix fix, const char *why, ...) {
  va_list args;
  va_start(args, why);
  Cause cause = {.name = name, .why = arena_vprintf(stage->arena, why, args)};
  va_end(args);
  if (value != NO_INDEX) {
    cause.value = name_value(stage->namer, value);
    cause.source = name_source(stage->namer, value);
  }
  fix.value = fix.value.len ? fix.value : cause.value;
  cause_offer(stage->arena, &cause, fix);
  VEC_PUSH(stage->arena, causes, cause);
  return VEC_LAST(causes);
}
