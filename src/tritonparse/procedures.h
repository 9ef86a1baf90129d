// TritonParse's procedure checks: named FileCheck scripts that run over a kernel's TTGIR.
#pragma once

#include "io/json_writer.h"
#include "model/view.h"

typedef struct Procedures Procedures;

// The checks for AMD's three ping-pong schedules.
const Procedures *procedures_default(Arena *arena);
// From the JSON of a --procedure-checks file. NULL, with the reason in *error, if it is not usable.
const Procedures *procedures_parse(Arena *arena, Str text, Str *error);
// The field "procedure_checks". The kernel must have TTGIR.
void json_procedure_checks(JsonWriter *json, const Procedures *procedures, KernelView *view);
