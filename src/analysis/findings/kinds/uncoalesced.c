// An access whose lanes lie so far apart that a request touches many more sectors than it fills.
#include "analysis/access/width.h"
#include "analysis/findings/collector.h"

// A run that merely starts off a sector's edge stays under this.
static const double WASTEFUL = 1.75;
// Against the instructions of the access at full width, for each time over that it takes its
// sectors.
static const double RELATIVE_COST = 0.25;
enum { MAX_WARPS = 32 };

// The layout of a neighbour with smaller elements leaves a thread more than one vector.
static Cause spacing_cause(const Collector *c, const ExplainedAccess *explained, int64_t held) {
  int64_t bytes = held * explained->access->element_bits / 8;
  int64_t warps = c->target->num_warps * bytes * 8 / explained->bits.value;
  Cause cause = {"lane_spacing",
                 .why = arena_printf(c->arena,
                                     "the layout gives each thread %lld consecutive elements, so "
                                     "lanes are %lld bytes apart and each moves %lld",
                                     (long long)held, (long long)bytes,
                                     (long long)explained->bits.value / 8)};
  if (view_is_gluon(c->dossier->view)) {
    int64_t elements = explained->bits.value / explained->access->element_bits;
    cause_offer(c->arena, &cause, (Fix){FIX_SIZE_PER_THREAD, .amount = elements, explained->dim});
    return cause;
  }
  if (warps * c->target->warp_size <= (int64_t)MAX_WARPS * 32)
    cause_offer(c->arena, &cause,
                (Fix){FIX_NUM_WARPS, S("num_warps"), warps, c->target->num_warps});
  cause_offer(c->arena, &cause, (Fix){FIX_SHRINK_BLOCK});
  return cause;
}

// A row of the full width still fills only half a sector.
static Cause filling_sectors(const Collector *c, const ExplainedAccess *explained, Cause cause) {
  cause.fixes = fixes_copy(c->arena, cause.fixes);
  VEC_EACH (Fix, fix, &cause.fixes)
    fix->amount = MAX(fix->amount, sector_elements(explained->access->element_bits));
  return cause;
}

static CauseVec causes_of(const Collector *c, const AccessTraffic *traffic) {
  const ExplainedAccess *explained = traffic->explained;
  CauseVec causes = {0};
  VEC_EACH (const Cause, cause, &explained->causes)
    if (cause_is(cause, "short_row"))
      VEC_PUSH(c->arena, &causes, filling_sectors(c, explained, *cause));
    else if (cause_breaks_runs(cause))
      VEC_PUSH(c->arena, &causes, *cause);
  // The lanes of a narrow access leave gaps that its other requests fill, and that is its own
  // finding.
  bool is_dense = traffic->touch.touched[0] < WASTEFUL * traffic->touch.bytes;
  if (causes.count || (access_is_narrow(explained) && is_dense))
    return causes;
  const LaidType *laid =
      explained->lowered ? laid_type(c->dossier->layouts, &explained->lowered->tile) : NULL;
  int64_t held =
      laid && laid->layout ? (int64_t)layout_contiguity(laid->layout, explained->dim) : 0;
  if (is_dense && held * explained->access->element_bits > explained->bits.value &&
      explained->bits.value > 0) {
    VEC_PUSH(c->arena, &causes, spacing_cause(c, explained, held));
  } else if (!is_dense && explained->address.rank && explained->access->tile.rank > 1) {
    int64_t run = MIN(explained->address.dims[explained->dim].of[CONTIGUITY],
                      explained->access->tile.shape[explained->dim]);
    int64_t bytes = run * explained->access->element_bits / 8;
    if (bytes < SECTOR_BYTES)
      causes = sole_cause(
          c->arena, "short_row",
          arena_printf(c->arena,
                       "each row of the tile is %lld bytes, and memory moves whole sectors of 32",
                       (long long)bytes),
          (Fix){FIX_WIDEN_ROWS, .amount = run * LINE_BYTES / bytes, run});
  }
  return causes;
}

// A request with a lane or two, as at the end of a row, has nothing to coalesce.
static bool is_wasteful(const AccessTraffic *traffic) {
  const Touch *touch = &traffic->touch;
  return !traffic->is_scattered && !traffic->wraps && access_is_per_thread(traffic->explained) &&
         touch->requests > 0 && touch->sectors >= WASTEFUL * touch->ideal_sectors &&
         touch->sectors >= 4 * touch->requests;
}

// In the launch where it wastes most; NULL if it is wasteful in none.
static const AccessTraffic *at_its_worst(const KernelCost *cost, uint32_t access) {
  const AccessTraffic *worst = NULL;
  double most = -1;
  VEC_EACH (const LaunchCost, launch, &cost->launches) {
    const AccessTraffic *traffic =
        launch->traffic ? &launch->traffic->accesses.items[access] : NULL;
    if (traffic && is_wasteful(traffic) &&
        launch_weight(cost, launch) * traffic->touch.sectors > most) {
      most = launch_weight(cost, launch) * traffic->touch.sectors;
      worst = traffic;
    }
  }
  return worst;
}

// Where one cause makes both findings, the user is shown the narrow one, and waives that.
static bool is_waived_as_narrow(const Collector *c, const Trouble *trouble) {
  return cause_breaks_runs(trouble->causes.items) &&
         exempts_source(c->exemptions, finding_kind_name(FINDING_NARROW_ACCESS), trouble->source);
}

static void collect_all(Collector *c) {
  for (uint32_t i = 0; i < c->dossier->explanation->accesses.count; i++) {
    const AccessTraffic *traffic = at_its_worst(c->cost, i);
    if (!traffic || access_is_remainder(c, traffic->explained) ||
        access_is_hashed(c, traffic->explained))
      continue;
    const Touch *touch = &traffic->touch;
    Trouble trouble = trouble_at(c, traffic->explained);
    double ratio = touch->sectors / touch->ideal_sectors;
    trouble.causes = causes_of(c, traffic);
    advise_by_neighbours(c, traffic->explained, &trouble.causes);
    trouble.figure = (int64_t)(ratio + 0.5);
    trouble.predicate =
        arena_printf(c->arena, "touching %lld times the sectors needed", (long long)trouble.figure);
    trouble.cost *= RELATIVE_COST * (ratio - 1);
    trouble.pass = pass_unless_gluon(c, "tritongpu-coalesce");
    if (trouble.causes.count && !trouble_is_exempt(c, &trouble) &&
        !is_waived_as_narrow(c, &trouble))
      collect(c, &trouble);
  }
}

static void relieve(const Remedy *r) {
  VEC_EACH (WorkItem, item, &r->work->items)
    if (item->kind == ITEM_ACCESS && remedy_has_op(r, item))
      remedy_coalesce(r, item, item->access->touch.requests);
}

const FindingRule uncoalesced_rule = {collect_all, relieve, .reads_compiled = true,
                                      .summed = "touching more sectors than needed"};
