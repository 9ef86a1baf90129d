#include "target/card.h"

#define MIB(count) ((int64_t)((count) * (1 << 20)))

static const Card cards[] = {
#define CARD(name, arch, units, mhz, dram, gib, l2, tflops, ...)                                   \
  {name,    S_INIT(arch),  units,      (mhz)*1e6, (dram)*1e9, MIB((gib)*1024.0),                   \
   MIB(l2), (tflops)*1e12, __VA_ARGS__},
#include "target/cards.def"
#undef CARD
};

const Card *card_at(size_t index) {
  return index < COUNT_OF(cards) ? &cards[index] : NULL;
}

Card card_scaled(const Card *like, const char *name, int64_t multiprocessors) {
  double share = (double)multiprocessors / (double)like->multiprocessors;
  Card card = *like;
  card.name = card.names = name;
  card.multiprocessors = multiprocessors;
  card.dram_bytes_per_second *= share;
  card.matrix_flops *= share;
  card.l2_bytes = (int64_t)((double)like->l2_bytes * share);
  card.l3_bytes = (int64_t)((double)like->l3_bytes * share);
  card.l2_parts = like->l2_parts * multiprocessors / like->multiprocessors;
  card.is_checked = false;
  card.is_scaled = true;
  return card;
}

const Card *card_kept(Arena *arena, const Card *card) {
  if (!card || !card->is_scaled)
    return card;
  Card *copy = ARENA_NEW(arena, Card, 1);
  *copy = *card;
  copy->name = copy->names = arena_str(arena, str_of(card->name)).ptr;
  return copy;
}

Gpu card_gpu(const Card *card) {
  return (Gpu){str_starts(card->arch, S("gfx")) ? VENDOR_AMD : VENDOR_NVIDIA, card->arch};
}

const Architecture *card_architecture(const Card *card) {
  return architecture_of(card_gpu(card));
}

const Card *card_of(Gpu gpu) {
  const Architecture *architecture = architecture_of(gpu);
  const Card *alike = NULL;
  for (const Card *card = cards; architecture && card < cards + COUNT_OF(cards); card++) {
    if (str_eq(card->arch, gpu.arch))
      return card;
    if (!alike && card_architecture(card) == architecture)
      alike = card;
  }
  return alike;
}

// The letters and digits that tell one card from another, in lower case: "rtx4090".
typedef struct {
  char text[48];
  size_t length;
} ModelName;

static bool is_alphanumeric(char c) {
  return char_is_alpha(c) || char_is_digit(c);
}

// A name that is too long for any card gives the empty ModelName.
static ModelName model_of(Str name) {
  static const Str brands[] = {
      S_INIT("nvidia"), S_INIT("geforce"), S_INIT("tesla"),    S_INIT("amd"), S_INIT("instinct"),
      S_INIT("radeon"), S_INIT("tm"),      S_INIT("graphics"), S_INIT("oam"), S_INIT("vf")};
  ModelName model = {0};
  while (name.len) {
    Str word = str_take_while(&name, is_alphanumeric);
    name = str_drop(name, 1);
    if (word.len > sizeof model.text - model.length)
      return (ModelName){0};
    char *end = model.text + model.length;
    for (size_t i = 0; i < word.len; i++)
      end[i] = (char)(char_is_upper(word.ptr[i]) ? word.ptr[i] - 'A' + 'a' : word.ptr[i]);
    if (!str_is_any((Str){end, word.len}, brands, COUNT_OF(brands)))
      model.length += word.len;
  }
  return model;
}

static bool names_model(Str name, const ModelName *wanted) {
  ModelName model = model_of(name);
  return str_eq((Str){model.text, model.length}, (Str){wanted->text, wanted->length});
}

const Card *card_named(Str name) {
  // rocm-smi may print the PCI name, which is the chip's and then the card's in brackets.
  Str bracketed = str_after(name, S("["));
  ModelName wanted = model_of(bracketed.len ? bracketed : name);
  for (const Card *card = cards; card < cards + COUNT_OF(cards); card++) {
    if (names_model(str_of(card->name), &wanted))
      return card;
    for (Str rest = str_of(card->names), other; str_next(&rest, '|', &other);)
      if (names_model(other, &wanted))
        return card;
  }
  return NULL;
}

Str card_driver_name(const Card *card) {
  return str_before(str_of(card->names), '|');
}

bool card_has_rates(const Card *card) {
  return card->clock_hz > 0 && card->dram_bytes_per_second > 0;
}

double card_matrix_share(const Card *card, MatrixInput input, bool sums_in_f32) {
  bool is_halved = input >= MATRIX_TF32 && input <= MATRIX_F8;
  return card->halves_f32_sums && sums_in_f32 && is_halved ? 0.5 : 1;
}

double card_matrix_clock(const Card *card) {
  double per_clock = (double)card->multiprocessors *
                     card_architecture(card)->rates.matrix[MATRIX_F16] *
                     card_matrix_share(card, MATRIX_F16, true);
  return card->matrix_flops > 0 ? card->matrix_flops / per_clock : 0;
}

static void borrow(double *figure, double other, bool *is_borrowed) {
  if (*figure > 0 || other <= 0)
    return;
  *figure = other;
  *is_borrowed = true;
}

// A desktop's chip is more like another desktop's than like a server's of its own generation.
static bool is_same_class(const Architecture *a, const Architecture *b) {
  return a->warp_size == b->warp_size && a->holds.warps_per_simd == b->holds.warps_per_simd;
}

FarMemory card_far_memory(const Card *card, bool *is_borrowed) {
  const Architecture *own = card_architecture(card), *first = architecture_at(0);
  FarMemory far = own->rates.far;
  *is_borrowed = false;
  size_t position = (size_t)(own - first), count = 0;
  while (architecture_at(count))
    count++;
  for (int any_class = 0; any_class < 2; any_class++) {
    for (size_t step = 1; step < 2 * count; step++) {
      size_t distance = (step + 1) / 2; // the older neighbour first
      const Architecture *other =
          architecture_at(step % 2 ? position - distance : position + distance);
      if (!other || other->vendor != own->vendor || !(any_class || is_same_class(own, other)))
        continue;
      const FarMemory *known = &other->rates.far;
      bool atomics_are_borrowed; // which most kernels never use
      borrow(&far.l2_bytes, known->l2_bytes, is_borrowed);
      borrow(&far.l2_latency, known->l2_latency, is_borrowed);
      borrow(&far.dram_latency, known->dram_latency, is_borrowed);
      borrow(&far.dram_reached, known->dram_reached, is_borrowed);
      borrow(&far.same_address_clocks, known->same_address_clocks, &atomics_are_borrowed);
    }
  }
  return far;
}
