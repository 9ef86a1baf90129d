#include "layout/convert.h"

#include "base/alloc.h"
#include "layout/scratch.h"

// With this many swaps Triton finds shuffles dearer than shared memory.
enum { TOO_MANY_SWAPS = 2 };

const char *conversion_class_name(ConversionClass kind) {
  static const char *const names[] = {[CONVERT_REGISTER] = "register",
                                      [CONVERT_WARP_SHUFFLE] = "warp_shuffle",
                                      [CONVERT_SHARED_MEMORY] = "shared_memory"};
  return names[kind];
}

const char *conversion_reason(const Conversion *conversion) {
  switch (conversion->crosses) {
  case INPUT_BLOCK:
    return "the CTAs hold different elements before and after";
  case INPUT_WARP:
    return "the warps hold different elements before and after";
  case INPUT_LANE:
    return conversion->kind == CONVERT_WARP_SHUFFLE
               ? "elements move between the lanes of a warp"
               : "elements stay in their warp, but would need too many shuffles";
  default:
    return "every element stays in its thread";
  }
}

// Whether the warps that differ only held copies, and now pick different lanes of them.
static bool only_picks_lanes(const Layout *from, const Matrix *before, const Matrix *after) {
  Matrix lanes = layout_bases(from, INPUT_LANE);
  for (unsigned i = 0; i < before->count; i++)
    if (before->columns[i] != after->columns[i] &&
        (before->columns[i] || !matrix_has(&lanes, after->columns[i])))
      return false;
  return before->count == after->count;
}

static Input widest_difference(const Layout *from, const Layout *to, const Rules *rules) {
  static const Input outward[] = {INPUT_BLOCK, INPUT_WARP, INPUT_LANE};
  bool uses_copies = false;
  for (size_t i = 0; i < COUNT_OF(outward); i++) {
    Matrix before = layout_bases(from, outward[i]), after = layout_bases(to, outward[i]);
    if (matrix_eq(&before, &after))
      continue;
    if (!rules->shuffles_across_copies || outward[i] != INPUT_WARP ||
        !only_picks_lanes(from, &before, &after))
      return outward[i];
    uses_copies = true;
  }
  return uses_copies ? INPUT_LANE : INPUT_REGISTER;
}

// A warp's registers and lanes are the same bits in another order, once the side with fewer
// registers gets unused ones. This counts the register bits that become lane bits.
static unsigned count_swaps(const Layout *from, const Layout *to) {
  Matrix registers = layout_bases(from, INPUT_REGISTER), lanes = layout_bases(to, INPUT_LANE);
  unsigned swaps = 0;
  MATRIX_EACH (basis, &registers)
    swaps += matrix_has(&lanes, *basis);
  // An unused register bit of `from` must become a lane bit that `to` leaves unused.
  unsigned kept = to->input_bits[INPUT_REGISTER];
  return swaps + (kept > registers.count ? kept - registers.count : 0);
}

static bool is_plain(const Layout *layout) {
  MATRIX_EACH (basis, &layout->bases)
    if (*basis && !is_power_of_two(*basis))
      return false;
  return !layout->input_bits[INPUT_BLOCK];
}

Conversion convert_classify(const Layout *from, const Layout *to, unsigned element_bits,
                            const BankModel *model, const Rules *rules) {
  Layout before = *from, after = *to;
  layout_drop_repeated_registers(&before);
  layout_drop_repeated_registers(&after);
  Conversion conversion = {.crosses = widest_difference(&before, &after, rules)};
  if (conversion.crosses == INPUT_REGISTER)
    return conversion;
  conversion.kind = CONVERT_WARP_SHUFFLE;
  if (conversion.crosses == INPUT_LANE && count_swaps(&before, &after) < TOO_MANY_SWAPS)
    return conversion;
  conversion.kind = CONVERT_SHARED_MEMORY;
  if (rules->pads_scratch)
    scratch_padded(&before, &after, element_bits, &conversion);
  else
    scratch_swizzled(&before, &after, element_bits, model, rules, &conversion);
  conversion.estimated =
      rules->pads_scratch || rules->shuffles_across_copies || !is_plain(from) || !is_plain(to);
  return conversion;
}
