// Fixed limits on one kernel. A limit that cannot be evaluated is violated.
#pragma once

#include "analysis/check/settings.h"
#include "analysis/check/violation.h"

// In the view's arena.
Violations limits_check(const CheckLimits *limits, const Exemptions *exemptions,
                        const Dossier *dossier);
