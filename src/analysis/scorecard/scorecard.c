#include "analysis/scorecard/scorecard.h"

#include "analysis/compiler/amd/pointers.h"
#include "analysis/cost/dot_text.h"
#include "analysis/cost/occupancy.h"
#include "analysis/dataflow/flow.h"
#include "analysis/explain/pipelining.h"
#include "base/chars.h"
#include "ir/mlir_loc.h"

const char *score_key(Score score) {
  static const char *const keys[SCORE_COUNT] = {
      [SCORE_REGISTERS] = "registers",
      [SCORE_SPILLS] = "spills",
      [SCORE_SHARED] = "shared_bytes",
      [SCORE_OCCUPANCY] = "resident_warps",
      [SCORE_PIPELINED_LOOPS] = "pipelined_loops",
      [SCORE_PLAIN_LOOPS] = "plain_loops",
      [SCORE_LOADS_AHEAD] = "loads_ahead",
      [SCORE_LOADS_WAITING] = "loads_waiting",
      [SCORE_FP64] = "fp64_ops",
      [SCORE_CONVERSIONS] = "shared_conversions",
      [SCORE_CONFLICT_WAYS] = "conflict_ways",
      [SCORE_NARROWEST_LOAD] = "narrowest_load",
      [SCORE_NARROWEST_STORE] = "narrowest_store",
  };
  return keys[score];
}

const char *load_key(Load load) {
  static const char *const keys[LOAD_COUNT] = {"programs", "instructions", "dram", "l2"};
  return keys[load];
}

typedef struct {
  Arena *arena; // of the result
  const Dossier *dossier;
  Scorecard card;
} Scorer;

Grounds grounds_of(Arena *arena, Source source, const CauseVec *causes) {
  Grounds grounds = {source_copy(arena, source)};
  for (uint32_t i = 0; causes && i < causes->count; i++)
    VEC_PUSH(arena, &grounds.causes,
             (Cause){causes->items[i].name, .why = arena_str(arena, causes->items[i].why)});
  return grounds;
}

static void score_resources(Scorer *s) {
  const Dossier *dossier = s->dossier;
  const Occupancy *occupancy = occupancy_of(dossier->view);
  Figure *scores = s->card.scores, warps = demand_of(dossier->view)->warps;
  scores[SCORE_REGISTERS] = dossier->profile->registers;
  scores[SCORE_SPILLS] = dossier->spills;
  scores[SCORE_SHARED] = dossier->profile->resources[RESOURCE_SHARED_BYTES];
  if (occupancy->most_blocks.known && warps.known)
    scores[SCORE_OCCUPANCY] =
        figure_or(occupancy->warps, figure_of(occupancy->most_blocks.value * warps.value));
  s->card.limited_by = str_of(limiter_key(occupancy->limited_by));
}

static void score_accesses(Scorer *s) {
  enum { BULK_BITS = 128 };
  const Explanation *explanation = s->dossier->explanation;
  const Subject *subject = &explanation->subject;
  const SubjectStage *stage = subject_written(subject);
  if (!(s->card.has_ir = stage->module != NULL))
    return;
  const PointerOrigin *origins =
      pointers_trace(subject->arena, stage->flow, NULL, subject->target->rules);
  bool is_intel = subject->target->gpu.vendor == VENDOR_INTEL;
  VEC_EACH (const ExplainedAccess, explained, &explanation->accesses) {
    const Access *access = explained->access;
    ValueId parameter = access->pointer == NO_INDEX ? NO_INDEX : origins[access->pointer].parameter;
    ScoredAccess scored = {access->kind,
                           .has_width = access_is_per_thread(explained) && !explained->block_io};
    scored.bits = scored.has_width ? explained->bits : (Figure){0};
    // A bulk copy counts as the widest access, so narrower ones in its place are a fall.
    if (!scored.has_width && !is_intel && access->form == ADDRESS_DESCRIPTOR &&
        access->kind != ACCESS_ATOMIC) {
      scored.has_width = true;
      scored.bits = figure_of(BULK_BITS);
    }
    if (is_intel && access->tile.rank >= 2)
      scored.is_special = figure_of(explained->block_io != NULL);
    else if (access_is_per_thread(explained))
      scored.is_special = explained->buffer_op;
    if (!scored.has_width && !scored.is_special.known && access->kind != ACCESS_ATOMIC)
      continue;
    if (parameter != NO_INDEX)
      scored.tensor = arena_str(s->arena, name_value(stage->namer, parameter));
    scored.width = grounds_of(s->arena, access->source, &explained->causes);
    scored.special = grounds_of(s->arena, access->source,
                                is_intel ? &explained->block_io_causes : &explained->buffer_causes);
    VEC_PUSH(s->arena, &s->card.accesses, scored);
  }
}

static void score_instructions(Scorer *s) {
  const StageCounts *isa = s->dossier->profile->isa;
  if (!isa)
    return;
  VEC_EACH (const CountedOp, op, &isa->ops) {
    Score score = op->memory == MEMORY_STORE ? SCORE_NARROWEST_STORE : SCORE_NARROWEST_LOAD;
    Figure *least = &s->card.scores[score];
    if (op->memory == MEMORY_NONE || op->memory == MEMORY_ATOMIC || !op->bits ||
        (least->known && least->value <= op->bits))
      continue;
    *least = figure_of(op->bits);
    s->card.grounds[score] =
        grounds_of(s->arena, source_map_at(view_map(s->dossier->view, isa->stage), op->line), NULL);
  }
}

// The copies that unrolling and pipelining make of a dot count as one.
static void score_dots(Scorer *s) {
  Arena *scratch = s->dossier->arena;
  const CostedDots *dots = dots_of(s->dossier->view);
  Interner seen = {0};
  VEC_EACH (const CostedDot, dot, dots) {
    if (!dot->used.name.len ||
        (dot->source.count &&
         !intern_is_new(scratch, &seen, access_site_key(scratch, 0, dot->source))))
      continue;
    Str why = dot_why(scratch, dot);
    CauseVec causes = {&(Cause){"matrix_unit", .why = why}, why.len > 0};
    VEC_PUSH(s->arena, &s->card.dots,
             (ScoredDot){arena_str(s->arena, dot->used.name), dot->used.means != BY_FMA,
                         (int64_t)dot->used.flops_per_clock,
                         grounds_of(s->arena, dot->source, &causes)});
  }
}

static void score_loops(Scorer *s) {
  Figure *scores = s->card.scores;
  Grounds *grounds = s->card.grounds;
  LoopVerdicts verdicts = loop_verdicts(s->dossier->view);
  for (Score score = SCORE_PIPELINED_LOOPS; score <= SCORE_LOADS_WAITING; score++)
    scores[score] = figure_of(0);
  bool blames_asked = false;
  VEC_EACH (const LoopVerdict, verdict, &verdicts) {
    const Loop *loop = verdict->loop;
    bool is_pipelined = loop->pipelined || loop->warp_specialized;
    scores[SCORE_PIPELINED_LOOPS].value += is_pipelined;
    scores[SCORE_PLAIN_LOOPS].value += !is_pipelined && verdict->waiting.count;
    scores[SCORE_LOADS_WAITING].value += verdict->waiting.count;
    VEC_EACH (const LoopStep, step, &loop->body)
      scores[SCORE_LOADS_AHEAD].value += step->loads_tensor && step->is_ahead;
    const WaitingLoad *load = verdict->waiting.items;
    if (load && is_pipelined) {
      Cause cause = load->cause;
      grounds[SCORE_LOADS_AHEAD] =
          grounds_of(s->arena, load->source, &(CauseVec){&cause, cause.name != NULL});
    } else if (load && !blames_asked) {
      grounds[SCORE_PIPELINED_LOOPS] = grounds_of(s->arena, loop->source, &verdict->causes);
      blames_asked = verdict->is_asked;
    }
  }
}

static void score_fp64(Scorer *s, const MlirModule *module) {
  Figure *count = &s->card.scores[SCORE_FP64];
  *count = figure_of(0);
  for (OpId id = 0; id < module->ops.count; id++) {
    const MlirOp *op = &module->ops.items[id];
    const MlirType *type = op_result_type(module, id);
    bool computes = op_is_elementwise(op) && op->operands.count;
    if (computes && type->rank && str_eq(type->element, S("f64")) && !count->value++)
      s->card.grounds[SCORE_FP64] =
          grounds_of(s->arena, mlir_op_source(s->dossier->arena, module, id), NULL);
  }
}

static void score_shared_memory(Scorer *s) {
  const Moves *moves = &s->dossier->moves;
  Figure *ways = &s->card.scores[SCORE_CONFLICT_WAYS];
  *ways = figure_of(1);
  s->card.scores[SCORE_CONVERSIONS] = figure_of(0);
  VEC_EACH (const SharedAccess, access, &moves->accesses)
    if (access_has_conflicts(access) && access->simulation->ways > ways->value) {
      ways->value = access->simulation->ways;
      s->card.grounds[SCORE_CONFLICT_WAYS] = grounds_of(s->arena, access->source, NULL);
    }
  VEC_EACH (const LayoutChange, change, &moves->conversions)
    if (change->known && change->conversion.kind == CONVERT_SHARED_MEMORY) {
      s->card.scores[SCORE_CONVERSIONS].value++;
      s->card.grounds[SCORE_CONVERSIONS] = grounds_of(s->arena, change->source, NULL);
    }
}

static void score_defect(Scorer *s, const Finding *finding) {
  Str value = finding->causes.count ? finding->causes.items->value : (Str){0};
  value = str_is_all(value, char_is_word) ? arena_str(s->arena, value) : (Str){0};
  VEC_EACH (const FindingPlace, place, &finding->places)
    VEC_PUSH(s->arena, &s->card.defects,
             (ScoredDefect){finding->kind, str_of(place->noun), value,
                            arena_str(s->arena, finding->title),
                            grounds_of(s->arena, place->source, &finding->causes)});
}

static void score_findings(Scorer *s) {
  Findings findings = findings_of(s->dossier, NULL, false);
  VEC_EACH (const Finding, finding, &findings)
    if (finding->kind == FINDING_SPILLS)
      s->card.grounds[SCORE_SPILLS] = grounds_of(s->arena, s->card.source, &finding->causes);
    else if (finding_is_defect(finding))
      score_defect(s, finding);
}

Scorecard scorecard_of(Arena *arena, KernelView *view) {
  Dossier dossier = dossier_gather(view);
  const Subject *subject = &dossier.explanation->subject;
  Scorer s = {arena, &dossier, scorecard_identity(arena, view, true)};
  s.card.source = source_copy(arena, dossier_kernel_source(&dossier));
  s.card.estimator = S(IRLENS_VERSION);
  score_resources(&s);
  score_accesses(&s);
  score_instructions(&s);
  if (s.card.has_ir)
    score_fp64(&s, subject_written(subject)->module);
  if (subject->ttgir.module) {
    score_dots(&s);
    score_loops(&s);
    score_shared_memory(&s);
  }
  score_findings(&s);
  return s.card;
}
