#include "analysis/access/subject.h"

static const SubjectStage *open_stage(KernelView *view, const Target *target, Stage which,
                                      DebugTrace *trace) {
  Arena *arena = view_arena(view);
  SubjectStage *stage = ARENA_NEW(arena, SubjectStage, 1);
  const Flow *flow = view_flow(view, which);
  if (!flow)
    return stage;
  AxisTime time = which == STAGE_TTGIR ? AT_LOWERING : AT_COALESCING;
  *stage = (SubjectStage){flow->module,
                          which,
                          flow,
                          access_list(arena, flow->module),
                          .facts = axis_analyze(arena, flow, target->rules, time, trace),
                          view_namer(view, which),
                          arena};
  VEC_EACH (const Access, access, &stage->accesses)
    stage->largest_tile = MAX(stage->largest_tile, mlir_element_count(&access->tile).value);
  VEC_EACH (const MlirOp, op, &flow->module->ops)
    stage->combines_elements |= op->kind == OP_REDUCE || op->kind == OP_SCAN;
  return stage;
}

static const void *open_compiled(KernelView *view, Stage which) {
  return open_stage(view, view_target(view), which, NULL);
}

Subject subject_open_compiled(KernelView *view) {
  const SubjectStage *ttgir = view_fact(view, open_compiled, STAGE_TTGIR);
  return (Subject){view, view_arena(view), .target = view_target(view), .ttgir = *ttgir};
}

Subject subject_open(KernelView *view, DebugTrace *trace) {
  const Target *other = view_other_target(view), *target = other ? other : view_target(view);
  bool is_tritons = view_module(view, STAGE_TTIR) || view_module(view, STAGE_TTGIR);
  Subject subject = {view,
                     view_arena(view),
                     trace,
                     target,
                     .is_hypothetical = other != NULL,
                     .ttir =
                         *open_stage(view, target, is_tritons ? STAGE_TTIR : STAGE_MLIR, trace)};
  if (!other)
    subject.ttgir = trace && !subject.ttir.module ? *open_stage(view, target, STAGE_TTGIR, trace)
                                                  : subject_open_compiled(view).ttgir;
  return subject;
}

bool subject_switch(const Subject *subject, const char *name, bool otherwise) {
  const Json *value = json_get(view_metadata(subject->view), name);
  if (!value)
    return otherwise;
  Str text = json_display(subject->arena, value);
  return str_eq(text, S("true")) || str_eq(text, S("1")) || str_eq(text, S("on"));
}
