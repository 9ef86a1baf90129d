#include "analysis/compare/highlights.h"

#include "analysis/compare/lines.h"
#include "analysis/counts/config.h"
#include "analysis/dataflow/loops.h"
#include "base/order.h"

typedef struct {
  Arena *arena;
  KernelView *const *views;
  const Profile *profiles[SIDE_COUNT];
  Highlights found;
} Comparer;

// Whether a line's accesses became, or stopped being, all of one sort.
static void compare_share(Comparer *c, const AccessLine *a, const AccessLine *b, bool of_buffers) {
  uint32_t from = of_buffers ? a->buffer_ops : a->async_copies;
  uint32_t to = of_buffers ? b->buffer_ops : b->async_copies;
  if ((from == a->count) == (to == b->count) && !from == !to)
    return;
  bool gained = (uint64_t)to * a->count > (uint64_t)from * b->count;
  const char *extent = to == b->count ? "are now" : !to ? "are no longer" : "are now partly";
  VEC_PUSH(c->arena, &c->found,
           (Highlight){of_buffers ? "buffer_ops" : "async_copies",
                       arena_printf(c->arena, "%ss %s %s", memory_kind_key(b->kind), extent,
                                    of_buffers ? "buffer ops" : "async copies"),
                       figure_of(from), figure_of(to), gained ? EFFECT_BETTER : EFFECT_WORSE,
                       b->source});
}

static void compare_line(Comparer *c, const AccessLine *a, const AccessLine *b) {
  static const char *const keys[] = {
      [MEMORY_LOAD] = "load_bits", [MEMORY_STORE] = "store_bits", [MEMORY_ATOMIC] = "atomic_bits"};
  if (a->bits && b->bits && a->bits != b->bits) {
    bool fell = b->bits < a->bits;
    VEC_PUSH(
        c->arena, &c->found,
        (Highlight){keys[b->kind],
                    arena_printf(c->arena, "%ss %s from %u to %u bits", memory_kind_key(b->kind),
                                 fell ? "fell" : "rose", a->bits, b->bits),
                    figure_of(a->bits), figure_of(b->bits), fell ? EFFECT_WORSE : EFFECT_BETTER,
                    b->source});
  }
  if (c->profiles[BEFORE]->buffer_stage && c->profiles[AFTER]->buffer_stage)
    compare_share(c, a, b, true);
  compare_share(c, a, b, false);
}

static int compare_by_line(const void *left, const void *right) {
  const Highlight *a = left, *b = right;
  uint32_t x = a->source.count ? source_user_frame(a->source)->line : 0;
  uint32_t y = b->source.count ? source_user_frame(b->source)->line : 0;
  return x != y ? ORDER(x, y) : strcmp(b->what, a->what);
}

static void compare_accesses(Comparer *c) {
  LinePairs pairs = lines_pair(c->views, c->profiles);
  VEC_EACH (const LinePair, pair, &pairs)
    compare_line(c, pair->of[BEFORE], pair->of[AFTER]);
  VEC_SORT(&c->found, compare_by_line);
}

// `rising` is what more of it means.
static void compare_figure(Comparer *c, const char *what, const char *label, Figure from, Figure to,
                           Effect rising) {
  if (!from.known || !to.known || from.value == to.value)
    return;
  Effect falling = rising == EFFECT_NEUTRAL ? rising
                   : rising == EFFECT_WORSE ? EFFECT_BETTER
                                            : EFFECT_WORSE;
  VEC_PUSH(c->arena, &c->found,
           (Highlight){what,
                       arena_printf(c->arena, "%s %lld to %lld", label, (long long)from.value,
                                    (long long)to.value),
                       from, to, to.value > from.value ? rising : falling});
}

static void compare_resources(Comparer *c) {
  static const struct {
    const char *label;
    Effect rising;
  } resources[RESOURCE_COUNT] = {
      [RESOURCE_REGISTERS] = {"registers", EFFECT_WORSE},
      [RESOURCE_STACK_BYTES] = {"stack bytes (spills)", EFFECT_WORSE},
      [RESOURCE_VGPRS] = {"vector registers", EFFECT_WORSE},
      [RESOURCE_AGPRS] = {"accumulator registers", EFFECT_NEUTRAL},
      [RESOURCE_VGPR_SPILLS] = {"spilled vector registers", EFFECT_WORSE},
      [RESOURCE_SGPR_SPILLS] = {"spilled scalar registers", EFFECT_WORSE},
      [RESOURCE_SHARED_BYTES] = {"shared memory bytes", EFFECT_NEUTRAL},
  };
  for (Resource i = 0; i < RESOURCE_COUNT; i++)
    if (resources[i].label)
      compare_figure(c, resource_key(i), resources[i].label, c->profiles[BEFORE]->resources[i],
                     c->profiles[AFTER]->resources[i], resources[i].rising);
}

// Unknown where warps are specialized: some load while the others compute, in loops of their own.
static Figure count_pipelined(KernelView *view) {
  Loops loops = loops_of(view);
  Figure count = figure_of(0);
  VEC_EACH (const Loop, loop, &loops) {
    count.value += loop->pipelined;
    count.known &= !loop->warp_specialized;
  }
  return count;
}

static void compare_ttgir(Comparer *c) {
  const StageCounts *a = c->profiles[BEFORE]->counts[STAGE_TTGIR];
  const StageCounts *b = c->profiles[AFTER]->counts[STAGE_TTGIR];
  if (!a || !b)
    return;
  compare_figure(c, "pipelined_loops", "pipelined loops", count_pipelined(c->views[BEFORE]),
                 count_pipelined(c->views[AFTER]), EFFECT_BETTER);
  for (uint32_t i = 0; i < b->classes.count; i++) {
    const OpClass *op_class = &b->classes.items[i];
    if (op_class->memory == MEMORY_NONE) // the others are told by line
      compare_figure(c, op_class->key, op_class->label, figure_of(a->totals[i]),
                     figure_of(b->totals[i]),
                     op_class->role == ROLE_CONVERT_LAYOUT ? EFFECT_WORSE : EFFECT_NEUTRAL);
  }
}

static void compare_text(Comparer *c, const char *what, Str label, Str from, Str to) {
  if (from.len && to.len && !str_eq(from, to))
    VEC_PUSH(c->arena, &c->found,
             (Highlight){what,
                         arena_printf(c->arena, "%.*s %.*s to %.*s", STR_ARG(label), STR_ARG(from),
                                      STR_ARG(to)),
                         .effect = EFFECT_NEUTRAL});
}

static void compare_options(Comparer *c) {
  const Kernel *a = view_kernel(c->views[BEFORE]), *b = view_kernel(c->views[AFTER]);
  compare_text(c, "target", S("target"), a->target.arch, b->target.arch);
  compare_text(c, "triton_version", S("Triton"), a->triton_version, b->triton_version);
  compare_figure(c, "num_warps", "num_warps", a->num_warps, b->num_warps, EFFECT_NEUTRAL);
  compare_figure(c, "num_stages", "num_stages", a->num_stages, b->num_stages, EFFECT_NEUTRAL);
  compare_figure(c, "num_ctas", "num_ctas", a->num_ctas, b->num_ctas, EFFECT_NEUTRAL);
  compare_text(c, "tile", S("tile"), config_tile(c->views[BEFORE]), config_tile(c->views[AFTER]));
  Constants from = config_constants(c->views[BEFORE]), to = config_constants(c->views[AFTER]);
  for (uint32_t i = 0; i < MIN(from.count, to.count); i++)
    if (str_eq(from.items[i].name, to.items[i].name))
      compare_text(c, "constant", to.items[i].name, from.items[i].value, to.items[i].value);
}

Highlights highlights_of(const KernelDiff *diff) {
  if (!diff->differs)
    return (Highlights){0};
  KernelView *const *views = diff->views;
  Comparer c = {
      view_arena(views[AFTER]), views, {profile_of(views[BEFORE]), profile_of(views[AFTER])}};
  compare_accesses(&c);
  compare_resources(&c);
  compare_ttgir(&c);
  compare_options(&c);
  return c.found;
}
