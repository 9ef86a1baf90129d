// Keeps what analyses said of each kernel from one loading of the inputs to the next, so that
// `serve --watch` works only on the kernels that are new or have changed.
#pragma once

#include "model/each.h"

typedef struct Memo Memo;

Memo *memo_new(void);
void memo_free(Memo *memo);
// Call after each loading. It frees the results of the kernels that `model` does not hold as they
// were: with the same files, records and number of launches. Their Python is not compared.
void memo_turn_to(Memo *memo, const Model *model);

// The result lives in `arena`. To be kept, it must hold neither a pointer into the model nor a
// kernel's index, and `context` must mean the same in each call.
typedef const void *KernelAnalysis(const void *context, KernelView *view, Arena *arena,
                                   Warnings *warnings);

// The result for each kernel of the set, in step with `set.kernels`. Those that `memo` holds are
// not worked out again, and their warnings are repeated. Without a memo, the set's arena has them.
const void **kernels_analyse(KernelSet set, Memo *memo, KernelAnalysis *analysis,
                             const void *context);
