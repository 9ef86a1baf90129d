#include "analysis/compare/pairing.h"

#include "analysis/counts/config.h"
#include "base/english.h"

typedef struct {
  Scorecard *cards;
  const Scorecard **scored;
  Map namesakes;    // how many kernels of both sides have each name, less one
  Map other_hashes; // of the other side
} Job;

// What a variant costs is slow to find, and needed only to tell it from others that look the same.
static void read_card(void *context, KernelView *view, const Task *task) {
  const Job *job = context;
  const Kernel *kernel = view_kernel(view);
  bool is_in_doubt = map_get(&job->namesakes, kernel->name) >= SIDE_COUNT &&
                     (!kernel->hash.len || map_get(&job->other_hashes, kernel->hash) == NO_INDEX);
  job->cards[task->index] = is_in_doubt ? scorecard_of(task->results, view)
                                        : scorecard_identity(task->results, view, false);
  if (is_in_doubt)
    job->scored[kernel - view_model(view)->kernels.items] = &job->cards[task->index];
}

static Scorecards cards_of(const KernelSet sets[SIDE_COUNT], Side own, const Scorecard **scored) {
  Arena *arena = sets[BEFORE].arena;
  Job job = {ARENA_NEW(arena, Scorecard, sets[own].kernels.count), scored};
  for (Side side = BEFORE; side < SIDE_COUNT; side++)
    VEC_EACH (const uint32_t, index, &sets[side].kernels) {
      const Kernel *kernel = &sets[side].model->kernels.items[*index];
      ++*map_at(arena, &job.namesakes, kernel->name);
      if (side != own)
        *map_at(arena, &job.other_hashes, kernel->hash) = 0;
    }
  kernels_each(sets[own], read_card, &job);
  return (Scorecards){job.cards, sets[own].kernels.count};
}

KernelPairs pair_kernels(const KernelSet sets[SIDE_COUNT], const Scorecard **scored[SIDE_COUNT]) {
  Arena *arena = sets[BEFORE].arena;
  for (Side side = BEFORE; side < SIDE_COUNT; side++)
    scored[side] = ARENA_NEW(arena, const Scorecard *, sets[side].model->kernels.count);
  KernelPairs pairs = {0};
  if (sets[BEFORE].kernels.count == 1 && sets[AFTER].kernels.count == 1) {
    VEC_PUSH(arena, &pairs, (KernelPair){0});
  } else {
    Scorecards cards[SIDE_COUNT];
    for (Side side = BEFORE; side < SIDE_COUNT; side++)
      cards[side] = cards_of(sets, side, scored[side]);
    pairs = scorecards_pair(arena, cards, false);
  }
  VEC_EACH (KernelPair, pair, &pairs)
    for (Side side = BEFORE; side < SIDE_COUNT; side++)
      if (pair->kernel[side] != NO_INDEX)
        pair->kernel[side] = sets[side].kernels.items[pair->kernel[side]];
  return pairs;
}

static void add_count(Buf *text, Figure count, const char *noun) {
  if (count.known)
    buf_item(text, ", ", "%lld %s%s", (long long)count.value, noun, plural_s(count.value));
}

Str kernel_setting(Arena *arena, KernelView *view) {
  const Kernel *kernel = view_kernel(view);
  Buf text = {0};
  buf_add(&text, kernel->target.arch);
  add_count(&text, kernel->num_warps, "warp");
  add_count(&text, kernel->num_stages, "stage");
  Str tile = config_tile(view);
  if (tile.len)
    buf_item(&text, ", ", "%.*s", STR_ARG(tile));
  return buf_finish(&text, arena);
}
