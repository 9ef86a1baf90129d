// The file that `check --write-baseline` writes, for people to commit and review. Each fact has a
// line of its own, the order is fixed, and it holds no path, line number or hash of a compile.
#pragma once

#include "analysis/scorecard/scorecard.h"
#include "io/json_writer.h"

Str baseline_text(Arena *arena, Scorecards cards);
void json_toolchain(JsonWriter *json, const char *key, Toolchain toolchain);
