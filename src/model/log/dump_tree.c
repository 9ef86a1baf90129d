// A file in the tree is named `I_J_pass.mlir`, with one number for each folder around it: how many
// passes had run on that op.
#include "io/file.h"
#include "model/log/pipeline_build.h"

static bool take_number(Str *name, uint32_t *number) {
  Str rest = *name;
  if (!rest.len || !char_is_digit(rest.ptr[0]) || !str_take_u32(&rest, number) ||
      !str_eat(&rest, S("_")))
    return false;
  *name = rest;
  return true;
}

Str dump_tree_root(Str path) {
  Str name = path_base(path), root = {0};
  for (uint32_t number; take_number(&name, &number);)
    root = path_folder(root.ptr ? root : path);
  return root;
}

typedef struct {
  Str order;
  uint32_t dump;
} Sorted;

static int compare_sorted(const void *a, const void *b) {
  return str_compare(((const Sorted *)a)->order, ((const Sorted *)b)->order);
}

// Siblings run in the order that they have in the module, which the folders' names do not tell.
static uint32_t *rank_units(Arena *scratch, const DumpIndex *index, const U32Vec *dumps) {
  uint32_t *ranks = ARENA_NEW(scratch, uint32_t, index->keys.texts.count);
  VEC_EACH (const uint32_t, dump, dumps) {
    IdRange units = index->dumps.items[*dump].units;
    for (uint32_t i = 1; i < units.count; i++)
      if (!ranks[index->units.items[units.first + i].key])
        ranks[index->units.items[units.first + i].key] = i;
  }
  return ranks;
}

// Each number, then the folder that the next one counts in.
static Str order_of(Arena *scratch, Str path, uint32_t rank) {
  Str name = path_base(path), folders = str_drop(path, dump_tree_root(path).len + 1), folder;
  Buf order = {0};
  for (uint32_t number; take_number(&name, &number);) {
    buf_printf(&order, "%010u", number);
    if (!str_next(&folders, '/', &folder) || !folders.len)
      break;
    buf_printf(&order, "/%010u%.*s/", str_contains(folders, S("/")) ? NO_INDEX : rank,
               STR_ARG(folder));
  }
  return buf_finish(&order, scratch);
}

void dump_tree_sort(Arena *scratch, const DumpIndex *index, U32Vec *dumps) {
  const uint32_t *ranks = rank_units(scratch, index, dumps);
  VEC(Sorted) sorted = {0};
  VEC_EACH (const uint32_t, id, dumps) {
    const Dump *dump = &index->dumps.items[*id];
    uint32_t rank = dump->units.count ? ranks[index->units.items[dump->units.first].key] : 0;
    VEC_PUSH(scratch, &sorted, (Sorted){order_of(scratch, str_of(dump->text.path), rank), *id});
  }
  VEC_SORT(&sorted, compare_sorted);
  for (uint32_t i = 0; i < sorted.count; i++)
    dumps->items[i] = sorted.items[i].dump;
}
