// What the user has let off. analysis/check/waivers.h gathers it.
#pragma once

#include "analysis/explain/cause/cause.h"

typedef struct {
  Str what;           // a kind or a cause; empty for all
  LineQuery from;     // the zero query for the whole kernel
  uint32_t last_line; // of those from there on
  bool was_used;      // set by the functions below
  Str text;           // as it was written,
  Frame written;      // and where; the zero Frame for the command line
  Str kernels;        // a glob that ends in NUL; empty for all
} Exemption;

typedef VEC(Exemption) Exemptions;

// `exemptions` may be NULL in all of these. `kind` is that of a finding, or of a regression.
bool exempts_source(const Exemptions *exemptions, const char *kind, Source source);
// The first cause that still counts, or NULL.
const Cause *first_unexempt_cause(const Exemptions *exemptions, Source source,
                                  const CauseVec *causes);
// By its line or its kind, or because it has causes and none of them counts.
bool exempts(const Exemptions *exemptions, const char *kind, Source source, const CauseVec *causes);
