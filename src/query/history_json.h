// Ops' histories as JSON.
#pragma once

#include "analysis/passes/history.h"
#include "io/json_writer.h"

// The names of some changes, as an array.
void json_op_changes(JsonWriter *json, const char *key, OpChanges changes);
// Every op of one pipeline, for the page: HistoryDocument in web/src/data/diff.ts.
void json_history_document(JsonWriter *json, Arena *arena, const PassLog *log, uint32_t pipeline,
                           Warnings *warnings);
