// Checks the algebra, and the bank simulation, against counting by hand on random layouts.
#include "layout/banks.h"
#include "support.h"

enum { ROUNDS = 300 };

static Matrix random_matrix(uint64_t *seed, unsigned columns, unsigned bits) {
  Matrix matrix = {0};
  while (matrix.count < columns)
    matrix_push(&matrix, test_random(seed) & bits_below(bits));
  return matrix;
}

static void solutions_are_listed_in_rising_order(void **state) {
  (void)state;
  uint64_t seed = 1;
  for (int round = 0; round < ROUNDS; round++) {
    Matrix matrix = random_matrix(&seed, 7, 5), kernel = matrix_kernel(&matrix), inverse;
    uint64_t output = test_random(&seed) % 32, least, found = 0;
    bool is_reached = matrix_solve(&matrix, output, &least);
    for (uint64_t input = 0; input < 128; input++)
      if (matrix_apply(&matrix, input) == output)
        assert_int_equal(input, least ^ matrix_apply(&kernel, found++));
    assert_int_equal(found, is_reached ? bit_at(7 - matrix_rank(&matrix)) : 0);
    assert_int_equal(matrix_invert(&matrix, 5, &inverse), matrix_rank(&matrix) == 5);
    if (matrix_rank(&matrix) == 5)
      assert_int_equal(matrix_apply(&inverse, output), least);
  }
}

static void composing_is_applying_in_turn(void **state) {
  (void)state;
  uint64_t seed = 2;
  for (int round = 0; round < ROUNDS; round++) {
    Matrix inner = random_matrix(&seed, 64, 64), outer = random_matrix(&seed, 64, 64);
    Matrix both = matrix_compose(&outer, &inner);
    uint64_t input = test_random(&seed);
    assert_int_equal(matrix_apply(&both, input), matrix_apply(&outer, matrix_apply(&inner, input)));
  }
}

// Two axes of 2^`bits` elements in all, whose bits go to the inputs in a random order.
static Layout random_layout(uint64_t *seed, unsigned bits, unsigned lanes) {
  Layout layout = {.rank = 2};
  for (unsigned step = 0; step < bits; step++) {
    bool is_lane = test_random(seed) % (bits - step) < lanes - layout.input_bits[INPUT_LANE];
    Input other = test_random(seed) % 4 ? INPUT_REGISTER : INPUT_WARP;
    layout_step(&layout, is_lane ? INPUT_LANE : other, test_random(seed) % 2, 2);
  }
  return layout;
}

static void a_product_tiles(void **state) {
  (void)state;
  uint64_t seed = 3;
  for (int round = 0; round < ROUNDS; round++) {
    Layout inner = random_layout(&seed, 5, 2), outer = random_layout(&seed, 6, 3), both = inner;
    layout_product(&both, &outer);
    uint64_t in = test_random(&seed) % 32, out = test_random(&seed) % 64, place = 0;
    for (Input input = 0; input < INPUT_COUNT; input++)
      place |= layout_place(&both, input,
                            layout_index(&outer, out, input) * layout_size(&inner, input) +
                                layout_index(&inner, in, input));
    for (unsigned axis = 0; axis < 2; axis++)
      assert_int_equal(layout_coordinate(&both, layout_apply(&both, place), axis),
                       layout_coordinate(&outer, layout_apply(&outer, out), axis) *
                               layout_extent(&inner, axis) +
                           layout_coordinate(&inner, layout_apply(&inner, in), axis));
  }
}

static void running_out_of_bits_is_recorded(void **state) {
  (void)state;
  Layout layout = {.rank = 2};
  layout_step(&layout, INPUT_REGISTER, 0, bit_at(31));
  layout_step(&layout, INPUT_LANE, 1, bit_at(31));
  assert_false(layout.too_large);
  layout_repeat(&layout, INPUT_WARP, 2);
  assert_true(layout.too_large);
}

// The passes of one register of 32 lanes, each 4 bytes wide, in row-major memory with padding.
static unsigned count_passes(const Layout *registers, Pad pad, uint64_t first_place) {
  unsigned in_bank[32] = {0}, passes = 0;
  for (uint64_t lane = 0; lane < 32; lane++) {
    uint64_t element =
        layout_apply(registers, first_place | layout_place(registers, INPUT_LANE, lane));
    unsigned count = ++in_bank[(element + element / pad.interval * pad.amount) % 32];
    passes = MAX(passes, count);
  }
  return passes;
}

static void padded_passes_match_a_count_of_every_wave(void **state) {
  (void)state;
  uint64_t seed = 4;
  BankModel model = gpu_banks((Gpu){VENDOR_NVIDIA, S("sm80")});
  int compared = 0;
  for (int round = 0; round < ROUNDS; round++) {
    Layout registers = random_layout(&seed, 11, 5);
    Pad pad = {8U << test_random(&seed) % 5, 1};
    Layout shared = {.storage = IN_SHARED_MEMORY, .rank = 2, .pads = {pad}, .pad_count = 1};
    layout_step(&shared, INPUT_OFFSET, 1, layout_extent(&registers, 1));
    layout_step(&shared, INPUT_OFFSET, 0, layout_extent(&registers, 0));
    unsigned total = 0, worst = 0;
    for (uint64_t place = 0; place < bit_at(11); place++) {
      unsigned passes =
          layout_index(&registers, place, INPUT_LANE) ? 0 : count_passes(&registers, pad, place);
      total += passes;
      worst = MAX(worst, passes);
    }
    BankSimulation simulation =
        banks_simulate(&(Transfer){&registers, &shared, 32}, &model, MOVE_PLAIN);
    if (simulation.vector_bits > 32)
      continue;
    compared++;
    assert_int_equal(simulation.waves, 64);
    assert_int_equal(simulation.ways, worst);
    assert_int_equal(simulation.passes, total);
  }
  assert_true(compared > ROUNDS / 2);
}

// CDNA 3 serves lanes 0 to 3 together with 20 to 23.
static void wide_amd_loads_pair_distant_lanes(void **state) {
  (void)state;
  Layout registers = {.rank = 1}, shared = {.storage = IN_SHARED_MEMORY, .rank = 1};
  layout_step(&registers, INPUT_REGISTER, 0, 4);
  layout_step(&registers, INPUT_LANE, 0, 64);
  layout_step(&shared, INPUT_OFFSET, 0, 256);
  BankModel model = gpu_banks((Gpu){VENDOR_AMD, S("gfx942")});
  BankSimulation load = banks_simulate(&(Transfer){&registers, &shared, 32}, &model, MOVE_PLAIN);
  const uint64_t lanes[] = {0, 1, 2, 3, 20, 21, 22, 23};
  assert_int_equal(load.wave_size, COUNT_OF(lanes));
  for (unsigned i = 0; i < load.wave_size; i++)
    assert_int_equal(load.worst[i].lane, lanes[i]);
  assert_int_equal(load.passes, 8);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(solutions_are_listed_in_rising_order),
      cmocka_unit_test(composing_is_applying_in_turn),
      cmocka_unit_test(a_product_tiles),
      cmocka_unit_test(running_out_of_bits_is_recorded),
      cmocka_unit_test(padded_passes_match_a_count_of_every_wave),
      cmocka_unit_test(wide_amd_loads_pair_distant_lanes),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
