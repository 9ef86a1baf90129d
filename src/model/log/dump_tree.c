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
  Dump *dump;
} Sorted;

static int compare_sorted(const void *a, const void *b) {
  return str_compare(((const Sorted *)a)->order, ((const Sorted *)b)->order);
}

// Siblings run in the order that they have in the module, which the folders' names do not tell.
static Map rank_units(Arena *scratch, Dumps dumps) {
  Map ranks = {0};
  for (uint32_t at = dumps.count; at--;) // so that the earliest place counts
    for (uint32_t i = dumps.items[at]->units.count; i > 1; i--)
      *map_at(scratch, &ranks, dumps.items[at]->units.items[i - 1].key) = i - 1;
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

void dump_tree_sort(Arena *scratch, Dumps dumps) {
  Map ranks = rank_units(scratch, dumps);
  Sorted *sorted = ARENA_NEW(scratch, Sorted, dumps.count);
  for (uint32_t i = 0; i < dumps.count; i++) {
    Dump *dump = dumps.items[i];
    uint32_t rank = dump->units.count ? map_get(&ranks, dump->units.items->key) : NO_INDEX;
    sorted[i] =
        (Sorted){order_of(scratch, str_of(dump->text.path), rank == NO_INDEX ? 0 : rank), dump};
  }
  vec_sort(sorted, dumps.count, sizeof *sorted, compare_sorted);
  for (uint32_t i = 0; i < dumps.count; i++)
    dumps.items[i] = sorted[i].dump;
}
