// Layouts and their analyses as JSON. schema/layout.def describes it.
// A function named for fields writes them into the object being written.
#pragma once

#include "analysis/layouts/question.h"
#include "io/json_writer.h"

// "shape", "storage", "description" and "bases", and "padding" if there is any.
void json_layout_fields(JsonWriter *json, Arena *arena, const Layout *layout);
// Its totals, what it assumes, and its worst wave.
void json_simulation_fields(JsonWriter *json, Arena *arena, const BankSimulation *simulation,
                            const BankModel *model);
// "proposals", the best first.
void json_advice_field(JsonWriter *json, const LayoutAdvice *advice);
// Null if they are unknown.
void json_shared_moves(JsonWriter *json, const char *key, const BankSimulation *moves);
void json_conversion_fields(JsonWriter *json, const Conversion *conversion);

// The field "layouts", and what was asked of the first, or of the first in registers.
void json_answers(JsonWriter *json, Arena *arena, const Answer *answers, uint32_t count);
