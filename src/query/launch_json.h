// What traces record, as JSON. web/src/data/launches.ts describes each shape.
#pragma once

#include "analysis/launch/compiles.h"
#include "analysis/launch/filter.h"
#include "analysis/launch/tuning.h"
#include "io/json_writer.h"

// The fields "compiles", null if none was recorded, and "launches", null if they were not traced.
// It reads at most `most_read` launches, and lists at most `limit` values of each argument, call
// sites and roofline estimates.
void json_history(JsonWriter *json, KernelView *view, const TorchLogs *logs, uint32_t most_read,
                  uint32_t limit);
// One site's searches, as an object.
void json_tunings(JsonWriter *json, const Model *model, const SiteTunings *site);
// The fields "kernels", each with all its compiles and launches, "autotuning" and "recompiles".
void json_kernel_launches(JsonWriter *json, KernelSet set, const TorchLogs *logs);
// The field "launches", with each one that is chosen.
void json_launch_list(JsonWriter *json, KernelSet set, const LaunchChoice *choice);
