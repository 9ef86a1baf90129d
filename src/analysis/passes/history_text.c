// Names what replaced an op.
#include "analysis/passes/history.h"

#include "base/buf.h"

enum { MAX_NAMES = 3 };

typedef struct {
  Str name;
  uint32_t count;
  unsigned kinship; // with the op that they replaced
} Heirs;

static int compare_heirs(const void *left, const void *right) {
  const Heirs *a = left, *b = right;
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

Str history_replacement(Arena *arena, const History *history, const OpHistory *op) {
  if (op->replaced_by.count == 1)
    return history->ops.items[op->replaced_by.items[0]].name;
  Arena scratch = {0};
  VEC(Heirs) heirs = {0};
  Map by_name = {0};
  VEC_EACH (const uint32_t, id, &op->replaced_by) {
    Str name = history->ops.items[*id].name;
    uint32_t *index = map_at(&scratch, &by_name, name);
    if (!heirs.items || *index == NO_INDEX) {
      *index = heirs.count;
      VEC_PUSH(&scratch, &heirs, (Heirs){name, 0, kinship(op->name, name)});
    }
    heirs.items[*index].count++;
  }
  VEC_SORT(&heirs, compare_heirs);
  Buf text = {0};
  uint32_t others = op->replaced_by.count;
  for (uint32_t i = 0; i < MIN(heirs.count, MAX_NAMES); i++) {
    buf_add(&text, !i ? S("") : i + 1 == heirs.count ? S(" and ") : S(", "));
    if (heirs.items[i].count > 1)
      buf_printf(&text, "%u ", heirs.items[i].count);
    buf_add(&text, heirs.items[i].name);
    others -= heirs.items[i].count;
  }
  if (others)
    buf_printf(&text, " and %u other op%s", others, others == 1 ? "" : "s");
  arena_free(&scratch);
  return buf_finish(&text, arena);
}
