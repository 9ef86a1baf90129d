#include "analysis/explain/explain.h"

#include "analysis/access/flaws.h"
#include "analysis/access/isa_widths.h"
#include "analysis/explain/amd/buffer_ops.h"
#include "analysis/explain/cause/generated.h"
#include "analysis/explain/intel/block_io.h"
#include "analysis/explain/width/diagnose.h"
#include "analysis/launch/observed.h"
#include "base/keyed.h"
#include "model/provenance.h"

#include <inttypes.h>

typedef struct {
  Site site;
  Str key;            // see access_site_key
  Figure bits;        // by Triton's rules
  Str obstacle;       // why they are unknown
  Limits limits;      // where it has a vector; else zero
  const Access *peer; // the first with its key and width
} Measured;

// The accesses of one stage that have one key.
typedef struct {
  VEC(const Measured *) by_width; // one of each width
  const Access *global;           // the last through a tensor of pointers
} Copies;

// The accesses of one stage.
typedef struct {
  const SubjectStage *stage;
  Diagnoser *diagnoser;
  Measured *measured;
  Keyed copies;
} Survey;

typedef struct {
  Explanation *explanation;
  const Subject *subject;
  Arena *arena;
  Survey ttir, ttgir;
  Survey *written; // the stage closest to the Python
} Explainer;

static bool has_vector(const Access *access) {
  return access->form == ADDRESS_POINTERS || access->form == ADDRESS_BUFFER;
}

static Str obstacle_of(const Access *access) {
  if (access->form == ADDRESS_DESCRIPTOR)
    return S("a tensor descriptor moves whole tiles, so threads have no width");
  if (access->form == ADDRESS_BLOCK_POINTER)
    return S("a block pointer has no width until a later pass lowers it");
  bool has_offsets = access->form != ADDRESS_BUFFER || access->offsets != NO_INDEX;
  bool has_shape = access->form == ADDRESS_SCALAR ||
                   (access->tile.kind == TYPE_TENSOR && access->tile.rank && has_offsets);
  if (!has_shape || !access->element_bits || access->element_bits > FULL_WIDTH_BITS)
    return S("unknown because the type of its address cannot be read");
  return (Str){0};
}

static Measured measure(const Subject *subject, const SubjectStage *stage, const Access *access) {
  Measured m = {.site = {subject, stage, access},
                .key = access_site_key(subject->arena, access->kind, access->source),
                .obstacle = obstacle_of(access)};
  if (m.obstacle.len)
    return m;
  if (!has_vector(access)) {
    m.bits = figure_of(access->element_bits);
  } else if (site_open(&m.site, subject, stage, access)) {
    m.limits = site_limits(&m.site, stage->facts);
    m.bits = figure_of(access->element_bits * limits_least(m.limits));
  } else {
    m.obstacle = arena_printf(subject->arena, "unknown because of the layout `%.*s`",
                              STR_ARG(str_before(access->tile.encoding, '<')));
  }
  return m;
}

// Returns its peer.
static const Access *file_copy(Arena *arena, Survey *survey, const Measured *m) {
  Copies *copies = keyed_at(arena, &survey->copies, m->key, sizeof *copies);
  if (m->site.access->form == ADDRESS_POINTERS)
    copies->global = m->site.access;
  VEC_EACH (const Measured *, copy, &copies->by_width)
    if ((*copy)->bits.value == m->bits.value)
      return (*copy)->site.access;
  VEC_PUSH(arena, &copies->by_width, m);
  return m->site.access;
}

static Survey survey_of(const Subject *subject, const SubjectStage *stage) {
  Arena *arena = subject->arena;
  Survey survey = {stage, diagnoser_new(arena, stage),
                   ARENA_NEW(arena, Measured, stage->accesses.count)};
  for (uint32_t i = 0; i < stage->accesses.count; i++) {
    Measured *m = &survey.measured[i];
    *m = measure(subject, stage, &stage->accesses.items[i]);
    m->peer = m->key.len ? file_copy(arena, &survey, m) : m->site.access;
  }
  return survey;
}

static Copies copies_of(const Survey *survey, Str key) {
  const Copies *copies = keyed_get(&survey->copies, key);
  return copies ? *copies : (Copies){0};
}

static const Measured *measured_of(const Survey *survey, const Access *access) {
  return &survey->measured[access - survey->stage->accesses.items];
}

// The copy in the TTGIR that is as wide as foreseen, else the narrowest. That also wins if the
// pipeliner narrowed it, since it then does most trips. Without sources, the stages can only be
// paired in order.
static const Access *lowered_form(const Explainer *e, uint32_t index) {
  const Measured *written = &e->written->measured[index], *best = NULL, *foreseen = NULL;
  const AccessVec *lowered = &e->subject->ttgir.accesses;
  if (e->written == &e->ttgir)
    return written->site.access;
  if (!written->key.len && lowered->count == e->subject->ttir.accesses.count)
    return lowered->items[index].kind == written->site.access->kind ? &lowered->items[index] : NULL;
  Copies copies = copies_of(&e->ttgir, written->key);
  VEC_EACH (const Measured *, m, &copies.by_width) {
    foreseen = (*m)->bits.value == written->bits.value ? *m : foreseen;
    best = !best || (*m)->bits.value < best->bits.value ? *m : best;
  }
  if (!best)
    return NULL;
  OpRole role = mlir_role(e->ttgir.stage->module, best->site.access->op);
  bool was_narrowed = (role == ROLE_ASYNC_COPY || role == ROLE_BUFFER_LOAD_TO_LOCAL) &&
                      copies_of(&e->ttir, written->key).by_width.count == 1;
  return (foreseen && !was_narrowed ? foreseen : best)->site.access;
}

// Copies count as one while the same things limit them.
static Str group_key(const Explainer *e, const Measured *m) {
  Limits limits = m->bits.value < FULL_WIDTH_BITS ? m->limits : (Limits){0};
  int64_t most = limits.instruction;
  return arena_printf(e->arena, "%.*s %" PRId64 " %d%d%d", STR_ARG(m->key), m->bits.value,
                      limits.contiguity < most, limits.alignment < most, limits.mask < most);
}

static void list_accesses(Explainer *e) {
  Explanation *explanation = e->explanation;
  Map groups = {0};
  explanation->group_of = ARENA_NEW(e->arena, uint32_t, e->written->stage->accesses.count);
  for (uint32_t i = 0; i < e->written->stage->accesses.count; i++) {
    const Measured *m = &e->written->measured[i];
    uint32_t *group =
        m->key.len ? map_at(e->arena, &groups, group_key(e, m)) : &(uint32_t){NO_INDEX};
    if (*group == NO_INDEX) {
      *group = explanation->accesses.count;
      VEC_PUSH(e->arena, &explanation->accesses, (ExplainedAccess){0});
    }
    explanation->group_of[i] = *group;
    ExplainedAccess *all = &explanation->accesses.items[*group];
    // The pipeliner's first copy stands before the loop.
    if (!all->copies || m->site.access->loop_depth > all->access->loop_depth)
      *all = (ExplainedAccess){m->site.access, lowered_form(e, i),
                               copies_of(&e->ttgir, m->key).global, all->copies};
    all->copies++;
  }
}

static void index_lowered(Explainer *e) {
  const SubjectStage *stage = e->ttgir.stage;
  const ExplainedAccess **by_op =
      ARENA_NEW(e->arena, const ExplainedAccess *, stage->module->ops.count);
  VEC_EACH (const ExplainedAccess, explained, &e->explanation->accesses)
    if (explained->lowered)
      by_op[explained->lowered->op] = by_op[measured_of(&e->ttgir, explained->lowered)->peer->op] =
          explained;
  VEC_EACH (const Access, access, &stage->accesses)
    if (!by_op[access->op])
      by_op[access->op] = by_op[measured_of(&e->ttgir, access)->peer->op];
  e->explanation->of_lowered = by_op;
}

// The TTIR has the user's own arithmetic, so it explains the width wherever it foresaw it.
static void find_causes(Explainer *e, ExplainedAccess *out, const Measured *written,
                        const Measured *lowered) {
  Figure foreseen = written->bits;
  if (foreseen.known && has_vector(out->access))
    foreseen.value =
        out->access->element_bits * diagnose_elements(e->written->diagnoser, &written->site, out);
  bool was_lowered = lowered && (lowered->bits.known || !has_vector(lowered->site.access));
  bool surprises = was_lowered && lowered->bits.value != foreseen.value;
  const Measured *m = surprises ? lowered : written;
  out->lowered_bits = surprises ? lowered->bits : foreseen;
  out->origin = was_lowered ? WIDTH_FROM_TTGIR : WIDTH_FROM_TTIR;
  out->note = m->obstacle;
  if (!m->bits.known)
    return;
  const Access *access = m->site.access;
  if (has_vector(access) && site_elements(&m->site, m->site.stage->facts) > 1)
    diagnose((surprises ? &e->ttgir : e->written)->diagnoser, &m->site, out);
  else
    VEC_PUSH(e->arena, &out->causes,
             (Cause){"scalar", name_value(m->site.stage->namer, access->pointer), access->source,
                     S("it has one address, so it moves one element"),
                     .limit_bits = figure_of(access->element_bits)});
}

// The widest instruction, unless the copies of the access differ and one matches this copy.
static void read_isa(Explainer *e, ExplainedAccess *out, Str key) {
  IsaSite isa = isa_site(e->subject->view, out->access);
  if (!isa.widths.count && isa_has_scalar_load(e->subject->view, out->access))
    out->origin = WIDTH_FROM_ISA;
  if (!isa.widths.count || (out->lowered ? out->lowered : out->access)->form == ADDRESS_DESCRIPTOR)
    return;
  bool copies_differ =
      copies_of(&e->ttir, key).by_width.count > 1 || copies_of(&e->ttgir, key).by_width.count > 1;
  int64_t expected = out->lowered_bits.value, bits = 0;
  VEC_EACH (const uint32_t, width, &isa.widths)
    if (!copies_differ || bits != expected || !bits)
      bits = copies_differ && *width == expected ? expected : MAX(bits, *width);
  out->bits = figure_of(bits);
  out->origin = WIDTH_FROM_ISA;
  out->loops_on_cas = isa.has_swap && out->access->atomic != ATOMIC_CAS;
  out->note = expected ? out->note : (Str){0};
  if (expected && bits != expected)
    out->note = arena_printf(e->arena, "Triton asked for %" PRId64 " bits, and LLVM %s", expected,
                             bits > expected ? "merged neighbouring accesses"
                                             : "split them or dropped unused elements");
  if (bits >= FULL_WIDTH_BITS) {
    out->causes.count = 0;
    out->fixed_bits = (Figure){0};
  }
}

// The swap takes a whole word, whatever part of it the element fills.
static void explain_swaps(Explainer *e, ExplainedAccess *out) {
  const Access *access = out->access;
  out->bits = figure_or(out->lowered_bits, out->bits);
  out->note = S("each is a compare-and-swap loop");
  VEC_EACH (Cause, cause, &out->causes)
    if (cause_is(cause, "atomic")) {
      cause->why = arena_printf(e->arena,
                                "the compiler has no atomic %s of %.*s%s for %.*s, so it retries a "
                                "compare-and-swap until no other thread interferes",
                                atomic_name(access->atomic), STR_ARG(access->tile.element),
                                access->has_system_scope ? " at system scope" : "",
                                STR_ARG(e->subject->target->gpu.arch));
      out->note = (Str){0};
      if (access->element_bits < 32)
        cause_offer(e->arena, cause, (Fix){FIX_ACCUMULATE_IN, S("f32")});
    }
}

static void observe(const Explainer *e, Cause *cause) {
  if (cause_is(cause, "shared_layout"))
    return;
  bool is_base = cause_is(cause, "base_alignment") || cause_is(cause, "hint_dropped");
  cause->observed = observed_argument(e->subject->view, cause->value,
                                      is_base ? OBSERVE_ALIGNMENT : OBSERVE_VALUE);
}

static void explain_access(Explainer *e, ExplainedAccess *out) {
  const Measured *written = measured_of(e->written, out->access);
  DebugTrace *trace = e->subject->trace;
  out->full_bits = FULL_WIDTH_BITS;
  if (written->bits.known && has_vector(out->access)) {
    out->address = site_address_info(&written->site);
    out->dim = written->limits.dim;
    site_trace(&written->site, trace);
  }
  find_causes(e, out, written, out->lowered ? measured_of(&e->ttgir, out->lowered) : NULL);
  out->bits = out->lowered_bits;
  out->loops_on_cas = access_loops_on_cas(e->subject->target, out->access);
  if (!e->subject->is_hypothetical)
    read_isa(e, out, written->key);
  if (out->loops_on_cas)
    explain_swaps(e, out);
  if (!out->bits.known)
    out->origin = WIDTH_UNKNOWN;
  out->full_bits = MAX(out->full_bits, out->bits.value);
  VEC_EACH (Cause, cause, &out->causes) {
    observe(e, cause);
    if (out->address.rank)
      DEBUG_LOG(trace, CHANNEL_COALESCE, "limited by %s: %.*s", cause->name, STR_ARG(cause->why));
  }
}

static void look_for_flaw(Explanation *explanation, Stage stage, const SubjectStage *opened) {
  KernelView *view = explanation->subject.view;
  if (!kernel_has(view_kernel(view), stage) || !opened->module || opened->module->errors.count)
    return;
  Flaw flaw = flaw_of(view_arena(view), opened->module, opened->accesses.count);
  if (flaw.message.len) {
    view_warn(view, stage, flaw.line, flaw.message.ptr);
    explanation->flaw = flaw.message;
  }
}

static void address_caller(Arena *arena, ExplainedAccess *access) {
  if (!causes_for_caller(arena, &access->causes))
    access->fixed_bits = (Figure){0};
  causes_for_caller(arena, &access->buffer_causes);
  causes_for_caller(arena, &access->block_io_causes);
}

Explanation *explain_traced(KernelView *view, DebugTrace *trace) {
  Explanation *explanation = ARENA_NEW(view_arena(view), Explanation, 1);
  explanation->subject = subject_open(view, trace);
  const Subject *subject = &explanation->subject;
  Explainer e = {explanation, subject, subject->arena, survey_of(subject, &subject->ttir),
                 survey_of(subject, &subject->ttgir)};
  e.written = subject->ttir.module ? &e.ttir : &e.ttgir;
  look_for_flaw(explanation, STAGE_TTIR, &subject->ttir);
  look_for_flaw(explanation, STAGE_TTGIR, &subject->ttgir);
  list_accesses(&e);
  if (subject->ttgir.module)
    index_lowered(&e);
  if (subject_has_ir(subject))
    explanation->unknown_ops = access_list_unknown(e.arena, e.written->stage->module);
  buffer_ops_explain(explanation);
  block_io_explain(explanation);
  explanation->unknown_widths = explanation->unknown_ops.count;
  VEC_EACH (ExplainedAccess, access, &explanation->accesses) {
    explain_access(&e, access);
    explanation->unknown_widths += access_width_is_unknown(access);
    if (view_is_generated(view))
      address_caller(e.arena, access);
  }
  return explanation;
}

static const void *find_explanation(KernelView *view, Stage stage) {
  (void)stage;
  return explain_traced(view, NULL);
}

const Explanation *explain_kernel(KernelView *view) {
  return view_fact(view, find_explanation, STAGE_COUNT);
}

Stage explanation_stage(const Explanation *explanation) {
  const Subject *subject = &explanation->subject;
  if (!subject->ttir.module)
    return STAGE_TTGIR;
  return kernel_has(view_kernel(subject->view), STAGE_TTIR) ? STAGE_TTIR : STAGE_MLIR;
}

const MlirOp *explanation_op(const Explanation *explanation, const Access *access) {
  return &subject_written(&explanation->subject)->module->ops.items[access->op];
}

bool access_is_per_thread(const ExplainedAccess *explained) {
  return has_vector(explained->lowered ? explained->lowered : explained->access);
}

bool access_is_narrow(const ExplainedAccess *access) {
  bool is_scalar = access->causes.count && cause_is(access->causes.items, "scalar");
  return access->bits.known && access->bits.value < access->full_bits && !is_scalar &&
         access->access->form != ADDRESS_SCALAR;
}

bool access_width_is_unknown(const ExplainedAccess *access) {
  return !access->bits.known && !access->block_io && access->access->kind != ACCESS_ATOMIC &&
         (access_is_per_thread(access) || access->access->form == ADDRESS_BLOCK_POINTER);
}

Str explanation_damage(const Explanation *explanation) {
  const MlirModule *module = subject_written(&explanation->subject)->module;
  return !explanation->flaw.len && module && module->errors.count ? S("part of it cannot be parsed")
                                                                  : explanation->flaw;
}
