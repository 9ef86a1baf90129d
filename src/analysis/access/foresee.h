// The layouts that later passes give an access of the TTIR, where that is not the coalescer's own.
#pragma once

#include "analysis/access/width.h"

// Sets `run`, `dim` and `layout_family`, or leaves them 0.
void site_foresee_layout(Site *site);
