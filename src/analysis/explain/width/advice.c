#include "analysis/explain/width/adviser.h"

// A longer chain loses its middle.
enum { MAX_CHAIN_STEPS = 12 };

static void advise_unknown_op(Adviser *a) {
  const char *op = arena_str(a->arena, a->module->ops.items[a->node->op].name).ptr;
  blame(a, "unknown", op, "unknown because of `%s`, an op that irlens has no rule for", op);
}

static Str fact_words(const Adviser *a, Demand demand) {
  int64_t have = axis_fact(a->facts, demand.value, demand.fact, demand.dim);
  bool in_bytes = demand.fact == DIVISIBILITY && adviser_node(a, demand.value)->is_pointer;
  return PHRASE(a, "%s %" PRId64 "%s, needs %" PRId64, fact_name(demand.fact), have,
                in_bytes ? have == 1 ? " byte" : " bytes" : "", demand.want);
}

static void write_chain(Adviser *a, uint32_t last) {
  uint32_t steps[MAX_CHAIN_STEPS], count = 0;
  for (uint32_t at = last; at != NO_INDEX; at = a->demands[at].parent)
    if (at == last || value_unwrapped(a->module, a->demands[at].value) == a->demands[at].value) {
      count -= count == MAX_CHAIN_STEPS;
      steps[count++] = at;
    }
  while (count--) {
    Demand demand = a->demands[steps[count]];
    const char *name = words_for(a, demand.value), *expression = expression_for(a, demand.value);
    Str value = strcmp(name, expression) ? PHRASE(a, "%s = %s", name, expression) : str_of(name);
    VEC_PUSH(a->arena, &a->advice.cause.chain,
             (CauseStep){value, fact_words(a, demand),
                         name_source(a->site->stage->namer, demand.value)});
  }
}

// In `ids = tl.load(p).to(tl.int64)` the variable holds the cast, which takes a hint as well.
static ValueId named_cast_of(const Adviser *a) {
  Namer *namer = a->site->stage->namer;
  Demand at = a->demand;
  while (!name_is_variable(namer, at.value) && at.parent != NO_INDEX) {
    at = a->demands[at.parent];
    if (adviser_node(a, at.value)->rule != RULE_COPY || a->node->rule == RULE_CONSTANT)
      break;
    if (name_is_variable(namer, at.value))
      return at.value;
  }
  return a->demand.value;
}

Advice advise_on_value(const Site *site, const Inquiry *inquiry, Culprit culprit, int64_t want) {
  static void (*const advisers[FAULT_COUNT])(Adviser *) = {
      [FAULT_UNALIGNED] = advise_unaligned,
      [FAULT_ODD_CONSTANT] = advise_odd_constant,
      [FAULT_STEP] = advise_step,
      [FAULT_MODULO] = advise_div_mod,
      [FAULT_DIVISION] = advise_div_mod,
      [FAULT_GATHER] = advise_gather,
      [FAULT_CLAMP] = advise_clamp,
      [FAULT_OPAQUE] = advise_opaque,
      [FAULT_SHORT_RANGE] = advise_short_range,
      [FAULT_UNIFORM] = advise_uniform,
      [FAULT_INCLUSIVE] = advise_inclusive,
      [FAULT_VARYING_MASK] = advise_varying_mask,
      [FAULT_UNKNOWN_OP] = advise_unknown_op,
  };
  Adviser a = {site,
               inquiry->facts,
               inquiry->demands.items,
               site->subject->arena,
               site->stage->module,
               inquiry->demands.items[culprit.demand]};
  a.node = adviser_node(&a, a.demand.value);
  a.name = words_for(&a, named_cast_of(&a));
  a.expression = expression_for(&a, a.demand.value);
  a.have = axis_fact(inquiry->facts, a.demand.value, a.demand.fact, a.demand.dim);
  a.advice.limit = MAX(want * a.have / a.demand.want, 1);
  a.advice.cause.source = name_source(site->stage->namer, a.demand.value);
  advisers[culprit.fault](&a);
  if (a.node->hints[a.demand.fact] && takes_hint(&a))
    a.advice.cause.why =
        PHRASE(&a, "the hint on `%s` sets its %s to %" PRId64 ", and %" PRId64 " is needed", a.name,
               fact_name(a.demand.fact), a.have, a.demand.want);
  write_chain(&a, culprit.demand);
  return a.advice;
}
