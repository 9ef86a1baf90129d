#include "analysis/access/subject.h"

static SubjectStage open_stage(const Subject *subject, Stage which, DebugTrace *trace) {
  const Flow *flow = view_flow(subject->view, which);
  if (!flow)
    return (SubjectStage){0};
  SubjectStage stage = {flow->module,
                        which,
                        flow,
                        access_list(subject->arena, flow->module),
                        axis_analyze(subject->arena, flow, subject->target->rules,
                                     which == STAGE_TTGIR ? AT_LOWERING : AT_COALESCING, trace),
                        view_namer(subject->view, which),
                        subject->arena};
  VEC_EACH (const Access, access, &stage.accesses)
    stage.largest_tile = MAX(stage.largest_tile, mlir_element_count(&access->tile).value);
  VEC_EACH (const MlirOp, op, &flow->module->ops)
    stage.combines_elements |= op->kind == OP_REDUCE || op->kind == OP_SCAN;
  return stage;
}

static Subject as_compiled(KernelView *view) {
  return (Subject){view, view_arena(view), NULL, view_target(view)};
}

static const void *open_compiled(KernelView *view, Stage which) {
  Subject subject = as_compiled(view);
  SubjectStage *stage = ARENA_NEW(subject.arena, SubjectStage, 1);
  *stage = open_stage(&subject, which, NULL);
  return stage;
}

Subject subject_open_compiled(KernelView *view) {
  Subject subject = as_compiled(view);
  subject.ttgir = *(const SubjectStage *)view_fact(view, open_compiled, STAGE_TTGIR);
  return subject;
}

Subject subject_open(KernelView *view, DebugTrace *trace) {
  const Target *other = view_other_target(view);
  Subject subject = {view, view_arena(view), trace, other ? other : view_target(view),
                     other != NULL};
  bool is_tritons = view_module(view, STAGE_TTIR) || view_module(view, STAGE_TTGIR);
  subject.ttir = open_stage(&subject, is_tritons ? STAGE_TTIR : STAGE_MLIR, trace);
  if (!other)
    subject.ttgir = trace && !subject.ttir.module ? open_stage(&subject, STAGE_TTGIR, trace)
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
