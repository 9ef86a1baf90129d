#include "support.h"
#include "target/card.h"

// Dense FLOPs in a second, with sums of 32 bits or more. Data sheets give fp64 at the boost clock.
static double matrix_peak(const Card *card, MatrixInput input) {
  return (double)card->multiprocessors * card_architecture(card)->rates.matrix[input] *
         card_matrix_share(card, input, true) *
         (input == MATRIX_F64 ? card->clock_hz : card_matrix_clock(card));
}

static const Card *card(const char *name) {
  const Card *found = card_named(str_of(name));
  if (!found)
    fail_msg("no card is named %s", name);
  return found;
}

static void every_name_finds_its_own_card(void **state) {
  (void)state;
  for (size_t i = 0; card_at(i); i++) {
    const Card *each = card_at(i);
    assert_true(architecture_is_known(card_gpu(each)));
    assert_true(each->multiprocessors > 0);
    assert_ptr_equal(card(each->name), each);
    for (Str rest = str_of(each->names), name; str_next(&rest, '|', &name);)
      assert_ptr_equal(card_named(name), each);
  }
}

static void names_are_taken_as_tools_print_them(void **state) {
  (void)state;
  static const char *const names[][2] = {
      {"h100", "H100 SXM"},
      {"h100-pcie", "H100 PCIe"},
      {"rtx4090", "RTX 4090"},
      {"a100_40gb", "A100 40GB"},
      {" NVIDIA H100 80GB HBM3\r\n", "H100 SXM"},
      {"NVIDIA A100-SXM4-80GB", "A100 80GB"},
      {"A100-SXM4-40GB", "A100 40GB"},
      {"NVIDIA A100 80GB PCIe", "A100 PCIe 80GB"},
      {"GeForce RTX 3090", "RTX 3090"},
      {"AMD Instinct MI250X / MI250", "MI250X"},
      {"AMD Instinct MI300X OAM", "MI300X"},
      {"AMD Instinct MI300X VF", "MI300X"},
      {"Aqua Vanjaram [Instinct MI300X]", "MI300X"},
      {"AMD Radeon(TM) 8060S Graphics", "Radeon 8060S"},
  };
  for (size_t i = 0; i < COUNT_OF(names); i++)
    assert_string_equal(card(names[i][0])->name, names[i][1]);
}

static void a_like_name_is_not_the_card(void **state) {
  (void)state;
  static const char *const others[] = {
      "",
      "NVIDIA",
      "AMD Radeon Graphics",
      "NVIDIA H100 NVL",
      "NVIDIA H200 NVL",
      "NVIDIA H20",
      "NVIDIA GH200 480GB",
      "NVIDIA GB200",
      "NVIDIA L40",
      "NVIDIA A10G",
      "NVIDIA A100-SXM4-40GB MIG 1g.5gb",
      "NVIDIA GeForce RTX 3090 Ti",
      "NVIDIA GeForce RTX 4090 D",
      "NVIDIA GeForce RTX 4090 Laptop GPU",
      "AMD Instinct MI308X",
      "Navi 31 [Radeon RX 7900 XT/7900 XTX/7900M]",
      "H100 and then a good deal more than the name of any card could ever hold",
  };
  for (size_t i = 0; i < COUNT_OF(others); i++)
    if (card_named(str_of(others[i])))
      fail_msg("%s was taken for a known card", others[i]);
}

static void a_gpu_has_its_commonest_card(void **state) {
  (void)state;
  static const char *const usual[][2] = {
      {"sm80", "A100 80GB"}, {"sm90", "H100 SXM"}, {"sm100", "B200"},    {"sm120", "RTX 5090"},
      {"gfx90a", "MI250X"},  {"gfx942", "MI300X"}, {"gfx940", "MI300X"}, {"gfx950", "MI355X"},
  };
  for (size_t i = 0; i < COUNT_OF(usual); i++)
    assert_string_equal(card_of(gpu_parse(test_arena(), str_of(usual[i][0])))->name, usual[i][1]);
  assert_null(card_of((Gpu){0}));
  assert_null(card_of((Gpu){VENDOR_INTEL, S("pvc")}));
}

static void a_card_that_can_be_timed_has_no_gaps(void **state) {
  (void)state;
  for (size_t i = 0; card_at(i); i++) {
    const Card *each = card_at(i);
    const Rates *rates = &card_architecture(each)->rates;
    assert_true(card_architecture(each)->holds.warps_per_simd);
    if (!card_has_rates(each))
      continue;
    assert_true(rates->lanes.fp32 && rates->lanes.int32 && rates->lanes.special);
    assert_true(rates->lanes.issued && rates->shared_bytes);
    assert_true(rates->sector_bytes && rates->line_bytes % rates->sector_bytes == 0);
    assert_in_range(100 * card_matrix_clock(each) / each->clock_hz, 90, 100);
    bool is_borrowed;
    FarMemory far = card_far_memory(each, &is_borrowed);
    assert_true(far.l2_latency > 0 && far.dram_latency > far.l2_latency);
    assert_true(far.l2_bytes * (double)each->multiprocessors * each->clock_hz >
                each->dram_bytes_per_second);
  }
}

static void assert_tflops(const char *name, double flops, double tflops) {
  if (flops < tflops * 0.985e12 || flops > tflops * 1.015e12)
    fail_msg("%s: %g TFLOPS, where its data sheet has %g", name, flops / 1e12, tflops);
}

static void peaks_are_those_of_the_data_sheets(void **state) {
  (void)state;
  static const struct {
    const char *name;
    double fp32, fp64, tf32, f8, i8, matrix_f64; // 0 where the sheet has none
  } sheets[] = {
      {"V100", 15.7, 7.8},
      {"T4", 8.1, .i8 = 130},
      {"A100", 19.5, 9.7, 156, 0, 624, 19.5},
      {"A10", 31.2, 0, 62.5, 0, 250},
      {"RTX 3090", 35.6, 0, 35.6, 0, 284},
      {"L40S", 91.6, 0, 183, 733, 733},
      {"RTX 4090", 82.6, 1.29, 82.6, 330.3, 660.6},
      {"H100 SXM", 67, 33.5, 494.7, 1979, 1979, 67},
      {"H100 PCIe", 51.2, 25.6, 378, 1513, 1513, 51.2},
      {"H200", 67, 33.5, 494.7, 1979, 1979, 67},
      {"B200", 75, 37, 1125, 4500, 4500, 37},
      {"RTX 5090", 104.8, 0, 104.8, 419, 838},
      {"MI100", 23.1, 11.5},
      {"MI250", 90.5 / 2, 45.3 / 2, 0, 0, 362.1 / 2, 90.5 / 2},
      {"MI300X", 163.4, 81.7, 653.7, 2614.9, 2614.9, 163.4},
      {"MI350X", 144.2, 72.1, 0, 4614, 4614, 72.1},
      {"MI355X", 157.3, 78.6, 0, 5033.2, 5033.2, 78.6},
      {"RX 7900 XTX", 61.4},
      {"RX 9070 XT", 48.7},
  };
  for (size_t i = 0; i < COUNT_OF(sheets); i++) {
    const Card *each = card(sheets[i].name);
    Lanes lanes = card_architecture(each)->rates.lanes;
    double per_lane = 2 * (double)each->multiprocessors * each->clock_hz;
    const double peaks[][2] = {
        {per_lane * lanes.fp32 * (lanes.pairs_fp32 ? 2 : 1), sheets[i].fp32},
        {per_lane * lanes.fp64, sheets[i].fp64},
        {matrix_peak(each, MATRIX_TF32), sheets[i].tf32},
        {matrix_peak(each, MATRIX_F8), sheets[i].f8},
        {matrix_peak(each, MATRIX_I8), sheets[i].i8},
        {matrix_peak(each, MATRIX_F64), sheets[i].matrix_f64},
    };
    for (size_t p = 0; p < COUNT_OF(peaks); p++)
      if (peaks[p][1] > 0)
        assert_tflops(each->name, peaks[p][0], peaks[p][1]);
  }
}

static void a_borrowed_figure_says_so(void **state) {
  (void)state;
  bool is_borrowed;
  FarMemory far = card_far_memory(card("B200"), &is_borrowed);
  assert_true(is_borrowed);
  assert_int_equal(far.dram_latency, card_architecture(card("H100"))->rates.far.dram_latency);
  far = card_far_memory(card("RTX 5090"), &is_borrowed);
  assert_int_equal(far.l2_latency, card_architecture(card("L40S"))->rates.far.l2_latency);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_name_finds_its_own_card),
      cmocka_unit_test(names_are_taken_as_tools_print_them),
      cmocka_unit_test(a_like_name_is_not_the_card),
      cmocka_unit_test(a_gpu_has_its_commonest_card),
      cmocka_unit_test(a_card_that_can_be_timed_has_no_gaps),
      cmocka_unit_test(peaks_are_those_of_the_data_sheets),
      cmocka_unit_test(a_borrowed_figure_says_so),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
