// How much shared memory single ops take, in each CTA.
#pragma once

#include "analysis/layouts/types.h"

// Of a local_alloc with this type, which may be NULL. Padding and every buffer count.
Figure allocation_bytes(const LaidType *laid);
// Of a reduction, a scan, an atomic and the like, by the rules of Triton 3.6; 0 for other ops.
// Sets *input to the tensor that it works on, if any.
Figure op_scratch_bytes(KernelLayouts *layouts, OpId id, const LaidType **input);
