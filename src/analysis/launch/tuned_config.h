// The settings of the autotuner's configs, and which compiled kernel each of its timings is for.
#pragma once

#include "analysis/launch/tuning.h"

// Reads "BLOCK: 64, num_warps: 4". The result points into `text`.
Constants parse_config(Arena *arena, Str text);

// What the autotuner reported, out of the event that TritonParse's `parse` may have moved it into.
const Json *tuning_result(Arena *arena, const TraceRecord *record, Warnings *warnings);

TunedConfig tuned_config(Arena *arena, const Model *model, uint32_t index, Warnings *warnings);
// Adds what its result reports, and finds the settings that vary.
void tuning_finish(Arena *arena, Tuning *tuning);
