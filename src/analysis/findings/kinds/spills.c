// Registers that are kept in memory.
#include "analysis/cost/registers.h"
#include "analysis/findings/collector.h"

// As impacts. Any spill is worth a look, and this many registers are as bad as halving the width.
static const double SPILL_IMPACT = 0.15, SPILLED_REGISTERS_PER_IMPACT = 32;

static bool is_spill_instruction(const CountedOp *op) {
  return str_starts(op->name, S("scratch_")) || str_starts(op->name, S("STL")) ||
         str_starts(op->name, S("LDL"));
}

// Points at the Python line with the most spill instructions, where the assembly shows them.
static void locate_spills(const Collector *c, Trouble *trouble) {
  const Profile *profile = c->dossier->profile;
  const StageCounts *counts =
      profile->counts[STAGE_AMDGCN] ? profile->counts[STAGE_AMDGCN] : profile->counts[STAGE_SASS];
  const SourceMap *map = counts ? view_map(c->dossier->view, counts->stage) : NULL;
  if (!map)
    return;
  uint32_t *totals = ARENA_NEW(c->arena, uint32_t, map->sources.count), most = 0;
  VEC_EACH (const CountedOp, op, &counts->ops) {
    uint32_t source = map->lines[op->line - 1].source;
    if (!is_spill_instruction(op) || !source || ++totals[source] <= most)
      continue;
    most = totals[source];
    trouble->source = map->sources.items[source];
    trouble->stage = counts->stage;
    trouble->stage_line = op->line;
  }
}

// A block's warps share the registers, so beyond this many threads each gets fewer.
enum { THREADS_WITH_ALL_REGISTERS = 256 };

// Where it keeps fewer than this share of what it may have, the assembler has given up.
enum { GIVEN_UP_RATIO = 2 };

static Str pressure_reason(const Collector *c, RegisterLimit limit, bool has_given_up) {
  const LiveRegisters *live = live_registers_of(c->dossier->view);
  Figure used = c->dossier->profile->registers;
  Buf why = {0};
  if (has_given_up)
    buf_printf(&why,
               "each thread needs more than the %lld registers that it may have, and ptxas then "
               "kept only %lld",
               (long long)limit.registers.value, (long long)used.value);
  else if (used.known)
    buf_printf(&why, "each thread needs more than the %lld registers that it gets",
               (long long)used.value);
  else
    buf_add(&why, S("registers ran out"));
  Str held = held_values_text(c->arena, live);
  if (held.len)
    buf_printf(&why, "; at the peak, %s", held.ptr);
  return buf_finish(&why, c->arena);
}

static Cause pressure_cause(const Collector *c) {
  const Dossier *dossier = c->dossier;
  const Demand *demand = demand_of(dossier->view);
  RegisterLimit limit = register_limit_of(dossier->view);
  Figure used = dossier->profile->registers;
  bool has_given_up = c->target->gpu.vendor == VENDOR_NVIDIA && used.known &&
                      GIVEN_UP_RATIO * used.value < limit.registers.value;
  Cause cause = {"register_pressure", .why = pressure_reason(c, limit, has_given_up)};
  if (limit.set_by == CAP_WAVES_PER_EU)
    cause_offer(c->arena, &cause,
                (Fix){FIX_LOWER_WAVES_PER_EU, S("waves_per_eu"), .from = demand->waves_per_eu});
  if (limit.set_by == CAP_MAXNREG)
    cause_offer(c->arena, &cause, (Fix){FIX_RAISE_MAXNREG, S("maxnreg"), .from = demand->maxnreg});
  bool is_capped = cause.fixes.count;
  cause_offer(c->arena, &cause, (Fix){FIX_SHRINK_BLOCK});
  Figure stages = dossier_pipelined_stages(dossier), warps = view_requested_warps(dossier->view);
  // NVIDIA's stages are in shared memory.
  if (!is_capped && stages.value > 1 && c->target->gpu.vendor != VENDOR_NVIDIA)
    cause_offer(c->arena, &cause, (Fix){FIX_FEWER_STAGES, S("num_stages"), .from = stages.value});
  if (!is_capped && warps.known && warps.value * c->target->warp_size < THREADS_WITH_ALL_REGISTERS)
    cause_offer(c->arena, &cause, (Fix){FIX_MORE_WARPS, S("num_warps"), .from = warps.value});
  return cause;
}

static void collect_spills(Collector *c) {
  const Dossier *dossier = c->dossier;
  if (dossier->spills.value <= 0)
    return;
  bool is_amd = dossier->profile->resources[RESOURCE_VGPR_SPILLS].known;
  double registers = (double)dossier->spills.value / (is_amd ? 1 : 4);
  Trouble trouble = trouble_of_kernel(c, "spill");
  trouble.predicate = arena_printf(c->arena, "%s spilled to %s", dossier_spill_text(dossier).ptr,
                                   is_amd ? "scratch memory" : "the stack");
  trouble.pass = is_amd ? "llvm" : "ptxas";
  VEC_PUSH(c->arena, &trouble.causes, pressure_cause(c));
  Trouble whole = trouble;
  trouble.cost = c->ideal_cost * (SPILL_IMPACT + registers / SPILLED_REGISTERS_PER_IMPACT);
  locate_spills(c, &trouble);
  collect(c, &trouble);
  // It concerns the whole kernel, so the `def` is among its places.
  if (trouble.stage != STAGE_COUNT && whole.source.count)
    collect(c, &whole);
}

static void relieve(const Remedy *r) {
  VEC_EACH (WorkItem, item, &r->work->items)
    if (item->kind == ITEM_SPILLS) {
      item_scale(item, 0);
      remedy_save(r, UNIT_SPILL, r->work->programs * item->line->executed.count[UNIT_SPILL]);
    }
}

const FindingRule spills_rule = {collect_spills, relieve, .reads_compiled = true,
                                 .is_about_kernel = true};
