#include "analysis/compiler/axis/arithmetic.h"
#include "analysis/explain/width/advice.h"
#include "base/english.h"
#include "layout/attr.h"

#include <inttypes.h>

// A tile is minor beside one that is this many times as large.
enum { MINOR_TILE_RATIO = 8 };

// The tile grows along its longest side, so that a short row stays a cause of its own.
static AxisChange enlarged(const Site *site, int64_t factor) {
  const AxisNode *node = site_node(site, site->stage->facts);
  int64_t longest = 1;
  for (uint32_t dim = 0; dim < node->rank; dim++)
    longest = MAX(longest, node->shape[dim]);
  return (AxisChange){.old_extent = longest, .new_extent = axis_times(longest, factor)};
}

// As in `tl.arange(0, BLOCK) < n`, where a larger block would only mask more lanes off.
static bool bounds_a_bare_range(const MlirModule *module, ValueId mask, unsigned depth) {
  mask = value_unwrapped(module, mask);
  OpKind kind = value_made_by(module, mask);
  bool found = false;
  for (uint32_t i = 0; i < 2 && depth && (kind == OP_ANDI || kind == OP_CMPI); i++) {
    ValueId side = value_unwrapped(module, value_operand(module, mask, i));
    found |= kind == OP_CMPI ? value_made_by(module, side) == OP_MAKE_RANGE
                             : bounds_a_bare_range(module, side, depth - 1);
  }
  return found;
}

// Whether the block's size is that of a row, which the data decides.
static bool block_is_a_row(const Site *site) {
  enum { MAX_CONDITIONS = 4 };
  const MlirModule *module = site->stage->module;
  if (bounds_a_bare_range(module, site->access->mask, MAX_CONDITIONS))
    return true;
  return site->access->tile.rank == 1 && !site->access->loop_depth &&
         site->stage->combines_elements;
}

Advice advise_on_small_block(const Site *site, Limits limits, int64_t held, int64_t want) {
  const Subject *subject = site->subject;
  Arena *arena = subject->arena;
  int64_t elements = site_elements(site, site->stage->facts);
  int64_t threads = site->num_warps * subject->target->warp_size * subject->target->num_ctas;
  int64_t factor = (want * threads + elements - 1) / elements;
  AxisChange larger = enlarged(site, factor);
  Advice advice = {.limit = limits.layout, .is_tried = true};
  advice.cause = (Cause){.name = "small_block",
                         .value = mlir_shape_text(arena, &site->access->tile),
                         .source = site->access->source};
  advice.cause.why = arena_printf(
      arena, "a block of %s elements over %" PRId64 " threads leaves each only %" PRId64,
      advice.cause.value.ptr, threads, limits.layout);
  if (held > limits.layout)
    advice.cause.why =
        arena_printf(arena,
                     "a block of %s elements is too small for %" PRId64
                     " threads, and takes the layout of its user, which gives each %" PRId64,
                     advice.cause.value.ptr, threads, held);
  // To fill the threads with a bias or a scale, each one's share of the main tile would have to
  // grow out of reason.
  if (site->stage->largest_tile / MAX(factor, MINOR_TILE_RATIO) >= elements) {
    advice.cause.why =
        arena_printf(arena, "%s; that costs little beside the larger tiles", advice.cause.why.ptr);
    advice.is_tried = false;
    return advice;
  }
  advice.num_warps = site->num_warps / factor;
  if (advice.num_warps)
    cause_offer(arena, &advice.cause,
                (Fix){FIX_NUM_WARPS, S("num_warps"), advice.num_warps, site->num_warps});
  else
    advice.change = larger;
  cause_offer(arena, &advice.cause,
              block_is_a_row(site)
                  ? (Fix){FIX_MORE_ROWS, .amount = factor}
                  : (Fix){FIX_RAISE_BLOCK, .amount = larger.new_extent, larger.old_extent});
  return advice;
}

Advice advise_on_layout(const Site *site, Limits limits) {
  Arena *arena = site->subject->arena;
  Str holder =
      layout_family_is_dot_result(site->layout_family)
          ? S("the result of `tl.dot` stays in the matrix unit's layout, which")
          : arena_printf(arena, "the tile has a %.*s layout, which", STR_ARG(site->layout_family));
  Str why =
      arena_printf(arena, "%s gives a thread %" PRId64 " consecutive element%s along dimension %u",
                   holder.ptr, site->run, plural_s(site->run), site->dim);
  if (limits.dim != site->dim && limits.contiguity > 1)
    why =
        arena_printf(arena, "%s, while the addresses run along dimension %u", why.ptr, limits.dim);
  Advice advice = {{"layout", site->layout_family, site->access->source, why}, site->run};
  int64_t reachable =
      MIN(MIN(limits.contiguity, limits.alignment), MIN(limits.layout, limits.instruction));
  if (view_is_gluon(site->subject->view) && str_eq(site->layout_family, S("blocked")))
    cause_offer(arena, &advice.cause, (Fix){FIX_SIZE_PER_THREAD, .amount = reachable, limits.dim});
  return advice;
}

Cause shared_layout_cause(const Subject *subject, const Access *load, int64_t bits,
                          bool is_transposed) {
  const SubjectStage *stage = &subject->ttgir;
  ValueId base = flow_base_pointer(stage->flow, load->pointer);
  Cause cause = {"shared_layout", name_value(stage->namer, base), load->source};
  bool is_for_dot = is_transposed && !view_is_gluon(subject->view);
  if (is_for_dot)
    cause.why =
        arena_printf(subject->arena,
                     "the dot needs its %.*s operand contiguous along K, so `%s` is transposed "
                     "on its way into shared memory, %" PRId64 " bits at a time",
                     STR_ARG(load->tile.element), cause.value.ptr, bits);
  else
    cause.why = arena_printf(subject->arena,
                             "`%s` is copied into a buffer whose layout keeps only %" PRId64
                             " bits of a thread's elements together",
                             cause.value.ptr, bits);
  if (is_for_dot || view_is_gluon(subject->view))
    cause_offer(subject->arena, &cause,
                (Fix){is_for_dot ? FIX_CONTIGUOUS_ALONG_K : FIX_MATCH_BUFFER, cause.value});
  return cause;
}

Advice advise_on_atomic(const Site *site, Limits limits) {
  const Access *access = site->access;
  Str arch = site->subject->target->gpu.arch;
  Str operation = str_of(atomic_name(access->atomic));
  Str why = arena_printf(site->subject->arena, "an atomic %s of %.*s takes %s at a time on %.*s",
                         operation.ptr, STR_ARG(access->tile.element),
                         limits.instruction == 1 ? "one element" : "two elements",
                         STR_ARG(arch.len ? arch : S("this target")));
  return (Advice){{"atomic", operation, access->source, why}, limits.instruction};
}
