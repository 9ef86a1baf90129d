// One dump saved with its header, as each file of --mlir-print-ir-tree-dir is, is an IR file too.
#pragma once

#include "model/model.h"

// If the model's only log holds one dump and nothing else, turns it into a kernel.
void lone_dump_to_kernel(Model *model, Warnings *warnings);
