// Ops' histories as JSON.
#pragma once

#include "analysis/passes/history.h"
#include "io/json_writer.h"

// The names of some changes, as an array.
void json_op_changes(JsonWriter *json, const char *key, OpChanges changes);

// One pipeline's history, with what the two below need.
const History *history_for_page(Arena *arena, const PassLog *log, uint32_t pipeline,
                                Warnings *warnings);
// Every op: HistoryDocument in web/src/data/diff.ts.
void json_history_document(JsonWriter *json, Arena *arena, const History *history);
// One op, which may be NO_INDEX, and its successors: StoryDocument there.
void json_story_document(JsonWriter *json, Arena *arena, const History *history, uint32_t op);
