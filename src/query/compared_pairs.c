#include "query/compared_pairs.h"

// The limits keep the comparisons to a few megabytes of a report.
enum { MAX_PAIRS = 16, MAX_INPUT_BYTES = 16 << 20 };

typedef struct {
  Arena *arena;
  const Page *page;
  U32Vec pairs;
  uint64_t bytes;
  bool *chosen; // for each kernel, whether it is the second of a pair
} Choice;

static uint64_t text_bytes(const Kernel *kernel) {
  uint64_t bytes = 0;
  for (Stage stage = 0; stage < STAGE_COUNT; stage++)
    bytes += stage_is_text(stage) ? kernel->stages[stage].length : 0;
  return bytes;
}

static void choose(Choice *choice, uint32_t first, uint32_t second) {
  const Kernel *kernels = choice->page->model->kernels.items;
  uint64_t bytes = choice->bytes + text_bytes(&kernels[first]) + text_bytes(&kernels[second]);
  if (choice->pairs.count == 2 * MAX_PAIRS || choice->chosen[second] ||
      (choice->pairs.count && bytes > MAX_INPUT_BYTES))
    return;
  choice->bytes = bytes;
  choice->chosen[second] = true;
  VEC_PUSH(choice->arena, &choice->pairs, first);
  VEC_PUSH(choice->arena, &choice->pairs, second);
}

// Each kernel against the first of its name, or of its name and target.
static void choose_variants(Choice *choice, bool same_target) {
  Map firsts = {0};
  VEC_EACH (const uint32_t, id, &choice->page->kernels) {
    const Kernel *kernel = &choice->page->model->kernels.items[*id];
    Str key = arena_printf(choice->arena, "%.*s %.*s", STR_ARG(kernel->name),
                           STR_ARG(same_target ? kernel->target.arch : S("")));
    uint32_t *first = map_at(choice->arena, &firsts, key);
    if (*first == NO_INDEX)
      *first = *id;
    else
      choose(choice, *first, *id);
  }
}

static U32Vec choose_pairs(Arena *arena, const Page *page) {
  if (page->compared.count)
    return page->compared;
  Choice choice = {arena, page, .chosen = ARENA_NEW(arena, bool, page->model->kernels.count)};
  if (page->kernels.count == 2)
    choose(&choice, page->kernels.items[0], page->kernels.items[1]);
  choose_variants(&choice, true);
  choose_variants(&choice, false);
  return choice.pairs;
}

void *compared_pairs_new(const Page *page, Arena *arena, Warnings *warnings) {
  (void)warnings;
  uint32_t count = page->served ? 0 : page->model->kernels.count;
  ComparedPairs *all = ARENA_NEW(arena, ComparedPairs, 1);
  *all =
      (ComparedPairs){choose_pairs(arena, page), {ARENA_NEW(arena, ComparedKernel, count), count}};
  for (uint32_t i = 0; count && i < all->pairs.count; i++)
    all->kernels.items[all->pairs.items[i]].is_in_pair = true;
  return all;
}

void compared_pairs_free(void *state) {
  VEC_EACH (ComparedKernel, kernel, &((ComparedPairs *)state)->kernels)
    arena_free(&kernel->arena);
}
