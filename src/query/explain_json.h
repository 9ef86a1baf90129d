// A kernel's explained accesses as JSON, for `irlens explain` and for the page.
#pragma once

#include "analysis/explain/evidence.h"
#include "analysis/explain/explain.h"
#include "io/json_writer.h"

// One object. `evidence` may be NULL.
void json_explanation(JsonWriter *json, const Explanation *explanation, const Evidence *evidence);
// The field "kernels", whose items `produce` makes with json_explanation_item and gives to the
// sink.
void json_explanations(JsonWriter *json, void (*produce)(void *context, Sink sink), void *context);
void json_explanation_item(Buf *out, const Explanation *explanation, const Evidence *evidence);
// A list of {cause, value, source, why, fix, promise, observed, limit_bits, fixed_bits, chain}.
void json_causes(JsonWriter *json, const char *key, const CauseVec *causes);
