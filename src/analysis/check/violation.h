// What makes `irlens check` fail.
#pragma once

#include "base/figure.h"
#include "ir/source.h"
#include "model/stage.h"

typedef struct {
  const char *rule; // the option that it breaks, without dashes
  bool unevaluated; // the inputs do not say whether the rule holds
  Str message;      // a lower-case phrase, with the user's code in `backticks`
  Source source;
  Stage stage; // with `stage_line`, where there is no source; STAGE_COUNT for none
  uint32_t stage_line;
  Figure value, limit;
} Violation;

typedef VEC(Violation) Violations;
