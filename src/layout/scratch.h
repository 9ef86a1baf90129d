// The buffer that Triton gives a conversion through shared memory. A tensor may go through it in
// several rounds. Both layouts have one shape, and no register that repeats another.
#pragma once

#include "layout/convert.h"

// Both set its bytes and rounds; the first also its stores and loads.
void scratch_swizzled(const Layout *from, const Layout *to, unsigned element_bits,
                      const BankModel *model, const Rules *rules, Conversion *conversion);
void scratch_padded(const Layout *from, const Layout *to, unsigned element_bits,
                    Conversion *conversion);
