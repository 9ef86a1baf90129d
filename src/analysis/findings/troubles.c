// What the kinds of finding share in weighing and placing an op.
#include "analysis/access/width.h"
#include "analysis/explain/intel/block_io.h"
#include "analysis/findings/collector.h"

bool cause_is_inherent(const Cause *cause) {
  static const Str names[] = {S_INIT("scalar"),   S_INIT("atomic"),    S_INIT("target"),
                              S_INIT("disabled"), S_INIT("operation"), S_INIT("rank"),
                              S_INIT("unknown")};
  // A layout that has a fix was its author's choice.
  return cause_is(cause, "layout") ? !cause->fixes.count
                                   : str_is_any(str_of(cause->name), names, COUNT_OF(names));
}

double access_weight(const Collector *c, const ExplainedAccess *explained) {
  const Access *access = explained->access;
  double bits = access->element_bits * (double)MAX(explained->copies, 1);
  for (uint32_t dim = 0; dim < access->tile.rank; dim++)
    bits *= (double)MAX(access->tile.shape[dim], 1);
  double threads =
      (double)c->target->num_warps * (double)c->target->warp_size * (double)c->target->num_ctas;
  return bits / MAX(threads, 1) / (double)MAX(explained->full_bits, 128) *
         times_run(c, explanation_stage(c->dossier->explanation), access->op);
}

Trouble trouble_at(const Collector *c, const ExplainedAccess *explained) {
  const Access *access = explained->lowered ? explained->lowered : explained->access;
  Stage stage = explained->lowered ? STAGE_TTGIR : explanation_stage(c->dossier->explanation);
  const LaidType *laid =
      stage == STAGE_TTGIR ? laid_type(c->dossier->layouts, &access->tile) : NULL;
  return (Trouble){
      .noun = access_kind_name(access->kind),
      .estimated = stage == STAGE_TTIR,
      .cost = access_weight(c, explained) / times_run(c, stage, access->op),
      .stage = stage,
      .op = access->op,
      .loop_depth = explained->access->loop_depth,
      .source = explained->access->source,
      .layout = laid ? laid_attr_text(c->dossier->layouts, laid) : (Str){0},
  };
}

void collect_fallback(Collector *c, const ExplainedAccess *explained, const CauseVec *causes,
                      Str predicate, const char *pass, double cost) {
  CauseVec removable = {0};
  VEC_EACH (const Cause, cause, causes) {
    if (cause_is_inherent(cause) || !cause->fixes.count)
      return;
    if (!block_io_cause_is_warning(cause))
      VEC_PUSH(c->arena, &removable, *cause);
  }
  if (!removable.count)
    return;
  Trouble trouble = trouble_at(c, explained);
  trouble.predicate = predicate;
  trouble.cost *= cost;
  trouble.pass = pass;
  trouble.causes = removable;
  collect(c, &trouble);
}

double shared_cost(const Collector *c, double bytes) {
  // Against a global instruction that moves as much, shared memory is several times as fast.
  static const double ratio = 0.25;
  return ratio * bytes * 8 / FULL_WIDTH_BITS /
         (double)(c->target->num_warps * c->target->warp_size);
}

const char *pass_unless_gluon(const Collector *c, const char *pass) {
  return view_is_gluon(c->dossier->view) ? NULL : pass;
}

Trouble trouble_of_kernel(const Collector *c, const char *noun) {
  return (Trouble){noun, .stage = STAGE_COUNT, .op = NO_INDEX,
                   .source = dossier_kernel_source(c->dossier)};
}

void each_miss(Collector *c, MissKind kind,
               void (*visit)(Collector *, const LaunchCost *, const AccessTraffic *)) {
  for (uint32_t i = 0; i < c->dossier->explanation->accesses.count; i++)
    VEC_EACH (const LaunchCost, launch, &c->cost->launches)
      if (launch->traffic && launch->traffic->accesses.items[i].miss.kind == kind) {
        visit(c, launch, &launch->traffic->accesses.items[i]);
        break;
      }
}

Str miss_place(const Collector *c, const LaunchCost *launch, const Miss *miss) {
  const Figure *extents = launch->launch->launch.extents;
  size_t axes = extents[2].value > 1 ? 3 : extents[1].value > 1 ? 2 : 1;
  Buf ids = {0};
  for (size_t axis = 0; axis < axes; axis++)
    buf_item(&ids, ", ", "%lld", (long long)miss->program[axis].value);
  return arena_printf(c->arena,
                      axes > 1 ? "in launch #%u, program (%s)" : "in launch #%u, program %s",
                      launch->launch->id, buf_finish(&ids, c->arena).ptr);
}

static const MlirRegion *region_of(const MlirModule *module, const ExplainedAccess *explained) {
  BlockId block = module->ops.items[explained->access->op].block;
  RegionId region = block == NO_INDEX ? NO_INDEX : module->blocks.items[block].region;
  return region == NO_INDEX ? NULL : &module->regions.items[region];
}

static double bytes_of(const Collector *c, const ExplainedAccess *explained) {
  const ExplainedAccess *first = c->dossier->explanation->accesses.items;
  return c->traffic ? c->traffic->accesses.items[explained - first].touch.bytes : 0;
}

bool access_is_remainder(const Collector *c, const ExplainedAccess *explained) {
  const SubjectStage *stage = subject_written(&c->dossier->explanation->subject);
  const MlirRegion *branch = region_of(stage->module, explained);
  if (!branch || stage->module->ops.items[branch->op].kind != OP_IF ||
      explained->access->mask == NO_INDEX)
    return false;
  ValueId base = flow_base_pointer(stage->flow, explained->access->pointer);
  VEC_EACH (const ExplainedAccess, twin, &c->dossier->explanation->accesses) {
    const MlirRegion *other = region_of(stage->module, twin);
    if (other && other != branch && other->op == branch->op &&
        twin->access->kind == explained->access->kind && twin->bits.value > explained->bits.value &&
        flow_base_pointer(stage->flow, twin->access->pointer) == base &&
        bytes_of(c, twin) >= bytes_of(c, explained))
      return true;
  }
  return false;
}

// Times the ideal sectors. A swizzle stays under it, and even 8-byte elements reach 4 when apart.
static const double SCATTERED = 3;

bool access_is_hashed(const Collector *c, const ExplainedAccess *explained) {
  if (!c->traffic)
    return false;
  const AccessTraffic *traffic =
      &c->traffic->accesses.items[explained - c->dossier->explanation->accesses.items];
  bool is_opaque = traffic->wraps && traffic->miss.kind != MISS_OVERFLOW;
  VEC_EACH (const Cause, cause, &explained->causes)
    is_opaque |= cause_is(cause, "opaque_index") && !cause->fixes.count;
  return is_opaque && traffic->touch.sectors > SCATTERED * traffic->touch.ideal_sectors;
}

bool cause_breaks_runs(const Cause *cause) {
  return cause_is(cause, "inner_stride") || cause_is(cause, "div_mod") ||
         cause_is(cause, "opaque_index");
}
