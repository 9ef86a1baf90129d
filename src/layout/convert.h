// What it takes to convert a tensor from one distributed layout to another, as Triton decides it.
#pragma once

#include "layout/banks.h"

typedef enum { CONVERT_REGISTER, CONVERT_WARP_SHUFFLE, CONVERT_SHARED_MEMORY } ConversionClass;

// "register", "warp_shuffle" or "shared_memory".
const char *conversion_class_name(ConversionClass kind);

typedef struct {
  ConversionClass kind;
  Input crosses;          // the widest of register, lane, warp and block whose bases differ
  uint64_t scratch_bytes; // in each CTA
  uint64_t rounds;        // through the scratch buffer, each between barriers
  bool estimated;         // the compiler's scratch bytes may differ
  // Through the scratch buffer, over all rounds. Unknown where that is padded.
  BankSimulation stores, loads;
} Conversion;

// The layouts have one shape. `element_bits` is as in Transfer.
Conversion convert_classify(const Layout *from, const Layout *to, unsigned element_bits,
                            const BankModel *model, const Rules *rules);

// Why it has its class, as a clause such as "elements move between warps".
const char *conversion_reason(const Conversion *conversion);
