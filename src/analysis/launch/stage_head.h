// The start of a stage of printed MLIR, for a question that is asked of thousands of kernels.
#pragma once

#include "model/view.h"

typedef enum {
  HEAD_OF_MODULE,   // its attributes
  HEAD_OF_FUNCTION, // also the first function's parameters, whose aliases MLIR prints first
} HeadPart;

// Its regions are cut short. NULL where the kernel lacks the stage.
const MlirModule *stage_head(KernelView *view, Stage stage, HeadPart part);
