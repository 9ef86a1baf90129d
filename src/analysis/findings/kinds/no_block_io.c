// An access that is not Intel's 2D block IO, and could be.
#include "analysis/findings/collector.h"

// Against the instructions of the access at full width: block IO replaces a gather.
static const double RELATIVE_COST = 1;

static void collect_all(Collector *c) {
  VEC_EACH (const ExplainedAccess, explained, &c->dossier->explanation->accesses)
    collect_fallback(c, explained, &explained->block_io_causes, S("without 2D block IO"),
                     channel_name(CHANNEL_BLOCK_POINTER), RELATIVE_COST);
}

const FindingRule no_block_io_rule = {collect_all};
