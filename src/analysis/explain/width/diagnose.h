// The causes of one narrow access, and the widths that their fixes give.
//
// A broken run also hides the alignment, and both spoil a mask over the same index. So the limits
// are examined in turn, each on the kernel with the earlier ones fixed, and a cause is listed only
// if it would still hold the access back.
#pragma once

#include "analysis/access/width.h"
#include "analysis/explain/cause/explanation.h"

// Serves the accesses of one stage.
typedef struct Diagnoser Diagnoser;

Diagnoser *diagnoser_new(Arena *arena, const SubjectStage *stage);

// An access that is `explained` as a buffer op can lose a hint on its address.
int64_t diagnose_elements(Diagnoser *diagnoser, const Site *site, const ExplainedAccess *explained);
// Sets `causes` and `fixed_bits`. Where the width cannot be told, `note` says why.
void diagnose(Diagnoser *diagnoser, const Site *site, ExplainedAccess *explained);
