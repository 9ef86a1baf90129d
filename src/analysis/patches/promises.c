#include "analysis/patches/promises.h"

#include "analysis/compiler/axis/graph.h"
#include "analysis/explain/width/refute.h"
#include "analysis/launch/claim.h"

static bool is_false(const void *context, const Tile *tile) {
  (void)context;
  Figure truth = tile_uniform(tile);
  return truth.known && !truth.value;
}

// A parameter's hint comes from the launch itself.
static uint32_t hints_broken(const Subject *subject, const SubjectStage *stage, ValueId value) {
  const AxisNode *node = axis_node(stage->facts, value);
  uint32_t broken = 0;
  for (Fact fact = 0; fact < FACT_COUNT && node->rule != RULE_PARAMETER; fact++)
    for (uint32_t dim = 0; node->hints[fact] && dim < node->rank; dim++)
      broken += node->hints[fact][dim] > 1 &&
                hint_is_refuted(&(Site){subject, stage}, stage->facts,
                                (Demand){value, fact, dim, node->hints[fact][dim]});
  return broken;
}

uint32_t promises_broken(const Subject *subject) {
  const SubjectStage *stage = subject_written(subject);
  const MlirModule *module = stage->module;
  uint32_t broken = 0;
  for (ValueId value = 0; module && value < module->values.count; value++)
    broken += hints_broken(subject, stage, value);
  for (OpId op = 0; module && op < module->ops.count; op++)
    broken += module->ops.items[op].kind == OP_ASSUME &&
              claim_is_contradicted(
                  &(Claim){subject->view, stage->stage, mlir_operand(module, op, 0), is_false});
  return broken;
}
