// What a finding is worth: the kernel's launches are estimated again, with its fix made.
#include "analysis/findings/collector.h"

#include <math.h>

// The launches that take most of the time stand for the others.
enum { MAX_WEIGHED = 8 };

static double weight_of(const KernelCost *cost, const LaunchCost *launch) {
  return launch->work ? launch_weight(cost, launch) * launch->estimate.us : 0;
}

static uint32_t heaviest_launches(const KernelCost *cost, const LaunchCost **chosen) {
  uint32_t count = 0;
  VEC_EACH (const LaunchCost, launch, &cost->launches) {
    uint32_t at = count;
    for (; at && weight_of(cost, chosen[at - 1]) < weight_of(cost, launch); at--)
      if (at < MAX_WEIGHED)
        chosen[at] = chosen[at - 1];
    if (at < MAX_WEIGHED && weight_of(cost, launch) > 0) {
      chosen[at] = launch;
      count = MIN(count + 1, MAX_WEIGHED);
    }
  }
  return count;
}

static double gain_at_scale(Arena *scratch, const LaunchCost *launch, Work *fixed) {
  double factor = FULL_WAVES / launch->estimate.waves;
  Work before = work_copy(scratch, launch->work);
  work_multiply(&before, factor);
  work_multiply(fixed, factor);
  return estimate_of(&before).us / estimate_of(fixed).us;
}

void finding_weigh(Collector *c, Finding *finding) {
  const FindingRule *rule = finding_rule(finding->kind);
  const KernelCost *cost = c->cost;
  const LaunchCost *chosen[MAX_WEIGHED];
  uint32_t count = rule->relieve && !cost->is_lower_bound ? heaviest_launches(cost, chosen) : 0;
  if (!count)
    return;
  const MlirModule *module = view_module(c->dossier->view, STAGE_TTGIR);
  Arena *scratch = &c->scratch;
  bool *is_its_op = ARENA_NEW(scratch, bool, module->ops.count);
  VEC_EACH (const OpId, op, &finding->ops)
    is_its_op[*op] = true;
  double before = 0, after = 0;
  for (uint32_t i = 0; i < count; i++) {
    Work fixed = work_copy(scratch, chosen[i]->work);
    VEC_PUSH(scratch, &fixed.items, (WorkItem){ITEM_SAVING, .op = NO_INDEX});
    rule->relieve(
        &(Remedy){c, module, finding, is_its_op, chosen[i]->work, &fixed, VEC_LAST(&fixed.items)});
    before += weight_of(cost, chosen[i]);
    after += launch_weight(cost, chosen[i]) * fmin(estimate_of(&fixed).us, chosen[i]->estimate.us);
    if (!i && !rule->is_about_grid && chosen[i]->estimate.waves < 1)
      finding->scaled_gain = gain_at_scale(scratch, chosen[i], &fixed);
  }
  finding->gain = before / after;
  finding->saved_us = cost->total_us * (1 - after / before);
  arena_reset(scratch);
}

// Remedies that several kinds share

bool remedy_has_line(const Remedy *r, const WorkItem *item) {
  if (item->line)
    VEC_EACH (const OpId, op, &item->line->ops)
      if (r->is_its_op[*op])
        return true;
  return false;
}

void remedy_save(const Remedy *r, Unit unit, double count) {
  Instructions saved = {0};
  saved.count[unit] = saved.weighted[unit] = count;
  item_add_instructions(r->saving, r->work->card, &saved, -1);
}

void item_scale(WorkItem *item, double factor) {
  for (Need need = 0; need < NEED_COUNT; need++)
    item->needs[need] *= factor;
}

void remedy_coalesce(const Remedy *r, WorkItem *item, double requests) {
  const Touch *touch = &item->access->touch;
  FarTraffic *stream = &r->work->streams.items[item->access->stream];
  const FarTraffic *before = &r->before->streams.items[item->access->stream];
  item->needs[NEED_L1] =
      fmin(item->needs[NEED_L1], work_l1_clocks(r->work->card, requests, requests, touch->bytes));
  item->needs[NEED_L2] = fmin(item->needs[NEED_L2], touch->bytes);
  item->needs[NEED_DRAM] *= before->useful;
  item->needs[NEED_ATOMIC_SECTORS] = fmin(item->needs[NEED_ATOMIC_SECTORS], touch->ideal_sectors);
  stream->useful = 1;
}

void remedy_pipeline(WorkItem *item, double stages) {
  item->needs[NEED_HIDDEN_WAITS] += item->needs[NEED_WAITS] / fmax(stages - 1, 1);
  item->needs[NEED_WAITS] = 0;
}
