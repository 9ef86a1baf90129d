// A loop that waits for its loads on every trip, although `num_stages` applies to it.
#include "analysis/explain/pipelining.h"
#include "analysis/findings/collector.h"

// Waiting for a load weighs like taking it twice over.
static const double STALL_COST = 1;

static double stall_cost(const Collector *c, const WaitingLoad *load) {
  return load->explained ? STALL_COST * access_weight(c, load->explained) : 0;
}

static Trouble trouble_of(const Collector *c, const Loop *loop, OpId op, Source source,
                          double cost) {
  return (Trouble){
      .noun = op == loop->op ? "loop" : "load",
      .predicate = arena_printf(c->arena, "not pipelined, despite num_stages=%lld",
                                (long long)loop->requested_stages.value),
      .figure = loop->requested_stages.value,
      .cost = cost / times_run(c, STAGE_TTGIR, op),
      .stage = STAGE_TTGIR,
      .op = op,
      .source = source,
      .pass = target_pipeline_pass(c->target),
  };
}

// Where its author asked for one stage, only time that it costs makes it a finding.
static void collect_loop(Collector *c, const LoopVerdict *verdict, bool has_one_stage) {
  double cost = 0;
  VEC_EACH (const WaitingLoad, load, &verdict->waiting)
    cost += has_one_stage ? 0 : stall_cost(c, load);
  Trouble trouble = trouble_of(c, verdict->loop, verdict->loop->op, verdict->loop->source, cost);
  trouble.predicate = has_one_stage ? S("not pipelined") : trouble.predicate;
  trouble.causes = verdict->causes;
  collect(c, &trouble);
}

// The pipeliner leaves out a load that feeds no dot on purpose.
static void collect_left_out(Collector *c, const LoopVerdict *verdict) {
  VEC_EACH (const WaitingLoad, load, &verdict->waiting) {
    if (cause_is(&load->cause, "no_dot") || !load->cause.fixes.count)
      continue;
    Trouble trouble = trouble_of(c, verdict->loop, load->op, load->source, stall_cost(c, load));
    VEC_PUSH(c->arena, &trouble.causes, load->cause);
    collect(c, &trouble);
  }
}

static void collect_all(Collector *c) {
  LoopVerdicts verdicts = loop_verdicts(c->dossier->view);
  VEC_EACH (const LoopVerdict, verdict, &verdicts) {
    const Cause *first = verdict->causes.items;
    bool has_one_stage =
        verdict->causes.count && cause_is(first, "one_stage") && first->fixes.count;
    if (has_one_stage || (verdict->is_asked && !verdict->loop->pipelined))
      collect_loop(c, verdict, has_one_stage);
    else if (verdict->is_asked)
      collect_left_out(c, verdict);
  }
}

static void relieve(const Remedy *r) {
  VEC_EACH (WorkItem, item, &r->work->items) {
    OpId loop = item->kind == ITEM_WAIT ? mlir_enclosing(r->module, item->op, ROLE_LOOP) : NO_INDEX;
    if (loop != NO_INDEX && (r->is_its_op[loop] || r->is_its_op[item->op]))
      remedy_pipeline(item, (double)figure_or(typed_op(r->module, loop)->number,
                                              r->collector->dossier->kernel->num_stages)
                                .value);
  }
}

const FindingRule not_pipelined_rule = {collect_all, relieve, .reads_compiled = true,
                                        .summed = "not pipelined"};
