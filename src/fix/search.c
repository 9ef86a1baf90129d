#include "fix/search.h"

// How often an attempt may take on more changes.
enum { MAX_EXTENSIONS = 2 };

typedef struct {
  Complaints complaints;
  uint32_t step; // the remedy that each is at
  unsigned extensions;
  Trial *trial;
  Trial *failure; // the first that was compiled, else the first
} Goal;

typedef VEC(Goal) Goals;

bool complaints_are_alike(const Workshop *shop, const Complaint *a, const Complaint *b) {
  return complaints_overlap(a, b) && variants_share_function(&shop->variants.items[a->kernel],
                                                             &shop->variants.items[b->kernel]);
}

static bool needs_promise(const Complaint *complaint) {
  return changes_safety(complaint->remedies.items[0]) == SAFETY_PROMISE;
}

static bool is_about_width(const Complaint *complaint) {
  return complaint->kind == FINDING_NARROW_ACCESS || complaint->kind == FINDING_UNCOALESCED;
}

static bool may_go_together(const Workshop *shop, const Complaint *a, const Complaint *b) {
  return variants_share_function(&shop->variants.items[a->kernel],
                                 &shop->variants.items[b->kernel]) &&
         needs_promise(a) == needs_promise(b) &&
         (a->kind == b->kind || (is_about_width(a) && is_about_width(b)));
}

static bool are_one(const Workshop *shop, const Complaint *a, const Complaint *b) {
  return may_go_together(shop, a, b) && complaints_overlap(a, b);
}

static Goals gather(const Workshop *shop, Complaints complaints,
                    bool (*belong)(const Workshop *, const Complaint *, const Complaint *)) {
  Goals goals = {0};
  VEC_EACH (const Complaint, complaint, &complaints) {
    uint32_t i = 0;
    while (i < goals.count && !belong(shop, goals.items[i].complaints.items, complaint))
      i++;
    if (i == goals.count)
      VEC_PUSH(shop->arena, &goals, (Goal){0});
    VEC_PUSH(shop->arena, &goals.items[i].complaints, *complaint);
  }
  return goals;
}

static void attempt(Arena *arena, Goals *next, Goal goal, Changes changes) {
  goal.trial = ARENA_NEW(arena, Trial, 1);
  *goal.trial = (Trial){{changes}, goal.complaints};
  VEC_PUSH(arena, next, goal);
}

// False if no complaint has a remedy left.
static bool attempt_step(Arena *arena, Goals *next, Goal goal) {
  Changes changes = {0};
  bool is_new = false;
  VEC_EACH (const Complaint, complaint, &goal.complaints) {
    is_new |= goal.step < complaint->remedies.count;
    changes_add(arena, &changes,
                complaint->remedies.items[MIN(goal.step, complaint->remedies.count - 1)]);
  }
  goal.extensions = 0;
  if (is_new)
    attempt(arena, next, goal, changes);
  return is_new;
}

// It never makes a safe attempt rest on a promise.
static bool attempt_more(Arena *arena, Goals *next, Goal goal) {
  const Trial *trial = goal.trial;
  Changes changes = {0};
  changes_add(arena, &changes, trial->edit.changes);
  bool may_promise = changes_safety(changes) == SAFETY_PROMISE, grew = false;
  VEC_EACH (Change, change, &trial->lacking)
    if (may_promise || changes_safety((Changes){change, 1, 1}) != SAFETY_PROMISE)
      grew |= changes_add(arena, &changes, (Changes){change, 1, 1});
  if (!grew || goal.extensions++ == MAX_EXTENSIONS)
    return false;
  attempt(arena, next, goal, changes);
  return true;
}

static bool has_complaint(Complaints complaints, const Complaint *complaint) {
  VEC_EACH (const Complaint, each, &complaints)
    if (each->title.ptr == complaint->title.ptr)
      return true;
  return false;
}

// Those that it cured stay together.
static bool attempt_apart(const Workshop *shop, Goals *next, const Goal *goal) {
  Arena *arena = shop->arena;
  const Trial *trial = goal->trial;
  Goal cured = {.complaints = trial->does_harm ? (Complaints){0} : trial->cured};
  Complaints rest = {0};
  VEC_EACH (const Complaint, complaint, &goal->complaints)
    if (!has_complaint(cured.complaints, complaint))
      VEC_PUSH(arena, &rest, *complaint);
  Goals parts = gather(shop, rest, are_one);
  if (cured.complaints.count)
    VEC_PUSH(arena, &parts, cured);
  for (uint32_t i = 0; parts.count > 1 && i < parts.count; i++) {
    parts.items[i].step = goal->step;
    if (!attempt_step(arena, next, parts.items[i])) {
      parts.items[i].step = 0;
      attempt_step(arena, next, parts.items[i]);
    }
  }
  return parts.count > 1;
}

static void move_on(const Workshop *shop, Goal goal, Goals *next, Trials *done) {
  Arena *arena = shop->arena;
  Trial *trial = goal.trial;
  bool was_made = !trial->edit.refusal.len;
  trial->why_not = was_made ? trial->why_not : trial->edit.refusal;
  if (!trial->why_not.len || (was_made && !trial->was_compiled)) {
    VEC_PUSH(arena, done, trial);
    return;
  }
  if (!goal.failure || (was_made && (!goal.failure->was_compiled || goal.extensions)))
    goal.failure = trial;
  if (attempt_more(arena, next, goal) || attempt_apart(shop, next, &goal))
    return;
  goal.step++;
  if (!attempt_step(arena, next, goal))
    VEC_PUSH(arena, done, goal.failure);
}

// An edit that cannot be made costs no compile, so its goal goes on at once.
static Goals make_edits(Workshop *shop, Goals goals, Trials *done) {
  Goals made = {0};
  while (goals.count) {
    Edits edits = {0};
    Goals next = {0};
    VEC_EACH (const Goal, goal, &goals)
      VEC_PUSH(shop->arena, &edits, &goal->trial->edit);
    patcher_run(shop, edits);
    if (has_halted(shop->halt))
      return (Goals){0};
    VEC_EACH (const Goal, goal, &goals)
      if (goal->trial->edit.refusal.len)
        move_on(shop, *goal, &next, done);
      else
        VEC_PUSH(shop->arena, &made, *goal);
    goals = next;
  }
  return made;
}

Trials search_patches(Workshop *shop, Complaints complaints) {
  Arena *arena = shop->arena;
  Trials done = {0};
  Goals goals = {0}, first = gather(shop, complaints, may_go_together);
  VEC_EACH (const Goal, goal, &first)
    attempt_step(arena, &goals, *goal);
  while (goals.count) {
    Goals made = make_edits(shop, goals, &done);
    Trials trials = {0};
    VEC_EACH (const Goal, goal, &made)
      VEC_PUSH(arena, &trials, goal->trial);
    trials_run(shop, trials);
    goals = (Goals){0};
    for (uint32_t i = 0; i < made.count && !has_halted(shop->halt); i++)
      move_on(shop, made.items[i], &goals, &done);
  }
  return done;
}
