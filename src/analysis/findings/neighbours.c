// What to do about an access with gaps depends on who wants the memory in them.
#include "analysis/findings/collector.h"

// Of the bytes that DRAM delivers. A row that merely ends inside a sector stays above this.
static const double MOSTLY_USED = 0.6;
enum { LAST_WAVE = WAVE_SIZES - 1 };

// As when each program walks down one column. Programs that repeat each other ask for more.
static bool programs_interleave(const TensorStream *stream, const FarTraffic *far) {
  return far->useful >= MOSTLY_USED && stream->distinct[LAST_WAVE] <= 0.5 &&
         stream->touch.bytes < far->once / MOSTLY_USED;
}

static void offer_first(Arena *arena, Cause *cause, Fix fix) {
  Fixes others = cause->fixes;
  cause->fixes = (Fixes){0};
  cause_offer(arena, cause, fix);
  VEC_APPEND(arena, &cause->fixes, &others);
}

void advise_by_neighbours(const Collector *c, const ExplainedAccess *explained, CauseVec *causes) {
  const LaunchCost *launch = c->cost->heaviest;
  if (!launch)
    return;
  const AccessTraffic *traffic =
      &launch->traffic->accesses.items[explained - c->dossier->explanation->accesses.items];
  const FarTraffic *far = &launch->work->streams.items[traffic->stream];
  const Access *access = explained->access;
  if (traffic->is_scattered || !(far->once > 0) || !access->tile.rank)
    return;
  VEC_EACH (Cause, cause, causes) {
    if (cause_is(cause, "short_row") && far->useful < MOSTLY_USED) {
      Str tensor = launch->traffic->tensors.items[far->tensor].name;
      cause->why = arena_printf(c->arena, "%.*s; the launch uses nothing between the rows",
                                STR_ARG(cause->why));
      cause->fixes = (Fixes){0};
      cause->fixed_bits = (Figure){0};
      cause_offer(c->arena, cause, (Fix){FIX_PACK_ROWS, tensor});
    } else if (cause_is(cause, "inner_stride") && access->tile.rank == 1 &&
               programs_interleave(&launch->traffic->streams.items[traffic->stream], far)) {
      offer_first(c->arena, cause,
                  (Fix){FIX_MORE_COLUMNS, .amount = sector_elements(access->element_bits)});
    }
  }
}

bool access_reaches_neighbours(const Collector *c, const ExplainedAccess *explained) {
  bool is_shifted = false;
  VEC_EACH (const Cause, cause, &explained->causes)
    is_shifted |= cause->fixes.count && cause->fixes.items->kind == FIX_PAD_UNLESS_SHIFT;
  if (!is_shifted || explained->access->kind != ACCESS_LOAD)
    return false;
  const Flow *flow = subject_written(&c->dossier->explanation->subject)->flow;
  ValueId base = flow_base_pointer(flow, explained->access->pointer);
  int64_t loads = 0;
  VEC_EACH (const ExplainedAccess, other, &c->dossier->explanation->accesses) {
    if (other->access->kind == ACCESS_LOAD && other->access->tile.rank &&
        flow_base_pointer(flow, other->access->pointer) == base)
      loads += MAX(other->copies, 1);
    if (loads > 1)
      return true;
  }
  return false;
}
