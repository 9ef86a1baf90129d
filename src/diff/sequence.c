#include "diff/sequence.h"

#include "base/keys.h"
#include "diff/myers.h"

// An id that occurs more often than this in a window is no anchor: trying each of its places would
// take quadratic time, and say little.
enum { MAX_OCCURRENCES = 32 };
// Each level reads all of its window, so lopsided splits must end somewhere.
enum { MAX_DEPTH = 48 };

typedef struct {
  Alignment alignment;
  uint32_t *occurrences; // of each id in the window of `a`; all zero between uses
  uint32_t *first;       // its first place there
  uint32_t *next;        // for each place, the next with the same id
} Histogram;

// A run of equal ids.
typedef struct {
  uint32_t a, b, length;
  uint32_t rarity; // the occurrences of its rarest id
} Anchor;

static Anchor extend(const Histogram *h, Window window, uint32_t x, uint32_t y) {
  const uint32_t *a = h->alignment.a, *b = h->alignment.b;
  for (; x > window.a_begin && y > window.b_begin && a[x - 1] == b[y - 1]; y--)
    x--;
  Anchor anchor = {x, y, 0, UINT32_MAX};
  for (; x < window.a_end && y < window.b_end && a[x] == b[y]; x++, y++)
    anchor.rarity = MIN(anchor.rarity, h->occurrences[a[x]]);
  anchor.length = x - anchor.a;
  return anchor;
}

// Rarer, then longer, then nearer to the middle, which keeps the splits even.
static bool is_better(Anchor anchor, Anchor best, Window window) {
  if (anchor.rarity != best.rarity)
    return anchor.rarity < best.rarity;
  if (anchor.length != best.length)
    return anchor.length > best.length;
  uint32_t middle = window.b_begin + (window.b_end - window.b_begin) / 2;
  return anchor.b > best.b && anchor.b <= middle;
}

// Its length is 0 if there is none.
static Anchor find_anchor(Histogram *h, Window window) {
  const uint32_t *a = h->alignment.a, *b = h->alignment.b;
  for (uint32_t x = window.a_end; x-- > window.a_begin;) {
    h->next[x] = h->occurrences[a[x]]++ ? h->first[a[x]] : NO_INDEX;
    h->first[a[x]] = x;
  }
  Anchor best = {.rarity = MAX_OCCURRENCES};
  for (uint32_t y = window.b_begin, resume; y < window.b_end; y = resume) {
    resume = y + 1;
    if (!h->occurrences[b[y]] || h->occurrences[b[y]] > best.rarity)
      continue;
    for (uint32_t x = h->first[b[y]]; x != NO_INDEX; x = h->next[x]) {
      Anchor anchor = extend(h, window, x, y);
      resume = MAX(resume, anchor.b + anchor.length);
      if (is_better(anchor, best, window))
        best = anchor;
    }
  }
  for (uint32_t x = window.a_begin; x < window.a_end; x++)
    h->occurrences[a[x]] = 0;
  return best;
}

// Pairs the equal ends of a window, and returns what lies between.
static Window pair_ends(Alignment *alignment, Window w) {
  const uint32_t *a = alignment->a, *b = alignment->b;
  while (w.a_begin < w.a_end && w.b_begin < w.b_end && a[w.a_begin] == b[w.b_begin])
    alignment->partner[w.a_begin++] = w.b_begin++;
  while (w.a_begin < w.a_end && w.b_begin < w.b_end && a[w.a_end - 1] == b[w.b_end - 1])
    alignment->partner[--w.a_end] = --w.b_end;
  return w;
}

static void align_window(Histogram *h, Window window, unsigned depth) {
  window = pair_ends(&h->alignment, window);
  if (window.a_begin == window.a_end || window.b_begin == window.b_end)
    return;
  Anchor anchor = depth < MAX_DEPTH ? find_anchor(h, window) : (Anchor){0};
  if (!anchor.length) {
    myers_align(&h->alignment, window);
    return;
  }
  // The second window begins with the anchor, which pair_ends takes.
  align_window(h, (Window){window.a_begin, anchor.a, window.b_begin, anchor.b}, depth + 1);
  align_window(h, (Window){anchor.a, window.a_end, anchor.b, window.b_end}, depth + 1);
}

// The items whose key is on both sides. No others can have a partner.
typedef struct {
  uint32_t *ids, *origins;
  uint32_t count;
} Shared;

static Shared keep_shared(Arena *arena, const KeyTable *table, Sequence sequence,
                          const bool *wanted) {
  Shared shared = {.ids = arena_bytes(arena, sequence.count * sizeof(uint32_t)),
                   .origins = arena_bytes(arena, sequence.count * sizeof(uint32_t))};
  for (uint32_t i = 0; i < sequence.count; i++) {
    uint32_t id = key_find(table, sequence.keys[i]);
    if (id != NO_INDEX && (!wanted || wanted[id])) {
      shared.ids[shared.count] = id;
      shared.origins[shared.count++] = i;
    }
  }
  return shared;
}

uint32_t *sequence_align(Arena *arena, Sequence a, Sequence b) {
  KeyTable table = key_table(arena, a.count);
  for (uint32_t i = 0; i < a.count; i++)
    key_add(&table, a.keys[i]);
  Shared of_b = keep_shared(arena, &table, b, NULL);
  bool *in_b = ARENA_NEW(arena, bool, table.count);
  for (uint32_t i = 0; i < of_b.count; i++)
    in_b[of_b.ids[i]] = true;
  Shared of_a = keep_shared(arena, &table, a, in_b);

  Histogram histogram = {.alignment = {arena, of_a.ids, of_b.ids, no_indices(arena, of_a.count)},
                         .occurrences = ARENA_NEW(arena, uint32_t, table.count),
                         .first = ARENA_NEW(arena, uint32_t, table.count),
                         .next = ARENA_NEW(arena, uint32_t, of_a.count)};
  align_window(&histogram, (Window){0, of_a.count, 0, of_b.count}, 0);

  uint32_t *partner = no_indices(arena, a.count);
  for (uint32_t i = 0; i < of_a.count; i++)
    if (histogram.alignment.partner[i] != NO_INDEX)
      partner[of_a.origins[i]] = of_b.origins[histogram.alignment.partner[i]];
  return partner;
}
