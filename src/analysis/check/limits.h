// Fixed limits on one kernel. A limit that cannot be evaluated is violated.
#pragma once

#include "analysis/check/violation.h"
#include "analysis/findings/dossier.h"

// The zero CheckLimits asks for nothing.
typedef struct {
  Figure min_width, max_registers, max_shared;
  bool no_spills, no_bank_conflicts;
  // These two pass over a kernel that is known to be for another vendor.
  bool require_buffer_ops, require_block_io;
  // Accesses, and ops on shared memory, that the limits pass over.
  VEC(LineQuery) ignored_lines;
  StrVec ignored_causes; // an access is passed over if it has no other
} CheckLimits;

// In the view's arena.
Violations limits_check(const CheckLimits *limits, const Dossier *dossier);
bool limits_ignore_source(const CheckLimits *limits, Source source);
