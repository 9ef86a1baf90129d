// Turns what limits an access into words, and into the change to the kernel that the words advise.
#pragma once

#include "analysis/access/width.h"
#include "analysis/explain/cause/cause.h"
#include "analysis/explain/width/culprit.h"

typedef struct {
  Cause cause;
  int64_t limit; // the elements that this cause alone allows
  // The fix, for the analysis to try. Without `is_tried`, no width is claimed for it.
  bool is_tried;
  AxisChange change;
  int64_t num_warps; // 0 to keep them
  bool frees_shared; // the layout in shared memory no longer limits it
  int64_t joins;     // the fix makes one access of this many interleaved ones; else 0
} Advice;

// `want` is how many elements the inquiry was to make room for.
Advice advise_on_value(const Site *site, const Inquiry *inquiry, Culprit culprit, int64_t want);

// advice_tile.c: causes that lie in no one value.
// `limits` are those of the coalescer's layout. A thread really holds `held` elements.
Advice advise_on_small_block(const Site *site, Limits limits, int64_t held, int64_t want);
Advice advise_on_layout(const Site *site, Limits limits);
Advice advise_on_atomic(const Site *site, Limits limits);
// For a load in the TTGIR, of which a copy into shared memory can store only `bits` at once.
Cause shared_layout_cause(const Subject *subject, const Access *load, int64_t bits,
                          bool is_transposed);
