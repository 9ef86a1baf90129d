// An access that is none of AMD's buffer ops, and could be one.
#include "analysis/findings/collector.h"

// Against the instructions of the access at full width: a buffer op saves 64-bit address
// arithmetic and the branches of a mask.
static const double RELATIVE_COST = 0.25;

static void collect_all(Collector *c) {
  VEC_EACH (const ExplainedAccess, explained, &c->dossier->explanation->accesses)
    collect_fallback(c, explained, &explained->buffer_causes, S("without buffer ops"),
                     channel_name(CHANNEL_BUFFER_OPS), RELATIVE_COST);
}

// Two halves of a 64-bit sum, and the test, the branch and the restoring of a mask.
static void relieve(const Remedy *r) {
  VEC_EACH (const WorkItem, item, &r->work->items)
    if (item->kind == ITEM_ACCESS && remedy_has_op(r, item)) {
      double requests = item->access->touch.requests;
      remedy_save(r, UNIT_LOGIC, 2 * requests);
      remedy_save(r, UNIT_SCALAR,
                  item->access->explained->access->mask == NO_INDEX ? 0 : 3 * requests);
    }
}

const FindingRule no_buffer_op_rule = {collect_all, relieve};
