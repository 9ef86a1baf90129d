#include "analysis/explain/width/diagnose.h"

#include "analysis/explain/width/advice.h"
#include "layout/attr.h"

// The values that all trials of one stage may evaluate, which takes about a second. It keeps a
// kernel whose thousands of accesses each depend on all before them from taking quadratic time.
enum { MAX_TRIAL_VALUES = 10 * 1000 * 1000 };
// More than anyone reads.
enum { MAX_CAUSES = 16 };

struct Diagnoser {
  Arena *arena;
  const SubjectStage *stage;
  AxisTrial *trial;
  Inquirer *inquirer;
  uint64_t spent;
  // The access at hand:
  Site site;
  uint32_t focus_size;
  bool drops_hints; // as the compiler does, from the address
  VEC(Advice) advice;
};

Diagnoser *diagnoser_new(Arena *arena, const SubjectStage *stage) {
  Diagnoser *d = ARENA_NEW(arena, Diagnoser, 1);
  *d = (Diagnoser){.arena = arena, .stage = stage};
  return d;
}

static void focus(Diagnoser *d, const Site *site, bool drops_hints) {
  if (!d->trial) {
    d->trial = axis_trial_new(d->arena, d->stage->facts);
    d->inquirer = inquirer_new(d->arena, d->stage->facts);
  }
  const ValueId roots[] = {site->access->pointer, site->access->offsets, site->access->mask};
  d->site = *site;
  d->focus_size = axis_trial_focus(d->trial, roots, COUNT_OF(roots));
  d->drops_hints = drops_hints;
  d->advice.count = 0;
}

typedef struct {
  const AxisFacts *facts;
  Limits limits;
} Outcome;

// The access with the fixes of `count` pieces of advice.
static Outcome try_fixes(Diagnoser *d, const Advice *advice, uint32_t count) {
  AxisChange change = {0};
  Site site = d->site;
  int64_t joined = 1;
  if (d->drops_hints)
    VEC_PUSH(d->arena, &change.edits, (AxisEdit){site.access->pointer, EDIT_DROP_HINTS});
  for (uint32_t i = 0; i < count; i++) {
    axis_change_merge(d->arena, &change, &advice[i].change);
    site.num_warps = advice[i].num_warps ? advice[i].num_warps : site.num_warps;
    site.shared = advice[i].frees_shared ? (SharedRun){0} : site.shared;
    joined = MAX(joined, advice[i].joins);
  }
  d->spent += d->focus_size;
  const AxisFacts *facts = axis_trial_run(d->trial, &change);
  Outcome outcome = {facts, site_limits(&site, facts)};
  if (joined > 1 && !site.run)
    outcome.limits.layout = site_share(&site, facts, joined);
  return outcome;
}

static Outcome try_all_fixes(Diagnoser *d) {
  return try_fixes(d, d->advice.items, d->advice.count);
}

int64_t diagnose_elements(Diagnoser *d, const Site *site, const ExplainedAccess *explained) {
  int64_t elements = limits_least(site_limits(site, d->stage->facts));
  const AxisNode *node = site_node(site, d->stage->facts);
  bool loses_hints = explained->buffer_op.value &&
                     site->subject->target->rules->buffer_ops_lose_hints && node->is_pointer &&
                     node->rule == RULE_ADD &&
                     (node->hints[CONTIGUITY] || node->hints[DIVISIBILITY]);
  if (!loses_hints || d->spent > MAX_TRIAL_VALUES)
    return elements;
  focus(d, site, true);
  int64_t unhinted = limits_least(try_all_fixes(d).limits);
  return MIN(elements, unhinted);
}

// `i % n` and `i // n` have one fix, as have a stride and an offset that are one argument.
static bool repeats(const Advice *earlier, const Advice *later) {
  bool same_kind = cause_is(&earlier->cause, later->cause.name);
  bool same_value = str_eq(earlier->cause.value, later->cause.value);
  bool same_edit = earlier->change.edits.count && later->change.edits.count &&
                   earlier->change.edits.items->value == later->change.edits.items->value;
  return same_kind + same_value + same_edit >= 2;
}

// The 1 in `2 * i + 1` picks one of the interleaved accesses, and goes when they become one.
static Advice *joiner_of(Diagnoser *d, const Inquiry *inquiry, Culprit culprit) {
  const AxisInfo *info = axis_info(inquiry->facts, inquiry->demands.items[culprit.demand].value);
  VEC_EACH (Advice, advice, &d->advice)
    if (culprit.fault == FAULT_ODD_CONSTANT && info->constant.value > 0 &&
        info->constant.value < advice->joins)
      return advice;
  return NULL;
}

static void add_advice(Diagnoser *d, const Inquiry *inquiry, Culprit culprit, int64_t want) {
  Advice advice = advise_on_value(&d->site, inquiry, culprit, want);
  if (d->drops_hints && inquiry->demands.items->purpose != FOR_MASK) {
    advice.cause.name = "hint_dropped";
    advice.cause.why = arena_printf(
        d->arena, "the hint on `%s` is lost when the access becomes a buffer op, and %.*s",
        stage_words(d->stage, d->site.access->pointer), STR_ARG(advice.cause.why));
  }
  Advice *joiner = joiner_of(d, inquiry, culprit), *holder = joiner;
  VEC_EACH (Advice, earlier, &d->advice)
    if (!holder && repeats(earlier, &advice))
      holder = earlier;
  if (holder) {
    axis_change_merge(d->arena, &holder->change, &advice.change);
    // The more limiting speaks for both.
    if (!joiner && advice.limit < holder->limit) {
      holder->cause = advice.cause;
      holder->limit = advice.limit;
    }
    return;
  }
  VEC_PUSH(d->arena, &d->advice, advice);
}

static void examine(Diagnoser *d, const AxisFacts *facts, Demand demand, int64_t want) {
  const Inquiry *inquiry = inquire(d->inquirer, facts, demand);
  for (uint32_t i = 0; i < MIN(inquiry->culprits.count, 4 * MAX_CAUSES); i++)
    if (d->advice.count < MAX_CAUSES)
      add_advice(d, inquiry, inquiry->culprits.items[i], want);
}

static void examine_alignment(Diagnoser *d, Outcome now, int64_t want) {
  const Access *access = d->site.access;
  int64_t bytes = want * access->element_bits / 8;
  bool is_buffer = access->form == ADDRESS_BUFFER;
  if (want == 1)
    return;
  examine(d, now.facts,
          (Demand){access->pointer, DIVISIBILITY, is_buffer ? 0 : now.limits.dim, bytes}, want);
  if (is_buffer)
    examine(d, now.facts,
            (Demand){access->offsets, DIVISIBILITY, now.limits.dim,
                     d->site.subject->target->rules->buffer_offsets_in_elements ? want : bytes},
            want);
}

// One bit for each Fault that keeps the demand from being met.
static unsigned faults_of(Diagnoser *d, const AxisFacts *facts, Demand demand) {
  unsigned faults = 0;
  const Inquiry *inquiry = inquire(d->inquirer, facts, demand);
  VEC_EACH (const Culprit, culprit, &inquiry->culprits)
    faults |= 1U << culprit->fault;
  return faults;
}

// Where no dimension has runs, the one to mend is the one that the data is laid out along: in
// `(rows % m)[:, None] + cols * stride`, the rows.
static Demand runs_to_mend(Diagnoser *d, Outcome now, int64_t want) {
  Demand usual = {site_addresses(&d->site), CONTIGUITY, now.limits.dim, want}, other = usual;
  uint32_t rank = axis_node(now.facts, usual.value)->rank;
  if (d->site.run || now.limits.contiguity > 1 || rank < 2 ||
      !(faults_of(d, now.facts, usual) & 1U << FAULT_STEP))
    return usual;
  const unsigned mendable = 1U << FAULT_MODULO | 1U << FAULT_DIVISION | 1U << FAULT_CLAMP;
  for (other.dim = rank; other.dim-- > 0;) {
    unsigned faults = faults_of(d, now.facts, other);
    if (faults & mendable && !(faults & 1U << FAULT_STEP))
      return other;
  }
  return usual;
}

static void examine_values(Diagnoser *d, int64_t want) {
  Outcome now = try_all_fixes(d);
  examine(d, now.facts, runs_to_mend(d, now, want), want);
  now = try_all_fixes(d);
  want = MIN(want, now.limits.contiguity);
  examine_alignment(d, now, want);
  if (now.limits.mask < want)
    examine(d, try_all_fixes(d).facts,
            (Demand){d->site.access->mask, CONSTANCY, now.limits.dim, want, FOR_MASK}, want);
}

// A layout that merely follows from the facts would follow them when they improve. One that does
// not is a cause. Returns the most elements that the tile and the instruction could then allow.
static int64_t examine_tile(Diagnoser *d) {
  const AxisFacts *facts = d->stage->facts;
  Site coalesced = d->site;
  coalesced.run = 0;
  Limits actual = site_limits(&d->site, facts), free = site_limits(&coalesced, facts);
  int64_t full = FULL_WIDTH_BITS / d->site.access->element_bits;
  int64_t want = MIN(full, free.instruction);
  if (want < full)
    VEC_PUSH(d->arena, &d->advice, advise_on_atomic(&d->site, free));
  if (free.shared < MIN(want, actual.layout)) {
    Cause cause = shared_layout_cause(d->site.subject, d->site.access,
                                      free.shared * d->site.access->element_bits,
                                      d->site.shared.is_transposed);
    VEC_PUSH(d->arena, &d->advice,
             (Advice){cause, free.shared, cause.fixes.count, .frees_shared = true});
  } else {
    coalesced.shared = (SharedRun){0};
  }

  int64_t allowed = MIN(MIN(free.contiguity, free.alignment), MIN(free.layout, want));
  allowed /= allowed == free.skipped ? 2 : 1;
  bool is_dot_result = layout_family_is_dot_result(d->site.layout_family);
  bool is_fixed = d->site.run && !str_eq(d->site.layout_family, S("blocked")) &&
                  d->site.run < (is_dot_result ? want : MIN(want, free.layout));
  if (is_fixed || MIN(actual.layout, actual.contiguity) < allowed) {
    Advice advice = advise_on_layout(&d->site, free);
    advice.limit = MIN(actual.layout, actual.dim == free.dim ? want : actual.contiguity);
    VEC_PUSH(d->arena, &d->advice, advice);
    return advice.limit;
  }
  if (is_dot_result)
    return want;
  if (free.layout < want) {
    Advice advice =
        advise_on_small_block(&coalesced, free, MIN(actual.layout, actual.contiguity), want);
    VEC_PUSH(d->arena, &d->advice, advice);
    // Where the tile is to stay small, no other change takes it beyond what a thread holds.
    if (!advice.is_tried)
      return MIN(actual.layout, want);
  }
  d->site = coalesced;
  return want;
}

// Among equals, what the user wrote comes before the size of the block.
static bool comes_before(const Advice *a, const Advice *b) {
  return a->limit < b->limit || (a->limit == b->limit && cause_is(&b->cause, "small_block"));
}

static void sort_advice(Diagnoser *d) {
  Advice *items = d->advice.items;
  for (uint32_t i = 1; i < d->advice.count; i++)
    for (uint32_t at = i; at && comes_before(&items[at], &items[at - 1]); at--) {
      Advice held = items[at];
      items[at] = items[at - 1];
      items[at - 1] = held;
    }
}

static void conclude(Diagnoser *d, int64_t elements, ExplainedAccess *out) {
  int64_t bits = d->site.access->element_bits;
  const Cause *unknown = NULL;
  bool is_tried = false, is_confirmed = false;
  VEC_EACH (const Advice, advice, &d->advice) {
    is_tried |= advice->is_tried;
    if (!cause_is(&advice->cause, "unknown"))
      is_confirmed |= advice->limit <= elements;
    else if (!unknown)
      unknown = &advice->cause;
  }
  // An unknown op counts as the worst, which only another cause that is as bad can confirm.
  if (unknown && !is_confirmed) {
    out->lowered_bits = (Figure){0};
    out->note = unknown->why;
  }
  int64_t reached = is_tried && !unknown ? limits_least(try_all_fixes(d).limits) : 0;
  if (reached > elements) // else it takes a rewrite that cannot be tried
    out->fixed_bits = figure_of(bits * reached);
  sort_advice(d);
  VEC_EACH (Advice, advice, &d->advice) {
    if (!cause_is(&advice->cause, "unknown"))
      advice->cause.limit_bits = figure_of(bits * MAX(advice->limit, elements));
    if (advice->is_tried && !unknown)
      advice->cause.fixed_bits = figure_of(bits * limits_least(try_fixes(d, advice, 1).limits));
    VEC_PUSH(d->arena, &out->causes, advice->cause);
  }
}

void diagnose(Diagnoser *d, const Site *site, ExplainedAccess *explained) {
  int64_t elements = diagnose_elements(d, site, explained);
  if (elements * site->access->element_bits >= FULL_WIDTH_BITS)
    return;
  if (d->spent > MAX_TRIAL_VALUES) {
    causes_add(d->stage, &explained->causes, "unknown", NO_INDEX, (Fix){0},
               "unknown because the kernel is too large: the accesses before this one used up the "
               "limit on analysis");
    return;
  }
  Limits limits = site_limits(site, d->stage->facts);
  focus(d, site, elements < limits_least(limits));
  int64_t want = examine_tile(d);
  if (want > MAX(limits.at_least, 1))
    examine_values(d, want);
  if (d->advice.count && limits.skipped)
    explained->note = S("it is copied straight into LDS, which takes 32 or 128 bits");
  conclude(d, elements, explained);
}
