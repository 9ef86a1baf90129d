#include "analysis/passes/heirs.h"

#include "base/buf.h"
#include "base/english.h"

enum { MAX_NAMES = 3 };

struct NameCount {
  Str name;
  uint32_t count;
  unsigned kinship; // with the op that they replaced
};

static int compare_counts(const void *left, const void *right) {
  const NameCount *a = left, *b = right;
  if (a->kinship != b->kinship)
    return a->kinship < b->kinship ? 1 : -1;
  return a->count != b->count ? (a->count < b->count ? 1 : -1) : str_compare(a->name, b->name);
}

// A load is lowered to a few loads among much packing and unpacking. They come first, found by the
// last word of its name, and the packing comes last.
static unsigned kinship(Str name, Str heir) {
  static const Str packing[] = {S_INIT(".insert"), S_INIT(".extract"), S_INIT("llvm.mlir."),
                                S_INIT("cast")};
  Str word = str_drop(name, str_find_last_char(name, '.') + 1);
  if (str_contains(heir, str_drop(word, str_find_last_char(word, '_') + 1)))
    return 2;
  return str_contains_any(heir, packing, COUNT_OF(packing)) ? 0 : 1;
}

void heirs_add(Arena *scratch, Heirs *heirs, uint32_t line, Str name) {
  if (!heirs->count++)
    heirs->first = line;
  uint32_t *index = map_at(scratch, &heirs->by_name, name);
  if (*index == NO_INDEX) {
    *index = heirs->names.count;
    VEC_PUSH(scratch, &heirs->names, (NameCount){name});
  }
  heirs->names.items[*index].count++;
}

static Str make_phrase(Arena *arena, Heirs *heirs, Str erased) {
  VEC_EACH (NameCount, name, &heirs->names)
    name->kinship = kinship(erased, name->name);
  VEC_SORT(&heirs->names, compare_counts);
  Buf text = {0};
  uint32_t others = heirs->count;
  for (uint32_t i = 0; i < MIN(heirs->names.count, MAX_NAMES); i++) {
    const NameCount *name = &heirs->names.items[i];
    buf_add(&text, str_of(list_joint(i, heirs->names.count, " and ")));
    if (name->count > 1)
      buf_printf(&text, "%u ", name->count);
    buf_add(&text, name->name);
    others -= name->count;
  }
  if (others)
    buf_printf(&text, " and %u other op%s", others, plural_s(others));
  return buf_finish(&text, arena);
}

Str heirs_describe(Arena *arena, Arena *scratch, Heirs *heirs, Str erased) {
  uint32_t *index = map_at(scratch, &heirs->phrase_by_erased, erased);
  if (*index == NO_INDEX) {
    *index = heirs->phrases.count;
    VEC_PUSH(scratch, &heirs->phrases, make_phrase(arena, heirs, erased));
  }
  return heirs->phrases.items[*index];
}
