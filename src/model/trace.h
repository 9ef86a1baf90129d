// Indexes a TritonParse trace, raw or parsed: one JSON record on each line.
#pragma once

#include "model/model.h"

void trace_load(Model *model, Stream *stream);
// A process writes to a file without a rank until it knows its rank. Call this once all are loaded.
void traces_share_ranks(Model *model);
