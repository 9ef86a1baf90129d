#include "base/keys.h"
#include "diff/myers.h"
#include "diff/sequence.h"
#include "support.h"

static Sequence random_sequence(Arena *arena, uint64_t *seed, uint32_t count, uint64_t alphabet) {
  uint64_t *keys = ARENA_NEW(arena, uint64_t, count);
  for (uint32_t i = 0; i < count; i++)
    keys[i] = test_random(seed) % alphabet;
  return (Sequence){keys, count};
}

// Applies the edits to `a`, checks that they give `b`, and returns how many items were kept.
static uint32_t rebuild(Arena *arena, Sequence a, Sequence b, const uint32_t *partner) {
  uint64_t *built = ARENA_NEW(arena, uint64_t, b.count);
  uint32_t length = 0, kept = 0;
  for (uint32_t i = 0; i < a.count; i++) {
    if (partner[i] == NO_INDEX)
      continue;
    assert_in_range(partner[i], length, b.count - 1);
    for (; length < partner[i]; length++)
      built[length] = b.keys[length];
    built[length++] = a.keys[i];
    kept++;
  }
  assert_memory_equal(built, b.keys, length * sizeof *built);
  return kept;
}

static uint32_t longest_common(Arena *arena, Sequence a, Sequence b) {
  uint32_t *row = ARENA_NEW(arena, uint32_t, b.count + 1);
  for (uint32_t i = 0; i < a.count; i++)
    for (uint32_t j = 0, diagonal = 0; j < b.count; j++) {
      uint32_t above = row[j + 1];
      row[j + 1] = a.keys[i] == b.keys[j] ? diagonal + 1 : MAX(above, row[j]);
      diagonal = above;
    }
  return row[b.count];
}

static uint32_t *narrow(Arena *arena, Sequence sequence) {
  uint32_t *ids = ARENA_NEW(arena, uint32_t, sequence.count);
  for (uint32_t i = 0; i < sequence.count; i++)
    ids[i] = (uint32_t)sequence.keys[i];
  return ids;
}

static void edits_rebuild_the_target(void **state) {
  (void)state;
  uint64_t seed = 1;
  Arena arena = {0};
  for (unsigned round = 0; round < 2000; round++) {
    uint64_t alphabet = 1 + test_random(&seed) % 40;
    uint32_t most = round % 200 ? 60 : 3000; // the long ones pass the cost cap
    Sequence a = random_sequence(&arena, &seed, (uint32_t)(test_random(&seed) % most), alphabet);
    Sequence b = random_sequence(&arena, &seed, (uint32_t)(test_random(&seed) % most), alphabet);
    rebuild(&arena, a, b, sequence_align(&arena, a, b));
    assert_int_equal(rebuild(&arena, a, a, sequence_align(&arena, a, a)), a.count);
    arena_reset(&arena);
  }
  arena_free(&arena);
}

static void myers_is_minimal_below_its_cap(void **state) {
  (void)state;
  uint64_t seed = 2;
  Arena arena = {0};
  for (unsigned round = 0; round < 1000; round++) {
    Sequence a = random_sequence(&arena, &seed, (uint32_t)(test_random(&seed) % 80), 4);
    Sequence b = random_sequence(&arena, &seed, (uint32_t)(test_random(&seed) % 80), 4);
    Alignment alignment = {&arena, narrow(&arena, a), narrow(&arena, b),
                           no_indices(&arena, a.count)};
    myers_align(&alignment, (Window){0, a.count, 0, b.count});
    assert_int_equal(rebuild(&arena, a, b, alignment.partner), longest_common(&arena, a, b));
    arena_reset(&arena);
  }
  arena_free(&arena);
}

// Far more edits than the cap, among keys of which none is rare.
static void scattered_edits_keep_nearly_everything(void **state) {
  (void)state;
  uint64_t seed = 3;
  Sequence a = random_sequence(test_arena(), &seed, 50000, 16);
  uint64_t *keys = ARENA_NEW(test_arena(), uint64_t, a.count);
  Sequence b = {keys, 0};
  for (uint32_t i = 0; i < a.count; i++)
    if (i % 20)
      keys[b.count++] = a.keys[i];
  uint32_t kept = rebuild(test_arena(), a, b, sequence_align(test_arena(), a, b));
  assert_in_range(kept, b.count - b.count / 100, b.count);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(edits_rebuild_the_target),
      cmocka_unit_test(myers_is_minimal_below_its_cap),
      cmocka_unit_test(scattered_edits_keep_nearly_everything),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
