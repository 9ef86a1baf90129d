#include "analysis/cost/mix.h"
#include "analysis/dataflow/runs.h"
#include "analysis/dataflow/values.h"
#include "analysis/launch/program.h"
#include "analysis/layouts/shared_work.h"
#include "flows.h"
#include "ir/asm_flow.h"
#include "support.h"

#include <math.h>

enum { WARPS = 4 };

typedef struct {
  const MlirModule *module;
  int64_t n;
} Arguments;

static Figure given(const void *context, ValueId value) {
  const Arguments *arguments = context;
  return (Figure){arguments->n, value_is_parameter(arguments->module, value) &&
                                    arguments->module->values.items[value].op ==
                                        launched_function(arguments->module)};
}

static Mix mix_with(KernelView *view, int64_t n) {
  const MlirModule *module = view_module(view, STAGE_TTGIR);
  Evaluator *e = view_evaluator(view, STAGE_TTGIR);
  Arguments arguments = {module, n};
  evaluator_begin(e, (Program){given, &arguments, .id = {figure_of(0)}}, 1 << 20);
  Runs runs = {0};
  runs_count(test_arena(), e, launched_function(module), &runs);
  double *times = ARENA_NEW(test_arena(), double, module->blocks.count);
  VEC_EACH (const BlockRuns, each, &runs.blocks)
    times[each->block] += each->times;
  return mix_of(test_arena(), view, times, e);
}

static MixLine line_of(Mix mix, const char *name, const char *text) {
  VEC_EACH (const MixLine, line, &mix.lines)
    if (line->source.count && source_user_frame(line->source)->line == flows_line(name, text))
      return *line;
  return (MixLine){0};
}

static long on_line(Mix mix, const char *name, const char *text, Unit unit) {
  return lround(line_of(mix, name, text).executed.count[unit]);
}

static long all_on_line(Mix mix, const char *name, const char *text) {
  MixLine line = line_of(mix, name, text);
  return lround(instructions_total(&line.executed) / WARPS);
}

// The code around an unrolled loop decides how many trips are left, and may count when it is
// skipped.
static void agrees_with_the_executor(void **state) {
  (void)state;
  Str rest = test_read("tests/fixtures/flows/executed.txt"), row, target = {0}, name = {0};
  unsigned rows = 0, exact = 0;
  for (str_next_line(&rest, &row); str_next_line(&rest, &row); rows++) {
    int64_t n = 0, all = 0, accesses = 0;
    assert_true(str_next(&row, ' ', &target) && str_next(&row, ' ', &name) &&
                str_take_i64(&row, &n) && str_take_i64(&row, &all) &&
                str_take_i64(&row, &accesses));
    Mix mix = mix_with(flows_open(arena_str(test_arena(), target).ptr,
                                  arena_str(test_arena(), name).ptr, STAGE_COUNT),
                       n);
    double total = instructions_total(&mix.total) / WARPS,
           global = mix.total.count[UNIT_GLOBAL] / WARPS;
    // Unrolling by 2 settles its `k % 4` in one copy, which changes the odds in the other.
    double tolerance = str_eq(name, S("branches")) && str_eq(target, S("gfx942")) ? 0.12 : 0.01;
    if (mix.is_estimate || fabs(total - (double)all) > 56 + tolerance * (double)all ||
        fabs(global - (double)accesses) > 6)
      fail_msg("%.*s %.*s %ld: %g and %g, not %ld and %ld", STR_ARG(target), STR_ARG(name), n,
               total, global, all, accesses);
    exact += lround(total) == all;
  }
  assert_true(rows > 70 && exact > 30);
}

static void ptx_is_an_estimate(void **state) {
  (void)state;
  Mix mix = mix_with(flows_open("sm90", "stepped", STAGE_SASS), 100);
  assert_true(mix.stage == STAGE_PTX && mix.is_estimate);
  assert_int_equal(on_line(mix, "stepped", "total +=", UNIT_FP32), 100 * 1024 / 32);
  assert_int_equal(mix_with(flows_open("gfx942", "stepped", STAGE_AMDGCN), 1).stage, STAGE_COUNT);
}

static void a_division_is_wide_only_for_wide_operands(void **state) {
  (void)state;
  KernelView *views[] = {flows_open("sm90", "divisions", STAGE_COUNT),
                         flows_open("sm90", "divisions", STAGE_SASS),
                         flows_open("gfx942", "divisions", STAGE_COUNT)};
  for (size_t i = 0; i < COUNT_OF(views); i++) {
    Mix mix = mix_with(views[i], 1000);
    long narrow = all_on_line(mix, "divisions", "wide =");
    // A negative divisor has all its upper bits set.
    assert_in_range(all_on_line(mix_with(views[i], -1000), "divisions", "wide ="), 3 * narrow,
                    6 * narrow);
    const char *lines[] = {"wide =", "narrow =", "cheap ="};
    for (unsigned line = 0; line < 3; line++) {
      OpId op = line_arithmetic(views[i], line_of(mix, "divisions", lines[line]).ops).division;
      assert_int_equal(op == NO_INDEX ? 0 : division_bits(view_module(views[i], STAGE_TTGIR), op),
                       64 - 32 * line);
    }
  }
}

static void slow_paths_are_not_charged(void **state) {
  (void)state;
  Mix nvidia = mix_with(flows_open("sm90", "slow_paths", STAGE_COUNT), 1);
  assert_int_equal(lround(nvidia.total.count[UNIT_SPILL] + nvidia.total.count[UNIT_FP64]), 0);
  assert_int_equal(lround(nvidia.total.count[UNIT_GLOBAL]), 2 * WARPS);
  assert_in_range(all_on_line(nvidia, "slow_paths", "tl.div_rn"), 10, 30);
  Mix amd = mix_with(flows_open("gfx942", "slow_paths", STAGE_COUNT), 1);
  assert_int_equal(on_line(amd, "slow_paths", "tl.sin", UNIT_MULTIPLY), 0);
  assert_in_range(on_line(amd, "slow_paths", "tl.sin", UNIT_FP32), 10 * WARPS, 25 * WARPS);
}

static void lines_tell_fp64_and_repeated_work(void **state) {
  (void)state;
  KernelView *view = flows_open("sm90", "doubles", STAGE_COUNT);
  Mix mix = mix_with(view, 1);
  assert_true(on_line(mix, "doubles", "tl.exp", UNIT_FP64) >= 30 * WARPS);
  assert_int_not_equal(line_arithmetic(view, line_of(mix, "doubles", "tl.exp").ops).fp64, NO_INDEX);
  assert_int_equal(line_arithmetic(view, line_of(mix, "doubles", "tl.arange").ops).fp64, NO_INDEX);
  assert_int_equal(line_arithmetic(view, line_of(mix, "doubles", "tl.exp").ops).replication.value,
                   1);
  view = flows_open("sm90", "replicated", STAGE_COUNT);
  assert_int_equal(
      line_arithmetic(view, line_of(mix_with(view, 1), "replicated", "tile / peak").ops)
          .replication.value,
      32);
}

// One warp issues the four products of a trip, and two warps its two copies.
static void a_partition_runs_in_its_own_warps(void **state) {
  (void)state;
  for (Stage without = STAGE_PTX; without <= STAGE_SASS; without += STAGE_SASS - STAGE_PTX) {
    KernelView *view = flows_open("sm100", "specialized", without);
    Mix few = mix_with(view, 100), many = mix_with(view, 200);
    assert_int_equal(lround(many.total.count[UNIT_MATRIX] - few.total.count[UNIT_MATRIX]), 100 * 4);
    assert_int_equal(lround(many.total.count[UNIT_GLOBAL] - few.total.count[UNIT_GLOBAL]),
                     100 * 2 * 2);
  }
}

// A trip copies two tiles of 64 x 64 halves, which the matrix unit then reads.
static void a_trip_asks_this_of_shared_memory(void **state) {
  (void)state;
  KernelView *view = flows_open("sm90", "product", STAGE_COUNT);
  SharedWorks works = shared_work_of(view);
  uint64_t passes = 0;
  VEC_EACH (const SharedWork, work, &works)
    if (op_loop_depth(view_module(view, STAGE_TTGIR), work->op))
      passes += work->passes;
  assert_int_equal(passes, 2 * 64 * 64 * 2 / 128);
}

static void loops_are_found_in_every_listing(void **state) {
  (void)state;
  static const struct {
    Isa isa;
    const char *text;
    uint32_t loops, reached;
  } cases[] = {
      {ISA_SASS,
       "/*00*/ NOP ;\n/*10*/ NOP ;\n/*20*/ @P0 BRA 0x10 ;\n/*30*/ EXIT ;\n/*40*/ BRA 0x40;\n", 1,
       3},
      {ISA_SASS, "L:\n/*00*/ @P0 CALL.REL.NOINC `(M) ;\n/*10*/ BRA `(L) ;\nM:\n/*20*/ EXIT ;\n", 1,
       3},
      {ISA_PTX,
       ".entry k(\n{\nw:\n@p bra w;\nmov.b32 a, b;\nmov.b32 a, b;\nw:\n@p bra w;\nret;\n}\n", 2, 4},
      {ISA_AMDGCN,
       "k:\n\ts_nop 0\n.LBB0_1:\n\ts_cbranch_scc1 .LBB0_2\n\ts_getpc_b64 s[0:1]\n"
       "\ts_add_u32 s0, s0, (.LBB0_1-.Lpost_getpc0)&4294967295\n\ts_setpc_b64 "
       "s[0:1]\n.LBB0_2:\n\ts_endpgm\n",
       1, 4},
  };
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    const AsmFlow *flow = asm_flow(test_arena(), cases[i].isa, str_of(cases[i].text));
    assert_int_equal(flow->loops.count, cases[i].loops);
    assert_int_equal(flow->dominators.order.count, cases[i].reached);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(agrees_with_the_executor),
      cmocka_unit_test(ptx_is_an_estimate),
      cmocka_unit_test(a_division_is_wide_only_for_wide_operands),
      cmocka_unit_test(slow_paths_are_not_charged),
      cmocka_unit_test(lines_tell_fp64_and_repeated_work),
      cmocka_unit_test(a_partition_runs_in_its_own_warps),
      cmocka_unit_test(a_trip_asks_this_of_shared_memory),
      cmocka_unit_test(loops_are_found_in_every_listing),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
