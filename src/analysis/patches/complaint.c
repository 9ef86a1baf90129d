#include "analysis/patches/complaint.h"

#include "analysis/cost/occupancy.h"
#include "analysis/findings/collector.h"
#include "analysis/launch/calls.h"
#include "model/provenance.h"
#include "model/view_python.h"

// How many values of an option are tried, each for a compile.
enum { MAX_STEPS = 3 };
enum { MAX_THREADS = 1024 };

typedef struct {
  Arena *arena;
  KernelView *view;
  const Finding *finding;
  uint32_t kernel;
  Frames places;
} Proposer;

bool frames_include(Frames frames, Frame frame) {
  VEC_EACH (const Frame, each, &frames)
    if (each->line == frame.line && str_eq(each->file, frame.file))
      return true;
  return false;
}

static void add_frame(Arena *arena, Frames *frames, const Frame *frame) {
  if (frame && frame->file.len && !source_is_library(frame->file) &&
      !frames_include(*frames, *frame))
    VEC_PUSH(arena, frames, (Frame){arena_str(arena, frame->file), frame->line, NO_COLUMN});
}

// An autotuner would set the option again, so its kernels have none.
static Frames launching_lines(const Proposer *p) {
  Frames lines = {0};
  VEC_EACH (const Call, call, calls_of(p->view)) {
    Stack user = stack_of_user(call->stack);
    if (stack_tuner_call(call->stack).depth || !user.count)
      return (Frames){0};
    add_frame(p->arena, &lines, &(Frame){VEC_LAST(&user)->file, (uint32_t)VEC_LAST(&user)->line});
  }
  return lines;
}

static Frames lines_to_edit(const Proposer *p, const Cause *cause, EditSite site) {
  if (site == EDITS_ACCESSES)
    return p->places;
  if (site == EDITS_LAUNCHES)
    return launching_lines(p);
  Frames lines = {0};
  Frame definition = view_definition(p->view);
  add_frame(p->arena, &lines, site == EDITS_CAUSE ? source_user_frame(cause->source) : &definition);
  return lines.count || site == EDITS_DEFINITION ? lines : p->places;
}

// Advice such as "more warps" leaves the number open. False once there is none left to try.
static bool choose_amount(const Proposer *p, Fix *fix, unsigned step) {
  switch (fix->kind) {
  case FIX_MORE_WARPS:
    fix->amount = fix->from << (step + 1);
    return fix->amount * view_target(p->view)->warp_size <= MAX_THREADS;
  case FIX_FEWER_STAGES:
    fix->amount = step + 1 < MAX_STEPS ? fix->from - 1 - step : MIN(fix->from - MAX_STEPS, 1);
    return fix->amount >= 1;
  case FIX_LOWER_WAVES_PER_EU: // first to as many as something else lets be resident
    fix->amount = step ? (step < 2) * (fix->from - 1) : occupancy_of(p->view)->warps.value / SIMDS;
    return step || (fix->amount > 0 && fix->amount < fix->from - 1);
  case FIX_MASK_LAST_BLOCK: // first with the masks of the tile's other axes, then without
  case FIX_TEST_ONE_BLOCK:
    fix->amount = step;
    return step < 2;
  default:
    return !step;
  }
}

// Triton makes a 1 constant unless it is told not to, so this is rare.
static bool is_always_one(const Proposer *p, Str name) {
  const Calls *calls = calls_of(p->view);
  VEC_EACH (const Call, call, calls)
    if (launch_member(&call->launch, name).integer.value != 1)
      return false;
  return calls->count;
}

// The pipeliner takes no store for a reason to wait, so a trip could load what an earlier one has
// yet to write.
static bool has_loop_that_writes(const Proposer *p) {
  const SubjectStage *stage = subject_written(&explain_kernel(p->view)->subject);
  VEC_EACH (const Access, write, &stage->accesses) {
    OpId loop =
        write->kind == ACCESS_LOAD ? NO_INDEX : mlir_enclosing(stage->module, write->op, ROLE_LOOP);
    if (loop == NO_INDEX)
      continue;
    VEC_EACH (const Access, read, &stage->accesses)
      if (read->kind == ACCESS_LOAD && read->tile.rank &&
          mlir_enclosing(stage->module, read->op, ROLE_LOOP) == loop)
        return true;
  }
  return false;
}

static bool is_sound(const Proposer *p, const Fix *fix) {
  if (fix->kind == FIX_NUM_STAGES || fix->kind == FIX_LOOP_STAGES)
    return !has_loop_that_writes(p);
  return fix->kind != FIX_PASS_ONE || is_always_one(p, fix->value);
}

static bool is_parameter(const Proposer *p, Str name) {
  Frame definition = view_definition(p->view);
  StrVec parameters = view_python_parameters(p->view, &definition);
  return str_is_any(name, parameters.items, parameters.count);
}

// Assumptions about parameters alone can be tested at each launch. None for any others.
static Changes checked_assumptions(const Proposer *p, Changes promised) {
  Changes changes = {0};
  Frames lines = lines_to_edit(p, NULL, EDITS_DEFINITION);
  if (!promised.count || promised.items->fix.kind != FIX_ASSUME || !lines.count)
    return changes;
  VEC_EACH (const Change, change, &promised) {
    for (Str rest = change->fix.other, call, name; str_next(&rest, ';', &call);) {
      call = str_trim(call);
      if (!str_eat(&call, S("tl.assume(")) || !str_next(&call, ' ', &name) ||
          !is_parameter(p, name))
        return (Changes){0};
    }
    Change checked = {change->fix, *lines.items, p->kernel, .is_checked = true};
    changes_add(p->arena, &changes, (Changes){&checked, 1, 1});
  }
  return changes;
}

// NULL unless the fix at `index` needs no other.
static const Editor *sole_editor(Fixes fixes, uint32_t index) {
  bool needs_other = (index > 0 && fixes.items[index].joint != JOINT_OR) ||
                     (index + 1 < fixes.count && fixes.items[index + 1].joint == JOINT_AND);
  return needs_other ? NULL : editor_of(fixes.items[index].kind);
}

// The fix at `index`, with its repeats for other values.
static Changes changes_for(const Proposer *p, const Cause *cause, uint32_t index, unsigned step) {
  const Fix *fixes = cause->fixes.items;
  const Editor *editor = sole_editor(cause->fixes, index);
  Changes changes = {0};
  if (!editor)
    return changes;
  Frames lines = lines_to_edit(p, cause, editor->site);
  Fixes own = fixes_copy(p->arena, cause->fixes);
  for (uint32_t i = index; i < own.count; i++) {
    Fix fix = own.items[i];
    if (i != index && (fix.joint != JOINT_LIKEWISE || fix.kind != fixes[index].kind))
      continue;
    if (!choose_amount(p, &fix, step) || !is_sound(p, &fix))
      return (Changes){0};
    fix.joint = JOINT_OR;
    VEC_EACH (const Frame, line, &lines)
      VEC_PUSH(p->arena, &changes, (Change){fix, *line, p->kernel});
  }
  return changes;
}

typedef VEC(Changes) Choices;

static Choices choices_for(const Proposer *p, const Cause *cause) {
  Choices safe = {0}, promised = {0};
  for (uint32_t i = 0; i < cause->fixes.count; i++)
    for (unsigned step = 0; step < MAX_STEPS; step++) {
      Changes changes = changes_for(p, cause, i, step);
      Changes checked = checked_assumptions(p, changes);
      if (checked.count)
        VEC_PUSH(p->arena, &safe, checked);
      if (changes.count)
        VEC_PUSH(p->arena, changes_safety(changes) == SAFETY_PROMISE ? &promised : &safe, changes);
    }
  VEC_APPEND(p->arena, &safe, &promised);
  return safe;
}

// Every cause must go, so each remedy takes every cause's next choice.
static void propose(const Proposer *p, Complaint *complaint) {
  VEC(Choices) causes = {0};
  uint32_t most = 0;
  VEC_EACH (const Cause, cause, &p->finding->causes) {
    Choices choices = choices_for(p, cause);
    most = MAX(most, choices.count);
    if (choices.count)
      VEC_PUSH(p->arena, &causes, choices);
  }
  for (uint32_t i = 0; i < most; i++) {
    Changes remedy = {0};
    VEC_EACH (const Choices, choices, &causes)
      changes_add(p->arena, &remedy, choices->items[MIN(i, choices->count - 1)]);
    VEC_PUSH(p->arena, &complaint->remedies, remedy);
  }
  // Each argument makes its own compiles, and one of them may be worth those.
  if (complaint->kind == FINDING_RECOMPILES && causes.count > 1)
    VEC_EACH (const Choices, choices, &causes)
      VEC_PUSH(p->arena, &complaint->remedies, choices->items[0]);
}

static Str advice_of(Arena *arena, const Finding *finding) {
  Buf text = {0};
  VEC_EACH (const Cause, cause, &finding->causes)
    if (cause->fixes.count)
      buf_item(&text, "; and ", "%s", fixes_text(arena, cause->fixes).ptr);
  return buf_finish(&text, arena);
}

Complaint complaint_of(Arena *arena, KernelView *view, const Finding *finding, uint32_t kernel) {
  Proposer p = {arena, view, finding, kernel};
  VEC_EACH (const FindingPlace, place, &finding->places)
    add_frame(arena, &p.places, source_user_frame(place->source));
  Complaint complaint = {finding->kind,
                         finding_severity(finding),
                         finding_is_defect(finding),
                         arena_str(arena, finding->title),
                         finding->gain,
                         finding->saved_us,
                         kernel,
                         finding_rule(finding->kind)->is_about_kernel ? (Frames){0} : p.places,
                         .is_restated = finding->restates != NULL,
                         .advice = advice_of(arena, finding)};
  if (!view_is_generated(view))
    propose(&p, &complaint);
  return complaint;
}

static Safety safest_patch(Fixes fixes, bool has_launching_line) {
  Safety safest = SAFETY_REWRITE;
  for (uint32_t i = 0; i < fixes.count; i++) {
    const Editor *editor = sole_editor(fixes, i);
    Change change = {fixes.items[i]};
    if (editor && change.fix.kind != FIX_PASS_ONE && // see is_always_one
        (has_launching_line || editor->site != EDITS_LAUNCHES))
      safest = MIN(safest, changes_safety((Changes){&change, 1, 1}));
  }
  return safest;
}

Safety finding_patch_safety(const Finding *finding, const Kernel *kernel) {
  bool has_launching_line =
      kernel_launches(kernel).value > 0 && kernel->pick == PICK_NONE && !finding->is_only_tried;
  Safety least = SAFETY_REWRITE;
  VEC_EACH (const Cause, cause, &finding->causes) {
    Safety safety = safest_patch(cause->fixes, has_launching_line);
    if (safety != SAFETY_REWRITE)
      least = least == SAFETY_REWRITE ? safety : MAX(least, safety);
  }
  return least;
}

bool complaints_overlap(const Complaint *a, const Complaint *b) {
  bool shares_place = !a->places.count || !b->places.count;
  VEC_EACH (const Frame, place, &a->places)
    shares_place |= frames_include(b->places, *place);
  return a->kind == b->kind && shares_place;
}
