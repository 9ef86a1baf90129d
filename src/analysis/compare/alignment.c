#include "analysis/compare/alignment.h"

#include "base/keys.h"

uint64_t statement_key(const PyLine *statement) {
  uint64_t key = 0;
  for (const PyToken *token = statement->tokens; token->kind != PY_END; token++)
    key = key_mix(key, str_hash(token->text));
  return key;
}

LineSpans spans_between(Arena *arena, Sequence before, Sequence after) {
  const uint32_t *partner = sequence_align(arena, before, after);
  LineSpans all = {0};
  uint32_t a = 0, b = 0; // the first that are in none yet
  for (uint32_t i = 0; i < before.count; i++)
    if (partner[i] != NO_INDEX) {
      VEC_PUSH(arena, &all, (LineSpan){{a, b}, {i - a, partner[i] - b}});
      VEC_PUSH(arena, &all, (LineSpan){{i, partner[i]}, {1, 1}, true});
      a = i + 1;
      b = partner[i] + 1;
    }
  VEC_PUSH(arena, &all, (LineSpan){{a, b}, {before.count - a, after.count - b}});
  return all;
}
